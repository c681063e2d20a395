"""The derivatives of a release or a landing, from the stepper itself."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.release import layout as at
from ungrasp.laws.flight import acceleration, ballistic
from ungrasp.laws.pinch import turn
from ungrasp.throwing.backward import MOST_NUMBERS, Window, jacobian, pull_back_rows
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape, flag
from ungrasp.throwing.engine import TOLERANCE, Batch, Ran
from ungrasp.throwing.flight import coast, corners
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.models import Model
from ungrasp.throwing.releasing import Release
from ungrasp.world.arrays import Array, floats
from ungrasp.world.errors import InvalidInput

_BLOCK = 1024


@dataclass(frozen=True)
class Gradients:
    """M outputs of each throw, and their derivatives with respect to the input of each name.

    The outputs are the release's state (M = 6), or the landing's state and time of flight
    (M = 7). Derivatives are NaN in a row that does not land, or is `UNRESOLVED`.

    Attributes:
        value: (..., M).
        status: (...) `Status` bits.
        mass, inertia, friction, patch_radius, delay, drag: (..., M).
        com: (..., M, 2).
        times, forces: (..., M, G), of the grip.
        poses: (..., M, K, 3), of the hand; None if they were not asked for.
    """

    value: Array
    status: NDArray[np.uint8]
    mass: Array
    inertia: Array
    friction: Array
    patch_radius: Array
    delay: Array
    drag: Array
    com: Array
    times: Array
    forces: Array
    poses: Array | None


def gradients(
    body: Body,
    grip: Grip,
    hand: HandPath,
    model: str | Model = "limit-surface",
    *,
    delay: ArrayLike = 0.0,
    height: ArrayLike | None = None,
    first_touch: bool = False,
    poses: bool = True,
    tolerance: float = TOLERANCE,
) -> Gradients:
    """What `release` gives, or its landing at `height`, with the derivatives by every input.

    Leave out the hand's `poses` to save time and memory.
    """
    batch = Batch(body, grip, hand, model, delay, tolerance)
    height, poses = None if height is None else floats("height", height), flag("poses", poses)
    if (
        batch_shape(batch=batch.shape, height=np.shape(0 if height is None else height))
        != batch.shape
    ):
        raise InvalidInput(f"height must be one number, or one for each of the batch {batch.shape}")
    count, outputs = len(batch.rows), 6 if height is None else 7
    if poses and count * 7 * hand.poses.size > MOST_NUMBERS:
        raise InvalidInput("the derivatives by the poses would pass 2 GB. Split the batch")
    window = Window(batch) if poses and count else None
    size = min(_BLOCK, 1 + 20_000 // len(window.nodes)) if window else _BLOCK
    ran = Ran(np.empty((count, 6)), np.empty((count, at.END)), np.empty(count, np.uint8))
    by_row, by_knot = np.empty((count, 7, 7)), np.zeros((count, 7, 2, len(grip.times)))
    by_pose = np.zeros((count, 7, *hand.poses.shape) if poses else (count, 7, 0))
    for rows in batch.blocks(size):
        part = pull_back_rows(
            batch, batch.rows[rows], window, by_row[rows], by_knot[rows], by_pose[rows]
        )
        ran.states[rows], ran.ends[rows], ran.status[rows] = part

    done = Release(
        ran.states.reshape(*batch.shape, 6), ran.status.reshape(batch.shape), batch, ran.ends
    )
    start = done.take_off()[1].reshape(-1, 6)
    flown = batch.last - ran.ends[:, at.ENDS_AT]
    if height is None:
        value, status, chain = done.state, done.status, np.zeros((count, 6, 10))
        chain[..., :7] = jacobian(lambda v: ballistic(v[:6], v[6]), np.vstack([start.T, flown]))
    else:
        landing = done.land(height, first_touch=first_touch)
        value = np.concatenate([landing.state, landing.time[..., None]], axis=-1)
        status, end = landing.status, value.reshape(-1, 7) + np.outer(flown, np.arange(7) == 6)
        chain = np.insert(_landing(batch, start, end, first_touch), 6, 0.0, axis=-1)
        chain[:, 6, 6] = -1.0
    found = [
        (chain[..., :7] @ a.reshape(count, 7, math.prod(a.shape[2:]))).reshape(
            count, outputs, *a.shape[2:]
        )
        for a in (by_row, by_knot, by_pose)
    ]
    by_drag = chain[..., 7] / batch.rows[:, at.ROW_MASS, None]
    found[0][..., at.ROW_MASS] -= by_drag * _drag(batch)[:, None]
    found[0][..., at.ROW_DX : at.ROW_DZ + 1] += chain[..., 8:]
    unknown = (status.ravel() & at.UNRESOLVED > 0) | np.isnan(value[..., 0]).ravel()
    for each in (*found, by_drag):
        each[unknown] = np.nan
    by_row, by_knot, by_pose, by_drag = (
        a.reshape(*batch.shape, *a.shape[1:]) for a in (*found, by_drag)
    )
    return Gradients(
        value,
        status,
        mass=by_row[..., at.ROW_MASS],
        inertia=by_row[..., at.ROW_INERTIA],
        friction=by_row[..., at.ROW_FRICTION],
        patch_radius=by_row[..., at.ROW_LEVER] * grip.pressure_factor,
        delay=by_row[..., at.ROW_DELAY],
        drag=by_drag,
        com=by_row[..., at.ROW_DX : at.ROW_DZ + 1],
        times=by_knot[..., 0, :],
        forces=by_knot[..., 1, :] * grip.pads,
        poses=by_pose if poses else None,
    )


def _drag(batch: Batch) -> Array:
    return np.broadcast_to(batch.body.drag / batch.body.mass, batch.shape).ravel()


def _landing(batch: Batch, start: Array, end: Array, first_touch: bool) -> Array:
    """(N, 7, 9): the landing and its time, by the state, the drag and the com in the outline."""
    lost, drag = np.isnan(end[:, :1]), _drag(batch)
    start, end = np.where(lost, 0.0, start), np.where(lost, (0, 0, 0, 0, -1, 0, 0), end)
    _, _, theta, vx, vz, omega, time = end.T
    chain = np.zeros((len(end), 7, 9))
    chain[:, :6, :7] = jacobian(lambda v: coast(v[:6], time, v[6]), np.vstack([start.T, drag]))
    cos, sin = np.cos(theta), np.sin(theta)
    com = batch.rows[:, at.ROW_DX : at.ROW_DZ + 1].T * first_touch
    arms = corners(batch.body, first_touch).T[..., None] - com[:, None]
    across, up = turn(arms[0], arms[1], cos, sin)
    across = across[up.argmin(axis=0), np.arange(len(end))]
    # The time moves so that the lowest point stays at the height.
    gap = chain[:, 1] + across[:, None] * chain[:, 2]
    gap[:, 7:] = -np.column_stack([sin, cos]) * first_touch
    later = gap / np.maximum(-(vz + across * omega), 1e-12)[:, None]
    rates = np.column_stack([vx, vz, omega, *acceleration(vx, vz, drag), 0 * time, 1 + 0 * time])
    return np.asarray(chain + rates[..., None] * later[:, None])
