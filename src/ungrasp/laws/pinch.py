"""A rigid body between two pads, in a vertical plane.

Vectors are in the body's frame, and forces are for each kilogram. `d` runs from the pad's centre
to the centre of mass, `u` is the velocity at which the body slips past the pad's centre, and `w`
is its spin less the hand's. `g` is the gravity felt at the pad: true gravity less the pad's
acceleration. `gyration` is the inertia over the mass, and `lever` is c r, the friction's
greatest moment over its greatest force.
"""

import numpy as np

from ungrasp.laws import GRAVITY, Real


def turn(x: Real, z: Real, cos: Real, sin: Real) -> tuple[Real, Real]:
    """(x, z), turned anticlockwise."""
    return cos * x - sin * z, sin * x + cos * z


def felt_gravity(ax: Real, az: Real, cos: Real, sin: Real) -> tuple[Real, Real]:
    """`g` in the frame of a hand that accelerates at `a`, given its angle's cosine and sine."""
    return turn(-ax, -GRAVITY - az, cos, -sin)


def free_slip_rate(
    dx: Real, dz: Real, ux: Real, uz: Real, gx: Real, gz: Real, spin: Real
) -> tuple[Real, Real]:
    """How fast `u` changes with no friction: gravity, and the turning frame's own terms."""
    return gx + spin * (spin * dx + 2.0 * uz), gz + spin * (spin * dz - 2.0 * ux)


def arrest(
    dx: Real, dz: Real, gyration: Real, ux: Real, uz: Real, w: Real
) -> tuple[Real, Real, Real]:
    """The impulse and moment that the body puts on the pad, if the slip (u, w) stops dead."""
    fx, fz = ux - dz * w, uz + dx * w
    return fx, fz, gyration * w + dx * fz - dz * fx


def stuck_load(
    dx: Real, dz: Real, gyration: Real, gx: Real, gz: Real, spin: Real, spin_rate: Real
) -> tuple[Real, Real, Real]:
    """The force and moment that a body puts on the pad, while it rides with the hand."""
    ax, az = free_slip_rate(dx, dz, 0.0, 0.0, gx, gz, spin)
    return arrest(dx, dz, gyration, ax, az, -spin_rate)


def demand(fx: Real, fz: Real, moment: Real, lever: Real, coupling: Real) -> Real:
    """The square of the least sliding friction that holds a load.

    `coupling` is 1 for the ellipsoidal limit surface, and 0 for separate limits on the force
    and on the moment.
    """
    force, twist = fx * fx + fz * fz, (moment * (1.0 / lever)) ** 2
    return np.maximum(force, twist) + coupling * np.minimum(force, twist)


def to_world(
    hand: tuple[Real, ...], dx: Real, dz: Real, angle: Real, ux: Real, uz: Real, w: Real
) -> tuple[Real, Real, Real, Real, Real, Real]:
    """The centre of mass's state, from the hand's pose and velocity and the state in the hand."""
    x, z, hand_angle, vx, vz, hand_spin = hand
    theta, spin = hand_angle + angle, hand_spin + w
    cos, sin = np.cos(theta), np.sin(theta)
    rx, rz = turn(dx, dz, cos, sin)
    sx, sz = turn(ux - spin * dz, uz + spin * dx, cos, sin)
    return x + rx, z + rz, theta, vx + sx, vz + sz, spin


def hinge_loads(weight: Real, offset: Real, half_span: Real) -> tuple[Real, Real]:
    """Upward forces on a level beam held at two points: that nearer its centre, and the other."""
    scale = weight / (2.0 * half_span)
    return scale * (offset + half_span), scale * (half_span - offset)
