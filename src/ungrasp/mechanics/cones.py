"""One contact: the forces that it can pass, the motions that it can drive, and what results.

`contact` (..., 2) runs from the centre of friction to the contact, and `normal` (..., 2) points
into the part. `velocity` (..., 2) is the pusher's, and `length` is the ellipsoid's c. All the
vectors are in any one frame.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.laws import contact as law
from ungrasp.mechanics.ellipsoid import force_twist
from ungrasp.mechanics.inputs import checked, unit
from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross, rotate


def cone_half_angle(pusher_friction: ArrayLike) -> Array:
    """How far (...), in radians, a contact's force can lean from its normal: atan μ."""
    (pusher_friction,) = checked(pusher_friction=pusher_friction)
    return np.asarray(np.arctan(pusher_friction))[()]


def friction_cone(normal: ArrayLike, pusher_friction: ArrayLike) -> Array:
    """The unit edges (..., 2, 2) of the forces that a contact can pass: right, then left."""
    normal, pusher_friction = checked(normal=normal, pusher_friction=pusher_friction)
    leans = cone_half_angle(pusher_friction)[..., None] * (-1, 1)
    return rotate(unit("normal", normal)[..., None, :], leans)


def motion_cone(
    contact: ArrayLike, normal: ArrayLike, pusher_friction: ArrayLike, length: ArrayLike
) -> Array:
    """The unit edges (..., 2, 2) of the pusher's velocities that stick: right, then left.

    Each is the velocity that an edge f of the friction cone gives to the contact point:
    f + (r × f) r⊥ / c². This cone, and not the friction cone, bounds how a pusher may steer.
    """
    contact, normal, pusher_friction, length = checked(
        contact=contact, normal=normal, pusher_friction=pusher_friction, length=length
    )
    arm = contact[..., None, :]
    twist = force_twist(arm, friction_cone(normal, pusher_friction), length[..., None])
    moves = law.point_velocity(*np.moveaxis(arm, -1, 0), *np.moveaxis(twist, -1, 0))
    return unit("velocity", np.stack(moves, axis=-1))


def sticks(
    contact: ArrayLike,
    normal: ArrayLike,
    velocity: ArrayLike,
    pusher_friction: ArrayLike,
    length: ArrayLike,
) -> NDArray[np.bool_]:
    """Whether (...) the pusher advances into the face, within the `motion_cone`."""
    return _push(contact, normal, velocity, pusher_friction, length)[1]


def push_twist(
    contact: ArrayLike,
    normal: ArrayLike,
    velocity: ArrayLike,
    pusher_friction: ArrayLike,
    length: ArrayLike,
) -> Array:
    """The part's twist (..., 3) at its centre of friction: vx and vy in m/s, and ω in rad/s.

    If the contact `sticks`, the contact point moves with the pusher. Otherwise it moves along
    the motion cone's nearer edge, and the pusher slips. A pusher that retreats moves nothing.
    """
    return _push(contact, normal, velocity, pusher_friction, length)[0]


def _push(
    contact: ArrayLike, normal: ArrayLike, velocity: ArrayLike, grip: ArrayLike, length: ArrayLike
) -> tuple[Array, NDArray[np.bool_]]:
    contact, normal, velocity, grip, length = checked(
        contact=contact, normal=normal, velocity=velocity, pusher_friction=grip, length=length
    )
    normal, k = unit("normal", normal), 1 / (length * length)
    rn, rt = np.sum(normal * contact, axis=-1), cross(normal, contact)
    un, ut = np.sum(normal * velocity, axis=-1), cross(normal, velocity)
    presses = un > 0
    un, ut = un * presses, ut * presses
    side = law.slip_side(*law.sticking_force(rn, rt, un, ut, k), grip)
    vn, vt, omega = law.push_twist(rn, rt, un, ut, k, grip, side)
    nx, ny = np.moveaxis(normal, -1, 0)
    return np.stack([vn * nx - vt * ny, vn * ny + vt * nx, omega], axis=-1), presses & (side == 0)
