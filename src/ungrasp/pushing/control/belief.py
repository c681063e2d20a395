"""Which of the models that a part could have best explain how it has moved."""

import numpy as np

from ungrasp.pushing.control.sensing import Look
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table, wrap
from ungrasp.world.scene import Scene

_MODELS = 2000


class Belief:
    """A fixed set of models, weighted by every stroke so far."""

    def __init__(
        self, scene: Scene, part: Object, engine: Engine, random: np.random.Generator
    ) -> None:
        self._engine, self._random = engine, random
        self._centre, self._arm = part.shape.centroid, part.shape.equal_area_radius
        self._period, self._turns = 2 * np.pi / part.symmetry, not part.is_round
        # Allow for a scene that is somewhat surer of itself than it should be.
        self._models = draw_models(scene, part, _MODELS, random)
        self._models[:, :2] += random.normal(0, 0.03 * self._arm, (_MODELS, 2))
        self._models[:, 2:] *= random.lognormal(0, (0.1, 0.2), (_MODELS, 2))
        self._evidence = np.zeros(_MODELS)

    def draw(self, count: int) -> Array:
        weights = np.exp(self._evidence - self._evidence.max())
        return self._random.choice(self._models, count, p=weights / weights.sum())

    def learn(self, before: Look, path: Array, after: Look) -> str:
        """Weigh the models by one stroke. Returns how the part defied them all, if it did."""
        ends = self._engine.run(before.pose[None], path[None], models=self._models)[0]
        expected, misses = self._apart(ends, before.pose), self._apart(ends, after.pose)
        noise = sum(look.error[0] + self._arm * look.error[1] for look in (before, after))
        least = np.quantile(expected, 0.05)
        if least > 8 * noise + 0.002 and self._apart(after.pose, before.pose) < 0.2 * least:
            return "it did not move"
        if misses.min() > 8 * noise + 0.002 + 0.7 * np.median(expected):
            return "it went somewhere else"
        # Heavy tails, since no model is right, and one odd stroke should not rule the rest out.
        self._evidence -= 3 * np.log1p(
            (misses / (2 * noise + 0.08 * np.median(expected) + 1e-4)) ** 2
        )
        return ""

    def _apart(self, poses: Array, other: Array) -> Array:
        shift = to_table(poses, self._centre) - to_table(other, self._centre)
        turn = self._turns * wrap(poses[..., 2] - other[2], self._period)
        return np.asarray(np.hypot(np.linalg.norm(shift, axis=-1), self._arm * turn))
