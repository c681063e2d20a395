"""Getting the tool to the start of a stroke."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.roadmap import Roadmap
from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.pushing.planning.surroundings import grown
from ungrasp.world.arrays import Array

_DETOUR = 3.0
"""The tool goes round, in the plane, unless that takes this many times as long as a lift."""


class Access:
    """Where the tool can get to in one stance, among the objects as they lie."""

    def __init__(self, stance: Stance, layout: Layout) -> None:
        self.stance, self.layout, self._rest = stance, layout, stance.resting(layout)
        self._pusher = pusher = stance.scene.pusher
        self._pile = _pile(stance, layout)
        self._roads = Roadmap(stance, layout, self._pile)
        self._lowers = pusher.can_lift and not layout.hidden.any()
        self._detour = _DETOUR * pusher.lift_time * pusher.max_speed if self._lowers else np.inf

    def admits(self, places: Array) -> NDArray[np.bool_]:
        """Whether a stroke can start at each of `places` (..., 3)."""
        stance, layout = self.stance, self.layout
        free = stance.room(layout.poses, places, stance.grown(layout.standoffs)) >= 0
        if stance.held is not None:  # a pad comes down inside the pile
            return np.asarray(free & self._lowers)
        if not self._lowers and free.any() and len(stance.discs[0]) == 1:
            free[free] = np.isfinite(self._roads.arrivals(places[free], self._pusher.can_lift)[0])
        return np.asarray(free)

    def delays(self, starts: Array) -> Array:
        """Roughly the seconds that it takes to get to `starts` (N, 3), with a lift's risk."""
        if self._rest is None or self.stance.held is not None:
            return np.full(len(starts), self._pusher.lift_time)
        ways = 1.6 * np.hypot(*(starts[:, :2] - self._rest[:2]).T)
        return np.asarray(np.minimum(ways, 1.2 * self._detour) / self._pusher.max_speed)

    def approaches(self, start: Array) -> Iterator[tuple[Array, bool]]:
        """Ways (K, 3) that end at `start`, the best first, and whether each begins with a lift."""
        rest = self._rest if self.stance.held is None else None
        if rest is not None and np.hypot(*(start - rest)[:2]) < self._detour:
            way = self._roads.way(start, lifting=False)
            if way is not None and np.hypot(*np.diff(way[:, :2], axis=0).T).sum() < self._detour:
                yield way, False
        if self._lowers:
            yield start[None], True
        elif self._pusher.can_lift and (way := self._roads.way(start, lifting=True)) is not None:
            yield way, True

    def exits(self, zone: shapely.Geometry) -> Iterator[Array]:
        """Ways (K, 3) in the plane to clear places outside `zone`, the shortest first."""
        nodes, ways = self._roads.nodes[1:], self._roads.tree(lifting=False)[0][1:]
        outside = ~shapely.intersects_xy(zone, nodes[:, :2]) & np.isfinite(ways)
        for node in nodes[outside][np.argsort(ways[outside])][:8]:
            if (way := self._roads.way(node, lifting=False)) is not None:
                yield way

    def landings(self) -> Array:
        """(P, 3) clear places at which the tool may be lowered, the nearest to it first."""
        own, nodes = self._roads.nodes[0], self._roads.nodes[1:]
        nodes = nodes[~shapely.intersects_xy(self._pile, nodes[:, :2])]
        return np.asarray(nodes[np.argsort(np.hypot(*(nodes - own)[:, :2].T))])


def _pile(stance: Stance, layout: Layout) -> shapely.Geometry:
    """Where the tool could come down on a hidden object: among the others, or sticking out."""
    if not layout.hidden.any():
        return shapely.Polygon()
    parts = stance.scene.objects
    shapes = [parts[i].footprint.placed(layout.poses[i]) for i in np.flatnonzero(layout.placed)]
    hidden = np.flatnonzero(layout.hidden)
    size = 2 * max(shapely.minimum_bounding_radius(parts[i].footprint.geometry) for i in hidden)
    hull = shapely.convex_hull(shapely.geometrycollections(shapes))
    return grown(hull, size + stance.span + layout.standoffs.max())
