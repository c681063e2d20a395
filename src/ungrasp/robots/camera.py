"""A camera with a scene's noise, delay and period, for the simulated robots."""

import bisect
import math
from collections.abc import Mapping

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene


class SimulatedCamera:
    """Is told the true poses as they change, and shows them late and noisy.

    Attributes:
        times: When each of `course` came to be, in rising order.
        course: (M, 3) true poses.
    """

    def __init__(self, scene: Scene, poses: Array, random: np.random.Generator) -> None:
        self._scene, self._random = scene, random
        self.times, self.course = [-math.inf], [poses]
        self._frame: tuple[float, dict[str, Reading]] = (math.nan, {})

    def record(self, time: float, poses: Array) -> None:
        self.times.append(time)
        self.course.append(poses)

    def frame(self, now: float, fallen: Mapping[int, Array]) -> dict[str, Reading]:
        """The latest frame. An object in `fallen`, by its index, is shown as that matrix."""
        scene, camera = self._scene, self._scene.camera
        captured = now - camera.delay
        captured -= captured % camera.period if camera.period else 0.0
        if not abs(captured - self._frame[0]) < 1e-9:
            poses = self.course[bisect.bisect_right(self.times, captured) - 1]
            poses = poses + self._random.normal(0, np.take(camera.noise, (0, 0, 1)), poses.shape)
            readings = {
                part.name: Reading(fallen.get(index, pose), time=captured, frame=scene.table.frame)
                for index, (part, pose) in enumerate(zip(scene.objects, poses, strict=True))
            }
            self._frame = captured, readings
        return dict(self._frame[1])
