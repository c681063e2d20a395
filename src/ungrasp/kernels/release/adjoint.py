"""The derivatives of a recorded release, by going back through its steps.

Every array that holds derivatives has a last axis of `SEEDS`, one for each output.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types

from ungrasp.kernels.compiling import compile_entry, inlined, separate
from ungrasp.kernels.release import layout as at
from ungrasp.kernels.release.compiled import DIGEST, PROBLEM, call_step, read
from ungrasp.kernels.release.holding import fading, load_record, load_step, locate
from ungrasp.kernels.release.layout import SEEDS, Problem

# The rows of `clock`: derivatives with respect to a step's start and length, its span's start,
# and the time at which the last step ends.
_START, _LENGTH, _ORIGIN, _END = range(4)


class _Sums(NamedTuple):
    """One throw's derivatives so far."""

    row: Any
    """(7, SEEDS), in the columns of a throw."""
    knots: Any
    """(2, G, SEEDS): by the grip's times, and by its normal forces."""
    nodes: Any
    """(3 C + 1, 4, SEEDS): by the hand's channels at the thirds of its cells; or empty."""
    first_cell: int
    clock: Any


@inlined
def _add(target: Any, source: Any, scale: float) -> None:
    for seed in range(SEEDS):
        target[seed] += scale * source[seed]


@inlined
def _slope(problem: Problem, cell: int, s: float, which: int) -> float:
    t = problem.table[cell]
    return float(problem.rate * (t[1, which] + s * (2.0 * t[2, which] + 3.0 * s * t[3, which])))


@separate
def _scatter(
    problem: Problem, sums: _Sums, y: Any, segment: int, time: float, length: float, delay: float
) -> None:
    """Pass on the derivatives `y` with respect to a step's inputs: `load_step`, backwards."""
    clock = sums.clock
    for seed in range(SEEDS):
        clock[_START, seed], clock[_LENGTH, seed] = 0.0, y[at.LENGTH, seed]
    for column in range(4):
        _add(sums.row[column], y[at.MASS + column], 1.0)
    for node in range(len(at.NODES)):
        cell, s = locate(problem, time + delay + at.NODES[node] * length)
        a, b, c = 3.0 * s - 1.0, 3.0 * s - 2.0, s - 1.0
        weights = -0.5 * a * b * c, 4.5 * s * b * c, -4.5 * s * a * c, 0.5 * s * a * b
        for which in range(4):
            source, slope = y[at.HAND + 4 * node + which], _slope(problem, cell, s, which)
            _add(clock[_START], source, slope)
            _add(clock[_LENGTH], source, slope * at.NODES[node])
            for third in range(4 if len(sums.nodes) else 0):
                _add(
                    sums.nodes[3 * (cell - sums.first_cell) + third, which], source, weights[third]
                )
    _add(sums.row[at.ROW_DELAY], clock[_START], 1.0)
    times, rate = problem.times, fading(problem, segment)
    for end in range(2):
        source = y[at.NORMAL + end]
        share = (time + end * length - times[segment]) / (times[segment + 1] - times[segment])
        _add(clock[_START], source, rate)
        _add(clock[_LENGTH], source, rate * end)
        for knot in range(2):
            weight = share if knot else 1.0 - share
            _add(sums.knots[0, segment + knot], source, -rate * weight)
            _add(sums.knots[1, segment + knot], source, weight)


@separate
def _back(
    problem: Problem, addresses: Any, sums: _Sums, blocks: Any, record: Any, row: Any, held: bool
) -> None:
    """Carry the state's derivative, in `y`, back over a step. `held`: it follows a hold."""
    x, y, z = blocks
    segment, time, length = load_record(problem, x, 0, record, row)
    clock, delay, done, share = sums.clock, row[at.ROW_DELAY], record[at.DONE], record[at.SHARE]
    load_step(problem, x, 0, segment, time, length, delay)
    for i in range(at.INPUTS):
        value = x[i, 0]
        for seed in range(SEEDS):
            x[i, seed] = value
    call_step(addresses[0], x, y)
    _scatter(problem, sums, y, segment, time, length, delay)
    for seed in range(SEEDS):
        clock[_START, seed] += clock[_END, seed]
        clock[_LENGTH, seed] += clock[_END, seed]
        clock[_END, seed] = 0.0
        by_end = done * clock[_START, seed] + share * clock[_LENGTH, seed]
        sums.knots[0, segment + 1, seed] += by_end
        clock[_ORIGIN, seed] += clock[_START, seed] - by_end
    if done > 0.0:
        return
    if time == problem.times[segment]:
        _add(sums.knots[0, segment], clock[_ORIGIN], 1.0)
    elif held:
        # The span began where the load met the grip, and that time moves with all that they do.
        for seed in range(SEEDS):
            z[0, seed] = 1.0
        call_step(addresses[1], x, z)
        cell, s = locate(problem, time + delay)
        rate = z[at.NORMAL, 0] * fading(problem, segment)
        for which in range(4):
            rate += z[at.HAND + which, 0] * _slope(problem, cell, s, which)
        for i in range(at.INPUTS):
            for seed in range(SEEDS):
                z[i, seed] *= -clock[_ORIGIN, seed] / rate if rate > 0.0 else 0.0
        _scatter(problem, sums, z, segment, time, length, delay)
        for i in range(at.STATE):
            _add(y[i], z[i], 1.0)
    for seed in range(SEEDS):
        clock[_ORIGIN, seed] = 0.0


def _build(digest: int) -> Callable[..., None]:
    def pull_back(
        shared: Any,
        addresses: Any,
        rows: Any,
        tape: Any,
        seeds: Any,
        first_cell: int,
        by_row: Any,
        by_knot: Any,
        by_node: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        problem, at_record = Problem(*shared), len(tape) - 1
        blocks, clock = np.zeros((3, at.INPUTS, SEEDS)), np.zeros((4, SEEDS))
        x, y, z = blocks[0], blocks[1], blocks[2]
        for n in range(len(rows) - 1, -1, -1):
            sums = _Sums(by_row[n], by_knot[n], by_node[n], first_cell, clock)
            for i in range(at.STATE):
                for seed in range(SEEDS):
                    y[i, seed] = seeds[n, i, seed] if i < 6 else 0.0
            for seed in range(SEEDS):
                clock[_END, seed] = seeds[n, 6, seed]
            while at_record >= 0 and tape[at_record, at.ROW] == n:
                record, before = tape[at_record], tape[max(at_record - 1, 0)]
                if record[at.SHARE] > 0.0:
                    held = before[at.SHARE] == 0.0 and before[at.ORIGIN] < record[at.ORIGIN]
                    _back(problem, addresses, sums, (x, y, z), record, rows[n], held)
                at_record -= 1
            _add(sums.row[at.ROW_DX], y[at.DX], 1.0)
            _add(sums.row[at.ROW_DZ], y[at.DZ], 1.0)

    given = (types.UniTuple(types.int64, 2), read(2), read(2), read(3), types.int64)
    written = (types.float64[:, :, ::1], *[types.float64[:, :, :, ::1]] * 2)
    return compile_entry(
        pull_back, types.void(PROBLEM, *given, *written), "the release's gradients"
    )


pull_back = _build(DIGEST)
"""`pull_back(problem, addresses, rows, tape, seeds, first cell, by row, by knot, by node)` adds to
the last three. `seeds` (N, 7, SEEDS) are the outputs' derivatives by the last state in the hand
and by its time, and `addresses` are of the reversed step and the reversed load."""
