"""The motions that a stroke is made of, and how gentle each must be."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.quasi_static import acceleration_limit, speed_limit
from ungrasp.robots.timing.limits import MotionLimits, read_period
from ungrasp.robots.timing.profile import Motion, follow, hold
from ungrasp.robots.timing.reach import Reach
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, Declined, InvalidInput
from ungrasp.world.poses import wrap
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import TURNING, Stroke

_ASTRAY = 0.002, 0.05
"""Metres and radians by which the tool may be off the start of a stroke that does not lift."""
_CLEARANCE = 0.005
"""Metres between the tip and the scene's top, at the least; and a pad's slow last descent."""
_FAR = 100.0
"""Metres. A position that is further out is in millimetres."""
_BACKING = 0.02
"""Metres. A longer last leg may be a push, whichever way it goes."""
_SWERVE = 0.002
"""Metres by which the tip may cut a corner in the air."""
_LOADING = 0.2
"""Seconds for a pad to take up its press, or a cup its suction."""


class Phases:
    def __init__(self, scene: Scene, limits: MotionLimits | None, period: float) -> None:
        require_scene(scene)
        if not isinstance(limits, MotionLimits | None):
            raise BadValue("limits", limits, "must be MotionLimits")
        self._scene, self._free, self.period = scene, limits or MotionLimits(), read_period(period)
        pusher, tool = scene.pusher, scene.pusher.tool
        tops = [part.top for part in scene.objects] + [each.height for each in scene.obstacles]
        self._clear = max(tops) + pusher.radius + _CLEARANCE
        self._span = {"blade": tool.width / 2, "fingers": tool.spacing / 2}.get(tool.kind, 0.0)
        self._reach = Reach.of(scene)
        self._faces = tool.kind in ("blade", "fingers", "hook")

    def rise(self, stroke: Stroke, now: Array) -> Motion:
        """Straight up from `now`, until all is cleared."""
        return self._move(now, _at_height(now, max(now[2], self._top(stroke))))

    def motions(
        self, stroke: Stroke, now: Array | None, look: float
    ) -> Iterator[tuple[str, Motion]]:
        """Each phase's name and its motion, from `now`, with `look` seconds of rest at the end."""
        points, gentle = self._points(stroke, now), self._gentle(stroke)
        first, top, holding = points[0], self._top(stroke), bool(stroke.press or stroke.suction)
        if self._reach:
            self._reach.check(stroke.path)
        if now is None:
            now = _at_height(first, top) if stroke.lift else first
        now = np.append(now, first[3])[:4]
        if stroke.lift:
            above, near = _at_height(first, top), first[2] + _CLEARANCE * holding
            for phase, goal, limits in (
                ("lift", _at_height(now, max(now[2], top)), self._free),
                ("approach", above, self._free),
                ("lower", _at_height(first, min(near, top)), self._free),
                ("lower", first, gentle),
            ):
                if not np.array_equal(now, goal):
                    move = self._approach if phase == "approach" else self._move
                    yield phase, move(now, goal, limits)
                    now = goal
            if holding:
                yield "press", hold(first, _LOADING, self.period)
        elif np.abs(now - first).max() > 1e-12:
            _check_near(now, first)
            points = np.vstack([now, points])
        if stroke.height >= stroke.travel_height:
            yield "hover", follow(points, gentle, self.period, self._span)
        elif not stroke.until_force and _backs_off(stroke.path):
            yield "contact", follow(points[:-1], gentle, self.period, self._span)
            yield "retreat", self._move(points[-2], points[-1], gentle)
        else:
            yield "contact", follow(points, gentle, self.period, self._span)
        if look:
            yield "look", hold(points[-1], look, self.period)

    def _move(self, start: Array, end: Array, limits: MotionLimits | None = None) -> Motion:
        return follow(np.array([start, end]), limits or self._free, self.period, self._span)

    def _approach(self, start: Array, end: Array, limits: MotionLimits) -> Motion:
        """Within reach, sinking and turning evenly along the way."""
        if not self._reach or len(way := self._reach.way(start[:2], end[:2])) == 2:
            return self._move(start, end, limits)
        gone = np.append(0.0, np.linalg.norm(np.diff(way, axis=0), axis=1).cumsum())
        points = np.hstack([way, start[2:] + np.outer(gone / gone[-1], (end - start)[2:])])
        points[-1] = end
        return follow(points, replace(limits, deviation=_SWERVE), self.period, self._span)

    def _top(self, stroke: Stroke) -> float:
        return max(stroke.travel_height, stroke.height, self._clear)

    def _points(self, stroke: Stroke, now: Array | None) -> Array:
        """(K, 4) x, y, z and the tool's angle."""
        if max(np.abs(stroke.path).max(), self._top(stroke)) > _FAR:
            raise InvalidInput(f"the stroke goes over {_FAR:g} m from the origin: it must be in m")
        facing = float(now[3]) if now is not None and len(now) == 4 else None
        if stroke.angles is None and not (self._faces and (stroke.lift or facing is None)):
            angles = np.full(len(stroke.path), facing or 0.0)
        elif stroke.lift and now is not None and facing is None:
            raise BadValue("start", now, "must be (x, y, z, angle), since the tool has to turn")
        else:
            # In the air it unwinds, so that a wrist never winds up over a run of strokes.
            angles = stroke.tool_angles
            middle = (angles.min() + angles.max()) / 2
            off = middle if stroke.lift or facing is None else angles[0] - facing
            angles = angles - 2 * np.pi * np.round(off / (2 * np.pi))
        return np.column_stack([stroke.path, np.full(len(angles), stroke.height), angles])

    def _gentle(self, stroke: Stroke) -> MotionLimits:
        """The limits in contact."""
        scene, free = self._scene, self._free
        loose = [part for part in scene.objects if not part.keep_still] or scene.objects
        friction = min(scene.table_friction(part).low for part in loose)
        coasting = float(speed_limit(scene.task.tolerance[0] / 2, friction))
        speed = min(free.speed, stroke.speed, scene.pusher.max_speed, coasting)
        if speed < 1e-4 or (push := float(acceleration_limit(friction))) < 1e-3:
            raise Declined(
                f"a push at {speed:.2g} m/s, on a table friction of {friction:g}, is too slow to"
                " time. Give a higher speed, or a friction above 0"
            )
        turn_rate = min(free.turn_rate, max(speed / max(TURNING, self._span), 1e-3))
        push = min(free.acceleration, push)
        return replace(free, speed=speed, acceleration=push, turn_rate=turn_rate)


def read_start(start: ArrayLike) -> Array:
    if (pose := finite("start", start)).shape not in ((3,), (4,)) or np.abs(pose[:3]).max() > _FAR:
        raise BadValue("start", start, "must be (x, y, z) or (x, y, z, angle), in m and rad")
    return pose


def _at_height(pose: Array, height: float) -> Array:
    return np.array([pose[0], pose[1], height, pose[3]])


def _check_near(now: Array, first: Array) -> None:
    away, turned = math.dist(now[:3], first[:3]), abs(float(wrap(now[3] - first[3])))
    if away > _ASTRAY[0] or turned > _ASTRAY[1]:
        raise Declined(
            f"the stroke does not lift, and the tool is {away * 1000:.1f} mm and"
            f" {math.degrees(turned):.0f}° from its start"
        )


def _backs_off(path: Array) -> bool:
    """Whether the last leg is short, and turns from the one before by over a right angle."""
    *before, last = np.diff(path, axis=0)
    came = next((leg for leg in reversed(before) if leg.any()), last)
    length = np.hypot(*last)
    return bool(length <= _BACKING and came @ last < -1e-6 * np.hypot(*came) * length)
