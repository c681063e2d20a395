"""Keeping the tip within `pusher.reach`, which may have a hole where the arm stands."""

from functools import cached_property

import numpy as np
import shapely

from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.scene import Scene

_SLACK = 0.001
"""Metres by which the tip may be past the edge, as one that has stopped on it may be."""
_MARGIN, _MOST_CORNERS = 0.004, 200
"""Metres, at the least, between the edge and a corner of a way round; and how many are tried."""


class Reach:
    def __init__(self, region: shapely.Geometry) -> None:
        self._region, self._allowed = region, region.buffer(_SLACK)
        shapely.prepare(self._allowed)

    @classmethod
    def of(cls, scene: Scene) -> "Reach | None":
        if scene.pusher.reach and cls not in scene.memo:
            scene.memo[cls] = cls(scene.pusher.reach.shape.geometry)
        found: Reach | None = scene.memo.get(cls)
        return found

    def check(self, path: Array) -> None:
        if not self._allowed.covers(shapely.linestrings(path)):
            raise Declined("the stroke's path leaves pusher.reach")

    def way(self, start: Array, end: Array) -> Array:
        """A short path (K, 2) within reach. From a `start` outside, it first takes the way in."""
        from scipy.sparse.csgraph import shortest_path

        if not shapely.intersects_xy(self._allowed, *start):
            way_in = shapely.shortest_line(shapely.points(start), self._region)
            return np.vstack([start, self.way(shapely.get_coordinates(way_in)[1], end)])
        if self._allowed.covers(shapely.linestrings([start, end])):
            return np.array([start, end])
        corners, between = self._corners
        points = np.vstack([start, end, corners])
        lengths = np.pad(between, ((2, 0), (2, 0)))
        lengths[:2] = self._lengths(points[:2], points)
        _, before = shortest_path(lengths, directed=False, indices=1, return_predecessors=True)
        if before[0] < 0:
            raise Declined("no way within pusher.reach leads to the start of the stroke")
        order = [0]
        while order[-1] != 1:
            order.append(before[order[-1]])
        return np.asarray(points[order])

    @cached_property
    def _corners(self) -> tuple[Array, Array]:
        """Points (N, 2) just inside the edge, and the lengths (N, N) between them."""
        for margin in _MARGIN * 2.0 ** np.arange(12):
            inner = self._region.buffer(-2 * margin).simplify(margin)
            if len(corners := np.unique(shapely.get_coordinates(inner), axis=0)) <= _MOST_CORNERS:
                break
        return corners, self._lengths(corners, corners)

    def _lengths(self, starts: Array, ends: Array) -> Array:
        """(S, E) Zero for a leg that leaves the reach."""
        legs = shapely.linestrings(np.stack(np.broadcast_arrays(starts[:, None], ends), axis=2))
        return np.asarray(shapely.length(legs) * shapely.covers(self._allowed, legs))
