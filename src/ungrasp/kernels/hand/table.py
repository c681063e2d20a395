"""What a held body feels along a hand's path, as cubics on even cells."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import register_jitable

from ungrasp.kernels.compiling import compile_entry, inlined, separate, sources_digest
from ungrasp.kernels.hand.spline import DEGREE, interpolate
from ungrasp.kernels.release.compiled import read
from ungrasp.laws.pinch import felt_gravity

register_jitable(error_model="numpy")(interpolate)
_CELL = 0.002
"""Seconds. The widest cell."""
_MOST_CELLS = 300_000
_SMOOTH = (0.01, 0.01, 0.01, 0.1)
"""How far each channel may bulge between the cells at which a slip is looked for."""


@separate
def _count_cells(times: Any) -> int:
    """So that they are no wider than the poses are apart."""
    gaps, first = len(times) - 1, times[1]
    least, most = first, first
    for i in range(gaps):
        least, most = min(least, times[i + 1] - times[i]), max(most, times[i + 1] - times[i])
    if most - least < 1e-3 * first:
        return min(gaps * max(math.ceil(first / _CELL - 1e-3), 1), _MOST_CELLS)
    # A stray short gap does not set the width: it doubles while most gaps are far wider.
    width, wider = least, gaps
    while 2 * wider > gaps:
        wider = 0
        for i in range(gaps):
            wider += times[i + 1] - times[i] > 16.0 * width
        width *= 2.0
    return int(min(math.ceil(times[-1] / min(width / 4, _CELL)), _MOST_CELLS))


@inlined
def _channels(c: Any, s: float) -> tuple[float, float, float, float]:
    """As `HandPath.channels`, at `s` into the piece `c`."""
    angle, spin, ax, az, rate = c[DEGREE, 2], 0.0, 0.0, 0.0, 0.0
    for n in range(DEGREE, 0, -1):
        angle, spin = angle * s + c[n - 1, 2], spin * s + n * c[n, 2]
    for n in range(DEGREE, 1, -1):
        k = n * (n - 1.0)
        ax, az, rate = ax * s + k * c[n, 0], az * s + k * c[n, 1], rate * s + k * c[n, 2]
    gx, gz = felt_gravity(ax, az, math.cos(angle), math.sin(angle))
    return gx, gz, spin, rate


@inlined
def _set_cubic(cell: Any, which: int, start: float, a: float, b: float, c: float) -> None:
    """The one that has risen from `start` by `a`, `b` and `c` at the thirds."""
    cell[0, which], cell[1, which] = start, 9.0 * a - 4.5 * b + c
    cell[2, which], cell[3, which] = 18.0 * b - 22.5 * a - 4.5 * c, 13.5 * (a - b) + 4.5 * c


@inlined
def _integral(cell: Any, which: int, s: float) -> float:
    tail = cell[2, which] * (1 / 3) + s * cell[3, which] * 0.25
    return float(s * (cell[0, which] + s * (0.5 * cell[1, which] + s * tail)))


@separate
def _fill(times: Any, pieces: Any, values: Any, table: Any) -> int:
    """Returns `Problem.stride`."""
    width, piece = times[-1] / len(table), 0
    for node in range(len(values)):
        time = node * width * (1 / 3)
        while piece + 1 < len(pieces) and time >= times[piece + 1]:
            piece += 1
        found = _channels(pieces[piece], time - times[piece])
        values[node, 0], values[node, 1], values[node, 2], values[node, 3] = found
    stride, smooth, swept = max(int(1.001 * _CELL / width), 1), True, (0.0, 0.0)
    for n in range(len(table)):
        cell, v = table[n], values[3 * n :]
        for k in range(4):
            _set_cubic(cell, k, v[0, k], v[1, k] - v[0, k], v[2, k] - v[0, k], v[3, k] - v[0, k])
            if n > 1:
                bend = abs(cell[0, k] - 2.0 * table[n - 1, 0, k] + table[n - 2, 0, k])
                smooth &= bend * stride**2 < 8.0 * _SMOOTH[k]
        whole = width * _integral(cell, 0, 1.0), width * _integral(cell, 1, 1.0)
        for k in range(2):
            a, b = width * _integral(cell, k, 1 / 3), width * _integral(cell, k, 2 / 3)
            _set_cubic(cell, 4 + k, swept[k], a, b, whole[k])
        swept = swept[0] + whole[0], swept[1] + whole[1]
    return stride if smooth else 1


def _build(digest: int) -> Callable[..., Any]:
    def tabulate(times: Any, poses: Any) -> Any:
        cells = _count_cells(times) if digest >= 0 else 0  # see `compiling.sources_digest`
        pieces, table = interpolate(times, poses), np.empty((cells, 4, 6))
        stride = _fill(times, pieces, np.empty((3 * cells + 1, 4)), table)
        return pieces, table, cells / times[-1], stride

    block = types.float64[:, :, ::1]
    found = types.Tuple((block, block, types.float64, types.int64))
    return compile_entry(tabulate, found(read(1), read(2)), "hand paths")


tabulate = _build(sources_digest("hand"))
"""`tabulate(times from zero, poses)`: the pieces, and `Problem.table`, `rate` and `stride`."""
