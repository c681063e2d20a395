"""The release kernel: one hand, one grip and many throws.

A stuck body needs no steps, so each throw skips to when it breaks away. Throws then take turns in
a block of lanes, which all step together, each by its own length.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from ungrasp.kernels.compiling import compile_entry, inlined, separate
from ungrasp.kernels.release import layout as at
from ungrasp.kernels.release.compiled import DIGEST, FIELDS, call_step, read
from ungrasp.kernels.release.holding import load_step
from ungrasp.kernels.release.lanes import LANE, finish, judge, start
from ungrasp.kernels.release.layout import WIDTH, Problem
from ungrasp.laws.flight import ballistic
from ungrasp.laws.pinch import to_world

inlined(ballistic)


@inlined
def _run(
    problem: Problem, address: int, work: Any, rows: Any, ends: Any, status: Any, tape: Any
) -> None:
    lanes, x, y, used = work
    waiting, busy = 0, 0
    for i in range(WIDTH):
        lanes[i].row = -1
        for constant in range(len(problem.constants)):
            x[at.TOLERANCE + constant, i] = problem.constants[constant]
    while waiting < len(rows) or busy:
        for i in range(min(WIDTH, len(rows))):
            lane = lanes[i]
            going = lane.row >= 0 and judge(problem, lane, x, y, i, rows, tape, used)
            while not going:
                if lane.row >= 0:
                    finish(problem, lane, x, i, ends, status)
                    lane.row, busy = -1, busy - 1
                if waiting == len(rows):
                    break
                lane.row, waiting, busy = waiting, waiting + 1, busy + 1
                going = start(problem, lane, x, i, rows, tape, used)
            if going:
                left, span = 1.0 - lane.done, problem.times[lane.segment + 1] - lane.origin
                lane.share = left if lane.share > 0.9 * left else lane.share
                time = lane.origin + lane.done * span
                load_step(problem, x, i, lane.segment, time, lane.share * span, lane.delay)
        if busy:
            call_step(address, x, y)


@separate
def _to_states(breaks: Any, pieces: Any, last: float, rows: Any, ends: Any, states: Any) -> None:
    """From the hand's frame to the world's, and on in free flight to the `last` time."""
    known, hand = np.nan, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for n in range(len(rows)):
        time = ends[n, at.ENDS_AT] + rows[n, at.ROW_DELAY]
        if time != known:
            piece = min(max(np.searchsorted(breaks, time) - 1, 0), len(pieces) - 1)
            s, x, z, angle, vx, vz, spin = time - breaks[piece], 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
            for power in range(pieces.shape[1] - 1, -1, -1):
                c = pieces[piece, power]
                vx, vz, spin = vx * s + x, vz * s + z, spin * s + angle
                x, z, angle = x * s + c[0], z * s + c[1], angle * s + c[2]
            known, hand = time, (x, z, angle, vx, vz, spin)
        e = ends[n]
        state = ballistic(to_world(hand, e[0], e[1], e[2], e[3], e[4], e[5]), last - e[at.ENDS_AT])
        for column in range(6):
            states[n, column] = state[column]


def _build(digest: int) -> Callable[..., int]:
    def run(
        table: Any,
        rate: float,
        stride: int,
        times: Any,
        normals: Any,
        outline: Any,
        constants: Any,
        coupling: float,
        longest: float,
        size: int,
        address: int,
        breaks: Any,
        pieces: Any,
        last: float,
        rows: Any,
        states: Any,
        ends: Any,
        status: Any,
        tape: Any,
    ) -> int:
        if digest < 0:  # see `compiling.sources_digest`
            return 0
        problem = Problem(
            table, rate, stride, times, normals, outline, constants, coupling, longest, size
        )
        memory = np.ones((at.INPUTS + at.OUTPUTS + 1) * WIDTH)
        first = -np.int64(memory.ctypes.data) // 8 % 8  # so that no vector straddles a cache line
        block = memory[first : first + len(memory) - WIDTH].reshape(-1, WIDTH)
        x, y, used = block[: at.INPUTS], block[at.INPUTS :], np.zeros(1, np.int64)
        _run(problem, address, (np.empty(WIDTH, LANE), x, y, used), rows, ends, status, tape)
        _to_states(breaks, pieces, last, rows, ends, states)
        return int(used[0])

    grid = types.float64[:, ::1]
    given = (types.int64, read(1), read(3), types.float64, read(2))
    signature = types.int64(*FIELDS, *given, grid, grid, types.uint8[::1], grid)
    return compile_entry(run, signature, "the release models")


run = _build(DIGEST)
"""`run(*problem, step's address, hand's breaks and pieces, last time, rows, states, ends, status,
tape)` fills the last four, and returns how many records the tape needs, however few it holds."""
