"""Slide or tip, for a force whose line passes over the centre of mass.

`ahead` is d, from the centre of mass along the force to the support's edge. `behind` is s − d,
from the centre of mass back to the contact. `pitch` is β, positive downward.
"""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws import GRAVITY
from ungrasp.laws import tipping as law
from ungrasp.mechanics.inputs import checked
from ungrasp.world.arrays import Array, finite, require


def critical_height(
    ahead: ArrayLike, friction: ArrayLike, *, pitch: ArrayLike = 0.0, behind: ArrayLike = 0.0
) -> Array:
    """The height (...), in metres, under which a part slides and over which it tips.

    h* = d/μ + (s − d) tan β. Mass is not in it. Pressing down behind the centre of mass raises
    it, and pushing upward lowers it; if it is negative, the part tips at any height.
    """
    ahead, friction, pitch, behind = checked(
        ahead=ahead, friction=friction, pitch=pitch, behind=behind
    )
    with np.errstate(divide="ignore"):
        height: Array = law.critical_height(ahead, friction, behind, np.tan(pitch))
    return height


def undecided_band(
    ahead: ArrayLike, friction: ArrayLike, *, pitch: ArrayLike = 0.0, behind: ArrayLike = 0.0
) -> tuple[Array, Array]:
    """(slides_below, tips_above): h* at each end of `friction`, a range (..., 2) of [low, high]."""
    low, high = np.moveaxis(finite("friction", friction, (2,)), -1, 0)
    require("the low end of friction", np.asarray(low), low <= high, "must not exceed the high")
    return (
        critical_height(ahead, high, pitch=pitch, behind=behind),
        critical_height(ahead, low, pitch=pitch, behind=behind),
    )


def touch_speed_limit(
    ahead: ArrayLike, com_height: ArrayLike, friction: ArrayLike, height: ArrayLike
) -> Array:
    """The speed (...), in m/s, under which a first touch at `height` cannot knock a part over.

    Seen from the pusher, the part arrives with the energy m v²/2, and no bounce adds to it.
    Sliding has already used μ h of the distance d, so v² / (2 g) must stay under the lift to
    balance over what is left: √((d − μ h)² + z²) − z. It is 0 from the critical height up.
    """
    ahead, com_height, friction, height = checked(
        ahead=ahead, com_height=com_height, friction=friction, height=height
    )
    left = ahead - friction * height
    lift = law.lift_to_balance(np.where(left > 0, left, 1.0), com_height)
    return np.where(left > 0, np.sqrt(2 * GRAVITY * lift), 0.0)[()]
