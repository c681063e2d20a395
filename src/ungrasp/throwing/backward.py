"""Going back through a release, for the derivatives of seven outputs.

They are the state at which flight begins, and the time from then until the grip's last.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ungrasp.kernels.release import layout as at
from ungrasp.laws.pinch import felt_gravity, to_world, turn
from ungrasp.throwing.engine import Batch, Ran
from ungrasp.throwing.hand import interpolate
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import InvalidInput

MOST_NUMBERS = 250_000_000
_NEAR = 48
"""Poses. The spline's memory of one falls to rounding within this many."""


def jacobian(function: Callable[[Any], Any], inputs: Array) -> Array:
    """(N, outputs, inputs) of a closed form on (inputs, N), exactly, by a complex step."""
    stepped = inputs[:, None] + 1e-30j * np.eye(len(inputs))[..., None]
    return np.asarray(np.imag(function(stepped)) * 1e30).transpose(2, 0, 1)


class Window:
    """The part of the hand's table that a batch reads, and how it depends on the poses."""

    def __init__(self, batch: Batch) -> None:
        hand, problem, span = batch.hand, batch.problem, np.array(batch.span())
        self.first, last = np.clip(
            np.add((span * problem.rate).astype(int), (-1, 1)), 0, len(problem.table) - 1
        )
        self.nodes = np.arange(3 * self.first, 3 * last + 4) / (3 * problem.rate)
        low, high = np.searchsorted(hand.elapsed, span)
        self.poses = slice(max(low - _NEAR, 0), high + _NEAR)
        times = hand.elapsed[self.poses]
        if len(times) * len(self.nodes) > MOST_NUMBERS // 20:
            raise InvalidInput(
                f"{len(times):,} poses bear on the release. Give fewer, or poses=False"
            )
        self.basis = interpolate(times, np.eye(len(times)))
        self.weights = [self.basis(self.nodes, n) for n in range(3)]
        self.angle, self.push = hand.spline(self.nodes)[:, 2], hand.spline(self.nodes, 2)[:, :2]

    def to_poses(self, by_node: Array, by_hand: Array, ends: Array) -> Array:
        """(N, 7, K, 3), from those by the channels (N, nodes, 4, 7) and by the hand at the end."""
        gx, gz, spin, rate = np.ascontiguousarray(by_node.transpose(2, 0, 3, 1))
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        felt_x, felt_z = felt_gravity(self.push[:, 0], self.push[:, 1], cos, sin)
        pose, speed, push = self.weights
        by_x, by_z = (np.tensordot(-each, push, 1) for each in turn(gx, gz, cos, sin))
        pairs = (gx * felt_z - gz * felt_x, pose), (spin, speed), (rate, push)
        found = np.stack([by_x, by_z, sum(np.tensordot(a, b, 1) for a, b in pairs)], axis=-1)
        last = np.stack([self.basis(ends, n) for n in (0, 1)], axis=-1)
        return np.asarray(found + last[:, None] @ by_hand.reshape(-1, 7, 2, 3))


def pull_back_rows(
    batch: Batch, rows: Array, window: Window | None, by_row: Array, by_knot: Array, by_pose: Array
) -> Ran:
    """Run some rows, and fill in the derivatives of their seven outputs."""
    from ungrasp.kernels.release.adjoint import pull_back
    from ungrasp.kernels.release.compiled import compiled_step

    (ran, tape), count, knots = batch.record(rows), len(rows), len(batch.problem.times)
    ends, left = ran.ends[:, at.ENDS_AT], ran.status & at.LEFT > 0
    inside = np.where(ran.status[:, None] & at.UNRESOLVED, 0.0, ran.ends[:, :6])
    last = np.column_stack([batch.hand_at(rows, ends), inside]).T
    final = np.zeros((count, 7, 12))
    final[:, :6] = jacobian(lambda v: to_world(tuple(v[:6]), *v[6:]), last)
    riding = np.einsum("nij,nj->ni", final[..., :6], batch.hand_at(rows, ends, 1))
    by_end = riding - (np.arange(7) == 6)
    seeds, by_com = np.zeros((count, 7, at.SEEDS)), np.zeros((count, 2, 7))
    seeds[:, :6, :7] = final[..., 6:].swapaxes(1, 2)
    if left.any():  # flight begins when the pads reach the edge, and that time moves too
        rates, later = _leaving(batch, rows, ran, tape, np.flatnonzero(left))
        onward = np.einsum("nij,nj->ni", final[left, :, 6:], rates) + by_end[left]
        by_com[left] = later[..., None] * onward[:, None]
        seeds[:, :2, :7] -= by_com
        seeds[left, 6, :7] = by_end[left]
    shapes = (7,), (2, knots), (len(window.nodes) if window else 0, 4)
    sums = [np.zeros((count, *shape, at.SEEDS)) for shape in shapes]
    load = "coupled-load" if batch.model.coupling else "separate-load"
    addresses = tuple(compiled_step(name, "reverse").address for name in (batch.model.law, load))
    pull_back(
        tuple(batch.problem), addresses, rows, tape, seeds, window.first if window else 0, *sums
    )
    by_row[:], by_knot[..., :knots] = (np.moveaxis(each[..., :7], -1, 1) for each in sums[:2])
    by_row[..., at.ROW_DELAY] += riding
    by_row[..., at.ROW_DX : at.ROW_DZ + 1] += by_com.swapaxes(1, 2)
    by_knot[..., 0, knots - 1] += by_end * ~left[:, None]
    by_knot[:, 6, 0, -1] += 1.0
    if window:
        elapsed = ends + rows[:, at.ROW_DELAY]
        by_pose[:, :, window.poses] = window.to_poses(sums[2][..., :7], final[..., :6], elapsed)
    return ran


def _leaving(
    batch: Batch, rows: Array, ran: Ran, tape: Array, left: Indices
) -> tuple[Array, Array]:
    """For those rows, as the pads leave the outline: the state's rate (N, 6), and how much later
    they would leave for each metre that they were moved over the body (N, 2).
    """
    import shapely

    record, end = tape[np.searchsorted(tape[:, at.ROW], left, "right") - 1], ran.ends[left]
    span = batch.problem.times[record[:, at.SEGMENT].astype(int) + 1] - record[:, at.ORIGIN]
    length = np.maximum(record[:, at.SHARE] * span, 1e-12)[:, None]
    rates = np.hstack([end[:, at.UX : at.W + 1], (end[:, 3:6] - record[:, 3:6]) / length])
    ring = batch.problem.outline
    edges = np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)
    edges = edges[np.ptp(edges, axis=1).any(axis=1)]
    pads = shapely.points(rows[left, at.ROW_DX : at.ROW_DZ + 1] - end[:, :2])
    along = np.diff(edges[shapely.STRtree(shapely.linestrings(edges)).nearest(pads)], axis=1)[:, 0]
    normal = along[:, ::-1] * (1, -1)
    crossing = np.sum(normal * rates[:, :2], axis=1, keepdims=True)
    return rates, np.divide(normal, crossing, out=0 * normal, where=crossing != 0)
