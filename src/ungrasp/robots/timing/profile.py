"""Timing a polyline from rest to rest.

It is first timed with only speed and acceleration limited: as fast as can be along each leg, and
round each corner on a parabola. That motion is then averaged over a moving window. An average of
vectors is no longer than the longest, so both limits still hold; and the jerk is now a difference
of two accelerations over the window, which a window of 2 a / j keeps within j.
"""

import math
from typing import NamedTuple

import numpy as np

from ungrasp.robots.timing.limits import MotionLimits, ticks
from ungrasp.world.arrays import Array

_MERGING, _ROUNDING, _AVERAGING = 0.1, 0.7, 0.2
"""The shares of the deviation that dropping points, rounding corners and the window may use."""
_SHARP = 1.0
"""The change in a unit heading, that of a 60° corner, beyond which the tip stops on the point."""
_LEAST_WINDOW = 0.004
_MARGIN = 0.999
"""Keeps rounding from carrying a finite difference over a limit."""


class Motion(NamedTuple):
    """(N, 4) each: x, y, z and the tool's angle, and their first and second derivatives."""

    poses: Array
    velocities: Array
    accelerations: Array


def hold(pose: Array, seconds: float, period: float) -> Motion:
    """Standing at `pose`."""
    still = np.zeros((len(ticks(seconds, period)), 4))
    return Motion(still + pose, still, still)


def follow(points: Array, limits: MotionLimits, period: float, reach: float = 0.0) -> Motion:
    """The motion through `points` (K, 4), for a tool that extends `reach` from its axis."""
    from scipy.interpolate import PPoly

    push, window, radius = _settings(points, limits, reach)
    scale = np.array([1, 1, 1, radius])
    legs = np.diff(_distinct((points - points[0]) * scale, _MERGING * limits.deviation), axis=0)
    lengths = np.linalg.norm(legs, axis=1)
    if lengths.sum() < 1e-12:
        return Motion(points[[0, -1]], *np.zeros((2, 2, 4)))
    ways = legs / lengths[:, None]
    paces = np.maximum(
        np.linalg.norm(ways[:, :3], axis=1) / limits.speed,
        np.abs(ways[:, 3]) / (radius * limits.turn_rate),
    )
    spans, velocities = _bang_bang(ways, lengths, _MARGIN / paces, push, limits.deviation)
    times = ticks(spans.sum() + window, period)

    spans = np.concatenate([[window], spans, [window + period]])
    velocities = np.pad(velocities / scale, ((1, 1), (0, 0)))
    real = spans > 1e-12
    slopes = np.diff(velocities, axis=0)[real] / spans[real, None]
    knots = np.append(0.0, np.cumsum(spans[real])) - window
    velocity = PPoly.construct_fast(np.stack([slopes, velocities[:-1][real]]), knots)
    area, both = velocity.antiderivative(2), np.stack([times - window, times])
    poses, speeds, pushes = (np.diff(area(both, order), axis=0)[0] / window for order in range(3))
    poses += points[0]
    poses[0], poses[-1], speeds[[0, -1]], pushes[[0, -1]] = points[0], points[-1], 0.0, 0.0
    return Motion(poses, speeds, pushes)


def _settings(points: Array, limits: MotionLimits, reach: float) -> tuple[float, float, float]:
    """The acceleration, the window, and the radius at which an angle counts as an arc.

    The radius is such that the limits on lengths bound the angle's acceleration and jerk too.
    """
    jerk, turn_jerk = _MARGIN * limits.jerk, _MARGIN * limits.turn_jerk
    push = _MARGIN * min(limits.acceleration, math.sqrt(limits.speed * jerk / 2))
    longest = 2 * limits.turn_acceleration / turn_jerk
    if len(points) > 2:  # the window moves a point by up to a × window² / 24
        push = min(push, (6 * _AVERAGING * limits.deviation * jerk**2) ** (1 / 3))
        longest = min(longest, math.sqrt(24 * _AVERAGING * limits.deviation / push))
    window = max(2 * push / jerk, longest if np.ptp(points[:, 3]) > 1e-9 else 0.0)
    window = max(window, min(_LEAST_WINDOW, longest))
    radius = max(reach, push / limits.turn_acceleration, 2 * push / (window * turn_jerk))
    return push, window, radius / _MARGIN


def _distinct(points: Array, apart: float) -> Array:
    """Both ends, and those points between that are `apart` from the one before and from the end."""
    first, *middle, last = points.tolist()
    kept: list[list[float]] = []
    for point in middle:
        if math.dist(point, kept[-1] if kept else first) > apart:
            kept.append(point)
    while kept and math.dist(kept[-1], last) < 1e-3 * apart:
        kept.pop()
    return np.array([first, *kept, last])


def _bang_bang(
    ways: Array, lengths: Array, caps: Array, push: float, deviation: float
) -> tuple[Array, Array]:
    """The spans (S,) of constant acceleration, and the velocities (S + 1, 4) between them.

    Each leg has four: speeding up, cruising, slowing, and the corner into the next.
    """
    bends = np.pad(np.linalg.norm(np.diff(ways, axis=0), axis=1), 1)
    squares = _corner_squares(bends, lengths, caps, push, _ROUNDING * deviation)
    cuts, ends = squares * bends / (2 * push), squares[:-1] + squares[1:]
    straights = np.maximum(lengths - cuts[:-1] - cuts[1:], 0.0)
    corners = np.sqrt(squares)
    peaks = np.minimum(caps, np.sqrt(push * straights + ends / 2))
    cruises = (straights - (2 * peaks**2 - ends) / (2 * push)) / peaks
    changes = peaks - corners[:-1], cruises * push, peaks - corners[1:], (corners * bends)[1:]
    speeds = np.column_stack([corners[:-1], peaks, peaks, corners[1:]])
    velocities = (speeds[:, :, None] * ways[:, None]).reshape(-1, 4)
    spans = np.maximum(np.column_stack(changes).ravel() / push, 0.0)
    return spans, np.pad(velocities, ((0, 1), (0, 0)))


def _corner_squares(bends: Array, lengths: Array, caps: Array, push: float, miss: float) -> Array:
    """(K,) The square of the greatest speed at each point.

    At speed w, a parabola that changes the unit heading by b takes w² b / 2a off each leg, and
    misses the corner by w² b² / 8a. It may take half a leg; what is left must change the speed.
    """
    inner = np.maximum(bends[1:-1], 1e-12)
    room = np.minimum(np.minimum(lengths[:-1], lengths[1:]), 8 * miss / inner)
    most = np.minimum(push * room / inner, np.minimum(caps[:-1], caps[1:]) ** 2)
    squares = [0.0, *np.where(inner > _SHARP, 0.0, most).tolist(), 0.0]
    bend, gains, count = bends.tolist(), (2 * push * lengths).tolist(), len(lengths)
    forth = ((leg, leg, leg + 1) for leg in range(count))
    back = ((leg, leg + 1, leg) for leg in reversed(range(count)))
    for leg, here, there in (*forth, *back):
        reached = (gains[leg] + (1 - bend[here]) * squares[here]) / (1 + bend[there])
        squares[there] = min(squares[there], max(reached, squares[here]))
    return np.array(squares)
