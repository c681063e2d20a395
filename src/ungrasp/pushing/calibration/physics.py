"""The physical parameters, as in `Physics.vector`: their prior, and engines that have them."""

import numpy as np

from ungrasp.kernels.fit.layout import Field
from ungrasp.kernels.layout import Track
from ungrasp.mechanics.support import friction_length
from ungrasp.pushing.calibration.pushes import Block
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.fitted import corrected_engine, physical_engine
from ungrasp.pushing.preparation import TOLERANCE
from ungrasp.pushing.track import build_track
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene

COUNT = 10
RADIUS = 4
_RADIUS_STEP = 2e-5
"""Metres. Each radius needs a track of its own, so it is fitted to the nearest of these."""
_OFFSET, _OUTLINE, _OUTLINE_TURN, _RADIUS_SPREAD = 1.5e-3, 5e-4, 0.012, 4e-4
"""How far a rig that was set up with care may be out, as standard deviations."""


class Family:
    """All the physical models that a part could have.

    Attributes:
        length: The scene's c, which sets every scale.
        mean, spread: (10,) the prior's means and standard deviations.
    """

    def __init__(self, scene: Scene, part: Object, height: float) -> None:
        self.shape, self.length = part.section(height), friction_length(part)
        friction, c = scene.pusher_friction(part), self.length
        middle, centre = max(friction.middle, 0.02), max(part.com_spread / 2, 0.05 * c)
        logarithms = np.log([c, middle])
        self.mean = np.array([*part.centre_of_mass[:2], *logarithms, scene.pusher.radius, *[0] * 5])
        self.spread = np.array(
            [
                *(centre, centre, 0.12 if part.friction_length or part.feet else 0.35),
                max(0.35, (friction.high - friction.low) / (3 * middle)),
                *(_RADIUS_SPREAD, _OFFSET, _OFFSET, _OUTLINE, _OUTLINE, _OUTLINE_TURN),
            ]
        )
        # Wide steps see past the small kinks where a contact sticks, slips or rounds a corner.
        self.steps = np.array([0.04 * c, 0.04 * c, 0.08, 0.15, *[0.008 * c] * 5, 0.008])
        self._tracks: dict[float, Track] = {}

    def bounded(self, vector: Array) -> Array:
        """The nearest vector that makes sense."""
        c, radius = self.length, self.mean[RADIUS]
        most = np.array([3 * c, 3 * c, 2.5, 3, max(radius, 0.003), *[c] * 4, 0.3])
        vector = np.clip(vector, self.mean - most, self.mean + most)
        vector[3] = min(vector[3], np.log(10))
        change = np.rint((vector[RADIUS] - radius) / _RADIUS_STEP) * _RADIUS_STEP
        vector[RADIUS] = max(radius + change, 1e-4)
        return vector

    def engine(self, vector: Array, field: Field | None = None) -> Engine:
        plain = physical_engine(vector, self._track(vector[RADIUS]), TOLERANCE / 10)
        return plain if field is None else corrected_engine(plain, field, np.zeros(4))

    def slopes(self, vector: Array, field: Field | None, block: Block) -> Array:
        """(n, 3, 10) how each end moves with each parameter."""
        slopes = []
        for index, step in enumerate(np.diag(self.steps)):
            low, high = vector - step, vector + step
            if index == RADIUS:  # two tracks serve for all nearby radii
                size, radius = step[RADIUS], self.mean[RADIUS]
                middle = radius + np.rint((vector[RADIUS] - radius) / (4 * size)) * 4 * size
                low[RADIUS], high[RADIUS] = max(middle - size, 1e-4), max(middle, 1e-4) + size
            own = field if index < RADIUS else None  # a correction hardly changes the others
            ends = (ends_of(self.engine(each, own), block) for each in (low, high))
            slopes.append(block.change(*ends) / (high - low)[index])
        return np.stack(slopes, axis=-1)

    def _track(self, radius: float) -> Track:
        if radius not in self._tracks:
            self._tracks[radius] = build_track(self.shape, float(radius))
        return self._tracks[radius]


def ends_of(engine: Engine, block: Block) -> Array:
    return engine.run(block.poses, block.paths, workers=1)[0]
