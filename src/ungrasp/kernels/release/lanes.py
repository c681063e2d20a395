"""One throw's course through the kernel: its holds, and the choice of its steps."""

import math
from typing import Any

import numpy as np

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.release import layout as at
from ungrasp.kernels.release.holding import break_away, fading, stuck_body
from ungrasp.kernels.release.layout import Problem
from ungrasp.laws import GRAVITY

LANE = np.dtype(
    [(name, "f8") for name in ("origin", "done", "share", "delay", "slips_at")]
    + [(name, "i8") for name in ("row", "segment", "status", "budget")]
)
_SHORTEST = 1e-10
"""Seconds. A step this short is taken whatever its error."""


@inlined
def _record(tape: Any, used: Any, lane: Any, x: Any, i: int, share: float) -> None:
    if used[0] < len(tape):
        n = used[0]
        for row in range(at.STATE):
            tape[n, row] = x[row, i]
        tape[n, at.ROW], tape[n, at.SEGMENT], tape[n, at.ORIGIN] = (
            lane.row,
            lane.segment,
            lane.origin,
        )
        tape[n, at.DONE], tape[n, at.SHARE] = lane.done, share
    used[0] += 1


@inlined
def _begin_span(problem: Problem, lane: Any, length: float) -> None:
    """Choose a first step of about `length`, as a share that a small change leaves as it is."""
    span = problem.times[lane.segment + 1] - lane.origin
    lane.done, lane.share = 0.0, 1.0
    if problem.constants[0] == 0.0:  # a model of fixed steps
        lane.share = 1.0 / math.ceil(span / problem.longest - 1e-6)
        return
    while lane.share * span > min(length, problem.longest):
        lane.share *= 0.5


@inlined
def _slow_for_slide(problem: Problem, lane: Any, normal: float, needed: float) -> None:
    """Shorten the next step, since the motion changes fast as the `normal` force nears `needed`.

    The error would say the same, but only after a wasted step.
    """
    fall = -fading(problem, lane.segment) * (problem.times[lane.segment + 1] - lane.origin)
    if problem.coupling == 0.0:  # with separate limits it is a kink, so end just short of it
        room = 0.99 * (normal - needed) if normal > 1.1 * needed else fall
    else:
        room = max(0.37 * normal, 0.7 * needed, 0.02 * fall) if needed < 0.7 * normal else fall
    if room < lane.share * fall:
        lane.share = max(math.floor(256.0 * room / fall), 1.0) * (1 / 256)


@separate
def _hold(problem: Problem, lane: Any, x: Any, i: int, tape: Any, used: Any) -> bool:
    """Carry a stuck lane on until it breaks away (true) or the grip's times have ended."""
    lane.done, body = 0.0, stuck_body(problem, x, i)
    _record(tape, used, lane, x, i, 0.0)
    while lane.segment + 1 < len(problem.times):
        end = problem.times[lane.segment + 1]
        if lane.origin < end:
            lane.origin = break_away(problem, body, lane.segment, lane.origin, lane.delay)
        if lane.origin < end - _SHORTEST:
            lane.slips_at = min(lane.slips_at, lane.origin)
            _begin_span(problem, lane, 0.6 * (end - lane.origin))
            return True
        lane.segment, lane.origin = lane.segment + 1, end
    return False


@separate
def start(problem: Problem, lane: Any, x: Any, i: int, rows: Any, tape: Any, used: Any) -> bool:
    """Put the lane's row in the hand. False if it has no step to take."""
    for row in range(at.STATE):
        x[row, i] = 0.0
    for column in range(4):
        x[at.MASS + column, i] = rows[lane.row, column]
    x[at.DX, i], x[at.DZ, i], x[at.COS, i] = rows[lane.row, at.ROW_DX], rows[lane.row, at.ROW_DZ], 1
    lane.delay, lane.origin, lane.slips_at = rows[lane.row, at.ROW_DELAY], problem.times[0], np.inf
    lane.segment, lane.status, lane.budget = 0, 0, 2_000_000
    sticks = problem.coupling >= 0.0
    slips = _hold(problem, lane, x, i, tape if sticks else tape[:0], used)
    weak = lane.slips_at == problem.times[0]
    lane.status = at.WEAK if weak else 0
    if sticks and not weak:
        return slips
    # The slip's first rate is not known, and a very short step finds it.
    used[0] -= 0 if sticks else 1
    lane.segment, lane.origin = 0, problem.times[0]
    _begin_span(problem, lane, 2e-8)
    return True


@separate
def _on_body(outline: Any, x: float, z: float) -> bool:
    inside = False
    for i in range(len(outline)):
        ax, az, bx, bz = outline[i - 1, 0], outline[i - 1, 1], outline[i, 0], outline[i, 1]
        if (az > z) != (bz > z) and x < ax + (z - az) * (bx - ax) / (bz - az):
            inside = not inside
    return inside


@inlined
def judge(
    problem: Problem, lane: Any, x: Any, y: Any, i: int, rows: Any, tape: Any, used: Any
) -> bool:
    """Take or refuse the step that lane `i` has tried. False once its throw has ended."""
    length, share = x[at.LENGTH, i], lane.share
    lane.budget -= 1
    if lane.budget < 0 or (length < _SHORTEST and not y[at.ERROR, i] < np.inf):
        lane.status |= at.UNRESOLVED
        return False
    if not y[at.ERROR, i] <= 1.0 and length >= _SHORTEST:
        lane.share *= y[at.GROWTH, i]
        return True
    if len(problem.outline):
        pad_x, pad_z = (
            rows[lane.row, at.ROW_DX] - y[at.DX, i],
            rows[lane.row, at.ROW_DZ] - y[at.DZ, i],
        )
        if not _on_body(problem.outline, pad_x, pad_z):
            lane.status |= at.LEFT if length < 1e-8 else 0
            lane.share *= 0.25
            return not lane.status & at.LEFT
    _record(tape, used, lane, x, i, share)
    for row in range(at.BRISTLES):
        x[row, i] = y[row, i]
    for row in range(at.BRISTLES, problem.size):
        x[row, i] = y[row, i]
    growth = y[at.GROWTH, i]
    lane.done += share
    lane.share *= growth if length * growth <= problem.longest else min(growth, 1.0)
    if lane.done > 1.0 - 1e-9:
        lane.segment += 1
        lane.origin, lane.done = problem.times[lane.segment], 0.0
        if lane.segment + 1 == len(problem.times):
            return False
        _begin_span(problem, lane, 2.1 * length * growth)
    if x[at.W, i] == 0.0 and x[at.UX, i] == 0.0 and x[at.UZ, i] == 0.0 and problem.coupling >= 0.0:
        lane.origin += lane.done * (problem.times[lane.segment + 1] - lane.origin)
        return _hold(problem, lane, x, i, tape, used)
    if problem.coupling >= 0.0:
        force = math.sqrt(y[at.WRENCH, i] ** 2 + y[at.WRENCH + 1, i] ** 2)
        _slow_for_slide(problem, lane, x[at.NORMAL_END, i], force / x[at.FRICTION, i])
    return True


@separate
def finish(problem: Problem, lane: Any, x: Any, i: int, ends: Any, status: Any) -> None:
    time = lane.origin
    if lane.segment + 1 < len(problem.times):
        time += lane.done * (problem.times[lane.segment + 1] - time)
    elif problem.normals[-1] > 0.0:
        carries = problem.normals[-1] * x[at.FRICTION, i] >= x[at.MASS, i] * GRAVITY
        lane.status |= at.HELD if carries or lane.slips_at == np.inf else 0
    for row in range(6):
        ends[lane.row, row] = x[row, i]
    ends[lane.row, at.SLIPS_AT], ends[lane.row, at.ENDS_AT] = lane.slips_at, time
    status[lane.row] = lane.status
