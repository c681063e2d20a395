"""Which way a hook's arm should point, so that it hits nothing."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import shapely

from ungrasp.pushing.tools.holds import HEADROOM
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, wrap
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_TURNS = np.array(sorted(np.arange(-7, 9) * np.pi / 8, key=abs))


class Arm:
    """The arm of a hook whose pin is at `height`, while it moves `part`.

    It points towards the middle of the reach, where the robot is, or as near to that as is clear.
    """

    def __init__(
        self, scene: Scene, poses: Mapping[str, Array], part: Object, height: float, gap: float
    ) -> None:
        self._pusher, under = scene.pusher, height + scene.pusher.tool.depth - HEADROOM + 1e-9
        tall = [each.shape.geometry for each in scene.obstacles if each.height > under]
        tall += [
            each.footprint.placed(poses[each.name])
            for each in scene.objects
            if each.top > under and each is not part
        ]
        self._tall, self._room = shapely.union_all(tall), scene.pusher.radius + 0.5 * gap
        self._own = part.footprint if part.top > under else None

    @staticmethod
    def line(pusher: Pusher, path: Array, angles: Array) -> Array:
        """The arm's axis at each point of a path."""
        return np.asarray(
            shapely.linestrings(np.stack([path, path + pusher.tool.length * heading(angles)], 1))
        )

    def aimed(self, stroke: Stroke, poses: Array, tool: Array | None) -> Stroke | None:
        """The stroke with angles, or None if none is clear. The part has `poses` (2, 3)."""
        reach, path = self._pusher.reach, stroke.path
        way = reach.shape.centroid - path[0] if reach else path[0] - poses[0, :2]
        start = np.nan if stroke.lift or tool is None else tool[2]
        best = np.arctan2(way[1], way[0]) if np.isnan(start) else start
        for angle in best + _TURNS:
            turned = replace(stroke, angles=np.full(len(path), wrap(angle)))
            if not np.isnan(start):  # it turns on the spot first, if it must
                angles = np.append(start, np.full(len(path), angle))
                turned = replace(stroke, path=np.vstack([path[0], path]), angles=angles)
                turned = replace(stroke, angles=angles[1:]) if angle == start else turned
            if self._is_clear(turned, poses):
                return turned
        return None

    def _is_clear(self, stroke: Stroke, poses: Array) -> bool:
        if self._tall.is_empty and self._own is None:
            return True
        path, angles = stroke.path, stroke.tool_angles
        marks = np.linspace(0, len(path) - 1, 8 * len(path) - 7)
        *fine, turns = (np.interp(marks, range(len(path)), each) for each in (*path.T, angles))
        lines = self.line(self._pusher, np.column_stack(fine), turns)
        fans = shapely.convex_hull(shapely.union(lines[:-1], lines[1:]))
        if shapely.dwithin(fans, self._tall, self._room).any():
            return False
        if self._own is None:
            return True
        # The arm must lead away from a part that is as tall as it, all the way from the pin.
        first, last = self._own.placed(poses)
        pins = shapely.distance(shapely.points(np.column_stack(fine)), first)
        touch = int(np.argmax(pins < 1.001 * self._pusher.radius)) or len(pins)
        wrists = shapely.get_point(lines, 1)
        ample = self._pusher.radius + 0.3 * self._pusher.tool.length
        return bool(
            np.all(
                shapely.distance(lines[:touch], first)
                >= np.minimum(pins[:touch], self._room) - 1e-4
            )
            and first.distance(wrists[touch - 1]) > ample
            and last.distance(wrists[-1]) > ample
            and last.distance(lines[-1]) > self._pusher.radius
        )
