"""What happens during a release. Both results come from the very steps that gave its end."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.release import layout as at
from ungrasp.laws.flight import ballistic
from ungrasp.laws.pinch import to_world, turn
from ungrasp.throwing.engine import Batch
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import BadValue

_BLOCK = 256
_MOST_SAMPLES = 20_000_000
_BRIEF = 2e-7
"""Seconds. A phase shorter than this is left out."""


class Phase(IntEnum):
    STICK = 0
    PIVOT = 1
    """It turns about the pads. On a limit surface, that is about a point within c r of them."""
    SLIDE = 2
    FLIGHT = 3


@dataclass(frozen=True)
class Trajectory:
    """S samples of each release. Vectors are in the world's frame.

    Attributes:
        times: (..., S) on the hand's clock.
        states: (..., S, 6) of the centre of mass.
        phases: (..., S) a `Phase`.
        wrench: (..., S, 3): the friction's force on the body, and its moment about the pads.
        slip: (..., S, 3): the body's velocity past the pads' centre, and its spin less the hand's.
    """

    times: Array
    states: Array
    phases: NDArray[np.int8]
    wrench: Array
    slip: Array


@dataclass(frozen=True)
class Phases:
    """The phases of each release, padded with -1 and NaN to the longest list.

    Attributes:
        kinds: (..., P) a `Phase`.
        times: (..., P) when each begins, on the hand's clock.
    """

    kinds: NDArray[np.int8]
    times: Array

    def first(self, phase: Phase) -> Array:
        """(...) when `phase` first begins; NaN if it never does."""
        if not isinstance(phase, int | np.integer) or phase not in list(Phase):
            raise BadValue("phase", phase, "must be a Phase, such as Phase.PIVOT")
        return np.asarray(
            np.fmin.reduce(np.where(self.kinds == phase, self.times, np.nan), axis=-1)
        )

    def named(self, *index: int) -> list[tuple[str, float]]:
        """One row's phases, as names with times."""
        pairs = zip(self.kinds[index], self.times[index], strict=True)
        return [(Phase(kind).name.lower(), float(time)) for kind, time in pairs if kind >= 0]


class _Recording:
    """The steps of a block of rows. Times are on the grip's clock, from zero."""

    def __init__(self, batch: Batch, rows: slice) -> None:
        self.batch, self.first, self.rows = batch, rows.start, batch.rows[rows]
        ran, self.tape = batch.record(self.rows)
        self.states, self.ends = ran.states, ran.ends[:, at.ENDS_AT]
        self.flies = (batch.problem.normals[-1] == 0) | (ran.status & at.LEFT > 0)
        self.row = self.tape[:, at.ROW].astype(np.int64)
        origin, knot = self.tape[:, at.ORIGIN], self.tape[:, at.SEGMENT].astype(np.int64) + 1
        self.starts = origin + self.tape[:, at.DONE] * (batch.problem.times[knot] - origin)
        last = np.diff(self.row, append=-1) != 0
        self.stops = np.where(last, self.ends[self.row], np.roll(self.starts, -1))

    def read(self, records: Indices, times: Array) -> tuple[Array, NDArray[np.int8]]:
        """The state in the hand with the wrench (N, 9), and the phase."""
        from ungrasp.kernels.release.compiled import compiled_step
        from ungrasp.kernels.release.replay import replay

        batch, out = self.batch, np.empty((len(times), 9))
        address = compiled_step(batch.model.law, "wide").address
        replay(tuple(batch.problem), address, self.rows, self.tape, records, times, out)
        out[self.tape[records, at.SHARE] == 0, at.UX : at.W + 1] = 0.0
        slide = np.hypot(out[:, at.UX], out[:, at.UZ])
        pivot = np.abs(out[:, at.W]) * self.rows[self.row[records], at.ROW_LEVER]
        phase = np.where(slide > pivot * abs(batch.model.coupling), Phase.SLIDE, Phase.PIVOT)
        phase[np.hypot(slide, pivot) <= batch.model.creep] = Phase.STICK
        pressed = np.interp(times - 1e-9, batch.problem.times, batch.problem.normals) > 0
        return out, np.where(pressed, phase, Phase.FLIGHT).astype(np.int8)


def _recordings(batch: Batch) -> Iterator[_Recording]:
    for rows in batch.blocks(_BLOCK) or [slice(0, 0)]:
        yield _Recording(batch, rows)


def trajectory(batch: Batch, samples: int) -> Trajectory:
    most = _MOST_SAMPLES // max(len(batch.rows), 1)
    if not isinstance(samples, int | np.integer) or not 2 <= samples <= most:
        raise BadValue(
            "samples", samples, f"must be a whole number, from 2 to {most:,} in this batch"
        )
    blocks = [_sample(each, np.linspace(0, batch.last, samples)) for each in _recordings(batch)]
    joined = (np.concatenate(each) for each in zip(*blocks, strict=True))
    times, states, kinds, wrench, slip = (
        a.reshape(*batch.shape, samples, *a.shape[1:]) for a in joined
    )
    return Trajectory(times, states, kinds, wrench, slip)


def _sample(run: _Recording, grid: Array) -> tuple[Array, Array, NDArray[np.int8], Array, Array]:
    batch, row = run.batch, np.repeat(np.arange(len(run.rows)), len(grid))
    wanted = np.tile(grid, len(run.rows))
    times = np.minimum(wanted, run.ends[row])
    # Complex numbers sort by their real part first.
    records = np.searchsorted(run.row + 1j * run.starts, row + 1j * times, "right") - 1
    out, kinds = run.read(records, times)
    hand = batch.hand_at(run.rows[row], times)
    states = np.array(ballistic(to_world(tuple(hand.T), *out.T[:6]), wanted - times)).T
    states[len(grid) - 1 :: len(grid)] = run.states
    free = run.flies[row] & (wanted >= run.ends[row])
    kinds[free], out[free, 6:] = Phase.FLIGHT, 0.0
    cos, sin = np.cos(states[:, 2]), np.sin(states[:, 2])
    wrench = np.column_stack([*turn(out[:, 6], out[:, 7], cos, sin), out[:, 8]])
    slip = np.column_stack([*turn(out[:, at.UX], out[:, at.UZ], cos, sin), out[:, at.W]])
    slip[wanted > times] = np.nan
    return wanted + run.rows[row, at.ROW_DELAY] + batch.hand.times[0], states, kinds, wrench, slip


def phases(batch: Batch) -> Phases:
    blocks = [_changes(each) for each in _recordings(batch)]
    row = np.concatenate([block[0] for block in blocks])
    place = np.arange(len(row)) - np.searchsorted(row, row)
    shape = len(batch.rows), place.max(initial=0) + 1
    kinds, times = np.full(shape, -1, np.int8), np.full(shape, np.nan)
    kinds[row, place] = np.concatenate([block[1] for block in blocks])
    times[row, place] = np.concatenate([block[2] for block in blocks])
    times += batch.rows[:, at.ROW_DELAY, None] + batch.hand.times[0]
    return Phases(kinds.reshape(*batch.shape, shape[1]), times.reshape(*batch.shape, shape[1]))


def _changes(run: _Recording) -> tuple[Indices, NDArray[np.int8], Array]:
    """The row, the new phase and the time of each change, which is found by bisection."""
    records = np.flatnonzero(run.stops > run.starts)
    stops = run.stops[records]
    low = np.minimum(run.starts[records] + _BRIEF, stops)
    before, last = run.read(records, low)[1], run.read(records, stops)[1]
    found = [(run.row[records], before, run.starts[records])]
    for _ in range(3):  # changes in one step
        records, low, stops, before, last = (
            a[before != last] for a in (records, low, stops, before, last)
        )
        high = stops
        for _ in range(24 if len(records) else 0):
            middle = (low + high) / 2
            same = run.read(records, middle)[1] == before
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        low, before = high, run.read(records, high)[1]
        found.append((run.row[records], before, high))
    flying = np.flatnonzero(run.flies)
    found.append((flying, np.full(len(flying), Phase.FLIGHT, np.int8), run.ends[flying]))
    row, kind, time = (np.concatenate(each) for each in zip(*found, strict=True))
    keep = np.lexsort((time, row))
    keep = keep[
        (np.diff(time[keep], append=np.inf) > _BRIEF) | (np.diff(row[keep], append=-1) != 0)
    ]
    keep = keep[(np.diff(kind[keep], prepend=-1) != 0) | (np.diff(row[keep], prepend=-1) != 0)]
    row, kind, time = row[keep], kind[keep], time[keep]
    return row + run.first, kind, np.where(np.diff(row, prepend=-1) != 0, 0.0, time)
