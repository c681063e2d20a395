"""Making one pose that can be trusted out of an object's readings."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.control.dialogue import Frame
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.control.readings import sight
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table, wrap
from ungrasp.world.scene import Scene

_POLLS = 60
"""Calls of `observe` for one reading, spread over the time that it may take to come."""
_PATIENCE = 2.0
"""Seconds to wait for a reading, beyond the camera's delay and three periods."""
_CLOCK_SKEW = 0.05


class Unseen(Declined):
    """The camera gave no pose that it would be safe to move on."""


class Fallen(Unseen):
    """The object is not standing on the table. `args[1]` is its name."""

    def __str__(self) -> str:
        return str(self.args[0])


class Look(NamedTuple):
    """A pose, and the standard errors of its position and its angle."""

    pose: Array
    error: tuple[float, float]


class Tracker:
    """Follows one object, using only frames captured since `mark` was last called.

    Attributes:
        look: The mean of several separate readings that agree. Its angle runs on from the last.
        done: Whether `look` has been renewed since `begin`.
        may_be_zero: Whether a pose of exact zeros is what to expect.
        missing: Whether the last frame had no pose for it.
    """

    def __init__(self, scene: Scene, part: Object, tolerance: tuple[float, float]) -> None:
        self._scene, self._part, self.noise = scene, part, Noise(scene, part, tolerance)
        self.look: Look | None = None
        exact = not any(scene.camera.noise) and part.pose is None
        self.may_be_zero = exact or (part.pose is not None and not any(part.pose))
        self._stamp = self._since = -math.inf
        self._owed = 0.0  # seconds, before a pose without a time is new
        self.begin()

    def mark(self, now: float) -> None:
        """Note that the part may have moved until now."""
        self._since, self._owed = now, self._scene.camera.delay

    def begin(self) -> None:
        self._readings: list[tuple[Array, str]] = []
        self._widened = self.done = self.missing = False
        self._waited = 0.0

    def offer(self, frame: Frame) -> float:
        """Take a frame. Returns the seconds until the next is of use."""
        camera, name = self._scene.camera, self._part.name
        self._owed, self._waited = self._owed - frame.elapsed, self._waited + frame.elapsed
        if self.done:
            return math.inf
        pose, stamp, fallen = sight(frame.answer, name, self._scene)
        limit, self.missing = camera.delay + 3 * camera.period + _PATIENCE, pose is None
        pause, trouble = limit / _POLLS, ""
        if pose is None:
            trouble = "it is missing from what observe() returns, or is not finite"
        elif not pose.any() and not self.may_be_zero:
            trouble = "it is exactly zero, as if from an empty message"
            trouble += "" if self.look else ". If it truly is there, give it pose = [0, 0, 0]"
        elif stamp is None:
            if self._owed > 1e-9:
                return self._owed
        elif stamp > frame.now + _CLOCK_SKEW:
            trouble = f"its time, {stamp:.3f}, is ahead of the robot's clock, {frame.now:.3f}"
        elif stamp < self._since or stamp <= self._stamp:
            trouble = f"it is stale: its time is {stamp:.3f}, and it is now {frame.now:.3f}"
        if pose is None or trouble:
            if self._waited > limit:
                raise Unseen(f"no usable pose of {name!r} came in {limit:.1f} s: {trouble}")
            return pause
        self._stamp = self._stamp if stamp is None else stamp
        self._owed, self._waited = max(self._owed, camera.period), 0.0
        self._readings.append((pose, fallen))
        if len(self._readings) >= self.noise.readings:
            self._conclude()
        return math.inf if self.done else self._owed if stamp is None else min(camera.period, pause)

    def agree(self, first: Look, second: Look) -> bool:
        """Whether two looks could be of a part that has not moved."""
        return bool(self._sift(np.array([first.pose, second.pose]))[1].all())

    def _conclude(self) -> None:
        readings, needed, name = self._readings, self.noise.readings, self._part.name
        falls = [fallen for _, fallen in readings if fallen]
        if 2 * len(falls) > len(readings):
            what = "is not on the table" if "above" in falls[-1] else "has fallen"
            raise Fallen(f"{name!r} {what}: {falls[-1]}", name)
        poses, agree = self._sift(np.array([pose for pose, fallen in readings if not fallen]))
        if agree.sum() >= needed and agree.mean() > 0.6:
            self.noise.note(poses[agree])
            position, angle = self.noise.level / math.sqrt(agree.sum())
            self.look = Look(poses[agree].mean(axis=0), (float(position), float(angle)))
            self.done, self.may_be_zero = True, not self.look.pose.any()
        elif len(readings) >= 3 * needed + 6:
            self.noise.widen(poses)
            if self._widened or not self.noise.resolves_tolerance:
                raise Unseen(
                    f"{len(readings)} readings of {name!r} disagree by far more than"
                    " camera.noise. Is it moving, or is the noise set too low?"
                )
            self._readings, self._widened = [], True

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
        anchor = anchor if self.look is None else self._align(anchor, self.look.pose)
        return self._align(readings, anchor), misfit[central] <= 1.0

    def _align(self, poses: Array, like: Array) -> Array:
        if not self._part.shape.circle:
            return equivalent(self._part, poses, like)
        aligned = np.broadcast_arrays(poses, like)[0].copy()
        aligned[..., 2] = like[..., 2] + wrap(aligned[..., 2] - like[..., 2])
        return aligned
