"""Free flight in a vertical plane. A state is (x, z, theta, vx, vz, omega)."""

import numpy as np

from ungrasp.laws import GRAVITY, Real


def ballistic(state: tuple[Real, ...], time: Real) -> tuple[Real, Real, Real, Real, Real, Real]:
    """The state after `time`, with no drag."""
    x, z, theta, vx, vz, omega = state
    fall = GRAVITY * time
    return x + vx * time, z + (vz - 0.5 * fall) * time, theta + omega * time, vx, vz - fall, omega


def time_to_fall(above: Real, vz: Real, pull: Real) -> Real:
    """When a point that is `above` a level comes down through it, accelerating down at `pull`.

    If it never rises that high, this is when it is highest.
    """
    return (vz + np.sqrt(np.maximum(vz * vz + 2.0 * pull * above, 0.0))) / pull


def acceleration(vx: Real, vz: Real, drag: Real) -> tuple[Real, Real]:
    """Under gravity and quadratic drag. `drag` is ρ C A / (2 m), in 1/m."""
    slowing = drag * np.sqrt(vx * vx + vz * vz + 1e-30)
    return -slowing * vx, -slowing * vz - GRAVITY
