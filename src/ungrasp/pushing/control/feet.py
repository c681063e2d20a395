"""What a round tip's strokes show of a part's feet, and of how the tip creeps along its faces."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.kernels.footing.layout import AXES, PRIOR, TOUCH, WIDTH
from ungrasp.kernels.layout import Records
from ungrasp.mechanics.support import friction_length
from ungrasp.pushing.control.belief import Belief, Trial
from ungrasp.pushing.control.lessons import Lesson, lesson_of, rehearsals
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.contacts import spaced_evenly
from ungrasp.pushing.planning.cutting import Doubt
from ungrasp.pushing.planning.footing import as_ellipsoids, footing_kernel, force_lines, rim_of
from ungrasp.pushing.planning.pilot import Handling
from ungrasp.pushing.planning.router import Model
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.outcome import Learned
from ungrasp.world.poses import cross
from ungrasp.world.scene import Scene

_FOOTINGS, _PLANNED, _COMPARED = 512, 32, 64
"""How many there are; how many a stroke is planned with; and how many it is then judged by."""
_MOVES = 5
_MEMORY = 24
"""Strokes. Older ones are forgotten."""
_ROUGHNESS = 0.024
"""The error that the footings' scatter leaves out, as a share of the way pushed."""
_CELLS = sum(
    ((np.arange(4096)[:, None] >> (2 * bit + np.arange(2))) & 1) << bit for bit in range(6)
)
"""A 64 by 64 grid in Morton's order, which keeps most neighbours together."""


class Cloud(NamedTuple):
    """Equally likely footings, as `kernels.footing.learning.stir` takes them."""

    points: Array
    footings: Array
    scores: Array


@dataclass(frozen=True, eq=False)
class LearnedFeet(Learned):
    """`Learned`, with the footings that its models sum up, and the strokes that taught them."""

    cloud: Cloud = field(repr=False)
    lessons: tuple[Lesson, ...] = field(repr=False)


class FeetBelief(Belief):
    """A particle filter over footings, whose copies are spread out again by Metropolis moves.

    A fit, or what another tool has learnt, is taken in as the pushes that it would predict.
    """

    def __init__(
        self,
        scene: Scene,
        handling: Handling,
        random: np.random.Generator,
        learned: Learned | None = None,
    ) -> None:
        part, engine, *_ = handling
        super().__init__(scene, part, engine, random, learned)
        self._rim = rim_of(scene, part, handling.stroke.height)
        self._prior, self._spots = _prior(scene, part, engine.model[0], random)
        self._lessons: tuple[Lesson, ...] = ()
        self._misfit = 0.0
        if isinstance(learned, LearnedFeet):
            self._cloud = Cloud(*(each.copy() for each in learned.cloud))
            self._lessons = learned.lessons
        else:
            self._cloud = Cloud(*(np.empty((_FOOTINGS, *each)) for each in ((AXES,), (WIDTH,), ())))
            footing_kernel().draw(self._prior, self._spots, *self._cloud[:2])
            if learned or scene.fit(part):
                model = self._mean if learned else engine.model[0]
                for lesson in rehearsals(part, self._rim, engine, model):
                    self._take(lesson, 2)
        self._sum_up()

    @property
    def learned(self) -> Learned:
        outline = self._part.footprint.geometry.wkb
        return LearnedFeet(self._models, outline, self._cloud, self._lessons)

    def model(self) -> Model:
        model = super().model()
        return model._replace(lines=force_lines(self._some(_PLANNED), model.centre, model.length))

    def doubt(self, look: Look) -> Doubt:
        roughness = max(_ROUGHNESS, self._misfit)
        return super().doubt(look)._replace(footings=self._some(_PLANNED), roughness=roughness)

    def compare(self, before: Look, path: Array, after: Look) -> Trial:
        path, starts = path + self._engine.offset, np.tile(before.pose, (_COMPARED, 1))
        (courses,) = self._rim.roll(self._some(_COMPARED), starts, path[None])
        trial = self.judge(before, courses[:, -1], path[-1], after)
        return trial._replace(record=(path, courses.mean(axis=0), after.pose))

    def _weigh(self, trial: Trial, usual: float) -> None:
        assert trial.record is not None
        # While no footing explains the strokes, their agreement is no reason to trust them.
        misfit = (trial.misses.min() - trial.noise) / (usual + 0.2 * self._arm)
        self._misfit = max(0.6 * self._misfit, float(misfit))
        if lesson := lesson_of(self._part, self._rim, *trial.record, trial.noise):
            self._take(lesson, _MOVES)
            self._sum_up()

    def _take(self, lesson: Lesson, moves: int) -> None:
        self._stir((lesson,), 0)
        chosen = self._resample(np.exp(self._cloud.scores - self._cloud.scores.max()))
        self._cloud = Cloud(*(each[chosen] for each in self._cloud))
        self._lessons = (*self._lessons[1 - _MEMORY :], lesson)
        self._stir(self._lessons, moves)

    def _stir(self, lessons: tuple[Lesson, ...], moves: int) -> None:
        touches = np.concatenate([each.touches.view(float) for each in lessons]).view(TOUCH)
        touches["stroke"] = np.repeat(range(len(lessons)), [len(each.touches) for each in lessons])
        evidence = touches, np.array([each.errors for each in lessons])
        footing_kernel().stir(self._prior, self._spots, tuple(self._cloud), evidence, moves)

    def _some(self, count: int) -> Array:
        return self._cloud.footings[:: _FOOTINGS // count].copy()

    def _sum_up(self) -> None:
        self._models = as_ellipsoids(self._cloud.footings)
        self._mean = self._models.mean(axis=0)


def _prior(
    scene: Scene, part: Object, model: Array, random: np.random.Generator
) -> tuple[Records, Array]:
    """A `PRIOR` about an ellipsoid (4,), and the spots where a foot may be."""
    base, prior, fitted = part.base_shape, np.zeros(1, PRIOR), bool(scene.fit(part))
    spots = base.hull.min(axis=0) + (_CELLS + 0.5) / 64 * np.ptp(base.hull, axis=0)
    spots = spots[shapely.contains_xy(base.geometry, spots)]
    if len(part.feet or ()) == 3:
        spots = np.array(part.feet)
    elif len(spots) < 200:  # a thin rim, which the grid misses
        spots = np.concatenate([spaced_evenly(r, base.geometry.length / 512) for r in base.rings])
    if not fitted and (part.friction_length or len(part.feet or ()) > 3):
        prior["length"] = friction_length(part)
    feet = random.choice(spots, (512, 3)) - model[:2]
    sides, arm = np.roll(feet, 1, axis=1) - feet, base.equal_area_radius
    widest = (cross(sides, feet) / (np.linalg.norm(sides, axis=2) + 1e-12)).min(axis=1).max()
    low, high = (model[3], model[3]) if fitted else scene.pusher_friction(part)
    prior["low"], prior["high"] = (low, high) if low < high else (0.5 * low, 1.5 * low)
    (prior["x"], prior["y"]), prior["tail"] = model[:2], 0.3 * arm
    prior["spread"] = 0.1 * arm if fitted else max(part.com_spread, 0.02 * arm)
    prior["stance"], prior["random"] = 0.4 * max(widest, 0.0), random.integers(2**62)
    return prior, spots
