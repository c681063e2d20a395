"""Taking the tip round a part, and between obstacles, without lifting it."""

import heapq
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.pushing.planning.surroundings import Surroundings, grown
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, to_object, to_table
from ungrasp.world.shape import Shape

_DEEPEST = 0.06
"""Metres. The longest way out of a slot that is looked for."""
_MARGIN = 0.0015
"""Metres between a way's corners and where the tip must not be."""


class Travel:
    """Ways for the tip beside one part, in the robot's frame.

    Args:
        offset: From that frame to the frame of the poses, as a fit found it.

    Attributes:
        gap: Metres between the part and a tip that is lowered beside it, or goes round it.
        hover: The same for a tip that has backed off, or only shifts along a face.
    """

    def __init__(
        self,
        section: Shape,
        radius: float,
        gap: float,
        hover: float,
        around: Surroundings,
        offset: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        self._shift = np.append(offset, 0.0)
        self.gap, self.hover, self._radius, self._around = gap, hover, radius, around
        self._outline = shapely.simplify(section.geometry, 2e-5)
        self._near = self._outline.buffer(radius + 0.25 * hover)
        self._far = self._outline.buffer(radius + 0.7 * gap)
        shapely.prepare([self._near, self._far])

    def clearance(self, pose: Array, tips: Array) -> Array:
        """Metres (...) between the part at `pose` and a tip centred at `tips` (..., 2)."""
        points = shapely.points(to_object(pose - self._shift, tips))
        return np.asarray(shapely.distance(self._outline, points) - self._radius)

    def retreats(self, pose: Array, tip: Array) -> list[Array]:
        """Paths that take a tip that is too near the part straight away from it, the best first."""
        ends = tip + self.gap * heading(np.arange(32) * np.pi / 16) * np.c_[[1, 2]][..., None]
        ends = ends.reshape(-1, 2)
        gaps = np.minimum(self.clearance(pose, ends), 2 * self.clearance(pose, (tip + ends) / 2))
        order = np.argsort(-np.minimum(gaps, self.gap).round(4), kind="stable")
        paths = [np.stack([tip, ends[best]]) for best in order if gaps[best] > 0.6 * self.hover]
        return [path for path in paths or self._exits(pose, tip) if not self._around.bars(path)]

    def _exits(self, pose: Array, tip: Array) -> list[Array]:
        """Straight paths out of a slot that the tip only just fits, which press on neither side."""
        if self.clearance(pose, tip) < -self.hover:  # deeper than noise: the pose is wrong
            return []
        ways = np.linspace(0, _DEEPEST, 61)[:, None]
        points = tip + ways * heading(np.arange(128) * np.pi / 64)[:, None]
        gaps = self.clearance(pose, points.reshape(-1, 2)).reshape(points.shape[:2])
        out = (gaps > self.gap).argmax(axis=1)
        least = np.minimum.accumulate(gaps, axis=1)[np.arange(len(out)), out]
        found = np.flatnonzero((out > 0) & (least > min(gaps[0, 0], 0.0) - 0.1 * self.hover))
        best = found[np.lexsort((out[found], -least[found].round(4)))]
        return [np.stack([tip, points[way, out[way]]]) for way in best]

    def way(self, pose: Array, start: Array, end: Array, longest: float) -> Array | None:
        """The shortest clear path (K, 2), unless it is longer than `longest`."""
        straight = np.stack([start, end])
        if np.hypot(*(end - start)) > longest:
            return None
        if self._clear(pose, straight[None], self._near)[0]:
            return straight
        out, barred = start, self._around.barred
        if shapely.intersects_xy(barred, *start):  # as when it has just left another object
            edge = shapely.shortest_line(shapely.points(start), barred.buffer(_MARGIN).boundary)
            out = shapely.get_coordinates(edge)[1]
            if edge.length > 2 * self.gap:
                return None
        elif self.clearance(pose, start) < 0.3 * self.hover:
            out = next((path[1] for path in self.retreats(pose, start)), start)
        rest = self._detour(pose, out, end, longest)
        return rest if rest is None or out is start else np.vstack([start, rest])

    def _clear(self, pose: Array, legs: Array, zone: shapely.Geometry) -> NDArray[np.bool_]:
        hits = shapely.intersects(zone, shapely.linestrings(to_object(pose - self._shift, legs)))
        if not self._around.barred.is_empty:
            hits |= shapely.intersects(self._around.barred, shapely.linestrings(legs))
        return np.asarray(~hits)

    @cached_property
    def _corners(self) -> tuple[Array, Array]:
        """Where a way may bend: round the part, in its frame, and round all else."""
        fence = shapely.simplify(grown(self._outline, self._radius + self.gap), 0.1 * self.gap)
        posts = self._around.barred.buffer(_MARGIN, join_style="mitre")
        posts = shapely.simplify(posts, _MARGIN / 2)
        return shapely.get_coordinates(fence), shapely.get_coordinates(posts)

    def _detour(self, pose: Array, start: Array, end: Array, longest: float) -> Array | None:
        """A* over the corners of all that is in the way."""
        fence, posts = self._corners
        points = np.vstack([start, end, to_table(pose - self._shift, fence), posts])
        to_go = np.hypot(*(points - end).T)
        within = np.hypot(*(points - start).T) + to_go <= longest
        within[:2] = True
        points, to_go = points[within], to_go[within]
        gone, before = np.full(len(points), np.inf), np.zeros(len(points), dtype=int)
        gone[0], queue = 0.0, [(to_go[0], 0)]
        while queue:
            bound, at = heapq.heappop(queue)
            if at == 1:
                order = [1]
                while order[-1]:
                    order.append(before[order[-1]])
                return np.asarray(points[order[::-1]])
            if bound > gone[at] + to_go[at]:
                continue
            ways = gone[at] + np.hypot(*(points - points[at]).T)
            (better,) = np.nonzero((ways < gone) & (ways + to_go <= min(longest, gone[1])))
            legs = np.stack(np.broadcast_arrays(points[at], points[better]), axis=1)
            clear = self._clear(pose, legs, self._far if at else self._near)
            if at and len(better) and better[0] == 1:
                clear[:1] = self._clear(pose, legs[:1], self._near)
            for node in better[clear].tolist():
                gone[node], before[node] = ways[node], at
                heapq.heappush(queue, (ways[node] + to_go[node], node))
        return None
