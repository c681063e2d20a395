"""The release equations in the world's frame, for SciPy's LSODA. They share nothing with ungrasp.

With a loose tolerance this is the peer to beat, and with a tight one it is the judge.
"""

import warnings
from itertools import pairwise
from typing import NamedTuple

import numba
import numpy as np
from scipy.integrate import ODEintWarning, odeint, solve_ivp

from ungrasp.throwing import Body, Grip, HandPath


class Swing(NamedTuple):
    """A pad on an arm, whose angle is a parabola plus a wobble. The hand turns with the arm."""

    radius: float = 0.6
    angle: float = -0.8
    spin: float = 3.0
    spin_rate: float = 0.0
    wobble: float = 0.0
    frequency: float = 60.0

    def path(self, times):
        x, z, angle = np.array([_hand(t, np.array(self))[:3] for t in times]).T
        return HandPath(times, np.column_stack([x, z, angle]))


@numba.njit(cache=True)
def _hand(t, swing):
    radius, start, spin, rate, wobble, frequency = swing
    angle = start + spin * t + rate * t * t / 2 + wobble * np.sin(frequency * t)
    spin = spin + rate * t + wobble * frequency * np.cos(frequency * t)
    x, z = radius * np.cos(angle), radius * np.sin(angle)
    return x, z, angle, -z * spin, x * spin, spin


@numba.njit(cache=True)
def _slopes(t, y, swing, numbers, times, limits):
    """`y` is the centre of mass's state."""
    mass, inertia, lever, epsilon, separate = numbers
    px, pz, _, vx, vz, spin = _hand(t, swing)
    dx, dz = y[0] - px, y[1] - pz
    ux, uz, w = y[3] + y[5] * dz - vx, y[4] - y[5] * dx - vz, lever * (y[5] - spin)
    most = np.interp(t, times, limits)
    speed = twist = max(np.sqrt(ux * ux + uz * uz + w * w), epsilon)
    if separate:
        speed, twist = max(np.hypot(ux, uz), epsilon), max(abs(w), epsilon)
    fx, fz, moment = -most * ux / speed, -most * uz / speed, -most * lever * w / twist
    turning = (moment - dx * fz + dz * fx) / inertia
    return np.array([y[3], y[4], y[5], fx / mass, fz / mass - 9.81, turning])


def _problem(body: Body, grip: Grip, swing: Swing, epsilon, separate):
    swing = np.array(swing, dtype=float)
    px, pz, angle, vx, vz, spin = _hand(grip.times[0], swing)
    d = complex(*body.com) * np.exp(1j * angle)
    start = [px + d.real, pz + d.imag, angle, vx - spin * d.imag, vz + spin * d.real, spin]
    numbers = np.array([body.mass, body.inertia, 0.6 * grip.patch_radius, epsilon, separate])
    return start, (swing, numbers, grip.times, grip.pads * grip.friction * grip.forces)


def peer(body, grip, swing):
    """LSODA on the smoothed equations, as one would call it."""
    start, arguments = _problem(body, grip, swing, 1e-5, False)
    span = grip.times[0], grip.times[-1]
    return solve_ivp(_slopes, span, start, "LSODA", args=arguments, rtol=1e-6, atol=1e-9).y[:, -1]


def converged(body, grip, swing, separate=False):
    """The smoothed equations, with too little smoothing to matter. `separate` is Sliding Pivot."""
    state, arguments = _problem(body, grip, swing, 1e-8, separate)
    for span in pairwise(grip.times):
        state = _solve(state, *span, arguments)
    return state


def _solve(state, start, end, arguments):
    """LSODA can stay with its non-stiff method for too long. Starting it again cures that."""
    options = {"rtol": 1e-12, "atol": 1e-13, "mxstep": 3000, "hmax": 1e-3, "tfirst": True}
    for _ in range(500):
        with warnings.catch_warnings(action="ignore", category=ODEintWarning):
            states, report = odeint(
                _slopes, state, (start, end), arguments, _jacobian, 0, True, tcrit=[end], **options
            )
        if "successful" in report["message"]:
            return states[1]
        state, start = states[1], report["tcur"][0]
    raise RuntimeError(report["message"])


@numba.njit(cache=True)
def _jacobian(t, y, swing, numbers, times, limits):
    """By differences far smaller than the smoothing, which LSODA's own are not."""
    jacobian, step = np.empty((6, 6)), 1e-3 * numbers[3]
    for i in range(6):
        up, down = y.copy(), y.copy()
        up[i] += step
        down[i] -= step
        change = _slopes(t, up, swing, numbers, times, limits)
        jacobian[:, i] = (change - _slopes(t, down, swing, numbers, times, limits)) / (
            up[i] - down[i]
        )
    return jacobian


KINDS = ("ordinary", "near the centre", "many knots", "weak", "long hold", "shaken")


def random_case(kind, random):
    """A bar, a grip and a swing of one of the `KINDS`."""
    between = random.uniform
    mass, length = between(0.05, 0.5), between(0.1, 0.4)
    offset = between(-0.45, 0.45) * length
    if kind == "near the centre":
        offset = random.choice([0, 1, 1, 1]) * between(-0.01, 0.01)
    heading = between(-np.pi, np.pi) * random.integers(2)
    body = Body(mass, mass * length**2 / 12, offset * np.array([np.cos(heading), np.sin(heading)]))
    force, fade = between(40, 150), between(0.02, 0.1)
    swing = Swing(between(0.3, 0.8), between(-1.5, 0.5), between(0, 5), between(-30, 25))
    times, forces = [0, fade], [force, 0]
    if kind == "many knots":
        times = np.cumsum([0, *between(0.002, 0.02, 7)])
        forces = [force, *force * between(0, 1, 6) ** 2, 0]
    elif kind == "weak":
        forces = [between(0.5, 10), 0]
    elif kind == "long hold":
        times, forces = [0, 0.6, 0.6 + fade], [force, force, 0]
        swing = swing._replace(spin=0.0, spin_rate=between(2, 7))
    elif kind == "shaken":
        times, forces = [0, 0.15, 0.15 + fade], [force / 2, force / 2, 0]
        swing = swing._replace(spin_rate=swing.spin_rate / 5, wobble=between(0.002, 0.01))
    grip = Grip(between(0.4, 1.2), between(0.003, 0.012), times=times, forces=forces)
    return body, grip, swing
