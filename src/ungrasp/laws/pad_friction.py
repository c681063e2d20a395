"""The friction laws of a pinch, each solved implicitly at the velocity level.

A slip is v = (ux, uz, lever × w), and an impulse y is what the body puts on the pad, with its
moment over the lever, so that the limit surface is a ball. `free` is the slip that a stage would
end with under no friction, and `most` is the greatest impulse. The stage ends at free − W y,
where W is the inverse inertia at the pad. The symbols are those of `laws.pinch`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ungrasp.laws import Real
from ungrasp.laws.pinch import arrest

Vector: TypeAlias = Sequence[Real]
TINY = 1e-100
"""Keeps a root or a quotient, and its derivative, finite at zero."""
_ITERATIONS = 2


class Held(NamedTuple):
    """A body as the pad sees it."""

    dx: Real
    dz: Real
    gyration: Real
    lever: Real


class Solved(NamedTuple):
    """The slip and the impulse of a stage, and the slip one iteration earlier."""

    slip: Vector
    impulse: Vector
    earlier: Vector


def dot(a: Vector, b: Vector) -> Real:
    return sum(p * q for p, q in zip(a, b, strict=True))


def length(a: Vector) -> Real:
    return np.sqrt(dot(a, a) + TINY)


def _choose(first: Real, a: Vector, b: Vector) -> Vector:
    return [np.where(first, p, q) for p, q in zip(a, b, strict=True)]


def after(held: Held, free: Vector, y: Vector) -> Vector:
    """free − W y."""
    dx, dz, gyration, lever = held
    spin = (lever * y[2] + dz * y[0] - dx * y[1]) * (1.0 / gyration)
    return free[0] - y[0] - dz * spin, free[1] - y[1] + dx * spin, free[2] - lever * spin


def _inverse(held: Held, k: Real) -> Callable[[Vector], Vector]:
    """Multiplication by (W + k)⁻¹. W is diag(1, 1, 0) plus a matrix of rank one."""
    dx, dz, gyration, lever = held
    p = 1.0 + k
    inertia = gyration * p + (dx * dx + dz * dz)
    determinant = inertia * k + lever * lever * p
    both = 1.0 / (p * determinant)
    over_p, over_determinant = both * determinant, both * p

    def solve(v: Vector) -> Vector:
        moment = dx * v[1] - dz * v[0]
        spin = (lever * p * v[2] - k * moment) * over_determinant
        twist = (inertia * v[2] + lever * moment) * over_determinant
        return (v[0] - dz * spin) * over_p, (v[1] + dx * spin) * over_p, twist

    return solve


def _onto_ball(
    inverse: Callable[[Real], Callable[[Vector], Vector]],
    free: Vector,
    most: Real,
    guess: Vector,
    least: Real,
) -> tuple[Real, Vector, Vector]:
    """The least k ≥ `least` at which y = (W + k)⁻¹ free is within `most`; y; and the last k y.

    1/|y| is concave in k and almost straight, so Newton's method on it needs no safeguard.
    """
    over = 1.0 / most
    k = np.maximum(length(guess) * over, least)
    for _ in range(_ITERATIONS):
        solve = inverse(k)
        y = solve(free)
        earlier, size = [k * each for each in y], dot(y, y) + TINY
        k = np.maximum(k + (np.sqrt(size) * over - 1.0) * size / (dot(y, solve(y)) + TINY), least)
    return k, inverse(k)(free), earlier


def limit_surface(held: Held, free: Vector, most: Real, guess: Vector, creep: Real) -> Solved:
    """y = most × v / max(|v|, creep). With no `creep`, a slip that can stop is exactly zero."""
    k, y, earlier = _onto_ball(lambda k: _inverse(held, k), free, most, guess, creep / most)
    # Both forms are the slip. Each loses its digits where the other is chosen.
    return Solved(_choose(k > 1e3, after(held, free, y), [k * each for each in y]), y, earlier)


def sliding_pivot(held: Held, free: Vector, most: Real, guess: Vector) -> Solved:
    """The force and the moment each have their own limit.

    The problem is convex, so if stopping the spin takes too much moment, the moment is at its
    limit on that side, and only the force is left to find.
    """
    dx, dz, gyration, lever = held
    w = free[2] * (1.0 / lever)
    fx, fz, _ = arrest(dx, dz, gyration, free[0], free[1], w)
    share = np.minimum(most / length((fx, fz)), 1.0)
    twist = (gyration * w + share * (dx * fz - dz * fx)) * (1.0 / lever)
    stopped = (1.0 - share) * fx, (1.0 - share) * fz, 0.0

    def inverse(k: Real) -> Callable[[Vector], Vector]:
        p = 1.0 + k
        inertia = gyration * p + (dx * dx + dz * dz)
        both = 1.0 / (p * inertia)

        def solve(v: Vector) -> Vector:
            spin = (dz * v[0] - dx * v[1]) * (both * p)
            return (v[0] - dz * spin) * (both * inertia), (v[1] + dx * spin) * (both * inertia)

        return solve

    limit = np.where(twist > 0.0, most, -most)
    k, force, earlier = _onto_ball(
        inverse, after(held, free, (0.0, 0.0, limit))[:2], most, guess[:2], 0.0
    )
    y = (*force, limit)
    spun = after(held, free, y)
    slip = (*_choose(k > 1e3, spun[:2], [k * each for each in force]), spun[2])
    stops = abs(twist) <= most
    return Solved(
        _choose(stops, stopped, slip),
        _choose(stops, (share * fx, share * fz, twist), y),
        _choose(stops, stopped, (*earlier, spun[2])),
    )


def lugre(
    held: Held,
    free: Vector,
    pressed: Real,
    guess: Vector,
    bristles: Vector,
    time: Real,
    friction: Real,
    pad: Vector,
) -> tuple[Solved, Vector]:
    """Reduced planar LuGre friction, and the bristles' deflection `time` after `bristles`.

    `pressed` is the normal force's impulse. At a given slip speed the law is linear, so only
    that speed is iterated.
    """
    stiffness, damping, viscosity, static_ratio, stribeck_speed = pad

    def at(speed: Real) -> tuple[Vector, Vector, Real]:
        level = friction * (1.0 + (static_ratio - 1.0) * np.exp(-((speed / stribeck_speed) ** 2)))
        kept = 1.0 / (1.0 + time * stiffness * speed / level)
        k = 1.0 / (pressed * ((stiffness * time + damping) * kept + viscosity))
        spring = pressed * stiffness * kept * (1.0 - damping * speed / level)
        beyond = _inverse(held, k)(after(held, free, [spring * z for z in bristles]))
        y = [each + spring * z for each, z in zip(beyond, bristles, strict=True)]
        return _choose(k > 1e3, after(held, free, y), [k * each for each in beyond]), y, kept

    speed = length(guess) + 1e-12
    for _ in range(2 * _ITERATIONS):
        earlier, further = at(speed)[0], speed * 1.0001
        here, there = speed / length(earlier), further / length(at(further)[0])
        slope = np.maximum(there - here, 1e-8 * here)
        speed = np.maximum(speed + (1.0 - here) * (further - speed) / slope, 0.1 * speed)
    slip, y, kept = at(speed)
    bent = [(z + time * v) * kept for z, v in zip(bristles, slip, strict=True)]
    return Solved(slip, y, earlier), bent
