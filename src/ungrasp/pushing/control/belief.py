"""Which of the models that a part could have best explain how it has moved."""

from enum import Enum

import numpy as np

from ungrasp.pushing.control.sensing import Look
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table, wrap
from ungrasp.world.scene import Scene

_MODELS = 2000


class Response(Enum):
    """What a pushed part did."""

    AS_PUSHED = "it moved as pushed"
    STILL = "it did not move"
    ELSEWHERE = "it went somewhere else"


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
        self._evidence, self._unseen = np.zeros(_MODELS), 0.0

    def draw(self, count: int) -> Array:
        weights = np.exp(self._evidence - self._evidence.max())
        return self._random.choice(self._models, count, p=weights / weights.sum())

    def explains(self, before: Look, path: Array, after: Look, within: float) -> bool:
        """Whether some model ends near `after`: `within` that share of the stroke's motion."""
        return _near(*self._compare(before, path, after), within)

    def learn(self, before: Look, path: Array, after: Look) -> Response:
        """Weigh the models by one stroke, unless the part defied them all."""
        expected, misses, noise = self._compare(before, path, after)
        least, moved = np.quantile(expected, 0.05), self._apart(after.pose, before.pose)
        # Strokes too small to judge alone add up, or a frozen image would go unnoticed.
        self._unseen = self._unseen + least if moved < max(0.2 * least, noise) else 0.0
        if self._unseen > 8 * noise + 0.002:
            return Response.STILL
        if not _near(expected, misses, noise, within=0.7):
            return Response.ELSEWHERE
        # Heavy tails, since no model is right, and one odd stroke should not rule the rest out.
        scale = 2 * noise + 0.08 * np.median(expected) + 1e-4
        self._evidence -= 3 * np.log1p((misses / scale) ** 2)
        return Response.AS_PUSHED

    def _compare(self, before: Look, path: Array, after: Look) -> tuple[Array, Array, float]:
        """How far each model moves the part, how far that is from `after`, and the looks' error."""
        ends = self._engine.run(before.pose[None], path[None], models=self._models)[0]
        lever = self._turns * self._arm + float(np.hypot(*self._centre))
        noise = sum(look.error[0] + lever * look.error[1] for look in (before, after))
        return self._apart(ends, before.pose), self._apart(ends, after.pose), noise

    def _apart(self, poses: Array, other: Array) -> Array:
        shift = to_table(poses, self._centre) - to_table(other, self._centre)
        turn = self._turns * wrap(poses[..., 2] - other[2], self._period)
        return np.asarray(np.hypot(np.linalg.norm(shift, axis=-1), self._arm * turn))


def _near(expected: Array, misses: Array, noise: float, within: float) -> bool:
    return bool(misses.min() < 8 * noise + 0.002 + within * np.median(expected))
