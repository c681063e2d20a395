"""Toppling on purpose: tilting a part about an edge until it falls the rest of the way.

`ahead` is d, from the centre of mass to that edge, and `com_height` is z. `behind` is s − d,
from the centre of mass back to the face that is pushed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.laws import tipping as law
from ungrasp.mechanics.forces import lift_force
from ungrasp.mechanics.inputs import checked
from ungrasp.world.arrays import Array

_TILTS = np.linspace(0.0, 1.0, 256, endpoint=False)
"""The fractions of the balance angle at which `try_topple` balances the forces."""


def topple_angle(ahead: ArrayLike, com_height: ArrayLike) -> Array:
    """The tilt (...), in radians, at which a part balances: atan(d / z), or a box's atan(w / H)."""
    ahead, com_height = checked(ahead=ahead, com_height=com_height)
    return np.asarray(np.arctan2(ahead, com_height))[()]


def topple_lift(ahead: ArrayLike, com_height: ArrayLike) -> Array:
    """How far (...), in metres, the centre of mass rises on the way to balance: √(d² + z²) − z."""
    lift: Array = law.lift_to_balance(*checked(ahead=ahead, com_height=com_height))
    return lift


def topple_energy(mass: ArrayLike, ahead: ArrayLike, com_height: ArrayLike) -> Array:
    """The work (...), in joules, that brings a part to balance: m g times `topple_lift`."""
    mass, ahead, com_height = checked(mass=mass, ahead=ahead, com_height=com_height)
    return lift_force(mass) * topple_lift(ahead, com_height)


@np.errstate(divide="ignore")
def topple_height(
    ahead: ArrayLike,
    friction: ArrayLike,
    pusher_friction: ArrayLike,
    *,
    behind: ArrayLike,
    pitch: ArrayLike = 0.0,
) -> Array:
    """The height (...), in metres, over which a rubbing pusher starts to tip a part.

    As the face rises, the pusher's friction holds it down, and so pitches the force down by
    γ = atan μ_p more: h = d/μ + (s − d) tan(β + γ), which is d/μ + (s − d) μ_p for a level push.
    An upward pitch earns nothing, as the face may rise faster than the pusher. If that force
    would jam, its line must clear the edge instead: h = s tan(β + γ). If β + γ reaches a right
    angle, the height is infinite.
    """
    ahead, friction, pusher_friction, behind, pitch = checked(
        ahead=ahead, friction=friction, pusher_friction=pusher_friction, behind=behind, pitch=pitch
    )
    steepest = np.maximum(pitch, 0.0) + np.arctan(pusher_friction)
    slope = np.tan(steepest)
    rubbing = np.maximum(
        law.critical_height(ahead, friction, behind, slope), (ahead + behind) * slope
    )
    # Ahead of the centre of mass friction would help, and that cannot be counted on.
    height = np.maximum(rubbing, law.critical_height(ahead, friction, behind, np.tan(pitch)))
    return np.where(steepest < np.pi / 2, height, np.inf)[()]


class Topple(NamedTuple):
    """The outcome of `try_topple`.

    Attributes:
        pivot_holds: (...) The edge grips the table all the way to balance.
        pusher_stays: (...) The pusher is on the face all the way to balance.
        travel: (...) How far the pusher moves from first touch to balance, in metres.
    """

    pivot_holds: NDArray[np.bool_]
    pusher_stays: NDArray[np.bool_]
    travel: Array

    @property
    def topples(self) -> NDArray[np.bool_]:
        return self.pivot_holds & self.pusher_stays


def try_topple(
    ahead: ArrayLike,
    com_height: ArrayLike,
    friction: ArrayLike,
    pusher_friction: ArrayLike,
    *,
    behind: ArrayLike,
    height: ArrayLike,
    top: ArrayLike,
) -> Topple:
    """Whether a small pusher, moving slowly at a level `height`, takes a part to balance.

    The face is upright at first, and reaches from the table to `top`. At the tilt θ the pusher
    touches it y = (h − s sin θ) / cos θ from its foot. It rubs down the face until h sin θ = s,
    and then up, so a squat part rides over it, and a contact near the top slips off a tall one.
    The weight's moment fixes its force, which the pivot's friction must hold. A part whose pivot
    slips on the way may still fall, but that cannot be counted on.
    """
    arguments = checked(
        ahead=ahead,
        com_height=com_height,
        friction=friction,
        pusher_friction=pusher_friction,
        behind=behind,
        height=height,
        top=top,
    )
    d, z, table, grip, back, h, most = (a[..., None] for a in np.broadcast_arrays(*arguments))
    s, balance = d + back, topple_angle(d, z)
    cos, sin = np.cos(balance * _TILTS), np.sin(balance * _TILTS)
    rub = np.where(h * sin > s, grip, -grip)
    arm = (h - s * sin) / cos + rub * s  # of the normal force and its friction, about the pivot
    weight_arm = d * cos - z * sin
    forward, down = weight_arm * (cos + rub * sin), weight_arm * (sin - rub * cos)
    holds = (arm > 0) & (np.abs(forward) <= table * (arm + down))

    # y is greatest at one end of the tilt, and once it is negative it stays so.
    last = (h - s * np.sin(balance)) / np.cos(balance)
    stays = (h <= most) & (last >= 0) & (last <= most)
    travel = s * (1 - np.cos(balance)) + last * np.sin(balance)
    return Topple(holds.all(axis=-1), stays[..., 0][()], travel[..., 0][()])
