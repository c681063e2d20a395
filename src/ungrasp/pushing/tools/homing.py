"""Choosing the strokes that press a part into its fixture, whatever its exact pose."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.tools.fixtures import Fixture
from ungrasp.pushing.tools.forecast import Forecast, wall_frictions
from ungrasp.pushing.tools.presses import Courses, Presses
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_object, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_CLOUD, _FINALISTS, _DETOURS = 32, 8, 2
_STALL = 0.85
"""A press that leaves more than this share of the score is hardly worth making."""
_HOME = 0.3
"""The share of the tolerance that a cloud must be within. The rest is for the contacts' give."""
_ROUGHNESS = 0.05
"""How far a part may end off a wall, as a share of how far a press has moved it."""
_CREEP = 0.04
"""How far a part may creep, as a share of how far it would slip without friction."""
_DRAW = 0.001
"""Metres that it may creep under a force that the walls could bear none of without friction."""


class Cloud(NamedTuple):
    """Poses (N, 3) that the part may have, each with a model (N, 4)."""

    poses: Array
    models: Array


class Press(NamedTuple):
    """A stroke whose last leg presses the part, the cloud after it, and the way to back off.

    It `seeks` the force, unless it is only to nudge the part along a lone wall.
    """

    stroke: Stroke
    cloud: Cloud
    back: Array
    usual_force: float
    seeks: bool

    def is_pressing(self, at: Array) -> bool:
        """Whether a tool that stopped there had come to the part, and not met something else."""
        leg, set_off = shapely.linestrings(self.stroke.path[-2:]), at - self.stroke.path[0]
        return bool(leg.dwithin(shapely.points(at), 0.002) and np.hypot(*set_off) > 1e-4)

    def retreat(self, at: Array) -> Stroke:
        angles = None if self.stroke.angles is None else self.stroke.angles[-1]
        return replace(
            self.stroke,
            path=np.stack([at, at + self.back]),
            angles=angles,
            lift=False,
            until_force=False,
            max_force=self.usual_force,
        )


class _Choice(NamedTuple):
    course: Courses
    cloud: Cloud
    score: float


class Homing:
    """Picks among the presses, by what each does to a cloud."""

    def __init__(self, scene: Scene, fixture: Fixture, presses: Presses) -> None:
        self._fixture, self._presses, part = fixture, presses, fixture.goal.part
        self._pattern, self.height = presses.pattern, presses.pattern.height
        self._sticks = fixture.whole and scene.pusher.tool.is_round
        # A rough wall may stop the part short, and a smooth one let it shoot out sideways.
        fine = float(np.clip(fixture.goal.tolerance[0] / 4, 2e-5, 1e-4))
        self._forecasts = [
            Forecast(scene, part, walls=each, tolerance=fine) for each in wall_frictions(scene)
        ]
        self._slippery = Forecast(scene, part, walls=0.03, tolerance=fine)

    def cloud(self, look: Look, models: Array, random: np.random.Generator) -> Cloud:
        errors = 1.5 * np.take(look.error, (0, 0, 1))
        poses = look.pose + errors * random.normal(size=(_CLOUD, 3)).clip(-2, 2)
        # Noise puts some inside a wall, where the part cannot be.
        goal, _, normals, points, away, *_ = self._fixture
        homes = equivalent(goal.part, goal.pose, poses)[:, None]
        gaps = np.sum((to_table(poses[:, None], to_object(homes, points)) - points) * normals, -1)
        poses[:, :2] += np.maximum(-gaps.min(axis=1, keepdims=True), 0.0) * away
        return Cloud(poses, models[random.integers(len(models), size=_CLOUD)])

    def is_home(self, cloud: Cloud) -> bool:
        slid = abs(self._fixture.slid(cloud.poses).mean()) / self._fixture.goal.tolerance[0]
        return bool(self._fixture.misses(cloud.poses).max() < _HOME and slid < 0.6)

    def recentred(self, cloud: Cloud, look: Look) -> Cloud:
        """Along a lone wall, only the camera knows where the part is."""
        along = np.append(self._fixture.along, 0.0)
        shifts = self._fixture.slid(look.pose) - self._fixture.slid(cloud.poses)
        return Cloud(cloud.poses + shifts[:, None] * along, cloud.models)

    def can_seat(self, pose: Array, error: tuple[float, float], models: Array) -> bool:
        """Whether presses from `pose` would seat the part."""
        cloud = self.cloud(Look(pose, error), models, np.random.default_rng(0))
        record, idle = np.inf, 0
        for _ in range(10):
            if not (press := next(self.presses(cloud, None, anyhow=True), None)):
                break
            cloud = self.recentred(press.cloud, Look(press.cloud.poses.mean(axis=0), error))
            if self.is_home(cloud):
                return True
            score = float(self._score(cloud.poses))
            record, idle = min(record, score), 0 if score < 0.97 * record else idle + 1
            if idle > 2 and self._fixture.whole:
                break
        return False

    def presses(self, cloud: Cloud, tool: Array | None, anyhow: bool = False) -> Iterator[Press]:
        """The best first. `tool` is its pose if it is down; `anyhow` ignores the way there."""
        pose = cloud.poses.mean(axis=0)
        if not len((courses := self._presses.courses(pose)).tools):
            return
        ranked = self._ranked(cloud, courses)
        if (best := next(ranked, None)) is None:
            return
        choices = chain([best], ranked)
        if best.score > _STALL * self._score(cloud.poses) and self._fixture.whole:
            choices = chain(self._detours(cloud, courses, best.score), choices)
        for (tools, back, seeks), after, _ in choices:
            for stroke in self._presses.strokes(pose, tools, tool, anyhow):
                yield Press(stroke, after, back, self._presses.usual_force, bool(seeks))

    def _ranked(self, cloud: Cloud, courses: Courses) -> Iterator[_Choice]:
        """The poses at the ends of the cloud try every press, and all of it only the best."""
        spots = cloud.poses[:, :2] @ self._fixture.normals[[0, -1]].T
        spots = np.column_stack([spots, cloud.poses[:, 2], self._fixture.misses(cloud.poses)])
        extremes = np.unique([*spots.argmax(axis=0), spots[:, 2].argmin()])
        scouts = Cloud(*(np.repeat(each[extremes], 2, axis=0) for each in cloud))
        order = np.argsort(self._try(scouts, courses.tools, courses.seeks)[1])
        for group in np.split(order, np.arange(_FINALISTS, len(order), _FINALISTS)):
            ends, scores = self._try(cloud, courses.tools[group], courses.seeks[group])
            for best in np.argsort(scores)[: np.isfinite(scores).sum()]:
                yield _Choice(
                    courses.pick(group[best]), self._roughened(cloud, ends[best]), scores[best]
                )

    def _detours(self, cloud: Cloud, courses: Courses, score: float) -> list[_Choice]:
        """Strokes that make matters no better, but lead to a press that does.

        They are the presses that do most for the worst pose, and the taps that best square up a
        part which has wedged askew between rough walls. None is counted on to meet the force.
        """
        fixture, worst = self._fixture, int(self._fixture.misses(cloud.poses).argmax())
        courses, later = courses._replace(seeks=courses.seeks & False), courses
        alone = self._forecasts[worst % 2].run(
            self._pattern, cloud.poses[[worst]], cloud.models[[worst]], courses.tools
        )
        misses = np.maximum(fixture.misses(alone.poses[:, 0]), _HOME / 2)
        tried = [courses.pick(np.flatnonzero(misses < 1.5 * misses.min()))]
        tried.append(self._presses.courses(cloud.poses.mean(axis=0), taps=True))
        found = []
        for tapping, each in enumerate(tried):
            if not len(each.tools):
                continue
            ends, scores = self._try(cloud, each.tools, each.seeks)
            askew = np.abs(ends - equivalent(fixture.goal.part, fixture.goal.pose, ends))[..., 2]
            for row in np.argsort(askew.max(axis=1) if tapping else scores)[:_DETOURS]:
                after = self._roughened(cloud, ends[row])
                if (then := next(self._ranked(after, later), None)) and then.score < score * _STALL:
                    found.append(_Choice(each.pick(row), after, then.score))
        return sorted(found, key=lambda each: each.score)

    def _score(self, poses: Array) -> Array:
        """(...) For clouds' poses (..., N, 3)."""
        misses = self._fixture.misses(poses)
        return np.asarray(misses.mean(axis=-1) + misses.max(axis=-1) + 0.1)

    def _roughened(self, cloud: Cloud, ends: Array) -> Cloud:
        """A part that has slid along a wall may have left it a little, which no model shows."""
        normals, size = self._fixture.normals, self._fixture.goal.part.footprint.size
        moved = np.linalg.norm((ends - cloud.poses) * (1, 1, size / 2), axis=1, keepdims=True)
        off = normals[np.arange(len(ends)) % len(normals)]
        return Cloud(ends + _ROUGHNESS * moved * np.c_[off, np.zeros(len(ends))], cloud.models)

    def _try(self, cloud: Cloud, courses: Array, seeks: NDArray[np.bool_]) -> tuple[Array, Array]:
        """The cloud's poses (C, N, 3) after each course, and scores (C,): the less, the better."""
        ends = np.empty((len(courses), len(cloud.poses), 3))
        unmet = np.empty(ends.shape[:2])
        for first, forecast in enumerate(self._forecasts):
            poses, models = (np.tile(each[first::2], (len(courses), 1)) for each in cloud)
            tools = np.repeat(courses, len(poses) // len(courses), axis=0)
            swept = forecast.run(self._pattern, poses, models, tools)
            ends[:, first::2] = swept.poses.reshape(len(courses), -1, 3)
            unmet[:, first::2] = (swept.reached > 1 - 1e-6).reshape(len(courses), -1)
        share = unmet.mean(axis=1) * seeks
        # Soft contacts creep, so a press that holds only by friction is the worse.
        mean, middle = cloud.poses.mean(axis=0, keepdims=True), ends.mean(axis=1)
        grips = (np.append(cloud.models[0, :3], friction)[None] for friction in (0.06, 0.6))
        slips = [self._slippery.run(self._pattern, mean, each, courses).poses for each in grips]
        # If the robot does meet the force, the part was not one of those that slid away.
        for row in np.flatnonzero((share > 0) & (share < 1)):
            away = unmet[row] > 0
            ends[row, away] = np.resize(ends[row, ~away], (away.sum(), 3))
        ends[:, :2] += _CREEP * (np.hstack(slips) - middle[:, None]) * seeks[:, None, None]
        if self._sticks:  # and a tip that sticks draws the face along with it
            ends[:, 2] += _DRAW * self._fixture.unborne(courses[..., :2])
        scores = self._score(ends) * (1 + 3 * share)
        slid = self._fixture.slid(ends) / self._fixture.goal.tolerance[0]
        scores += 12 * np.maximum(np.abs(slid.mean(axis=1)) - 0.3, 0) + 2 * slid.std(axis=1)
        return ends, np.where(share > 0.3, np.inf, scores)
