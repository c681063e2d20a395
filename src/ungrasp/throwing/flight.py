"""Flight, and where it ends."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.laws import GRAVITY
from ungrasp.laws.flight import acceleration, ballistic, time_to_fall
from ungrasp.laws.pinch import turn
from ungrasp.throwing.body import Body
from ungrasp.throwing.checks import batch_shape, flag, kinds, within
from ungrasp.throwing.status import Status
from ungrasp.world import limits
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput

FURTHEST = 10 * limits.COORDINATE
"""Of any number in a state that is flown."""
_TOUCHING = 1e-11
"""Metres."""
_CORNERS = 1 << 20
"""Rows times corners, in one block of the search."""


@dataclass(frozen=True)
class Landing:
    """Where each throw comes down. A throw that never does has NaN, and a status that says why.

    Attributes:
        state: (..., 6): x, z, theta, vx, vz and omega of the centre of mass.
        time: (...) of flight, in seconds.
        status: (...) `Status` bits.
    """

    state: Array
    time: Array
    status: NDArray[np.uint8]

    @property
    def reached(self) -> NDArray[np.bool_]:
        return np.isfinite(self.time)

    @property
    def x(self) -> Array:
        return self.state[..., 0]

    @property
    def angle(self) -> Array:
        return self.state[..., 2]


def coast(state: Any, time: Any, drag: Any) -> Any:
    """The state (6, ...) after `time`. `drag` is for each kilogram. It may all be complex."""
    if not np.any(drag):
        return np.array(np.broadcast_arrays(*ballistic(state, time)))
    x, z, theta, vx, vz, omega = state
    k, span, left = np.real(drag), np.abs(np.real(time)), np.ones(())
    while left.any():  # each row takes its own steps, as shares of its time
        pace = k * np.hypot(np.real(vx), np.real(vz)) + np.sqrt(k * GRAVITY) + 1.0
        part = np.fmin(left, 1.0 / (20.0 * span * pace + 1e-300))
        h, left = time * part, left - part
        a = [acceleration(vx, vz, drag)]
        for share in (0.5, 0.5, 1.0):
            a.append(acceleration(vx + share * h * a[-1][0], vz + share * h * a[-1][1], drag))
        (x, vx), (z, vz) = (
            (p + h * (v + h * (a1 + a2 + a3) / 6), v + h * (a1 + 2 * (a2 + a3) + a4) / 6)
            for p, v, (a1, a2, a3, a4) in zip((x, z), (vx, vz), zip(*a, strict=True), strict=True)
        )
    return np.array(np.broadcast_arrays(x, z, theta + omega * time, vx, vz, omega))


def fly(body: Body, state: ArrayLike, time: ArrayLike) -> Array:
    """The state (..., 6) of a free body, `time` seconds after `state`."""
    kinds(body=(body, Body))
    state, time = _states(state), within("time", time, 0.0, 60.0, "s")
    shape = batch_shape(body=body.shape, state=state.shape[:-1], time=time.shape)
    columns = np.moveaxis(np.broadcast_to(state, (*shape, 6)), -1, 0)
    return np.moveaxis(np.asarray(coast(columns, time, body.drag / body.mass)), 0, -1)


def _states(state: ArrayLike) -> Array:
    state = finite("state", state, (6,))
    return within("state", state, -FURTHEST, FURTHEST)


def land(body: Body, state: ArrayLike, height: ArrayLike, *, first_touch: bool = False) -> Landing:
    """Where a free body in `state` (..., 6) comes down to `height`.

    That is when its centre of mass does, or with `first_touch`, any point of its outline. A body
    that starts under the height must rise clear of it first.
    """
    kinds(body=(body, Body))
    state, first_touch = _states(state), flag("first_touch", first_touch)
    height = within("height", height, -limits.COORDINATE, limits.COORDINATE, "m")
    shape = batch_shape(body=body.shape, state=state.shape[:-1], height=height.shape)
    start = np.broadcast_to(state, (*shape, 6)).reshape(-1, 6).T
    height, drag = (
        np.broadcast_to(each, shape).ravel() for each in (height, body.drag / body.mass)
    )
    if first_touch or drag.any():
        hull = corners(body, first_touch)
        com = np.broadcast_to(body.com * first_touch, (*shape, 2)).reshape(-1, 2)
        end, time, size = np.empty_like(start), np.empty(len(height)), _CORNERS // len(hull)
        for first in range(0, len(time), size):
            rows = slice(first, first + size)
            arms = hull.T[..., None] - com[rows].T[:, None]
            end[:, rows], time[rows] = _close_in(
                start[:, rows].copy(), height[rows], drag[rows], arms
            )
    else:
        above, vz = start[1] - height, start[4]
        reaches = above + np.maximum(vz, 0.0) ** 2 / (2 * GRAVITY) >= 0.0
        time = np.where(reaches, time_to_fall(above, vz, GRAVITY), np.nan)
        end = coast(start, time, 0.0)
    end[:, np.isnan(time)] = np.nan
    status = (np.isnan(time) * np.uint8(Status.NO_LANDING)).reshape(shape)
    return Landing(end.T.reshape(*shape, 6), time.reshape(shape), status)


def corners(body: Body, first_touch: bool) -> Array:
    """The points (V, 2) that can land first."""
    if not first_touch:
        return np.zeros((1, 2))
    if body.outline is None:
        raise InvalidInput("the first touch needs the body's shape: give Body(outline=...)")
    from ungrasp.world.shape import convex_hull

    return convex_hull(body.outline)


def _close_in(state: Array, height: Array, drag: Array, arms: Array) -> tuple[Array, Array]:
    """Advance by the least time in which a corner (2, V, N) could land, so that none is missed."""
    time, reach = np.zeros(len(height)), np.hypot(*arms).max(axis=0)
    rows, cleared = np.arange(len(height)), np.zeros(len(height), dtype=bool)
    while len(rows):
        _, z, theta, vx, vz, omega = now = state[:, rows]
        across, up = turn(arms[0][:, rows], arms[1][:, rows], np.cos(theta), np.sin(theta))
        above = z - height[rows]
        gap = (above + up).min(axis=0)
        clear = cleared[rows] = cleared[rows] | (gap > _TOUCHING) | ((gap >= 0) & (vz <= 0))
        pull = GRAVITY + drag[rows] * np.hypot(vx, vz) * np.maximum(vz, 0.0)
        corner = time_to_fall(above + up, vz + omega * across, pull + omega**2 * reach[rows])
        circle = time_to_fall(above - reach[rows], vz, pull) * (above > reach[rows])
        # From under the height, it has until the top of its flight to come clear.
        rising = np.minimum(vz / pull, np.where(above > -reach[rows], 0.01, np.inf))
        step = np.where(clear, np.maximum(corner.min(axis=0), circle), rising)
        never = (~clear & (vz < 1e-9)) | (time[rows] > 600.0)
        going = ~never & ~(clear & (gap <= _TOUCHING))
        time[rows[never]] = np.nan
        rows, step = rows[going], step[going]
        state[:, rows] = coast(now[:, going], step, drag[rows])
        time[rows] += step
    return state, time
