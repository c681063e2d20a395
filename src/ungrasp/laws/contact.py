"""Quasi-static pushing under an ellipsoidal limit surface.

`r` runs from the centre of friction to the contact, `u` is the pusher's velocity, and `k` is
1/c², for the ellipsoid's length c. Names that end in `n` and `t` are components along the
contact's normal, which points into the part, and along that normal turned anticlockwise.
"""

from ungrasp.laws import Real


def spin(rx: Real, ry: Real, fx: Real, fy: Real, k: Real) -> Real:
    """Turning rate of a part whose centre of friction moves at `f`, under a force along `f`.

    The twist is normal to the ellipsoid, so it is parallel to (fx, fy, k r × f).
    """
    return k * (rx * fy - ry * fx)


def point_velocity(rx: Real, ry: Real, vx: Real, vy: Real, omega: Real) -> tuple[Real, Real]:
    """Velocity of the part's own point at `r`, under the twist (vx, vy, omega)."""
    return vx - omega * ry, vy + omega * rx


def sticking_force(rx: Real, ry: Real, ux: Real, uy: Real, k: Real) -> tuple[Real, Real]:
    """Direction of the force that makes the contact point move with the pusher.

    As a velocity of the centre of friction, it is too long by the factor 1 + k |r|².
    """
    along = k * (rx * ux + ry * uy)
    return ux + rx * along, uy + ry * along


def slip_side(fn: Real, ft: Real, friction: Real) -> Real:
    """0 if the friction cone holds the sticking force `f`; else ±1, the way the pusher slips."""
    return 1.0 * ((ft > friction * fn) & (ft >= 0.0)) - 1.0 * ((-ft > friction * fn) & (ft < 0.0))


def push_twist(
    rn: Real, rt: Real, un: Real, ut: Real, k: Real, friction: Real, side: Real
) -> tuple[Real, Real, Real]:
    """Twist (vn, vt, omega) at the centre of friction, under one contact that presses (un > 0).

    `side` is `slip_side`. A slipping contact transmits the edge of its friction cone, scaled
    so that the face gives way as fast as the pusher advances.
    """
    slips = side * side
    sticks = 1.0 - slips
    stick_n, stick_t = sticking_force(rn, rt, un, ut, k)
    fn = sticks * stick_n + slips
    ft = sticks * stick_t + side * friction
    omega = spin(rn, rt, fn, ft, k)
    gives_way, _ = point_velocity(rn, rt, fn, ft, omega)
    scale = (sticks + slips * un) / (sticks * (1.0 + k * (rn * rn + rt * rt)) + slips * gives_way)
    return scale * fn, scale * ft, scale * omega


def notch_spin(
    px: Real,
    py: Real,
    ux: Real,
    uy: Real,
    bx: Real,
    by: Real,
    k: Real,
    friction: Real,
    radius: Real,
) -> Real:
    """Turning rate of a part that a round pusher holds in a notch, touching two faces.

    `p` runs from the centre of friction to the pusher's centre, and `b` is the vector whose
    product with both faces' normals is 1. The part can only swing about the pusher's centre,
    rubbing on both contacts, whose friction slows the swing or stops it.
    """
    moment = px * uy - py * ux
    sense = 1.0 - 2.0 * (moment < 0.0)
    # The friction's moment is g · f, where f is the sum of the two contact forces.
    size = radius * friction / (1.0 + friction * friction)
    gx, gy = size * (bx + sense * friction * by), size * (by - sense * friction * bx)
    drive = k * (sense * moment - gx * ux - gy * uy)
    resistance = 1.0 + k * (px * px + py * py - sense * (px * gy - py * gx))
    swings = (drive > 0.0) & (resistance > 0.0)
    return sense * swings * drive / (swings * resistance + (1.0 - swings))
