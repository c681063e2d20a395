"""Building a throw's whole path, and checking it as it will be run."""

import math

import numpy as np

from ungrasp.laws.pinch import felt_gravity, turn
from ungrasp.throwing.aiming.starts import MARGIN
from ungrasp.throwing.aiming.unknowns import Unknowns
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.request import Limits
from ungrasp.world.arrays import Array

TICK = 0.001
"""Seconds between the poses of a path."""
_BLUR = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
"""An average keeps every limit, and this one leaves no corner for a spline to ring at."""
REST = 12
"""Ticks of standing still at each end."""


def swing(knots: Array) -> Array:
    """The poses of `kernels.release.swing.lay_out`, at each tick from its first knot."""
    t = knots[:, 0] - knots[0, 0]
    times = np.minimum(np.arange(math.ceil(t[-1] / TICK) + 1) * TICK, t[-1])
    k = np.minimum(np.searchsorted(t, times, "right"), len(t) - 1) - 1
    jerk, s = np.diff(knots[:, 7:], axis=0) / np.diff(t)[:, None], (times - t[k])[:, None]
    return np.asarray(
        knots[k, 1:4] + s * (knots[k, 4:7] + s * (knots[k, 7:] / 2 + s * jerk[k] / 6))
    )


def move(start: Array, end: Array, limits: Limits, held: Unknowns | None = None) -> Array:
    """A straight move of least jerk, as fast as the limits and any `held` body allow."""
    way, angle = np.hypot(*(end - start)[:2]), abs(end[2] - start[2])
    duration = (
        max(
            1.875 * way / limits.speed,
            math.sqrt(5.78 * way / limits.acceleration),
            (60 * way / limits.most_jerk) ** (1 / 3),
            1.875 * angle / max(limits.turn_rate, 1e-3),
            math.sqrt(5.78 * angle / limits.most_turn_acceleration),
            0.02,
        )
        / MARGIN
    )
    share = np.polynomial.Polynomial([0, 0, 0, 10, -15, 6])
    s, change = np.linspace(0, 1, 41), end - start
    for _ in range(8 if held else 0):
        angles, push = (
            start[2] + share(s) * change[2],
            np.outer(change, share.deriv(2)(s)) / duration**2,
        )
        felt = felt_gravity(push[0], push[1], np.cos(angles), np.sin(angles))
        motion = np.column_stack([*felt, share.deriv()(s) * change[2] / duration, push[2]])
        if held is None or held.strain(motion, np.array(held.hardest)).max() < 0.92:
            break
        duration *= 1.3
    poses = start + np.outer(share(np.linspace(0, 1, math.ceil(duration / TICK) + 1)), change)
    poses[-1] = end
    return np.asarray(np.clip(poses, np.minimum(start, end), np.maximum(start, end)))


def rest(pose: Array, seconds: float) -> Array:
    return np.tile(pose, (max(math.ceil(seconds / TICK), 0), 1))


def join(*parts: Array) -> HandPath:
    """The poses in turn, after `REST` ticks and before as many."""
    poses = np.pad(np.concatenate(parts), ((REST + 3, REST + 3), (0, 0)), "edge")
    blurred = np.column_stack([np.convolve(column, _BLUR, "valid") for column in poses.T])
    blurred = np.clip(blurred, poses.min(axis=0), poses.max(axis=0))  # of rounding
    blurred[: REST - 3], blurred[3 - REST :] = poses[0], poses[-1]
    return HandPath(np.arange(len(blurred)) * TICK, blurred, exact=True)


def breach(hand: HandPath, limits: Limits) -> str | None:
    """The name of a limit that the path passes, if any."""
    pose, speed, push, jerk = (hand.tables[0][:, n] * math.factorial(n) for n in range(4))
    low, high = np.reshape(limits.workspace, (2, 2))
    excesses = {
        "workspace": np.maximum(low - pose[:, :2], pose[:, :2] - high),
        "tilt": np.abs(pose[:, 2]) - limits.most_tilt,
        "speed": np.hypot(*speed.T[:2]) - 0.999 * limits.speed,
        "acceleration": np.hypot(*push.T[:2]) - 0.997 * limits.acceleration,
        "jerk": np.hypot(*jerk.T[:2]) - 0.995 * limits.most_jerk,
        "turn_rate": np.abs(speed[:, 2]) - 0.999 * limits.turn_rate,
        "turn_acceleration": np.abs(push[:, 2]) - 0.997 * limits.most_turn_acceleration,
    }
    return next((name for name, excess in excesses.items() if excess.max() > 1e-9), None)


def clears(hand: Array, bodies: Array, sides: Array, limits: Limits, com: Array) -> bool:
    """Whether hand poses (N, T, 3) get clear of body poses (N, T, 3), and stay clear.

    `com` (N, 2) is where each body's centre of mass lies in the frame of `sides`.
    """
    cos, sin = np.cos(bodies[..., 2]), np.sin(bodies[..., 2])

    def outside(x: Array, z: Array) -> Array:
        x, z = turn(x - bodies[..., 0], z - bodies[..., 1], cos, -sin)
        x, z = x + com[:, :1], z + com[:, 1:]
        return np.asarray(np.max([nx * x + nz * z - far for nx, nz, far in sides], axis=0))

    gap = outside(hand[..., 0], hand[..., 1])
    left = np.maximum.accumulate(gap, axis=1) > limits.clearance / 4
    if (left & (gap <= 0)).any() or (gap[:, -1] < limits.clearance / 2).any():
        return False
    if not limits.palm:
        return True
    x, z = turn(limits.palm[0], limits.palm[1], np.cos(hand[..., 2]), np.sin(hand[..., 2]))
    return bool(outside(hand[..., 0] + x, hand[..., 1] + z).min() > limits.palm[2])
