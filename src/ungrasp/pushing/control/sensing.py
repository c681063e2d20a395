"""Getting poses that can be trusted out of a robot's camera."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.control.goal import equivalent
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.control.readings import sight
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table, wrap
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene

_POLLS = 60
"""Calls of `observe` for one reading, spread over the time that it may take to come."""
_PATIENCE = 2.0
"""Seconds to wait for a reading, beyond the camera's delay and three periods."""
_CLOCK_SKEW = 0.05


class Unseen(Declined):
    """The camera gave no pose that it would be safe to move on."""


class Look(NamedTuple):
    """A pose, and the standard errors of its position and its angle."""

    pose: Array
    error: tuple[float, float]


class Sensor:
    """Reads one object's pose, using only frames captured since `mark` was last called."""

    def __init__(self, scene: Scene, part: Object, robot: Robot) -> None:
        self._scene, self._part, self._robot = scene, part, robot
        self._now: Callable[[], float] = getattr(robot, "now", time.time)
        self._wait: Callable[[float], None] = getattr(robot, "wait", time.sleep)
        self.noise = Noise(scene, part)
        self._last: Array | None = None
        self._stamp = -math.inf
        self.mark()

    def pause(self, seconds: float) -> None:
        self._wait(seconds)
        self.mark()

    def mark(self) -> None:
        """Note that the part may have moved until now."""
        self._since = self._now()
        self._owed = self._scene.camera.delay  # seconds, before a pose without a time is new

    def look(self) -> Look:
        """The mean of several separate readings that agree. Its angle runs on from the last."""
        readings, widened = [], False
        while True:
            readings.append(self._read())
            if len(readings) < (needed := self.noise.readings):
                continue
            falls = [fallen for _, fallen in readings if fallen]
            if 2 * len(falls) > len(readings):
                raise Unseen(f"{self._part.name!r} has fallen: {falls[-1]}")
            poses, agree = self._sift(np.array([pose for pose, fallen in readings if not fallen]))
            if agree.sum() >= needed and agree.mean() > 0.6:
                break
            if len(readings) >= 3 * needed + 6:
                self.noise.widen(poses)
                if widened or not self.noise.resolves_tolerance:
                    raise Unseen(
                        f"{len(readings)} readings of {self._part.name!r} disagree by far more"
                        " than camera.noise. Is it moving, or is the noise set too low?"
                    )
                readings, widened = [], True
        self.noise.note(poses[agree])
        self._last = poses[agree].mean(axis=0)
        position, angle = self.noise.level / math.sqrt(agree.sum())
        return Look(self._last, (float(position), float(angle)))

    def agree(self, first: Look, second: Look) -> bool:
        """Whether two looks could be of a part that has not moved."""
        return bool(self._sift(np.array([first.pose, second.pose]))[1].all())

    def _sift(self, readings: Array) -> tuple[Array, NDArray[np.bool_]]:
        """The readings on one branch of the angle, and which are near the most central of them."""
        part = self._part
        if part.is_round:  # its angle may be anything; keep the centre, and the angle as read
            centres = to_table(readings, part.shape.centroid)
            readings[:, 2] = readings[-1, 2]
            readings[:, :2] = centres - rotate(part.shape.centroid, readings[:, 2])
        aligned = self._align(readings[None], readings[:, None])
        misfit = (np.abs(aligned - readings[:, None]) / self.noise.gate).max(axis=-1)
        central = np.argmin(np.minimum(misfit, 1.0).sum(axis=1))
        anchor = readings[central]
        anchor = anchor if self._last is None else self._align(anchor, self._last)
        return self._align(readings, anchor), misfit[central] <= 1.0

    def _align(self, poses: Array, like: Array) -> Array:
        if not self._part.shape.circle:
            return equivalent(self._part, poses, like)
        aligned = np.broadcast_arrays(poses, like)[0].copy()
        aligned[..., 2] = like[..., 2] + wrap(aligned[..., 2] - like[..., 2])
        return aligned

    def _read(self) -> tuple[Array, str]:
        """One reading that is new, and separate from all before it; and any sign of a fall."""
        camera, name = self._scene.camera, self._part.name
        limit = camera.delay + 3 * camera.period + _PATIENCE
        for _ in range(_POLLS):
            pose, stamp, fallen = sight(self._robot.observe(), name, self._scene.table.frame)
            pause = limit / _POLLS
            if pose is None:
                trouble = "it is missing from what observe() returns, or is not finite"
            elif not pose.any() and self._last is not None and self._last.any():
                trouble = "it has become exactly zero, as if from an empty message"
            elif stamp is None:
                if self._owed <= 0:
                    self._owed = camera.period
                    return pose, fallen
                trouble, pause = "it keeps going missing", self._owed
            elif stamp > self._now() + _CLOCK_SKEW:
                trouble = f"its time, {stamp:.3f}, is ahead of the robot's clock, {self._now():.3f}"
            elif stamp >= self._since and stamp > self._stamp:
                self._stamp, self._owed = stamp, max(self._owed, camera.period)
                return pose, fallen
            else:
                trouble = f"it is stale: its time is {stamp:.3f}, and it is now {self._now():.3f}"
            self._wait(pause)
            self._owed -= pause
        raise Unseen(f"no usable pose of {name!r} came in {limit:.1f} s: {trouble}")
