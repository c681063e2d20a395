"""The exact limit surface's entry point: rounds of the push kernel, over all rows in progress."""

from collections.abc import Callable
from math import cos, sin
from typing import Any

import numba
import numpy as np
from numba import types

from ungrasp.kernels import compiling, layout
from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.exact.layout import LEG, Footing
from ungrasp.kernels.exact.steps import aim, begin, judge, write
from ungrasp.kernels.layout import Batch, Records
from ungrasp.kernels.push import push

_TRIES_A_CALL = 20_000
"""Some tens of milliseconds, so that Ctrl-C is prompt."""


@inlined
def _lay_out(footing: Footing, batch: Batch, legs: Records, tried: Batch, turns: Any) -> None:
    for slot in range(len(legs)):
        leg, pose, path = legs[slot], tried.poses[slot], tried.paths[slot]
        whole, model = batch.paths[min(leg.row, len(batch.paths) - 1)], tried.models[slot]
        if leg.h == 0.0:
            begin(leg, footing, batch.poses[min(leg.row, len(batch.poses) - 1)], whole)
        c, s = turns[slot, 0], turns[slot, 1] = cos(leg.theta), sin(leg.theta)
        pose[0], pose[1], pose[2] = leg.x, leg.y, leg.theta
        path[0, 0], path[0, 1] = leg.tip_x, leg.tip_y
        path[1, 0], path[1, 1] = aim(leg, footing, whole, c, s)
        model[0], model[1] = footing.x + leg.cx, footing.y + leg.cy
        model[2], model[3] = leg.c, batch.models[min(leg.row, len(batch.models) - 1), 3]


@inlined
def _take_in(footing: Footing, batch: Batch, legs: Records, tried: Batch, turns: Any) -> int:
    """Take each step that stands. Returns how many rows go on, which are moved to the front."""
    going = 0
    for slot in range(len(legs)):
        leg, end = legs[slot], tried.ends[slot]
        path = batch.paths[min(leg.row, len(batch.paths) - 1)]
        if judge(leg, footing, end, turns[slot, 0], turns[slot, 1]):
            leg.x, leg.y, leg.theta, leg.tries = end[0], end[1], end[2], 0
            leg.tip_x, leg.tip_y = tried.paths[slot, 1, 0], tried.paths[slot, 1, 1]
            if leg.tip_x == path[leg.point, 0] and leg.tip_y == path[leg.point, 1]:
                if len(batch.trace):
                    samples, point = batch.trace[leg.row], leg.point
                    write(samples[point], footing, tried.trace[slot, 1], tried.models[slot])
                    for column in range(3, 7 if leg.way == 0.0 else 3):  # it is as it was
                        samples[point, column] = samples[point - 1, column] if point else 0.0
                leg.point += 1
        if leg.point < len(path):
            legs[going], going = leg, going + 1
        else:
            for column in range(3):
                batch.ends[leg.row, column] = end[column]
    return going


def _build(digest: int) -> Callable[..., int]:
    def rounds(track: Any, step_error: float, support: Any, rows: Any, legs: Records) -> int:
        if digest < 0:  # see `compiling.sources_digest`
            return 0
        footing, batch, n, spent = Footing(*support), Batch(*rows), len(legs), 0
        poses, paths, models = np.empty((n, 3)), np.empty((n, 2, 2)), np.empty((n, 4))
        ends, status, turns = np.empty((n, 3)), np.empty(n, np.uint8), np.empty((n, 2))
        trace = np.empty((n if len(batch.trace) else 0, 2, 7))
        while n and spent < _TRIES_A_CALL:
            tried = (poses[:n], paths[:n], models[:n], ends[:n], status[:n], trace[:n])
            _lay_out(footing, batch, legs[:n], Batch(*tried), turns)
            if push(*track, step_error, *tried) & layout.INVALID:
                return -1
            n, spent = _take_in(footing, batch, legs[:n], Batch(*tried), turns), spent + n
        return n

    def read(kind: Any, dimensions: int) -> Any:
        return types.Array(kind, dimensions, "C", readonly=True)

    real, lanes = types.float64, push.signatures[0]  # type: ignore[attr-defined]
    footing, legs = types.Tuple((read(real, 2), *[real] * 6)), numba.from_dtype(LEG)[::1]
    signature = types.int64(types.Tuple(lanes[:5]), real, footing, types.Tuple(lanes[6:]), legs)
    return compiling.compile_entry(rounds, signature, "the exact limit surface")


rounds = _build(compiling.sources_digest("exact"))
"""`rounds(track, step_error, footing, batch, legs)` carries `legs` on for a while.

Each argument that is a record is a plain tuple. It returns how many legs go on, which are then the
first, or -1 if a part went past the limit of coordinates. The trace gets wrenches for twists.
"""
