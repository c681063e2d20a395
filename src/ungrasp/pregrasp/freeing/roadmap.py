"""Ways for the tool round the objects, in the plane."""

from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.pregrasp.freeing.layout import Layout, outline_points
from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.poses import heading, wrap
from ungrasp.world.shape import Shape

_STEP, _SPACING = 0.002, 0.04
"""Metres between the places on a leg that are checked, and between nodes along a side."""
_LINKS = 14
_SPARE = 0.0015
"""Metres between the nodes and where the tool must not stand."""


class Roadmap:
    """A graph of places round all that is in the way. It is built only if it is needed.

    Args:
        pile: Where the tool must not be lowered.
    """

    def __init__(self, stance: Stance, layout: Layout, pile: shapely.Geometry) -> None:
        self._stance, self._layout, self._pile = stance, layout, pile
        self._rest, self._passing = stance.resting(layout), stance.grown(0.55 * layout.standoffs)
        self._passing[len(layout.poses) :] -= 3e-4

    @cached_property
    def nodes(self) -> Array:
        """(P, 3) places and angles for the tool. The first is its own."""
        stance, layout, scene = self._stance, self._layout, self._stance.scene
        shapes = [
            Shape(shapely.simplify(part.footprint.geometry, 3e-4)).placed(pose)
            for part, pose in zip(scene.objects, layout.poses, strict=True)
        ] + [each.shape.geometry for each in scene.obstacles]
        standing = stance.grown(layout.standoffs)
        counts = np.isfinite(standing)
        counts[: len(layout.poses)] &= layout.placed
        reach = standing[counts] + stance.span - stance.discs[1] + _SPARE
        fence = shapely.union_all(shapely.buffer(np.array(shapes)[counts], reach, quad_segs=3))
        rest = np.zeros(3) if self._rest is None else self._rest
        points = [rest[:2] + 0.008 * heading(np.arange(8) * np.pi / 4)]
        for area in (fence, fence.convex_hull.buffer(0.03), self._pile.buffer(_SPARE)):
            rings = shapely.get_rings(shapely.get_parts(shapely.simplify(area, _SPARE / 2)))
            points.append(shapely.get_coordinates(shapely.segmentize(rings, _SPACING)))
        if scene.pusher.reach:
            inner = scene.pusher.reach.shape.geometry.buffer(-_SPARE)
            points += [] if inner.is_empty else [outline_points(Shape(inner).rings, _SPACING)[0]]
        spots = np.unique(np.concatenate(points), axis=0)
        places = np.column_stack([spots, np.full(len(spots), rest[2])])
        return np.vstack([rest, places[stance.room(layout.poses, places, standing) >= 0]])

    def tree(self, lifting: bool) -> tuple[Array, Indices]:
        """The way to each node, and the node before it: from the tool, or from outside the pile."""
        from scipy.sparse.csgraph import dijkstra

        outside = ~shapely.intersects_xy(self._pile, self.nodes[:, :2])
        sources = np.flatnonzero(outside[1:]) + 1 if lifting else np.zeros(1, int)
        if not len(sources):
            return np.full(len(outside), np.inf), np.full(len(outside), -1)
        options = {"indices": sources, "min_only": True, "return_predecessors": True}
        ways, before, _ = dijkstra(self._graph, directed=False, **options)
        return ways, before

    def arrivals(self, places: Array, lifting: bool, links: int = 4) -> tuple[Array, Indices]:
        """The length of the way to each of `places` (N, 3), and its last node."""
        ways, nodes = self.tree(lifting)[0], self.nodes
        apart = np.linalg.norm(places[:, None, :2] - nodes[:, :2], axis=2)
        near, rows = np.argsort(apart, axis=1)[:, :links], np.arange(len(places))
        ends = np.repeat(places, near.shape[1], axis=0)
        clear = self._clear(nodes[near.ravel()], ends).reshape(near.shape)
        totals = np.where(clear, ways[near] + apart[rows[:, None], near], np.inf)
        return totals.min(axis=1), near[rows, totals.argmin(axis=1)]

    def way(self, end: Array, lifting: bool) -> Array | None:
        """(K, 3) to `end`: from the tool, or from where it may be lowered."""
        turn = 0.0 if len(self._stance.discs[0]) == 1 else 1.0
        if not lifting and self._rest is not None:
            end = np.append(end[:2], self._rest[2] + turn * wrap(end[2] - self._rest[2]))
            if self._clear(self._rest[None], end[None])[0]:
                return np.stack([self._rest, end])
        (length,), (node,) = self.arrivals(end[None], lifting, _LINKS)
        if not np.isfinite(length):
            return None
        before, order = self.tree(lifting)[1], [node]
        while before[order[-1]] >= 0:
            order.append(before[order[-1]])
        points, kept = np.vstack([self.nodes[order[::-1]], end]), [0]
        while kept[-1] < len(points) - 1:  # cut the corners that can be cut
            later = points[kept[-1] + 1 :]
            clear = self._clear(np.broadcast_to(points[kept[-1]], later.shape), later)
            kept.append(kept[-1] + 1 + int(np.flatnonzero(clear).max(initial=0)))
        return points[kept]

    @cached_property
    def _graph(self) -> Array:
        """(P, P) the lengths of clear legs between neighbouring nodes; 0 where there is none."""
        nodes = self.nodes
        apart = np.linalg.norm(nodes[:, None, :2] - nodes[:, :2], axis=2)
        near = np.argsort(apart, axis=1)[:, 1 : _LINKS + 1]
        pairs = [np.repeat(np.arange(len(nodes)), near.shape[1]), near.ravel()]
        first, second = np.unique(np.sort(pairs, axis=0), axis=1)
        clear = self._clear(nodes[first], nodes[second]) & ((first > 0) | (self._rest is not None))
        graph = np.zeros_like(apart)
        graph[first[clear], second[clear]] = apart[first[clear], second[clear]] + 1e-9
        return np.asarray(graph)

    def _clear(self, starts: Array, ends: Array) -> NDArray[np.bool_]:
        """Whether the tool can go straight along each leg (N, 3). It may leave a tight spot."""
        steps, stance = ends - starts, self._stance
        lengths = np.hypot(*steps[:, :2].T) + (stance.span - stance.discs[1]) * np.abs(steps[:, 2])
        counts = (lengths / _STEP).astype(int) + 2
        leg, firsts = np.repeat(np.arange(len(starts)), counts), np.cumsum(counts) - counts
        shares = (np.arange(len(leg)) - firsts[leg]) / (counts[leg] - 1)
        places = starts[leg] + shares[:, None] * steps[leg]
        rooms = stance.room(self._layout.poses, places, self._passing, 0.001)
        needs = np.minimum(rooms[firsts][leg] - 1e-4 + 0.05 * shares * lengths[leg], 0.0)
        return np.asarray(np.bincount(leg, rooms < needs, len(starts)) == 0)
