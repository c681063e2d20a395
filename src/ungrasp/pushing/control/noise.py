"""How noisy the camera is: as the scene says, unless its readings show that it is worse."""

import math

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene

_FEWEST_READINGS, _MOST_READINGS = 3, 25
_SHARPNESS = 6
"""A look's standard error should be at most the tolerance over this."""


class Noise:
    """A running estimate for one object.

    Attributes:
        level: (2,) One reading's standard deviations, in position and in angle.
        extent: The most that an error of a radian misplaces its outline.
    """

    def __init__(self, scene: Scene, part: Object, tolerance: tuple[float, float]) -> None:
        self.level = self._declared = np.array(scene.camera.noise)
        self._tolerance = np.array(tolerance)
        self._lever = float(np.hypot(*part.shape.centroid))
        self.extent = self._lever if part.is_round else part.footprint.radius_about((0, 0))
        self._squares, self._freedom = np.zeros(3), 0

    @property
    def finest_tolerance(self) -> Array:
        return np.asarray(self.level * _SHARPNESS / math.sqrt(_MOST_READINGS))

    @property
    def resolves_tolerance(self) -> bool:
        return bool(np.all(self.finest_tolerance <= self._tolerance))

    @property
    def readings(self) -> int:
        """How many to average. Far from its origin, an error in angle also misplaces the part."""
        position, angle = self.level
        ratios = np.array([np.hypot(position, angle * self._lever), angle]) / self._tolerance
        return int(
            np.clip(np.ceil((_SHARPNESS * ratios.max()) ** 2), _FEWEST_READINGS, _MOST_READINGS)
        )

    @property
    def standoff(self) -> float:
        """Metres to lower the tip from the part: three deviations at its far end, and 2 mm."""
        return float(0.002 + 3 * (self.level[0] + self.level[1] * self.extent))

    @property
    def hover(self) -> float:
        """Metres to back the tip off, and to shift it at: three errors of a look, and 1 mm."""
        return 0.001 + (self.standoff - 0.002) / math.sqrt(self.readings)

    @property
    def gate(self) -> Array:
        """(3,) Two readings of a part at rest differ by less than this."""
        return np.asarray(7 * self.level[[0, 0, 1]] + (5e-4, 5e-4, 0.01))

    def note(self, poses: Array) -> None:
        """Take account of readings (N, 3) of a part at rest."""
        self._squares += len(poses) * poses.var(axis=0)
        self._freedom += len(poses) - 1
        # Two standard errors under the scatter, so that chance alone seldom raises the level.
        x, y, angle = np.sqrt(self._squares / self._freedom) / (1 + math.sqrt(2 / self._freedom))
        self.level = np.maximum(self._declared, (max(x, y), angle))

    def widen(self, poses: Array) -> None:
        """Believe the scatter of readings (N, 3) that would not agree, wild ones apart."""
        x, y, angle = 1.48 * np.median(np.abs(poses - np.median(poses, axis=0)), axis=0)
        self.level = self._declared = np.maximum(self.level, (max(x, y), angle))
