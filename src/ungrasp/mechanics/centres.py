"""The centre of friction, which a push turns a part about, and the centre of rotation."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.inputs import checked
from ungrasp.world.arrays import Array, require
from ungrasp.world.errors import InvalidInput


def centre_of_friction(
    points: ArrayLike, loads: ArrayLike = 1.0, frictions: ArrayLike = 1.0
) -> Array:
    """The point (..., 2) that friction acts through in a translation: Σ μ N x / Σ μ N.

    With even friction and static loads it lies under the centre of mass, whatever the feet.

    Args:
        points: (..., N, 2) The contacts, in metres.
        loads: (..., N) What each carries, in any unit.
        frictions: (..., N) Each one's coefficient.
    """
    points, loads, frictions = checked(points=points, loads=loads, frictions=frictions)
    if points.ndim < 2:
        raise InvalidInput(f"points has shape {points.shape}: it must be (..., N, 2)")
    grip = loads * frictions * np.ones(points.shape[:-1])
    total = np.asarray(grip.sum(axis=-1))
    require("the sum of loads × frictions", total, total > 0, "must be above 0")
    return np.asarray(np.sum(grip[..., None] * points, axis=-2) / total[..., None])


def centre_shift(
    friction: ArrayLike, height: ArrayLike, *, pitch: ArrayLike = 0.0, behind: ArrayLike = 0.0
) -> Array:
    """How far (...), in metres, a push at `height` moves the centre of friction forward: μ h.

    With a downward `pitch` β, `behind` the centre of mass, it is μ (h − behind × tan β). The
    part tips when this reaches the support's edge.
    """
    friction, height, pitch, behind = checked(
        friction=friction, height=height, pitch=pitch, behind=behind
    )
    return np.asarray(friction * (height - behind * np.tan(pitch)))[()]


def centre_of_rotation(twist: ArrayLike) -> Array:
    """The point (..., 2) that stays still under a twist (..., 3) of vx, vy, ω: (−vy, vx) / ω.

    It is measured from the point whose velocity is v, and is (∞, ∞) if the part does not turn.
    """
    (twist,) = checked(twist=twist)
    omega = twist[..., 2:]
    with np.errstate(all="ignore"):
        return np.where(omega == 0, np.inf, twist[..., 1::-1] * (-1, 1) / omega)


def turning_radius(twist: ArrayLike) -> Array:
    """The distance (...), in metres, to the `centre_of_rotation`: |v| / |ω|, or infinity."""
    return np.asarray(np.hypot.reduce(centre_of_rotation(twist), axis=-1))[()]
