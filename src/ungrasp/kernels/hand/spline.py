"""The not-a-knot spline through a hand's poses, as SciPy's `make_interp_spline` defines it.

SciPy's own takes longer than a whole release, so a new path would cost more than its use.
"""

from typing import Any

import numpy as np

from ungrasp.kernels.compiling import inlined

DEGREE = 5


@inlined
def _knot(times: Any, degree: int, index: int) -> float:
    """The ends are repeated, and the two times next to each are no knots."""
    if index <= degree:
        return float(times[0])
    return float(times[-1] if index >= len(times) else times[index - 3])


@inlined
def _first(count: int, degree: int, pose: int) -> int:
    """The first of the B-splines that bear on a pose."""
    return max(min(pose - 2, count - degree - 1), 0)


@inlined
def _solve(degree: int, times: Any, poses: Any, work: Any, pieces: Any) -> None:
    (inverses, bases, rows, weights, knots), count = work, len(times)
    for j in range(len(knots)):
        knots[j] = _knot(times, degree, j)
    for order in range(1, degree + 1):
        for j in range(degree + 1 - order, count):
            inverses[order, j] = 1.0 / (knots[j + order] - knots[j])

    for i in range(count):
        first, time = _first(count, degree, i), times[i]
        bases[i, 0, 0] = 1.0
        for order in range(1, degree + 1):  # Cox and de Boor's recurrence
            carried = 0.0
            for n in range(order):
                k = np.uint64(first + degree - order + n + 1)
                share = bases[i, order - 1, n] * inverses[order, k]
                bases[i, order, n] = carried + (knots[k + np.uint64(order)] - time) * share
                carried = (time - knots[k]) * share
            bases[i, order, order] = carried
        for n in range(degree + 1):
            rows[i, n] = bases[i, degree, n]
        # The matrix is totally positive, so elimination needs no pivots.
        x, z, angle = (
            poses[i, 0] - poses[0, 0],
            poses[i, 1] - poses[0, 1],
            poses[i, 2] - poses[0, 2],
        )
        for above in range(first, i):
            factor, shift = rows[i, above - first], first - _first(count, degree, above)
            for n in range(above - first + 1, degree + 1 - shift):
                rows[i, n] -= factor * rows[above, n + shift]
            x, z = x - factor * weights[0, above, 0], z - factor * weights[0, above, 1]
            angle -= factor * weights[0, above, 2]
        scale = 1.0 / rows[i, i - first]
        for n in range(degree + 1):
            rows[i, n] *= scale
        weights[0, i, 0], weights[0, i, 1], weights[0, i, 2] = x * scale, z * scale, angle * scale
    for i in range(count - 1, -1, -1):
        first = _first(count, degree, i)
        for n in range(degree, i - first, -1):
            for axis in range(3):
                weights[0, i, axis] -= rows[i, n] * weights[0, np.uint64(first + n), axis]

    for power in range(1, degree + 1):  # each derivative's weights, over that factorial
        order = degree + 1 - power
        for j in range(power, count):
            scale = inverses[order, j] * (order / power)
            for axis in range(3):
                rise = weights[power - 1, j, axis] - weights[power - 1, j - 1, axis]
                weights[power, j, axis] = rise * scale
    for i in range(count - 1):
        first = _first(count, degree, i)
        for axis in range(3):
            pieces[i, 0, axis] = poses[i, axis]
        for power in range(1, degree + 1):
            x, z, angle = 0.0, 0.0, 0.0
            for n in range(degree + 1 - power):
                k, share = np.uint64(first + power + n), bases[i, degree - power, n]
                x, z = x + share * weights[power, k, 0], z + share * weights[power, k, 1]
                angle += share * weights[power, k, 2]
            pieces[i, power, 0], pieces[i, power, 1], pieces[i, power, 2] = x, z, angle


def interpolate(times: Any, poses: Any) -> Any:
    """(K − 1, 6, 3): the polynomial that starts at each pose, lowest power first."""
    count, size = len(times), DEGREE + 1
    work = (
        np.empty((size, count)),
        np.empty((count, size, size)),
        np.empty((count, size)),
        np.empty((size, count, 3)),
        np.empty(count + size),
    )
    pieces = np.zeros((count - 1, size, 3))
    _solve(min(DEGREE, count - 1), times, poses, work, pieces)
    return pieces
