"""Going over a recorded release again, for its state and friction at any time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from ungrasp.kernels.compiling import compile_entry, separate
from ungrasp.kernels.release import layout as at
from ungrasp.kernels.release.compiled import DIGEST, PROBLEM, call_step, read
from ungrasp.kernels.release.holding import load_record, load_step
from ungrasp.kernels.release.layout import WIDTH, Problem

_INSTANT = 1e-9


@separate
def _load(problem: Problem, x: Any, i: int, record: Any, row: Any, time: float) -> None:
    """Set lane `i` to step from the record's start up to `time`."""
    segment, start, _ = load_record(problem, x, i, record, row)
    if record[at.SHARE] == 0.0:  # a hold is the same all along, and may span segments
        segment = min(max(int(np.searchsorted(problem.times, time)), 1), len(problem.times) - 1) - 1
        start = time - _INSTANT
    load_step(problem, x, i, segment, start, max(time - start, _INSTANT), row[at.ROW_DELAY])


def _build(digest: int) -> Callable[..., None]:
    def replay(
        shared: Any, address: int, rows: Any, tape: Any, records: Any, times: Any, out: Any
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        problem = Problem(*shared)
        x, y = np.ones((at.INPUTS, WIDTH)), np.ones((at.OUTPUTS, WIDTH))
        for first in range(0, len(times), WIDTH):
            count = min(WIDTH, len(times) - first)
            for i in range(count):
                record = tape[records[first + i]]
                _load(problem, x, i, record, rows[int(record[at.ROW])], times[first + i])
            call_step(address, x, y)
            for i in range(count):
                for column in range(9):
                    out[first + i, column] = y[column if column < 6 else at.WRENCH + column - 6, i]

    given = (types.int64, read(2), read(2), types.int64[::1], read(1))
    signature = types.void(PROBLEM, *given, types.float64[:, ::1])
    return compile_entry(replay, signature, "the release's trajectories")


replay = _build(DIGEST)
"""`replay(problem, step's address, rows, tape, records, times, out)` takes each of those records
on to its time, and writes the state in the hand and the wrench there, in the body's frame."""
