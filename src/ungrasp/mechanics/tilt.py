"""Measuring friction: stand the part on a board of the table's material, and raise one end."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.inputs import checked
from ungrasp.world.arrays import Array


def friction_from_tilt(angle: ArrayLike) -> Array:
    """The friction (...) of a part that starts to slide at `angle`, in radians: μ = tan α.

    If the part tipped instead, this is only a lower bound: see `tilt_test_limit`.
    """
    (angle,) = checked(angle=angle)
    return np.asarray(np.tan(angle))[()]


def tilt_test_limit(ahead: ArrayLike, com_height: ArrayLike) -> Array:
    """The greatest friction (...) that a tilt test can measure: d / z.

    With more, the part tips on the board before it slides. `ahead` is d, from the centre of mass
    downhill to the support's edge, and `com_height` is z.
    """
    ahead, com_height = checked(ahead=ahead, com_height=com_height)
    with np.errstate(divide="ignore"):
        return ahead / com_height
