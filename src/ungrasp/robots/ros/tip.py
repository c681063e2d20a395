"""Where the arm says that its tip is."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped

from ungrasp.robots.ros import names
from ungrasp.robots.ros.clock import Clock, Halted
from ungrasp.robots.ros.feed import Feed
from ungrasp.robots.ros.settings import Settings
from ungrasp.world.arrays import Array
from ungrasp.world.poses import wrap
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene

_UPRIGHT = math.radians(1)
"""A trajectory is upright from its first point, so any lean is a step."""
_REST = 0.1
"""Seconds for which a tip at rest has kept within half of `tip_tolerance`."""


class Tip(Feed):
    """Its methods wait, for up to `robot_timeout`, and then raise `Halted`.

    Attributes:
        angle: Of the tool's many equal angles, the one nearest to this is given.
    """

    def __init__(self, node: Any, scene: Scene, clock: Clock, settings: Settings) -> None:
        super().__init__(node, scene, names.TIP, clock.now, settings.robot_timeout)
        self._clock, self._limit, self._still = (
            clock,
            settings.robot_timeout,
            settings.tip_tolerance,
        )
        self._offset = (*((settings.flange and scene.frames.tip) or (0.0, 0.0, 0.0)), 1.0)
        self._place, self._arrived, self.angle = np.zeros(3), math.inf, 0.0

    def find(self, since: float = 0.0) -> Array:
        """(x, y, z, angle), from a fresh pose."""
        self._clock.wait(self._limit, lambda: self.since(max(since, self._now() - self._limit)))
        if not (reading := self.since(max(since, self._now() - 1.1 * self._limit))):
            raise Halted(f"it is not known where the robot's tip is. {self.trouble()}")
        matrix = np.asarray(reading.pose)
        if (lean := math.acos(np.clip(-matrix[2, 2], -1, 1))) > _UPRIGHT:
            raise Halted(
                f"the tool's z axis must point down, and on {self.topic} it is"
                f" {math.degrees(lean):.1f}° from that"
            )
        angle = self.angle + wrap(math.atan2(matrix[1, 0], matrix[0, 0]) - self.angle)
        return np.append((matrix @ self._offset)[:3], angle)

    def at_rest(self) -> Array:
        """The same, once it is still. A trajectory from where it was would begin with a jump."""
        self.find(recent := self._now() - _REST)
        if not self._clock.wait(self._limit, lambda: self.since(self._arrived + _REST)):
            raise Halted(f"the robot is not at rest: the pose on {self.topic} keeps changing")
        return self.find(recent)

    def _read(self, message: PoseStamped) -> Reading:
        reading = super()._read(message)
        place, time = (np.asarray(reading.pose) @ self._offset)[:3], reading.time or 0.0
        if time < self._arrived or math.dist(place, self._place) > self._still / 2:
            self._place, self._arrived = place, time
        return reading
