"""The derivatives of a release or a landing, from the stepper itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.release import layout as at
from ungrasp.laws.flight import acceleration, ballistic
from ungrasp.laws.pinch import felt_gravity, to_world, turn
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape
from ungrasp.throwing.engine import TOLERANCE, Batch, Ran
from ungrasp.throwing.flight import coast, corners
from ungrasp.throwing.hand import HandPath, interpolate
from ungrasp.throwing.models import Model
from ungrasp.throwing.releasing import Release
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput

_BLOCK = 1024
_MOST_NUMBERS = 250_000_000
_NEAR = 48
"""Poses. The spline's memory of one falls to rounding within this many."""


@dataclass(frozen=True)
class Gradients:
    """M outputs of each throw, and their derivatives with respect to the input of each name.

    The outputs are the release's state (M = 6), or the landing's state and time of flight
    (M = 7). Derivatives are NaN in a row that does not land, or whose status is `LEFT` or
    `UNRESOLVED`.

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


def _jacobian(function: Callable[[Any], Any], inputs: Array) -> Array:
    """(N, outputs, inputs) of a closed form on (inputs, N), exactly, by a complex step."""
    stepped = inputs[:, None] + 1e-30j * np.eye(len(inputs))[..., None]
    return np.asarray(np.imag(function(stepped)) * 1e30).transpose(2, 0, 1)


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
    batch, knots = Batch(body, grip, hand, model, delay, tolerance), len(grip.fade[0])
    idle = len(grip.times) - knots if height is not None else 0
    if idle:  # the landing does not depend on the knots after the force is gone
        short = grip.replace(times=grip.times[:knots], forces=grip.forces[:knots])
        batch = Batch(body, short, hand, model, delay, tolerance)
    if (
        batch_shape(batch=batch.shape, height=np.shape(0 if height is None else height))
        != batch.shape
    ):
        raise InvalidInput(f"height must be one number, or one for each of the batch {batch.shape}")
    count, outputs = len(batch.rows), 6 if height is None else 7
    if poses and count * outputs * hand.poses.size > _MOST_NUMBERS:
        raise InvalidInput("the derivatives by the poses would pass 2 GB. Split the batch")
    window = _Window(batch) if poses and count else None
    size = min(_BLOCK, 1 + 20_000 // len(window.nodes)) if window else _BLOCK
    ran = Ran(np.empty((count, 6)), np.empty((count, at.END)), np.empty(count, np.uint8))
    by_row, by_knot = np.empty((count, 6, 7)), np.zeros((count, 6, 2, len(grip.times)))
    by_pose = np.zeros((count, 6, *hand.poses.shape) if poses else (count, 6, 0))
    for first in range(0, count, size):
        rows = slice(first, first + size)
        part = _pull_back(
            batch, batch.rows[rows], window, by_row[rows], by_knot[rows], by_pose[rows]
        )
        ran.states[rows], ran.ends[rows], ran.status[rows] = part

    done = Release(
        ran.states.reshape(*batch.shape, 6), ran.status.reshape(batch.shape), batch, ran.ends
    )
    value, status, by_drag = done.state, done.status, np.zeros((count, outputs))
    found = [by_row, by_knot, by_pose]
    if height is not None:
        landing = done.land(height, first_touch=first_touch)
        value = np.concatenate([landing.state, landing.time[..., None]], axis=-1)
        status, mass = landing.status, batch.rows[:, at.ROW_MASS, None]
        drag = np.broadcast_to(body.drag / body.mass, batch.shape).ravel()
        chain = _landing(batch, ran.states, value.reshape(-1, 7), drag, first_touch)
        flat = (each.reshape(count, 6, np.prod(each.shape[2:])) for each in found)
        found = [
            (chain[..., :6] @ a).reshape(count, 7, *b.shape[2:])
            for a, b in zip(flat, found, strict=True)
        ]
        by_drag = chain[..., 6] / mass
        found[0][..., at.ROW_MASS] -= by_drag * drag[:, None]
        found[0][..., at.ROW_DX : at.ROW_DZ + 1] += chain[..., 7:]
    if idle:  # but its time counts from the last of them
        value[..., 6] -= grip.times[-1] - grip.times[knots - 1]
        found[1][:, 6, 0, [knots - 1, -1]] += (1.0, -1.0)
    unknown = (status.ravel() & (at.LEFT | at.UNRESOLVED) > 0) | np.isnan(value[..., 0]).ravel()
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


class _Window:
    """The part of the hand's table that a batch reads, and how it depends on the poses."""

    def __init__(self, batch: Batch) -> None:
        hand, problem, delays = batch.hand, batch.problem, batch.rows[:, at.ROW_DELAY]
        span = np.array([delays.min(), delays.max() + problem.times[-1]])
        self.first, last = np.clip(
            np.add((span * problem.rate).astype(int), (-1, 1)), 0, len(problem.table) - 1
        )
        self.nodes = np.arange(3 * self.first, 3 * last + 4) / (3 * problem.rate)
        low, high = np.searchsorted(hand.elapsed, span)
        self.poses = slice(max(low - _NEAR, 0), high + _NEAR)
        times = hand.elapsed[self.poses]
        if len(times) * len(self.nodes) > _MOST_NUMBERS // 20:
            raise InvalidInput(
                f"{len(times):,} poses bear on the release. Give fewer, or poses=False"
            )
        self.basis = interpolate(times, np.eye(len(times)))
        self.weights = [self.basis(self.nodes, n) for n in range(3)]
        self.angle, self.push = hand.spline(self.nodes)[:, 2], hand.spline(self.nodes, 2)[:, :2]

    def to_poses(self, by_node: Array, by_hand: Array, ends: Array) -> Array:
        """(N, 6, K, 3), from those by the channels (N, nodes, 4, 6) and by the hand at the end."""
        gx, gz, spin, rate = np.ascontiguousarray(by_node.transpose(2, 0, 3, 1))
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        felt_x, felt_z = felt_gravity(self.push[:, 0], self.push[:, 1], cos, sin)
        pose, speed, push = self.weights
        by_x, by_z = (np.tensordot(-each, push, 1) for each in turn(gx, gz, cos, sin))
        pairs = (gx * felt_z - gz * felt_x, pose), (spin, speed), (rate, push)
        found = np.stack([by_x, by_z, sum(np.tensordot(a, b, 1) for a, b in pairs)], axis=-1)
        last = np.stack([self.basis(ends, n) for n in (0, 1)], axis=-1)
        return np.asarray(found + last[:, None] @ by_hand.reshape(-1, 6, 2, 3))


def _pull_back(
    batch: Batch, rows: Array, window: _Window | None, by_row: Array, by_knot: Array, by_pose: Array
) -> Ran:
    """Run some rows, and fill in the derivatives of their states."""
    from ungrasp.kernels.release.adjoint import pull_back
    from ungrasp.kernels.release.compiled import compiled_step

    (ran, tape), count, knots = batch.record(rows), len(rows), len(batch.problem.times)
    ends = ran.ends[:, at.ENDS_AT]
    last = np.column_stack([batch.hand_at(rows, ends), ran.ends[:, :6], batch.last - ends]).T
    final = _jacobian(lambda v: ballistic(to_world(tuple(v[:6]), *v[6:12]), v[12]), last)
    seeds = np.zeros((count, 6, at.SEEDS))
    seeds[..., :6] = final[..., 6:12].swapaxes(1, 2)
    shapes = (7,), (2, knots), (len(window.nodes) if window else 0, 4)
    sums = [np.zeros((count, *shape, at.SEEDS)) for shape in shapes]
    load = "coupled-load" if batch.model.coupling else "separate-load"
    addresses = tuple(compiled_step(name, "reverse").address for name in (batch.model.law, load))
    pull_back(
        tuple(batch.problem), addresses, rows, tape, seeds, window.first if window else 0, *sums
    )
    by_row[:], by_knot[..., :knots] = (np.moveaxis(each[..., :6], -1, 1) for each in sums[:2])
    riding = np.einsum("nij,nj->ni", final[..., :6], batch.hand_at(rows, ends, 1))
    by_row[..., at.ROW_DELAY] += riding
    by_knot[..., 0, knots - 1] += riding - final[..., 12]
    by_knot[..., 0, len(batch.grip.times) - 1] += final[..., 12]
    if window:
        elapsed = ends + rows[:, at.ROW_DELAY]
        by_pose[:, :, window.poses] = window.to_poses(sums[2][..., :6], final[..., :6], elapsed)
    return ran


def _landing(batch: Batch, start: Array, end: Array, drag: Array, first_touch: bool) -> Array:
    """(N, 7, 9): the landing and its time, by the state, the drag and the com in the outline."""
    end = np.where(np.isnan(end), (0, 0, 0, 0, -1, 0, 0), end)
    _, _, theta, vx, vz, omega, time = end.T
    chain = np.zeros((len(end), 7, 9))
    chain[:, :6, :7] = _jacobian(lambda v: coast(v[:6], time, v[6]), np.vstack([start.T, drag]))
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
