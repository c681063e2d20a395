"""A throw's motion from thirteen numbers.

The hand's acceleration is piecewise linear. It winds up from rest, follows the body's own flight
through a window about the release, and brakes to rest. Time zero is when the grip is due to be
gone. In the window the pads carry nothing, so neither their friction nor their timing matters.
"""

import math
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.release.wishes import (
    AX,
    AZ,
    BRAKE,
    KNOTS,
    LAG,
    LEAD,
    OMEGA,
    PHI,
    VX,
    VZ,
    WIND_UP,
    X,
    Z,
)
from ungrasp.laws import GRAVITY
from ungrasp.laws.pinch import turn

MIDDLE = 4
"""The knot in the middle of the window."""


@separate
def lay_out(wish: Any, v: Any, knots: Any) -> None:
    """Fill `knots` (KNOTS, 10): a time, and the pose, velocity and acceleration then."""
    if wish.turn_rate == 0.0:
        v[OMEGA], v[PHI] = 0.0, v[PHI] if math.isnan(wish.pinned) else wish.pinned
    t, outer, inner = knots[:, 0], wish.outer_ramp, wish.inner_ramp
    t[3], t[4], t[5] = -v[LEAD], 0.5 * (v[LAG] - v[LEAD]), v[LAG]
    t[2], t[6] = t[3] - inner, t[5] + inner
    t[1], t[7] = t[2] - v[WIND_UP], t[6] + v[BRAKE]
    t[0], t[8] = t[1] - outer, t[7] + outer
    spin, ax, az = v[OMEGA], v[AX], v[AZ] - GRAVITY
    for k in range(3, 6):
        angle = v[PHI] + spin * t[k]
        dx, dz = turn(wish.dx, wish.dz, math.cos(angle), math.sin(angle))
        row = knots[k]
        row[1] = v[X] + t[k] * (v[VX] + 0.5 * ax * t[k]) - dx
        row[2] = v[Z] + t[k] * (v[VZ] + 0.5 * az * t[k]) - dz
        row[4], row[5] = v[VX] + ax * t[k] + spin * dz, v[VZ] + az * t[k] - spin * dx
        row[7], row[8] = ax + spin * spin * dx, az + spin * spin * dz
        row[3], row[6], row[9] = angle, spin, 0.0
    for way in (-1, 1):
        for k in range(MIDDLE + way, MIDDLE + 5 * way, way):
            h = t[k] - t[k - way]
            for axis in range(1, 4):
                p, speed, a = (
                    knots[k - way, axis],
                    knots[k - way, axis + 3],
                    knots[k - way, axis + 6],
                )
                if k == MIDDLE + 2 * way:  # the steady push that leaves it at rest
                    span = 0.5 * (inner + outer) + (v[BRAKE] if way > 0 else v[WIND_UP])
                    knots[k, axis + 6] = -(speed + 0.5 * h * a) / (way * span)
                elif k != MIDDLE + way:
                    knots[k, axis + 6] = a if k == MIDDLE + 3 * way else 0.0
                b = knots[k, axis + 6]
                knots[k, axis] = p + h * (speed + h * (2.0 * a + b) / 6.0)
                knots[k, axis + 3] = speed + 0.5 * h * (a + b)


@inlined
def _axis(knots: Any, k: int, axis: int, s: float, share: float) -> tuple[float, float, float]:
    a, change = knots[k, axis + 6], share * (knots[k + 1, axis + 6] - knots[k, axis + 6])
    place = knots[k, axis] + s * (knots[k, axis + 3] + s * (0.5 * a + change * (1 / 6)))
    return place, knots[k, axis + 3] + s * (a + 0.5 * change), a + change


@separate
def hand_at(knots: Any, time: float) -> Any:
    """The pose, the velocity and the acceleration."""
    time, k = min(max(time, knots[0, 0]), knots[KNOTS - 1, 0]), 0
    while k < KNOTS - 2 and time > knots[k + 1, 0]:
        k += 1
    s = time - knots[k, 0]
    share = s / (knots[k + 1, 0] - knots[k, 0])
    x, vx, ax = _axis(knots, k, 1, s, share)
    z, vz, az = _axis(knots, k, 2, s, share)
    angle, spin, rate = _axis(knots, k, 3, s, share)
    return x, z, angle, vx, vz, spin, ax, az, rate
