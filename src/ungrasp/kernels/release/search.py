"""Levenberg-Marquardt on a throw's residuals, with the limits as ever stiffer one-sided springs."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types

from ungrasp.kernels.compiling import compile_entry, inlined, separate
from ungrasp.kernels.release.compiled import DIGEST
from ungrasp.kernels.release.residuals import COSTS, RESIDUALS, judge
from ungrasp.kernels.release.wishes import VARIABLES, WISH

_SCALES = (0.2, 0.2, 0.5, 1.0, 1.0, 2.0, 3.0, 3.0, 0.1, 0.1, 0.03, 0.03, 0.5)
"""A large change of each variable."""
_STIFFNESS = (10.0, 100.0, 1000.0)


@inlined
def _cost(r: Any, stiffness: float) -> float:
    total = 0.0
    for i in range(RESIDUALS):
        total += r[i] ** 2 if i < COSTS else (0.0 if r[i] < 0.0 else stiffness * r[i]) ** 2
    return total


@separate
def _solve(system: Any, step: Any) -> None:
    """Gauss's elimination, on the upper half of a positive definite matrix and its right side."""
    for i in range(VARIABLES):
        for j in range(i + 1, VARIABLES):
            ratio = system[i, j] / system[i, i]
            for k in range(j, VARIABLES + 1):
                system[j, k] -= ratio * system[i, k]
    for i in range(VARIABLES - 1, -1, -1):
        step[i] = system[i, VARIABLES]
        for k in range(i + 1, VARIABLES):
            step[i] -= system[i, k] * step[k]
        step[i] /= system[i, i]


@separate
def _step(slopes: Any, r: Any, stiffness: float, damping: float, work: Any) -> None:
    """The best step if the residuals were linear, found by guessing again which springs bear."""
    system, step, bears = work
    for i in range(RESIDUALS):
        bears[i] = i < COSTS or r[i] > 0.0
    for attempt in range(8):
        for j in range(VARIABLES):
            for k in range(VARIABLES + 1):
                system[j, k] = damping if j == k else 0.0
        for i in range(RESIDUALS):
            weight, row = 1.0 if i < COSTS else stiffness * stiffness, slopes[i]
            for j in range(VARIABLES if bears[i] else 0):
                for k in range(VARIABLES):
                    system[j, k] += weight * row[j] * row[k]
                system[j, VARIABLES] -= weight * row[j] * r[i]
        _solve(system, step)
        changed = False
        for i in range(COSTS, RESIDUALS):
            ahead = r[i]
            for j in range(VARIABLES):
                ahead += slopes[i, j] * step[j]
            now = ahead > 0.0 or (bears[i] and attempt > 3)
            changed, bears[i] = changed or now != bears[i], now
        if not changed:
            return


@separate
def _descend(wish: Any, v: Any, knots: Any, stiffness: float, work: Any, more: Any) -> float:
    (r, other, slopes, trial), step, damping = more, work[1], 0.3
    judge(wish, v, knots, r)
    cost = _cost(r, stiffness)
    for _ in range(25):
        for j in range(VARIABLES):
            kept = v[j]
            v[j] += 1e-6 * _SCALES[j]
            judge(wish, v, knots, other)
            v[j] = kept
            for i in range(RESIDUALS):
                slopes[i, j] = (other[i] - r[i]) * 1e6
        new = math.inf
        while not new < cost:
            if damping > 1e8:
                return cost
            _step(slopes, r, stiffness, damping, work)
            for j in range(VARIABLES):
                trial[j] = v[j] + step[j] * _SCALES[j]
            judge(wish, trial, knots, other)
            new = _cost(other, stiffness)
            damping *= 0.3 if new < cost else 5.0
        for j in range(VARIABLES):
            v[j] = trial[j]
        for i in range(RESIDUALS):
            r[i] = other[i]
        cost, gain = new, cost - new
        if gain < 0.003 * cost + 3e-5:
            break
    return cost


def _build(digest: int) -> Callable[..., tuple[float, float]]:
    def improve(wishes: Any, v: Any, knots: Any, stage: int) -> tuple[float, float]:
        if digest < 0:  # see `compiling.sources_digest`
            return 0.0, 0.0
        system, step = np.empty((VARIABLES, VARIABLES + 1)), np.empty(VARIABLES)
        r, slopes = np.empty(RESIDUALS), np.empty((RESIDUALS, VARIABLES))
        work = system, step, np.empty(RESIDUALS, np.bool_)
        more, cost, breach = (r, np.empty(RESIDUALS), slopes, np.empty(VARIABLES)), 0.0, 0.0
        for level in range(stage, len(_STIFFNESS)):
            _descend(wishes[0], v, knots, _STIFFNESS[level], work, more)
            judge(wishes[0], v, knots, r)
            cost, breach = _cost(r, 0.0), 0.0
            for i in range(COSTS, RESIDUALS):
                breach = breach if r[i] <= breach else r[i]
            if breach < 3e-4:
                break
        return cost, breach

    real = types.float64
    given = numba.from_dtype(WISH)[::1], real[::1], real[:, ::1], types.int64
    return compile_entry(improve, types.UniTuple(real, 2)(*given), "the search for a throw")


improve = _build(DIGEST)
"""`improve(wish (1,), variables, knots, first stage)` moves the variables to the nearest best throw
and lays out its knots. It returns the cost, and the worst breach of a limit."""
