"""Which parts lie, so that one task can go on from another's topple."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from ungrasp.pregrasp.toppling.looking import with_part
from ungrasp.pregrasp.toppling.lying import Lying, LyingRobot
from ungrasp.pushing.control.readings import parse
from ungrasp.world.arrays import Array
from ungrasp.world.robot import Reading, Robot
from ungrasp.world.scene import Scene


class Postures:
    """A part that this node has toppled lies until it is seen standing, as the next one will be.

    Attributes:
        falls: For each part that lies, its topples in turn.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.falls: dict[str, tuple[Lying, ...]] = {}

    def toppled(self, lying: Lying) -> None:
        name = lying.object.name
        self.falls = self.falls | {name: (*self.falls.get(name, ()), lying)}

    def look(self, seen: Mapping[str, Reading]) -> None:
        self.falls = {
            name: falls
            for name, falls in self.falls.items()
            if name not in seen or parse(seen[name], name).fallen
        }

    def scene(self) -> Scene:
        """With each part that lies as a new upright object."""
        parts = (falls[-1].object for falls in self.falls.values())
        return reduce(lambda scene, part: with_part(scene, part, {}), parts, self._scene)

    def robot(self, robot: Robot) -> Robot:
        """One that reports poses for `scene()`."""
        for falls in self.falls.values():
            for lying in falls:
                robot = LyingRobot(robot, lying)
        return robot

    def upright(self, name: str, matrix: Array) -> Array:
        """A pose as the camera would give it, as one of that object in `scene()`."""
        falls = self.falls.get(name, ())
        return reduce(lambda pose, lying: lying.upright(pose), falls, np.asarray(matrix))
