"""One step of each release model, as plain arithmetic on the rows of `layout`.

The scheme is Kennedy and Carpenter's additive Runge-Kutta pair ARK4(3)6L[2]SA. Friction is stiff,
and takes its implicit, L-stable half. Positions and the turning frame's terms take the explicit
half, so that a stage is one small solve from `laws.pad_friction`.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ungrasp.kernels.release import layout as at
from ungrasp.laws import Real, pad_friction, pinch
from ungrasp.laws.pad_friction import Held, Solved, Vector, dot

_DIAGONAL = 0.25
_WEIGHTS = (82889 / 524892, 0.0, 15625 / 83664, 69875 / 102672, -2260 / 8211, _DIAGONAL)
_IMPLICIT = (
    (0.25,),
    (0.137776, -0.055776),
    (5012029 / 34652500, -654441 / 2922500, 174375 / 388108),
    (15267082809 / 155376265600, -71443401 / 120774400, 730878875 / 902184768, 2285395 / 8070912),
    _WEIGHTS[:5],
)
_EXPLICIT = (
    (0.5,),
    (0.221776, 0.110224),
    (-0.04884659515311858, -0.177720652326401, 0.8465672474795196),
    (-0.15541685842491548, -0.3567050098221991, 1.0587258798684427, 0.30339598837867193),
    (
        0.20142435067267633,
        0.008742057842904185,
        0.15993995707168115,
        0.4038290605220775,
        4040 / 17871,
    ),
)


def _third_difference(*nodes: int) -> list[float]:
    """Weights on the stages that give zero for any parabola."""
    times = {node: at.NODES[node] for node in nodes}
    return [
        0.002 / float(np.prod([times[i] - t for j, t in times.items() if j != i]))
        if i in times
        else 0.0
        for i in range(len(at.NODES))
    ]


# The pair's own estimate of the error is all but blind to a kink at some places in the step.
# These two have no blind spot in common.
_ERRORS = (_third_difference(0, 2, 3, 5), _third_difference(2, 3, 4, 5))
_GROWTHS = (0.18, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 4.0)
"""Steps grow by the rungs of this ladder, so a small change to a throw leaves them as they are."""
_ARM = 0.2
"""Metres. An error of 1 rad/s counts as much as one of 0.2 m/s."""


class Stage(NamedTuple):
    """What a friction law is given. `pressed` is the normal impulse for each kilogram."""

    held: Held
    free: Vector
    guess: Vector
    pressed: Real
    friction: Real
    time: Real
    memory: Vector
    constants: Vector


_Law = Callable[[Stage], tuple[Solved, Vector]]


def _limit_surface(s: Stage) -> tuple[Solved, Vector]:
    most = s.friction * s.pressed
    return pad_friction.limit_surface(s.held, s.free, most, s.guess, s.constants[0]), ()


def _sliding_pivot(s: Stage) -> tuple[Solved, Vector]:
    return pad_friction.sliding_pivot(s.held, s.free, s.friction * s.pressed, s.guess), ()


def _lugre(s: Stage) -> tuple[Solved, Vector]:
    return pad_friction.lugre(
        s.held, s.free, s.pressed, s.guess, s.memory, s.time, s.friction, s.constants
    )


def _advance(start: Vector, h: Real, weights: Sequence[float], rates: Sequence[Vector]) -> Vector:
    columns = list(zip(*rates, strict=True))
    return [value + h * dot(weights, columns[i]) for i, value in enumerate(start)]


def _turned(x: Vector, angle: Real) -> tuple[Real, Real]:
    """The cosine and sine of the body's angle in the hand, a small `angle` after the start."""
    q = angle * angle
    cos = 1.0 + q * (-1 / 2 + q * (1 / 24 - q * (1 / 720)))
    return pinch.turn(x[at.COS], x[at.SIN], cos, angle * (1.0 + q * (-1 / 6 + q * (1 / 120))))


def _free_rates(x: Vector, node: int, place: Vector, slip: Vector) -> Vector:
    gx, gz, spin, spin_rate = x[at.HAND + 4 * node : at.HAND + 4 * node + 4]
    cos, sin = _turned(x, place[2])
    gx, gz = pinch.turn(gx, gz, cos, -sin)
    rate_x, rate_z = pinch.free_slip_rate(
        place[0], place[1], slip[0], slip[1], gx, gz, spin + slip[2]
    )
    return rate_x, rate_z, -spin_rate


def _finish(x: Vector, place: Vector, values: Vector, rates: Vector, *rest: Real) -> Vector:
    """The rows of the output."""
    state = [*place[:2], x[at.ANGLE] + place[2], *values[:3], *_turned(x, place[2])]
    state += [*rates[:3], *values[3:], *rates[3:]]
    return [*state, *[None] * (at.STATE - len(state)), *rest]


def _implicit(law: _Law, memory: int, caution: float, x: Vector) -> Vector:
    """`memory` counts the law's own states, and `caution` scales the squared error."""
    h, lever = x[at.LENGTH], x[at.LEVER]
    time, over_mass, over_lever = _DIAGONAL * h, 1.0 / x[at.MASS], 1.0 / lever
    over_time, gyration = 1.0 / time, x[at.INERTIA] * over_mass
    origin = x[at.DX], x[at.DZ], 0.0
    start = [*x[at.UX : at.UX + 3], *x[at.BRISTLES : at.BRISTLES + memory]]
    rates: list[Vector] = [[*x[at.RATES : at.RATES + 3], *x[at.BRISTLES + 3 :][:memory]]]
    slips: list[Vector] = [start[:3]]
    unsolved = 0.0

    def size(ux: Real, uz: Real, w: Real) -> Real:
        """Of an error in the slip, as the centre of mass feels it."""
        vx, vz = ux - x[at.DZ] * w, uz + x[at.DX] * w
        return w * w + (vx * vx + vz * vz) * _ARM**-2

    for node, (implicit, explicit) in enumerate(zip(_IMPLICIT, _EXPLICIT, strict=True), start=1):
        place, guess = _advance(origin, h, explicit, slips), _advance(start[:3], h, explicit, rates)
        base, pull = _advance(start, h, implicit, rates), _free_rates(x, node, place, guess)
        ux, uz, w = (base[i] + time * pull[i] for i in range(3))
        normal = x[at.NORMAL] * (1.0 - at.NODES[node]) + x[at.NORMAL_END] * at.NODES[node]
        (slip, impulse, earlier), kept = law(
            Stage(
                Held(place[0], place[1], gyration, lever),
                (ux, uz, lever * w),
                (guess[0], guess[1], lever * guess[2]),
                (normal * over_mass + 1e-9) * time,
                x[at.FRICTION],
                time,
                base[3:],
                x[at.CONSTANTS :],
            )
        )
        values = [slip[0], slip[1], slip[2] * over_lever, *kept]
        rates.append([(new - old) * over_time for new, old in zip(values, base, strict=True)])
        slips.append(values[:3])
        moved = [new - old for new, old in zip(slip, earlier, strict=True)]
        unsolved = unsolved + size(moved[0], moved[1], moved[2] * over_lever)

    place = _advance(origin, h, _WEIGHTS, slips)
    error = sum(size(*_advance((0.0,) * 3, h, weights, rates)) for weights in _ERRORS)
    # Where the spin stops or reverses, the friction jumps, and that is worse than it looks.
    least = reduce(np.minimum, [start[2] * slip[2] for slip in slips[1:]])
    error = error * np.where(1e-9 * start[2] ** 2 > least, 100.0, caution)
    # A last stage can stick where the spin should pass through zero, so stop only from a crawl.
    error = error + np.where(abs(values[2]) > 0.0, 0.0, 0.05 * start[2] ** 2)
    error = error + 0.02 * unsolved + size(*_missed(x)) + (0.3 * place[2] ** 6) ** 2
    error = error / x[at.TOLERANCE] ** 2
    growth: Real = _GROWTHS[0]
    for rung in _GROWTHS[1:]:
        growth = np.where(error <= (0.85 / rung) ** 8, rung, growth)
    # The last stage's rate begins the next step, unless it holds the jolt of sticking.
    last = [np.where(abs(v) > 0.0, rate, 0.0) for v, rate in zip(values, rates[-1], strict=True)]
    scale = -x[at.MASS] * over_time
    wrench = scale * impulse[0], scale * impulse[1], scale * lever * impulse[2]
    return _finish(x, place, values, last, error, growth, *wrench)


def _missed(x: Vector) -> Vector:
    """The part of the hand's change of velocity that fell between the stages, as a slip."""
    nodes = [x[row : row + 4] for row in range(at.HAND, at.SWEPT, 4)]
    gx, gz, _, spin = _advance((0.0,) * 4, x[at.LENGTH], _WEIGHTS, nodes)
    swept = x[at.SWEPT : at.SWEPT + 4]
    return gx - swept[2] + swept[0], gz - swept[3] + swept[1], spin - nodes[-1][2] + nodes[0][2]


def _explicit(x: Vector) -> Vector:
    """Euler's step on the limit surface, with the friction set by the slip before it."""
    h, lever, origin = x[at.LENGTH], x[at.LEVER], (x[at.DX], x[at.DZ], 0.0)
    slip = x[at.UX : at.UX + 3]
    v = slip[0], slip[1], lever * slip[2]
    scale = x[at.FRICTION] * x[at.NORMAL] / pad_friction.length(v)
    ux, uz, w = _advance(slip, h, (1.0,), [_free_rates(x, 0, origin, slip)])
    held = Held(origin[0], origin[1], x[at.INERTIA] / x[at.MASS], lever)
    ux, uz, w = pad_friction.after(
        held, (ux, uz, lever * w), [h * scale / x[at.MASS] * e for e in v]
    )
    wrench = -scale * v[0], -scale * v[1], -scale * lever * v[2]
    place = _advance(origin, h, (1.0,), [slip])
    return _finish(x, place, (ux, uz, w / lever), (0.0,) * 3, 0.0, 1.0, *wrench)


def _overload(coupling: float, x: Vector) -> Vector:
    """Not a step. It is zero when a stuck body breaks away, so that time has a derivative."""
    gx, gz, spin, spin_rate = x[at.HAND : at.HAND + 4]
    gx, gz = pinch.turn(gx, gz, x[at.COS], -x[at.SIN])
    load = pinch.stuck_load(x[at.DX], x[at.DZ], x[at.INERTIA] / x[at.MASS], gx, gz, spin, spin_rate)
    most = x[at.FRICTION] * x[at.NORMAL] / x[at.MASS]
    return [pinch.demand(*load, x[at.LEVER], coupling) - most * most]


STEPS: dict[str, Callable[[Vector], Vector]] = {
    "limit-surface": partial(_implicit, _limit_surface, 0, 1.0),
    "sliding-pivot": partial(_implicit, _sliding_pivot, 0, 9.0),
    "lugre": partial(_implicit, _lugre, 3, 1.0),
    "explicit": _explicit,
    "coupled-load": partial(_overload, 1.0),
    "separate-load": partial(_overload, 0.0),
}
"""From the rows of the input to those of the output. None marks a row that a model leaves alone."""
