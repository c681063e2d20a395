"""The bodies, grips and delays that a throw must allow for."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.laws import GRAVITY
from ungrasp.laws.pinch import demand, felt_gravity, stuck_load, turn
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape
from ungrasp.throwing.draws import draw, read_delay, take
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined, InvalidInput

_MOST_SAMPLES = 1_000_000
_PALM, _PALM_REACHES = 0.04, (0.08, 0.1, 0.12)
"""Metres: the radius of a usual gripper's body, and how far its middle is from the pads."""
_FAINT = 1.0
"""In m/s². The hand need not follow the body while friction can do no more to it than this."""


def _heading(com: Array) -> float:
    """Of a body's length: towards its centre of mass, or along x if it is held at its centre."""
    return math.atan2(com[1], com[0]) if np.hypot(*com) > 0.002 else 0.0


def stand_in(com: Array, gyration: float) -> Array:
    """The corners, from its centre, of a uniform bar of that inertia, which reaches the pads."""
    length = math.sqrt(12 * gyration)
    back, half = max(length / 2, np.hypot(*com) + 0.005), max(length / 26, 0.005)
    x, z = np.array([(-back, -half), (length / 2, -half), (length / 2, half), (-back, half)]).T
    return np.column_stack(turn(x, z, math.cos(_heading(com)), math.sin(_heading(com))))


class Unknowns:
    """Every sample of the body and the grip, and draws of them with the delay.

    Attributes:
        loads: (N, 5) each sample as `wishes.WISH` takes its `bodies`.
        fades, gone: The grip's own times at which its force starts to fall, and is all but gone.
        knots: How many of the grip's times reach to `gone`.
        shape: (V, 2) the body's corners, from its usual centre of mass.
    """

    def __init__(self, body: Body, grip: Grip, delay: ArrayLike, seed: int) -> None:
        count = math.prod(batch_shape(body=body.shape, grip=grip.shape))
        if not 1 <= count <= _MOST_SAMPLES:
            raise InvalidInput(f"the batch has {count:,} samples: give 1 to {_MOST_SAMPLES:,}")
        if grip.fade[1][-1] > 0:
            raise Declined(
                f"the grip never lets go: its last force is {grip.forces[-1]:g} N, not 0"
            )
        if grip.forces[0] == 0:
            raise Declined("the grip holds nothing: its first force is 0")
        self.delay, self.seed = read_delay(delay), seed
        self.body, self.grip, self.delays = draw(body, grip, self.delay, seed)
        body, grip = take(body, grip, slice(None))
        strength = grip.pads * grip.forces[0] * grip.friction / body.mass
        gyration = body.inertia / body.mass
        self.loads = np.column_stack([body.com, gyration, grip.lever, strength**-2])
        self.fades = float(grip.times[np.argmax(grip.forces < 0.95 * grip.forces[0]) - 1])
        felt = grip.fade[1] * np.mean(grip.friction / body.mass) > _FAINT
        self.knots = min(int(np.flatnonzero(felt).max(initial=0)) + 2, len(felt))
        self.gone = float(grip.times[self.knots - 1])
        if self.gone - self.fades > 5.0:
            raise InvalidInput(
                f"the grip takes {self.gone - self.fades:g} s to fade. Is that in ms?"
            )
        self.com = body.com.mean(axis=0)
        self.scatter = (body.com - self.com).T @ (body.com - self.com) / count
        self.gyration = float(self.loads[:, 2].mean())
        self.bar = None if body.outline is not None else math.sqrt(12 * self.gyration)
        self.heading = _heading(self.com)
        self.shape = (
            stand_in(self.com, self.gyration) if body.outline is None else body.outline - self.com
        )
        self.hardest = self._hardest()

    def sides(self) -> Array:
        """(8, 3): an octagon round the body, along its length."""
        x, z = (self.shape - self.shape.mean(axis=0)).T
        angles = math.atan2(2 * x @ z, x @ x - z @ z) / 2 + np.arange(8) * np.pi / 4
        normals = np.column_stack([np.cos(angles), np.sin(angles)])
        return np.column_stack([normals, (self.shape @ normals.T).max(axis=0)])

    @property
    def notes(self) -> tuple[str, ...]:
        if (bar := self.bar) is None:
            return ()
        return (f"The body has no outline, so the hand clears a uniform bar {bar:.3f} m long.",)

    def gap(self, x: float, z: float) -> float:
        """From a point of the hand's frame to the octagon round the held body."""
        return float((self.sides() @ [x - self.com[0], z - self.com[1], -1]).max())

    def usual_palm(self) -> tuple[float, float, float] | None:
        """Where a gripper's body would be: over the pads, or on the first side that has room."""
        for x, z in ((0, 1), (-1, 0), (1, 0), (0, -1)):
            for reach in _PALM_REACHES:
                if self.gap(x * reach, z * reach) > _PALM + 0.015:
                    return x * reach, z * reach, _PALM
        return None

    def strain(self, motion: Array, rows: NDArray[np.int64] | slice = slice(None)) -> Array:
        """(rows, T) load over the full grip, under a motion (T, 4) as `HandPath.channels` gives."""
        dx, dz, gyration, lever, weakness = self.loads[rows].T[..., None]
        return np.asarray(
            np.sqrt(demand(*stuck_load(dx, dz, gyration, *motion.T), lever, 1.0) * weakness)
        )

    def _hardest(self) -> list[int]:
        """The few samples that are hardest to hold, under one load or another."""
        angles = self.heading + np.arange(4) * np.pi / 4
        felt = np.column_stack(felt_gravity(0.0, GRAVITY, np.cos(angles), np.sin(angles)))
        motion = np.vstack([np.column_stack([felt, np.zeros((4, 2))]), [0, 0, 0, 1]])
        return sorted(set(self.strain(motion).argmax(axis=0).tolist()))

    def slipping(self, motion: Array) -> int | None:
        """The sample that a motion (T, 4) strains the most, if it would slip."""
        # Only samples that could slip, by a bound on each term of the load, need a closer look.
        dx, dz, gyration, lever, weakness = self.loads.T
        arm, felt = np.hypot(dx, dz), np.hypot(*motion[:, :2].T).max()
        spin, rate = np.abs(motion[:, 2:]).max(axis=0)
        force, moment = felt + arm * (spin**2 + rate), arm * felt + (gyration + arm**2) * rate
        doubtful = np.flatnonzero((force**2 + (moment / lever) ** 2) * weakness >= 1.0)
        blocks = np.array_split(doubtful, len(doubtful) // 64 + 1)
        worst = np.concatenate([self.strain(motion, rows).max(axis=1) for rows in blocks])
        return int(doubtful[worst.argmax()]) if worst.max(initial=0.0) > 0.99 else None
