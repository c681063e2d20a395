"""A camera with a scene's noise, delay and period, for the simulated robots."""

import bisect
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene


class _Moment(NamedTuple):
    poses: Array
    fallen: Mapping[int, Array]
    tip: Array | None


class SimulatedCamera:
    """Is told the true poses as they change, and shows them late and noisy.

    Args:
        tip: (x, y) of a pusher that is to be shown too, as "pusher", without noise.
    """

    def __init__(
        self, scene: Scene, poses: Array, random: np.random.Generator, tip: Array | None = None
    ) -> None:
        self._scene, self._random = scene, random
        self._times, self._moments = [-math.inf], [_Moment(poses, {}, tip)]
        self._frame: tuple[float, dict[str, Reading]] = (math.nan, {})

    def record(
        self,
        time: float,
        poses: Array,
        fallen: Mapping[int, Array] | None = None,
        tip: Array | None = None,
    ) -> None:
        """Note the poses (M, 3). An object in `fallen`, by its index, is shown as that matrix."""
        self._times.append(time)
        self._moments.append(_Moment(poses, fallen or {}, tip))

    def frame(self, now: float) -> dict[str, Reading]:
        """The latest frame."""
        scene, camera = self._scene, self._scene.camera
        captured = now - camera.delay
        captured -= captured % camera.period if camera.period else 0.0
        if not abs(captured - self._frame[0]) < 1e-9:
            moment = self._moments[bisect.bisect_right(self._times, captured) - 1]
            noise = self._random.normal(0, np.take(camera.noise, (0, 0, 1)), moment.poses.shape)
            poses = list(moment.poses + noise)
            for index, matrix in moment.fallen.items():
                poses[index] = self._blurred(matrix)
            seen = {part.name: pose for part, pose in zip(scene.objects, poses, strict=True)}
            if moment.tip is not None and not scene.pusher.can_lift:
                seen["pusher"] = np.append(moment.tip, 0.0)
            frame = scene.table.frame
            readings = {name: Reading(at, time=captured, frame=frame) for name, at in seen.items()}
            self._frame = captured, readings
        return dict(self._frame[1])

    def _blurred(self, matrix: Array) -> Array:
        """With the noise in position along each axis, and that in angle about each."""
        from scipy.spatial.transform import Rotation

        shift, turn = self._random.normal(0, np.c_[list(self._scene.camera.noise)], (2, 3))
        seen = matrix.copy()
        seen[:3, :3] = Rotation.from_rotvec(turn).as_matrix() @ matrix[:3, :3]
        seen[:3, 3] += shift
        return seen
