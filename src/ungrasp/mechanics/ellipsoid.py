"""The ellipsoidal limit surface: (fx² + fy² + τ²/c²) / F² = 1.

A wrench (fx, fy, τ) is what is applied to the part, and a twist (vx, vy, ω) is its motion, both
about the centre of friction. `max_force` is F = μ m g, and `length` is c.
"""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws.contact import spin
from ungrasp.mechanics.forces import push_force
from ungrasp.mechanics.inputs import checked, unit
from ungrasp.world.arrays import Array

ON_SURFACE = 1 - 1e-9
"""The least load that counts as sliding, so that rounding keeps a sliding wrench sliding."""


def disc_length(radius: ArrayLike) -> Array:
    """c (...), in metres, for even pressure under a disc: 2 R / 3."""
    (radius,) = checked(radius=radius)
    return 2 * radius / 3


def box_length(width: ArrayLike, depth: ArrayLike) -> Array:
    """c (...), in metres, for even pressure under a rectangle: the mean distance from its centre.

    c = (2 √(a² + b²) + (a²/b) asinh(b/a) + (b²/a) asinh(a/b)) / 12: 0.3826 a for a square.
    """
    a, b = checked(width=width, depth=depth)
    logs = a * a / b * np.arcsinh(b / a) + b * b / a * np.arcsinh(a / b)
    return np.asarray((2 * np.hypot(a, b) + logs) / 12)[()]


def gyration_length(width: ArrayLike, depth: ArrayLike) -> Array:
    """A rectangle's radius of gyration (...), in metres: √((a² + b²) / 12), 0.408 a for a square.

    Some models use it for c. It overstates the moment that friction gives, by 7% for a square.
    """
    a, b = checked(width=width, depth=depth)
    return np.asarray(np.sqrt((a * a + b * b) / 12))[()]


def max_moment(mass: ArrayLike, friction: ArrayLike, length: ArrayLike) -> Array:
    """The moment (...), in N m, that spins a part about its centre of friction: μ m g c."""
    mass, friction, length = checked(mass=mass, friction=friction, length=length)
    return push_force(mass, friction) * length


def force_twist(contact: ArrayLike, force: ArrayLike, length: ArrayLike) -> Array:
    """The twist (..., 3), up to a positive factor, under a sliding force: (fx, fy, r × f / c²).

    `contact` (..., 2) runs from the centre of friction to where `force` (..., 2) acts.
    """
    r, f, c = checked(contact=contact, force=force, length=length)
    omega = spin(r[..., 0], r[..., 1], f[..., 0], f[..., 1], 1 / (c * c))
    return np.stack(np.broadcast_arrays(f[..., 0], f[..., 1], omega), axis=-1)


def ellipsoid_load(wrench: ArrayLike, max_force: ArrayLike, length: ArrayLike) -> Array:
    """A wrench (..., 3) as a fraction (...) of the one, in its direction, that slides the part."""
    wrench, max_force, length = checked(wrench=wrench, max_force=max_force, length=length)
    return np.asarray(np.hypot.reduce(wrench / metric(length), axis=-1) / max_force)[()]


def ellipsoid_twist(wrench: ArrayLike, max_force: ArrayLike, length: ArrayLike) -> Array:
    """The twist (..., 3) under a wrench (..., 3): along (fx, fy, τ/c²), with |v|² + (c ω)² = 1.

    Inside the surface it is exactly zero. A wrench outside counts only for its direction.
    """
    wrench, max_force, length = checked(wrench=wrench, max_force=max_force, length=length)
    slides = (ellipsoid_load(wrench, max_force, length) >= ON_SURFACE)[..., None]
    scale = metric(length)
    return np.where(slides, unit("wrench", np.where(slides, wrench / scale, 1.0)) / scale, 0.0)


def ellipsoid_wrench(twist: ArrayLike, max_force: ArrayLike, length: ArrayLike) -> Array:
    """The wrench (..., 3) that keeps up a twist (..., 3): F (vx, vy, c² ω) / √(|v|² + (c ω)²)."""
    twist, max_force, length = checked(twist=twist, max_force=max_force, length=length)
    scale = metric(length)
    return max_force[..., None] * unit("twist", twist * scale) * scale


def metric(length: ArrayLike) -> Array:
    """(1, 1, c) (..., 3). Twists times this are all speeds, and wrenches over it all forces."""
    return np.stack(np.broadcast_arrays(1.0, 1.0, length), axis=-1)
