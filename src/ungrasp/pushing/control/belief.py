"""What a part's strokes have shown of its centre of friction, its c and the pusher's friction."""

from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.planning.cutting import Doubt
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.planning.router import Model
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue
from ungrasp.world.objects import Object
from ungrasp.world.outcome import Learned
from ungrasp.world.poses import to_object, to_table, wrap
from ungrasp.world.scene import Scene

_MODELS, _DRAWN = 400, 16
_HALF = np.random.default_rng(0).normal(size=(_DRAWN // 2, 7))
_SCATTER = np.concatenate([_HALF, -_HALF]) / np.sqrt(np.mean(_HALF**2, axis=0))
"""Fixed normal deviates, with no mean and a unit variance, so that doubt is itself steady."""
_BLUR = 0.06
"""How far the centre of friction seems to wander from push to push, over the part's radius."""
_ROUGHNESS = 0.03
"""The error that an ellipsoid leaves, as a share of the motion."""


class Response(Enum):
    """What a pushed part did."""

    AS_PUSHED = "it moved as pushed"
    STILL = "it did not move"
    ELSEWHERE = "it went somewhere else"


class Trial(NamedTuple):
    """A stroke's result under each model: how far the part moves, and ends from where it was seen.

    Attributes:
        noise: What the looks' errors may add to either.
        moved: How far it was seen to move.
        turns, slips: The misses again: in angle, times the part's radius; and at the tip.
        record: The path, the poses that were expected along it, and the pose that was seen.
    """

    expected: Array
    misses: Array
    noise: float
    moved: float
    turns: Array
    slips: Array
    record: tuple[Array, Array, Array] | None = None

    @property
    def plainly_moved(self) -> bool:
        """Whether it moved too far for noise on a frozen image to explain."""
        return bool(self.moved > max(0.5 * np.median(self.expected), 1.5 * self.noise))

    def near(self, within: float, errors: float = 8) -> bool:
        """Whether some model ends near the part: `within` that share of the stroke's motion."""
        allowed = errors * self.noise + 0.002 + within * np.median(self.expected)
        return bool(self.misses.min() < allowed)


class Belief:
    """A particle filter over the models that `variation.draw_models` allows."""

    def __init__(
        self,
        scene: Scene,
        part: Object,
        engine: Engine,
        random: np.random.Generator,
        learned: Learned | None = None,
    ) -> None:
        self._part, self._engine, self._random = part, engine, random
        self._centre, self._arm = part.shape.centroid, part.shape.equal_area_radius
        self._period, self._turns = 2 * np.pi / part.symmetry, not part.is_round
        self._drift = np.array([0.012 * self._arm, 0.012 * self._arm, 0.045, 0.045])
        self._unseen = 0.0
        if learned is None:
            self._models = draw_models(scene, part, _MODELS, random)
        elif learned.outline == part.footprint.geometry.wkb:
            self._models = learned.models
        else:
            raise BadValue("learned", None, f"is for a part of another shape than {part.name!r}")
        self._jitter(0.0, 1.0)  # for a scene that is somewhat surer of itself than it should be

    @property
    def learned(self) -> Learned:
        return Learned(self._models, self._part.footprint.geometry.wkb)

    @property
    def centre(self) -> Array:
        """The best guess at the centre of friction."""
        return self._mean[:2]

    def model(self) -> Model:
        x, y, length, _ = self._mean
        friction = float(np.sort(self._models[:, 3])[len(self._models) // 4])
        return Model(np.array([x, y]), length, friction, self._models[:, :2].std(axis=0).max())

    def doubt(self, look: Look) -> Doubt:
        """Poses and models to try a stroke under.

        No ellipsoid is right for every push, so they scatter more than the belief does. An unstable
        push magnifies that, as it would the real error.
        """
        starts = look.pose + _SCATTER[:, :3] * np.take(look.error, (0, 0, 1))
        models = self._models[self._random.integers(len(self._models), size=_DRAWN)]
        models[:, :2] += _BLUR * self._arm * _SCATTER[:, 3:5]
        models[:, 2:] *= np.exp(_BLUR * np.array([2, 5]) * _SCATTER[:, 5:])
        return Doubt(starts, models, self._mean[None], _ROUGHNESS)

    def compare(self, before: Look, path: Array, after: Look) -> Trial:
        ends = self._engine.run(before.pose[None], path[None], models=self._models)[0]
        return self.judge(before, ends, path[-1], after)

    def judge(self, before: Look, ends: Array, tip: Array, after: Look) -> Trial:
        """`compare`, given the end under each of `learned.models`, and where the tool ended."""
        lever = self._turns * self._arm + float(np.hypot(*self._centre))
        noise = sum(look.error[0] + lever * look.error[1] for look in (before, after))
        expected, misses = self._apart(ends, before.pose), self._apart(ends, after.pose)
        seen = equivalent(self._part, after.pose, ends[0])
        turns = self._turns * self._arm * np.abs(ends[:, 2] - seen[2])
        slips = np.hypot(*(to_table(ends, to_object(seen, tip)) - tip).T)
        moved = float(self._apart(after.pose, before.pose))
        return Trial(expected, misses, noise, moved, turns, slips if self._turns else misses)

    def learn(self, trial: Trial) -> Response:
        """Weigh the models by one stroke, unless the part defied them all."""
        expected, _, noise, moved, *_ = trial
        ordered = np.sort(expected)
        least, usual = ordered[len(ordered) // 20], ordered[len(ordered) // 2]
        # Strokes too small to judge alone add up, or a frozen image would go unnoticed.
        self._unseen = self._unseen + least if moved < max(0.2 * least, noise) else 0.0
        if self._unseen > 8 * noise + 0.002:
            return Response.STILL
        if not trial.near(within=0.7):
            return Response.ELSEWHERE
        self._weigh(trial, usual)
        return Response.AS_PUSHED

    def _weigh(self, trial: Trial, usual: float) -> None:
        """`usual` is how far the median model moved."""
        noise, turns, slips = trial.noise, trial.turns, trial.slips
        # Heavy tails, since no model is right, and one odd stroke should not rule the rest out.
        turns = turns / (noise + 1.5 * _ROUGHNESS * usual + 1e-5)
        slips = slips / (noise + 4 * _ROUGHNESS * usual + 1e-5)
        self._models = self._models[self._resample((1 + turns**2 + slips**2) ** -3.0)]
        self._jitter(0.3, np.sqrt(min(usual / self._arm, 2.0)))

    def _resample(self, weights: Array) -> NDArray[np.intp]:
        marks = (np.arange(len(weights)) + self._random.random()) / len(weights)
        return np.searchsorted(np.cumsum(weights / weights.sum())[:-1], marks)

    def _jitter(self, share: float, drift: float) -> None:
        """Spread the copies out again, keeping their covariance, and let all drift a little."""
        points = np.column_stack([self._models[:, :2], np.log(self._models[:, 2:] + 1e-9)])
        mean = points.mean(axis=0)
        offsets = points - mean
        mixed = self._random.permutation(offsets) * self._random.normal(0, share, (len(points), 1))
        points = mean + np.sqrt(1 - share**2) * offsets + mixed
        points += self._random.normal(0, drift * self._drift, points.shape)
        self._models = np.column_stack([points[:, :2], np.exp(points[:, 2:])])
        self._mean = np.concatenate([mean[:2], np.exp(mean[2:])])

    def _apart(self, poses: Array, other: Array) -> Array:
        shift = to_table(poses, self._centre) - to_table(other, self._centre)
        turn = self._turns * wrap(poses[..., 2] - other[2], self._period)
        return np.asarray(np.hypot(np.linalg.norm(shift, axis=-1), self._arm * turn))
