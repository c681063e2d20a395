"""Following a route with a tool that keeps its place on the part, as if it carried it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ungrasp.kernels.planning.layout import FOUL
from ungrasp.pushing.planning.cutting import Doubt
from ungrasp.pushing.planning.pilot import Situation
from ungrasp.pushing.tools.forecast import Forecast
from ungrasp.pushing.tools.ways import Job, Move, Way
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table
from ungrasp.world.stroke import Stroke

MARKS = 13
"""Points along a stroke."""
_REPLANS = 16
_ABSORBED = 0.2
"""The error that later strokes can make up for, as a share of their length."""


class Carrying(Way, ABC):
    """The route is the round tip's kind, and the strokes are checked by the many-contact solver."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.forecast, self._share = Forecast(job.scene, self.part), 0.0

    def moves(self, now: Situation, tool: Array | None) -> Iterator[Move]:
        self._refusals[:, 2:] = (0.012, self.travel.gap * 20)  # older ones only discourage
        self._refusals = self._refusals[-100:]
        for attempt in range(_REPLANS):
            self.router.refuse(self._refusals)
            if not self.find_route(now.pose, None if tool is None else tool[:2], now.model):
                return
            first = self.router.arcs[0]
            for part in (1.0, 0.4):
                share = part * min(1.0, now.longest / first["way"])
                aim = np.array([[0.0, first["angle"], share * first["way"]]])
                course = self.router.follow(aim, MARKS)[2][0]
                for move, done in self._along(now, tool, course, share):
                    self._share = share * done
                    yield move
            contacts = self.router.contacts
            start = to_table(now.pose, contacts.tips[int(first["site"])] + contacts.pivot)
            self.trouble = f"the tool has no clear way to any hold on {self.part.name!r}"
            self._refusals = np.vstack([self._refusals, (*start, 0.006 + 0.003 * attempt, FOUL)])

    def taken(self, after: Array | None) -> float:
        if len(self.router.arcs):
            self.router.advance(self._share)
        return self.router.cost

    def ends(self, pose: Array, stroke: Stroke, firm: Array, models: Array) -> Array:
        return self.forecast.run(stroke, pose[None], models).poses[:, 0]

    @abstractmethod
    def _along(
        self, now: Situation, tool: Array | None, course: Array, share: float
    ) -> Iterator[tuple[Move, float]]:
        """Moves along poses (MARKS, 3), that `share` of the first arc, and how much each does."""

    def _trusted(
        self, pattern: Stroke, tools: Array, course: Array, doubt: Doubt, left: float
    ) -> int:
        """How many of `course` the part can be taken through before the next look.

        Under every model it must stay clear of things, and near enough to the course that the
        rest of the route can make up the difference. `left` is the route's length from the start.
        The last of `tools` go with `course`.
        """
        swept = self.forecast.run(pattern, doubt.starts, doubt.models, tools[None], trace=True)
        poses, c = swept.trace[:, -len(course) :, 0, :3], doubt.mean[0, 2]
        centres, planned = (to_table(each, doubt.mean[0, :2]) for each in (poses, course))
        steps = np.linalg.norm(np.diff(planned, axis=0), axis=1)
        gone, turns = np.append(0.0, np.cumsum(steps)), poses[..., 2] - course[:, 2]
        turns = turns * c * (self.job.goal.tolerance[1] < 3)
        strays = np.sum((centres - planned) ** 2, axis=-1) + turns**2
        stray = np.sqrt(strays.mean(axis=0) + (doubt.roughness * gone) ** 2)
        allowed = 0.6 * self.job.goal.tolerance[0] + _ABSORBED * np.maximum(left - gone, 0.0)
        trusted = stray <= np.minimum(allowed + 0.02 * gone, 0.3 * c)
        worst = self.router.rooms(2 * poses - course).min(axis=0)
        least = np.minimum(0.3 * self.travel.gap, self.router.rooms(course) - 0.001)
        trusted &= np.all(worst - doubt.roughness * gone[:, None] >= least, axis=1)
        trusted[:2] = True
        return int(np.logical_and.accumulate(trusted).sum())

    def _move(self, pattern: Stroke, tools: Array, lift: bool, now: Situation) -> Move:
        stroke = replace(pattern, path=tools[:, :2], angles=tools[:, 2], lift=lift)
        return stroke, self.ends(now.pose, stroke, stroke.path, now.doubt.mean)[0], stroke.path
