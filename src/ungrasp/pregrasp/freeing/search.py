"""Choosing a move: simulate many strokes once, and the best of them under what is unknown."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ungrasp.pregrasp.freeing.access import Access
from ungrasp.pregrasp.freeing.courses import Courses
from ungrasp.pregrasp.freeing.proposals import Proposer
from ungrasp.pregrasp.freeing.prospects import MISS, Prospects
from ungrasp.pregrasp.freeing.rehearsal import Rehearsal, Rehearsed
from ungrasp.world.arrays import Array, Indices

_FIRST, _LATER = 120, 80
"""Strokes that are drawn in the first round, and in each later one."""
_HEATS = (12, 4), (4, 12)
"""How many of them go on to each further test, and in how many worlds."""
_MARKS = 14
_ROUNDS, _MOST_ROUNDS = 3, 10
"""The search ends after the first, if anything helps by then."""
_LIKELY = 0.9
_GAIN = 0.4
"""Seconds of work that a move must save to be worth making."""


class Move(NamedTuple):
    """One course, cut to its best length.

    Attributes:
        cost: Seconds: its own, and those of the work that it is likely to leave.
        left: The latter alone.
        chance: That it leaves a grasp.
        ends: (D, M, 3) where it leaves the objects in each world, the likeliest first.
        force: The most that it is likely to need.
    """

    access: Access
    course: Courses
    cost: float
    left: float
    chance: float
    ends: Array
    force: float


class _Judged(NamedTuple):
    courses: Courses
    run: Rehearsed
    costs: Array
    lefts: Array
    chances: Array
    marks: Indices


class Search:
    """Looks for good moves in one stance.

    Args:
        passes: Says whether an arrangement (M, 3) passes a user's own grasp test, if there is one.
    """

    def __init__(
        self,
        rehearsal: Rehearsal,
        access: Access,
        prospects: Prospects,
        passes: Callable[[Array], bool] | None,
        random: np.random.Generator,
    ) -> None:
        self._rehearsal, self._access, self._prospects = rehearsal, access, prospects
        self._proposer = Proposer(access, prospects.aims, prospects.haul, random)
        self._passes, self._elite = passes, self._proposer.fresh(0)
        self._record = np.inf

    def round(self, count: int) -> list[Move]:
        """Draw more strokes, and give the best of them that help."""
        varied = count // 2 * bool(len(self._elite.legs))
        batches = [self._proposer.fresh(count - varied)]
        batches += [self._proposer.varied(self._elite, varied)] if varied else []
        courses, judged = Courses.joined(batches), None
        for kept, worlds in ((count, 1), *_HEATS):
            if judged:
                best = np.argsort(judged.costs)[:kept]
                best = best[np.isfinite(judged.costs[best])]
                ways = judged.run.ways[best, judged.marks[best]]
                courses = judged.courses.pick(best).cut(1.25 * ways + 0.02)
            if not len(courses.legs):
                return []
            judged = self._judge(courses, worlds)
        assert judged
        if judged.costs.min() < self._record:
            self._elite, self._record = courses, float(judged.costs.min())
        return [
            self._move(judged, row) for row in np.flatnonzero(np.isfinite(judged.costs)).tolist()
        ]

    def _judge(self, courses: Courses, worlds: int) -> _Judged:
        stance, rows = self._access.stance, np.arange(len(courses.legs))
        run = self._rehearsal.run(self._access.layout, courses, worlds, _MARKS)
        usable = run.usable
        lefts, chances = np.full(usable.shape, np.inf), np.zeros(usable.shape)
        ends = run.poses[:, usable]
        left, chance = self._prospects.costs(ends.reshape(-1, *ends.shape[2:]))
        lefts[usable], chances[usable] = (
            x.reshape(worlds, -1).mean(axis=0) for x in (left, chance)
        )
        delays = np.where(courses.stays, 0.0, self._access.delays(courses.starts))
        # Time counts for less than it takes, since a slow move that is sure beats two quick ones.
        times = 0.5 * (run.ways / stance.scene.pusher.max_speed + delays[:, None])
        if self._passes:
            self._ask(run, lefts + times, lefts, chances)
        costs = np.where(lefts < self._prospects.present - _GAIN, lefts + times, np.inf)
        marks = costs.argmin(axis=1)
        best = rows, marks
        return _Judged(courses, run, costs[best], lefts[best], chances[best], marks)

    def _ask(self, run: Rehearsed, costs: Array, lefts: Array, chances: Array) -> None:
        """Put a few arrangements to the user's test, which may be slow, and count its answers."""
        assert self._passes
        lasts = costs.shape[1] - 1 - np.isfinite(costs)[:, ::-1].argmax(axis=1)
        for row in np.argsort(costs.min(axis=1))[: 3 * _HEATS[0][0]].tolist():
            for mark in {costs[row].argmin(), lasts[row]}:
                if np.isfinite(costs[row, mark]) and self._passes(run.poses[-1, row, mark]):
                    lefts[row, mark] -= MISS
                    chances[row, mark] = 1.0

    def _move(self, judged: _Judged, row: int) -> Move:
        run, mark = judged.run, int(judged.marks[row])
        course = judged.courses.pick(np.array([row])).cut(run.ways[row, mark : mark + 1])
        cost, left, chance = (float(each[row]) for each in judged[2:5])
        ends = run.poses[:, row, mark]
        return Move(self._access, course, cost, left, chance, ends, float(run.forces[row]))


def best_moves(searches: list[Search]) -> Iterator[Move]:
    """Moves that help, the best first. To ask for more than were found is to search on."""
    found: list[Move] = []
    for rounds in range(1, _MOST_ROUNDS + 1):
        for search in searches:
            found += search.round(_FIRST if rounds == 1 else _LATER)
        found.sort(key=lambda move: move.cost)
        last = rounds == _MOST_ROUNDS
        while found and (rounds >= _ROUNDS or last or found[0].chance >= _LIKELY):
            yield found.pop(0)
