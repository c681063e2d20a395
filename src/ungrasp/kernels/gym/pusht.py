"""PushT's entry points: starting rows, stepping them, and writing what an environment returns."""

from collections.abc import Callable
from math import cos, floor, pi, sin
from typing import Any

import numpy as np
from numba import types
from numba.extending import register_jitable

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.signatures import read
from ungrasp.kernels.gym import layout as at
from ungrasp.kernels.gym.contacts import Point, clearance
from ungrasp.kernels.gym.coverage import cover
from ungrasp.kernels.gym.layout import WIDTH
from ungrasp.kernels.gym.tee import AREA, COVERED, GOAL, RADIUS, TICKS
from ungrasp.kernels.gym.ticks import fly, meet_tip, meet_walls, tick
from ungrasp.kernels.layout import Records

Work = tuple[Records, Records]
"""One block of lanes, and its contacts."""

_VECTOR, _FEWEST = 32, 4
_LINE, _LANES, _CONTACTS = 64, at.LANES.itemsize, at.CONTACTS * at.CONTACT.itemsize
MEMORY = _LINE + _LANES + _CONTACTS
"""Bytes to work in."""


@register_jitable
def _work(memory: Any) -> Work:
    """Starts on a cache line, since a vector that straddles two takes twice as long."""
    skip = -np.int64(memory.ctypes.data) % _LINE
    contacts = memory[skip + _LANES : skip + _LANES + _CONTACTS].view(at.CONTACT)
    return memory[skip : skip + _LANES].view(at.LANES), contacts


@inlined
def _load(lanes: Records, i: int, state: Any, row: int) -> None:
    lanes.row[i], lanes.tip_x[i], lanes.tip_y[i] = row, state[row, at.TIP_X], state[row, at.TIP_Y]
    lanes.tip_vx[i], lanes.tip_vy[i] = state[row, at.TIP_VX], state[row, at.TIP_VY]
    lanes.x[i], lanes.y[i] = state[row, at.X], state[row, at.Y]
    lanes.cos[i], lanes.sin[i] = state[row, at.COS], state[row, at.SIN]
    lanes.theta[i], lanes.friction[i] = state[row, at.THETA], state[row, at.FRICTION]
    lanes.k[i] = 1.0 / state[row, at.LENGTH] ** 2
    lanes.vx[i], lanes.vy[i], lanes.w[i], lanes.touch[i] = 0.0, 0.0, 0.0, 0.0


@inlined
def _store_tip(lanes: Records, i: int, state: Any) -> None:
    row = lanes.row[i]
    state[row, at.TIP_X], state[row, at.TIP_Y] = lanes.tip_x[i], lanes.tip_y[i]
    state[row, at.TIP_VX], state[row, at.TIP_VY] = lanes.tip_vx[i], lanes.tip_vy[i]
    state[row, at.TOUCH] = lanes.touch[i]


@separate
def _store(lanes: Records, count: int, state: Any) -> None:
    for i in range(count):
        row, share = lanes.row[i], lanes.area[i] / AREA
        _store_tip(lanes, i, state)
        state[row, at.X], state[row, at.Y] = lanes.x[i], lanes.y[i]
        state[row, at.COS], state[row, at.SIN] = lanes.cos[i], lanes.sin[i]
        state[row, at.THETA] = lanes.theta[i]
        state[row, at.COVERAGE] = min(share, 1.0) if share > 1e-13 else 0.0


@inlined
def _place(state: Any, row: int, start: Any, centre: Point) -> None:
    """gym-pusht places the block upright, and then turns it about its centre of gravity."""
    state[row, at.TIP_X], state[row, at.TIP_Y] = start[0], start[1]
    state[row, at.TIP_VX], state[row, at.TIP_VY] = 0.0, 0.0
    state[row, at.X], state[row, at.Y] = start[2] + centre[0], start[3] + centre[1]
    state[row, at.THETA], state[row, at.COS] = start[4], cos(start[4])
    state[row, at.SIN], state[row, at.FRICTION] = sin(start[4]), start[5]
    state[row, at.LENGTH] = start[6]


@separate
def _begin(work: Work, state: Any, centre: Point, rows: Any, starts: Any) -> None:
    lanes, contacts = work[0][0], work[1]
    for first in range(0, len(rows), WIDTH):
        count = min(len(rows) - first, WIDTH)
        for i in range(count):
            _place(state, rows[first + i], starts[first + i], centre)
            _load(lanes, i, state, rows[first + i])
        meet_tip(lanes, contacts, count, centre)
        meet_walls(lanes, contacts, count, centre)
        cover(lanes, count, centre)
        _store(lanes, count, state)


@separate
def _sift(work: Work, state: Any, centre: Point, actions: Any, rows: Any) -> tuple[int, int]:
    """Step the rows whose block stays still, and list the others in the two halves of `rows`.

    Those in the second may meet a wall: a block's centre travels no further than its pusher does,
    once any overlap is undone. Returns the two lengths.
    """
    lanes, contacts, free, walled = work[0][0], work[1], 0, 0
    for first in range(0, len(state), WIDTH):
        count = min(len(state) - first, WIDTH)
        for i in range(count):
            _load(lanes, i, state, first + i)
            lanes.aim_x[i], lanes.aim_y[i] = actions[first + i, 0], actions[first + i, 1]
        fly(lanes, contacts, count, centre)
        for i in range(count):
            row, near = first + i, lanes.near[i] > 0.0
            clear = clearance(lanes, i, centre) > lanes.travel[i] + RADIUS
            rows[0, free] = rows[1, walled] = row
            free, walled = free + (near & clear), walled + (near & (not clear))
            if not near:
                _store_tip(lanes, i, state)
    return free, walled


@separate
def _push(
    work: Work, state: Any, centre: Point, actions: Any, rows: Any, walled: bool, rubs: bool
) -> None:
    lanes, contacts = work[0][0], work[1]
    for first in range(0, len(rows), WIDTH):
        count = min(len(rows) - first, WIDTH)
        filled = count if count < _FEWEST else -(-count // _VECTOR) * _VECTOR
        for i in range(filled):  # a whole vector is quicker than a part of one
            row = rows[first + min(i, count - 1)]
            _load(lanes, i, state, row)
            lanes.aim_x[i], lanes.aim_y[i] = actions[row, 0], actions[row, 1]
        for _ in range(TICKS):
            tick(lanes, contacts, filled, centre, walled, rubs)
        cover(lanes, filled, centre)
        _store(lanes, count, state)


def _build(digest: int) -> tuple[Callable[..., Any], ...]:
    def start(state: Any, memory: Any, cx: float, cy: float, rows: Any, starts: Any) -> None:
        if digest >= 0:  # see `compiling.sources_digest`
            _begin(_work(memory), state, (cx, cy), rows, starts)

    def step(
        state: Any,
        memory: Any,
        cx: float,
        cy: float,
        rubs: bool,
        actions: Any,
        rewards: Any,
        ended: Any,
    ) -> bool:
        sound = digest >= 0
        for row in range(len(state)):
            sound &= (abs(actions[row, 0]) <= at.FARTHEST) & (abs(actions[row, 1]) <= at.FARTHEST)
        if not sound:
            return False
        work, rows = _work(memory), np.empty((2, len(state)), np.int64)
        counts = _sift(work, state, (cx, cy), actions, rows)
        for half in range(2):
            _push(work, state, (cx, cy), actions, rows[half, : counts[half]], half == 1, rubs)
        for row in range(len(state)):
            rewards[row] = min(state[row, at.COVERAGE] / COVERED, 1.0)
            ended[row] = state[row, at.COVERAGE] > COVERED
        return True

    def report(
        state: Any,
        cx: float,
        cy: float,
        stepped: Any,
        seen: Any,
        tips: Any,
        speeds: Any,
        poses: Any,
        goals: Any,
        touches: Any,
        solved: Any,
        shares: Any,
    ) -> None:
        if digest < 0:
            return
        for row in range(len(state)):
            c, s, theta = state[row, at.COS], state[row, at.SIN], state[row, at.THETA]
            for axis in range(2):
                seen[row, axis] = tips[row, axis] = state[row, at.TIP_X + axis]
                speeds[row, axis] = state[row, at.TIP_VX + axis]
            seen[row, 2] = poses[row, 0] = state[row, at.X] - (c * cx - s * cy)
            seen[row, 3] = poses[row, 1] = state[row, at.Y] - (s * cx + c * cy)
            wrapped = theta - 2 * pi * floor(theta / (2 * pi))
            seen[row, 4], poses[row, 2] = min(max(wrapped, 0.0), 2 * pi), theta
            goals[row, 0], goals[row, 1], goals[row, 2] = GOAL
            touches[row], shares[row] = state[row, at.TOUCH], state[row, at.COVERAGE]
            solved[row] = stepped[row] and shares[row] > COVERED

    real, table, flag = types.float64, types.float64[:, ::1], types.boolean
    scalars = types.int64[::1], flag[::1], real[::1]
    shared = table, types.uint8[::1], real, real
    entries: tuple[tuple[Callable[..., Any], Any], ...] = (
        (start, types.void(*shared, types.int64[::1], table)),
        (step, flag(*shared, flag, read(real, 2), real[::1], flag[::1])),
        (report, types.void(table, real, real, flag[::1], *[table] * 5, *scalars)),
    )
    return tuple(compiling.compile_entry(*entry, "PushT") for entry in entries)


start, step, report = _build(compiling.sources_digest("gym"))
"""Each takes `state` (N, COLUMNS), `MEMORY` unless it only reports, and the centre of friction.

`start(..., rows, starts)` begins those rows at (R, 7) `reset_to_state`, the friction and c.
`step(..., rubs, actions, rewards, ended)` returns false, and does nothing, for an unsound action.
`report(..., stepped, seen, *info)` writes the observation and the info.
"""
