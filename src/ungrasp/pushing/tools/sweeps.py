"""All of the table that a tool passes over, for keeping its whole width clear of things."""

import numpy as np
import shapely

from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.pushing.tools.seats import backed
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.poses import to_object, to_table, wrap

_TURN = 0.1
"""Radians between the poses at which a turning tool is placed."""


def width_of(pusher: Pusher) -> float:
    """The radius of the circle in which the tool can turn."""
    return pusher.footprint.radius_about((0, 0))


def swept(pusher: Pusher, tools: Array) -> tuple[Array, float]:
    """Shapes which, grown by the number returned, cover a tool that passes through poses (K, 3)."""
    steps = np.append(0, np.cumsum(1 + np.abs(np.diff(tools[:, 2])) // _TURN))
    fine = np.column_stack([np.interp(np.arange(steps[-1] + 1), steps, each) for each in tools.T])
    fine = np.vstack([fine, fine]) if len(fine) == 1 else fine
    pieces = np.array(pusher.tips)[:, None] if pusher.tips else pusher.footprint.hull[None]
    placed = to_table(fine[:, None, None], pieces)
    pairs = np.concatenate([placed[:-1], placed[1:]], axis=2)
    return shapely.convex_hull(shapely.multipoints(pairs)), pusher.radius * bool(pusher.tips)


def clearance(pusher: Pusher, tools: Array, things: shapely.Geometry) -> float:
    """Metres between `things` and a tool that passes through poses (K, 3)."""
    if things.is_empty:
        return np.inf
    shapes, radius = swept(pusher, tools)
    return float(shapely.distance(shapes, things).min() - radius)


def nearest_turn(tools: Array, angle: float, period: float = 2 * np.pi) -> Array:
    """The same poses (K, 3), with angles that start as near to `angle` as the period allows."""
    start = angle + wrap(tools[0, 2] - angle, period)
    return np.asarray(np.add(tools, (0, 0, start - tools[0, 2])))


class Transit:
    """Takes a tool from one side of a part to another without lifting it.

    Args:
        travel: For the circle in which the tool can turn.
    """

    def __init__(
        self, pusher: Pusher, section: shapely.Geometry, around: Surroundings, travel: Travel
    ) -> None:
        self._pusher, self._section, self._around = pusher, section.simplify(2e-5), around
        self._travel = travel

    def from_part(self, pose: Array, tools: Array) -> float:
        """Metres between the part at `pose` and a tool that passes through poses (K, 3)."""
        inner = np.column_stack([to_object(pose, tools[:, :2]), tools[:, 2] - pose[2]])
        return clearance(self._pusher, inner, self._section)

    def is_clear(self, tools: Array) -> bool:
        """Whether such a tool stays within reach, and off all but the part."""
        spare = 0.4 * self._travel.gap
        room = clearance(self._pusher, tools, self._around.solid)
        return room > spare and not self._around.bars(tools[:, :2])

    def way(self, pose: Array, start: Array, end: Array, longest: float) -> Array | None:
        """Poses (K, 3) from `start`, whose angle may be NaN for unknown, to `end`."""
        travel, known = self._travel, not np.isnan(start[2])
        start = np.append(start[:2], start[2] if known else end[2])

        def fits(tools: Array) -> bool:
            return self.from_part(pose, tools) > 0.2 * travel.hover and self.is_clear(tools)

        straight = np.stack([start, end])
        if np.hypot(*(end - start)[:2]) > longest:
            return None
        if known and fits(straight):
            return straight
        # Back away until there is room to turn, go round, and come in again.
        out, into = self._free(pose, start) if known else start, self._free(pose, end)
        if travel.clearance(pose, out[:2]) < 0.2 * travel.hover:
            return None
        spare = longest - np.hypot(*(out - start)[:2]) - np.hypot(*(into - end)[:2])
        if (path := travel.way(pose, out[:2], into[:2], spare)) is None:
            return None
        gone = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1) + 1e-9))
        angles = np.interp(gone, gone[[0, -1]], (start[2], end[2]))
        tools = np.vstack([start, np.column_stack([path, angles]), end])
        return tools if fits(tools) else None

    def _free(self, pose: Array, tool: Array) -> Array:
        for _ in range(4):  # beside a corner, each step back gains less than its length
            short = self._travel.gap - float(self._travel.clearance(pose, tool[:2]))
            tool = backed(tool, max(short, 0.0))
        return tool
