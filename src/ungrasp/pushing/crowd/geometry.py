"""A scene's outlines, laid out for the many-contact kernel."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.kernels.crowd.layout import NODE, SHAPE, THING, VERTEX, World
from ungrasp.kernels.layout import Records
from ungrasp.laws import GRAVITY
from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross, rotate, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_LEAF, _BRANCHES = 8, 4
_SHARP = 0.5
"""Radians of turn that make a corner, as against a facet of a curve."""
_SEAM = 1e-6
"""Metres. Obstacles that are no further apart than this touch."""


def build_world(scene: Scene, height: float | None, tolerance: float) -> World:
    """The objects, the obstacles and the tool, which meets each object where its fit says."""
    pusher, shapes, things = scene.pusher, Shapes(tolerance / 8), []
    level = pusher.lowest_contact if height is None else height
    for part in scene.objects:
        outline, face, fit = shapes.add(part.footprint), -1, scene.fit(part)
        # With no height given, a sheet that is thinner than the lowest contact is met at its top.
        if height is None or height <= part.top:
            section = part.section(min(level, part.top))
            face = shapes.add(_placed(section, *fit.physics.vector[7:]) if fit else section)
            shapes.enclose(outline, face)
        grow = fit.physics.radius - pusher.radius if fit and pusher.tips else 0.0
        weight, table = part.mass * GRAVITY, max(scene.table_friction(part).middle, 1e-6)
        things.append((weight, table, 0.0, part.top, grow, outline, face))
    for obstacle, shape in zip(scene.obstacles, _without_seams(scene), strict=True):
        outline, friction = shapes.add(shape), obstacle.friction or pusher.friction
        face = outline if obstacle.height >= level else -1
        things.append((0.0, 0.0, friction.middle, obstacle.height, 0.0, outline, face))
    tool = shapes.discs(pusher.tips, pusher.radius) if pusher.tips else shapes.add(pusher.footprint)
    things.append((0.0, 0.0, pusher.tool.friction.middle, 0.0, 0.0, tool, -1))
    return shapes.world(things)


def _without_seams(scene: Scene) -> list[Shape]:
    """The obstacles' shapes, with like pieces that touch made one, or a corner could catch.

    The first piece takes the whole shape. Each other shrinks to a speck inside it.
    """
    shapes = [each.shape for each in scene.obstacles]
    if len(shapes) < 2:
        return shapes
    pieces, owners = np.array([each.geometry for each in shapes]), np.arange(len(shapes))
    kinds = [(each.height, each.friction) for each in scene.obstacles]
    for one, other in shapely.STRtree(pieces).query(pieces, "dwithin", _SEAM).T.tolist():
        alike = kinds[one] == kinds[other] and not (shapes[one].circle or shapes[other].circle)
        if alike and owners[one] != owners[other]:
            first, second = sorted(owners[[one, other]])
            owners[owners == second] = first
    for first in np.flatnonzero(np.bincount(owners) > 1):
        group = np.flatnonzero(owners == first)
        whole = shapely.union_all(shapely.buffer(pieces[group], _SEAM, join_style="mitre"))
        exact, loose = (
            Shape(whole.buffer(-share * _SEAM, join_style="mitre").simplify(0.01 * _SEAM))
            for share in (1.0, 0.9)
        )
        # Pieces that share only a corner stay joined only if they are left a little larger.
        shapes[first] = exact if len(exact.rings) == len(loose.rings) else loose
        for index in group[1:]:
            shapes[index] = Shape(pieces[index].point_on_surface().buffer(2e-5, cap_style="square"))
    return shapes


def _placed(shape: Shape, x: float, y: float, turn: float) -> Shape:
    """The shape, turned about its centroid, and shifted."""
    pose = np.array([*shape.centroid + np.array([x, y]) - rotate(shape.centroid, turn), turn])
    if shape.circle is None:
        return Shape(shape.placed(pose))
    x, y = to_table(pose, shape.circle[:2]).tolist()
    return Shape(shape.placed(pose), (x, y, shape.circle[2]))


class Shapes:
    """Collects shapes, each once, without the detail that is finer than `detail` metres."""

    def __init__(self, detail: float) -> None:
        self.detail, self.count = detail, 0
        self.vertices: list[Records] = []
        self.nodes: list[tuple[float, ...]] = []
        self.records: list[tuple[float, ...]] = []
        self.known: dict[Shape, int] = {}

    def add(self, shape: Shape) -> int:
        if shape not in self.known:
            if shape.circle and len(shape.rings) == 1:
                self.known[shape] = self.discs([shape.circle[:2]], shape.circle[2])
            else:
                self.known[shape] = self._polygon(shape)
        return self.known[shape]

    def enclose(self, outer: int, inner: int) -> None:
        """Widen one shape's bounding circle to hold another."""
        (x, y, extent, *rest), own = self.records[outer], self.records[inner]
        vertices = self.vertices[inner]
        reach = np.hypot(vertices["x"] - x, vertices["y"] - y).max() + own[3]
        self.records[outer] = (x, y, max(extent, reach), *rest)

    def world(self, things: Sequence[tuple[float, ...]]) -> World:
        nodes, shapes = np.array(self.nodes, NODE), np.array(self.records, SHAPE)
        return World(np.concatenate(self.vertices), nodes, shapes, np.array(things, THING))

    def discs(self, centres: ArrayLike, radius: float) -> int:
        points = np.asarray(centres, dtype=float)
        vertices = np.zeros(len(points), VERTEX)
        vertices["x"], vertices["y"] = points.T
        return self._keep(vertices, points, radius, len(self.nodes))

    def _polygon(self, shape: Shape) -> int:
        if sum(map(len, shape.rings)) > 2 * _LEAF:
            shape = Shape(shapely.simplify(shape.geometry, self.detail))
        firsts = accumulate(map(len, shape.rings), initial=self.count)
        vertices, node = np.concatenate(list(map(_ring, shape.rings, firsts))), len(self.nodes)
        vertices["hull"] = vertices["convex"].all() and len(shape.rings) == 1
        starts = np.concatenate(shape.rings)
        ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in shape.rings])
        self._branch(np.stack([starts, ends], axis=1), self.count)
        return self._keep(vertices, starts, 0.0, node)

    def _branch(self, edges: Array, first: int) -> None:
        """Add the tree over `edges` (E, 2, 2), whose first has the index `first`."""
        at, leaf = len(self.nodes), len(edges) <= _LEAF
        self.nodes.append(())
        size = max(-(-len(edges) // _BRANCHES), _LEAF)
        for start in () if leaf else range(0, len(edges), size):
            self._branch(edges[start : start + size], first + start)
        circle = _circle(edges.reshape(-1, 2))
        self.nodes[at] = (*circle, first, first + leaf * len(edges), len(self.nodes))

    def _keep(self, vertices: Records, points: Array, radius: float, node: int) -> int:
        x, y, extent = _circle(points)
        first, self.count = self.count, self.count + len(vertices)
        self.vertices.append(vertices)
        self.records.append(
            (x, y, extent + radius, radius, first, self.count, node, len(self.nodes))
        )
        return len(self.records) - 1


def _circle(points: Array) -> tuple[float, float, float]:
    x, y = centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return x, y, float(np.linalg.norm(points - centre, axis=1).max())


def _ring(ring: Array, first: int) -> Records:
    vertices, edges = np.zeros(len(ring), VERTEX), np.roll(ring, -1, axis=0) - ring
    vertices["length"] = np.linalg.norm(edges, axis=1)
    along = edges / np.maximum(vertices["length"], 1e-300)[:, None]
    before = np.roll(along, 1, axis=0)
    turns = np.arctan2(cross(before, along), np.sum(before * along, axis=1))
    for x, y, vectors in (("x", "y", ring), ("tx", "ty", along), ("px", "py", before)):
        vertices[x], vertices[y] = vectors.T
    vertices["convex"], vertices["graze"] = turns >= 0, np.where(turns > _SHARP, 1.0, -1.0)
    vertices["before"] = np.roll(vertices["length"], 1)
    vertices["graze_next"] = np.roll(vertices["graze"], -1)
    vertices["next"] = first + (np.arange(len(ring)) + 1) % len(ring)
    return vertices
