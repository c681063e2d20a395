"""Finding the pushes that need more than one contact to predict, so as to decline them."""

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.pushing.batch import Rows
from ungrasp.pushing.engine import Engine
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.poses import to_table
from ungrasp.world.scene import TOUCHING, Scene
from ungrasp.world.shape import Shape

_SHORTEST = 1e-4
"""Metres of path between looks. A graze that is briefer than this shifts a part by less."""
_PAIRS = 200_000


class Blocked(Declined):
    """A push would reach an obstacle or a neighbour. `row` is its index in the flattened batch."""

    def __init__(self, row: int, what: str) -> None:
        super().__init__(row, what)
        self.row, self.what = row, what

    def __str__(self) -> str:
        return (
            f"in push {self.row}, {self.what}. Only pushes on an open table can be predicted:"
            " shorten the path, or take the other thing out of the scene"
        )


def refuse_interference(
    scene: Scene, ready: tuple[Engine, ...], rows: Rows, moves: NDArray[np.bool_]
) -> None:
    """Raise `Blocked` if the pusher meets an obstacle, or a moving object meets anything."""
    if _Watch not in scene.memo:
        scene.memo[_Watch] = _Watch(scene)
    count, objects = len(rows.paths), len(ready)
    poses, moves = rows.poses.reshape(count, objects, 3), moves.reshape(count, objects)
    watch = scene.memo[_Watch]
    suspects = np.flatnonzero(watch.near_walls(rows.paths) | (moves.any(axis=1) & (objects > 1)))
    size = _PAIRS // max(objects, rows.paths.shape[1]) + 1
    for low in range(0, len(suspects), size):
        chunk = suspects[low : low + size]
        if found := watch.first(ready, poses[chunk], rows.paths[chunk], moves[chunk]):
            raise Blocked(int(chunk[found[0]]), found[1])


class _Watch:
    """Follows pushes in strides too short for anything to close the gap around it."""

    def __init__(self, scene: Scene) -> None:
        self.names = [repr(part.name) for part in scene.objects]
        self.radius = scene.pusher.radius
        self.walls = shapely.union_all([each.shape.geometry for each in scene.obstacles])
        self.boxes = np.reshape([each.shape.geometry.bounds for each in scene.obstacles], (-1, 4))
        prints = [part.footprint for part in scene.objects]
        self.cores = [Shape(p.geometry.buffer(-TOUCHING, join_style="mitre")) for p in prints]
        self.centres = np.array([part.centre_of_mass[:2] for part in scene.objects])
        self.extents = np.array(
            [p.radius_about(c) for p, c in zip(prints, self.centres, strict=True)]
        )

    def near_walls(self, paths: Array) -> NDArray[np.bool_]:
        """Whether an obstacle is within a part's length of each path. Most rows end here."""
        reach = 2 * self.extents.max() + self.radius
        x, y = np.ascontiguousarray(paths.T)
        left, right, low, high = x.min(axis=0), x.max(axis=0), y.min(axis=0), y.max(axis=0)
        near = np.zeros(len(paths), dtype=bool)
        for x0, y0, x1, y1 in self.boxes + reach * np.array([-1, -1, 1, 1]):
            near |= (left < x1) & (right > x0) & (low < y1) & (high > y0)
        return near

    def first(
        self, ready: tuple[Engine, ...], poses: Array, paths: Array, moves: NDArray[np.bool_]
    ) -> tuple[int, str] | None:
        """The first row that interferes, and how."""
        found = []
        if not self.walls.is_empty:
            hits = shapely.distance(shapely.linestrings(paths), self.walls) < self.radius - TOUCHING
            found += [(row, "the pusher would hit an obstacle") for row in np.flatnonzero(hits)[:1]]
        # A part dissipates no more than the pusher supplies, which bounds its points' speeds.
        # The factor allows for an exact limit surface.
        speeds = 1.5 * np.hypot(1, self.extents / [engine.model[0, 2] for engine in ready])
        rows = np.flatnonzero(moves.any(axis=1))
        poses, tip, target = poses[rows], paths[rows, 0], np.ones(len(rows), dtype=int)
        while len(rows):
            centres = to_table(poses, self.centres)
            stride = np.full(len(rows), np.inf)
            for index in np.flatnonzero(moves[rows].any(axis=0)).tolist():
                own = np.flatnonzero(moves[rows, index])
                gaps = self._gaps(index, poses[own], centres[own])
                for at, other in np.argwhere(gaps == 0)[:1]:
                    what = [*self.names, "an obstacle"][other]
                    found.append((rows[own[at]], f"{self.names[index]} would run into {what}"))
                idle = np.linalg.norm(tip[own] - centres[own, index], axis=1) - self.extents[index]
                safe = np.maximum(gaps.min(axis=1) / (speeds[index] + speeds.max()), _SHORTEST)
                stride[own] = np.minimum(stride[own], np.maximum(safe, idle - self.radius))
            going = (target < paths.shape[1]) & (rows < min(found, default=(np.inf,))[0])
            rows, poses, tip, target, stride = (
                a[going] for a in (rows, poses, tip, target, stride)
            )

            way = paths[rows, target] - tip
            left = np.linalg.norm(way, axis=1)
            step = np.stack(
                [tip, tip + way * (np.minimum(stride, left) / (left + 1e-300))[:, None]], 1
            )
            for index in np.flatnonzero(moves[rows].any(axis=0)).tolist():
                poses[:, index] = ready[index].run(poses[:, index].copy(), step)[0]
            tip, target = step[:, 1], target + (stride >= left)
        return (int(min(found)[0]), min(found)[1]) if found else None

    def _gaps(self, index: int, poses: Array, centres: Array) -> Array:
        """(N, M + 1) lower bounds on one object's distance to each object, and to the obstacles.

        They are exact where they are small, and zero where the two overlap.
        """
        extent, own = self.extents[index], centres[:, index]
        to_objects = np.linalg.norm(centres - own[:, None], axis=2) - self.extents
        to_walls = np.nan_to_num(shapely.distance(shapely.points(own), self.walls), nan=np.inf)
        gaps: Array = np.column_stack([to_objects, to_walls]) - extent
        gaps[:, index] = np.inf
        near = gaps < 0.2 * extent
        for other in np.flatnonzero(near.any(axis=0)):
            at = near[:, other]
            shapes = (
                self.cores[other].placed(poses[at, other])
                if other < len(self.cores)
                else self.walls
            )
            gaps[at, other] = shapely.distance(self.cores[index].placed(poses[at, index]), shapes)
        return gaps
