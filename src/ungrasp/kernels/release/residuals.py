"""How far a swing is from a good and lawful throw, if the body were let go at once."""

import math
from typing import Any

import numpy as np

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.release.swing import MIDDLE, hand_at, lay_out
from ungrasp.kernels.release.wishes import (
    AX,
    AZ,
    BRAKE,
    KNOTS,
    LAG,
    LEAD,
    OMEGA,
    PHI,
    WAIT,
    WIND_UP,
)
from ungrasp.laws import GRAVITY
from ungrasp.laws.flight import time_to_fall
from ungrasp.laws.pinch import demand, felt_gravity, stuck_load, to_world, turn

inlined(time_to_fall)
_PROBES = (1, 2, 5, 1, 1, 5, 2, 1)
"""How many points of each piece are held to the limits."""
_PASSES = 20
"""Points of the flight at which the hand must be clear."""
COSTS = 40
RESIDUALS = COSTS + 5 * (sum(_PROBES) + 1) + 3 * KNOTS + 2 * _PASSES + 8


@separate
def _overload(wish: Any, hand: Any) -> tuple[float, float]:
    """The worst body's load over its full grip; and the force that the usual body needs."""
    gx, gz = felt_gravity(hand[6], hand[7], math.cos(hand[2]), math.sin(hand[2]))
    worst = 0.0
    for n in range(wish.held):
        body = wish.bodies[n]
        fx, fz, moment = stuck_load(body[0], body[1], body[2], gx, gz, hand[5], hand[8])
        worst = max(worst, demand(fx, fz, moment, body[3], 1.0) * body[4])
    fx, fz, _ = stuck_load(wish.dx, wish.dz, 0.0, gx, gz, hand[5], hand[8])
    return math.sqrt(worst), math.sqrt(fx * fx + fz * fz + 1e-4)


@separate
def _landing(wish: Any, knots: Any, time: float, dx: float, dz: float) -> Any:
    """Of a body that is let go at once: its miss, its angle, when, and its fall's speed squared."""
    x, z, theta, vx, vz, spin = to_world(hand_at(knots, time)[:6], dx, dz, 0.0, 0.0, 0.0, 0.0)
    flight = time_to_fall(z - wish.z, vz, GRAVITY)
    miss = x + vx * flight - wish.x - wish.belt * (time + flight - knots[0, 0])
    falling = (vz * vz if vz > 0.0 or z > wish.z else 0.0) + 2.0 * GRAVITY * (z - wish.z)
    return miss, theta + spin * flight - wish.angle, time + flight, falling


@inlined
def _softened(miss: float) -> float:
    """A far miss costs in proportion, so that it never outweighs a limit."""
    return miss / math.sqrt(math.sqrt(1.0 + 0.1 * miss * miss))


@inlined
def _approach(wish: Any, knots: Any) -> float:
    """About how long `aiming.paths.move` takes from a named start, with no corner to stall at."""
    if math.isnan(wish.first_angle):
        return 0.0
    way = math.sqrt((knots[0, 1] - wish.first[0]) ** 2 + (knots[0, 2] - wish.first[1]) ** 2 + 1e-4)
    turning = 1.875 * (knots[0, 3] - wish.first_angle) / max(wish.turn_rate, 1e-3)
    powers = (1.875 * way / wish.speed) ** 4 + (5.78 * way / wish.acceleration) ** 2 + turning**4
    return math.sqrt(math.sqrt(powers))


@separate
def _costs(wish: Any, v: Any, knots: Any, r: Any) -> tuple[float, float]:
    """Fill the first `COSTS` residuals. Returns the last two results of `_landing`."""
    miss, angle, lands, falling = _landing(wish, knots, 0.0, wish.dx, wish.dz)
    r[0] = _softened(3.0 * wish.by_x * (miss - wish.belt * (v[WAIT] + _approach(wish, knots))))
    r[1] = _softened(3.0 * wish.by_angle * angle)
    for n in range(8):
        late, dx, dz, weight = (
            wish.doubts[n, 0],
            wish.doubts[n, 1],
            wish.doubts[n, 2],
            wish.doubts[n, 3],
        )
        other = _landing(wish, knots, late, wish.dx + dx, wish.dz + dz)
        r[2 + 2 * n] = _softened(weight * wish.by_x * (other[0] - miss))
        r[3 + 2 * n] = _softened(weight * wish.by_angle * (other[1] - angle))
    # A body that slips under load gains a velocity, of which a share depends on the unknowns.
    for n in range(10):
        overload, force = _overload(wish, hand_at(knots, wish.fading[n, 0]))
        slipping = overload * overload / (overload * overload + 4.0 * wish.fading[n, 1] ** 2 + 1e-9)
        r[18 + n] = wish.by_slip * wish.fading[n, 2] * slipping * force * (abs(lands) + 0.1)
    # All else being equal: gentle, brief, level, mid-workspace and near the named poses.
    gentle = 0.06 / wish.acceleration
    r[28], r[29] = gentle * math.hypot(knots[1, 7], knots[1, 8]), 0.03 * (v[WIND_UP] + v[BRAKE])
    r[30], r[31] = 0.02 * v[PHI], 0.01 * v[OMEGA]
    r[32], r[33] = 0.1 * (knots[0, 1] - wish.first[0]), 0.1 * (knots[0, 2] - wish.first[1])
    r[34], r[35] = 0.1 * (knots[8, 1] - wish.last[0]), 0.1 * (knots[8, 2] - wish.last[1])
    r[36], r[37] = 0.02 * v[AX], 0.02 * v[AZ]
    r[38] = 0.02 * v[WAIT]
    return lands, falling


@inlined
def _outside(wish: Any, x: float, z: float) -> float:
    """How far a point in the body's frame is outside the octagon round the body."""
    far = -np.inf
    for side in range(8):
        far = max(far, wish.sides[side, 0] * x + wish.sides[side, 1] * z - wish.sides[side, 2])
    return float(far)


@separate
def _clearances(wish: Any, knots: Any, lands: float, r: Any, first: int) -> float:
    """The pads must leave the body and stay away, and the palm must never touch it.

    Returns how near the hand stays to the circle that the body sweeps.
    """
    x, z, theta, vx, vz, spin = to_world(
        hand_at(knots, 0.0)[:6], wish.dx, wish.dz, 0.0, 0.0, 0.0, 0.0
    )
    furthest, lingering, begins = -1.0, 0.0, knots[5, 0]
    for n in range(_PASSES):
        share = (n + 1) / _PASSES
        t = begins + (lands - begins) * share * (0.3 + 0.7 * share)
        hand, cos, sin = hand_at(knots, t), math.cos(theta + spin * t), math.sin(theta + spin * t)
        px, pz = hand[0] - x - vx * t, hand[1] - z - (vz - 0.5 * GRAVITY * t) * t
        gap = _outside(wish, *turn(px, pz, cos, -sin))
        back = min(min(furthest, wish.clearance) - gap, 3.0 * furthest)
        r[first + 2 * n] = 3.0 * (wish.clearance - gap if n == _PASSES - 1 else back)
        furthest, r[first + 2 * n + 1] = max(furthest, gap), -1.0
        lingering += (
            share * share * max(wish.reach + wish.clearance - math.sqrt(px * px + pz * pz), 0.0)
        )
        if wish.palm[2] > 0.0:
            ox, oz = turn(wish.palm[0], wish.palm[1], math.cos(hand[2]), math.sin(hand[2]))
            gap = _outside(wish, *turn(px + ox, pz + oz, cos, -sin)) - wish.palm[2]
            r[first + 2 * n + 1] = 3.0 * (
                min(wish.palm[3] + 0.1 * (t - begins), wish.clearance) - gap
            )
    return lingering


@separate
def judge(wish: Any, v: Any, knots: Any, r: Any) -> None:
    """Fill the residuals: `COSTS` that should be small, and limits that must not be positive."""
    lay_out(wish, v, knots)
    lands, falling = _costs(wish, v, knots, r)
    n, box = COSTS, wish.workspace
    for k in range(KNOTS):
        count, gap = (_PROBES[k], knots[k + 1, 0] - knots[k, 0]) if k < KNOTS - 1 else (1, 0.0)
        for probe in range(count):
            hand = hand_at(knots, knots[k, 0] + gap * probe / count)
            r[n] = math.sqrt(hand[3] * hand[3] + hand[4] * hand[4]) / wish.speed - 1.0
            r[n + 1], r[n + 2] = (
                max(box[0] - hand[0], hand[0] - box[2]),
                max(box[1] - hand[1], hand[1] - box[3]),
            )
            r[n + 3] = 0.5 * (abs(hand[2]) - wish.tilt)
            r[n + 4] = _overload(wish, hand)[0] - 1.0 if k <= MIDDLE else -1.0
            n += 5
        now, before = knots[k], knots[max(k - 1, 0)]
        change = math.sqrt((now[7] - before[7]) ** 2 + (now[8] - before[8]) ** 2)
        r[n] = math.sqrt(now[7] * now[7] + now[8] * now[8]) / wish.acceleration - 1.0
        r[n + 1] = (change - wish.jerk * (now[0] - before[0])) / wish.acceleration
        r[n + 2] = abs(now[9]) / wish.turn_acceleration - 1.0
        n += 3
    r[n], r[n + 1] = 3.0 * (0.004 - v[WIND_UP]), 3.0 * (0.004 - v[BRAKE])
    r[n + 2], r[n + 3] = 10.0 * (0.003 - v[LEAD]), 10.0 * (0.003 - v[LAG])
    r[n + 4], r[n + 5] = -v[WAIT], (abs(v[OMEGA]) - wish.turn_rate) / max(wish.turn_rate, 1.0)
    r[n + 6], r[n + 7] = 0.1 * (0.5 - falling), wish.least_flight - lands
    r[COSTS - 1] = 0.5 * _clearances(wish, knots, lands, r, n + 8)
