"""Pulling with a hook, and dragging with a pad pressed on the part's top."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.forces import lift_force
from ungrasp.mechanics.inputs import checked
from ungrasp.mechanics.tipping import critical_height
from ungrasp.world.arrays import Array


def pull_height(
    ahead: ArrayLike, friction: ArrayLike, *, pitch: ArrayLike = 0.0, hook: ArrayLike = 0.0
) -> Array:
    """The height (...), in metres, over which a pull tips a part: d/μ − hook × tan β.

    `ahead` is d along the force, as for a push, so it ends at the edge nearest the robot. `hook`
    is how far ahead of the centre of mass the tool holds. There, pulling upward is the safer.
    """
    ahead, friction, pitch, hook = checked(ahead=ahead, friction=friction, pitch=pitch, hook=hook)
    return critical_height(ahead, friction, pitch=pitch, behind=-hook)


def drag_force(mass: ArrayLike, friction: ArrayLike, press: ArrayLike) -> Array:
    """The sideways force (...), in newtons, that slides a part under a press F: μ (m g + F)."""
    mass, friction, press = checked(mass=mass, friction=friction, press=press)
    return friction * (lift_force(mass) + press)


def least_press(mass: ArrayLike, friction: ArrayLike, pad_friction: ArrayLike) -> Array:
    """The press (...), in newtons, over which a pad drags a part: μ m g / (μ_pad − μ).

    The press loads the base too, so it is infinite unless the pad grips better than the table.
    """
    mass, friction, pad_friction = checked(mass=mass, friction=friction, pad_friction=pad_friction)
    with np.errstate(divide="ignore"):
        load = np.where(pad_friction > friction, drag_force(mass, friction, 0.0), np.inf)
    return np.asarray(load / np.maximum(pad_friction - friction, 0.0))[()]


def press_window(
    mass: ArrayLike,
    friction: ArrayLike,
    pad_friction: ArrayLike,
    max_press: ArrayLike,
    *,
    ahead: ArrayLike,
    height: ArrayLike,
    behind: ArrayLike = 0.0,
) -> tuple[Array, Array]:
    """The least and the greatest press (...), in newtons, that drag a part without tipping it.

    The part stays down while μ h − behind × F / (m g + F) < d. So no press helps over the centre
    of mass, but a pad behind it can hold a tall part down. If no press works, least > greatest.

    Args:
        mass: In kilograms.
        friction: Against the table.
        pad_friction: Against the pad.
        max_press: What the part, or the arm, can bear.
        ahead: d, from the centre of mass along the drag to the support's edge.
        height: Of the pad: the part's top.
        behind: How far behind the centre of mass the pad is. It must be over the support.
    """
    mass, friction, pad_friction, max_press, ahead, height, behind = checked(
        mass=mass,
        friction=friction,
        pad_friction=pad_friction,
        max_press=max_press,
        ahead=ahead,
        height=height,
        behind=behind,
    )
    excess = friction * height - ahead
    gain = behind - excess  # The part stays down while gain × F > excess × m g.
    balance = excess * lift_force(mass) / np.where(gain == 0, 1.0, gain)
    floor = np.where(gain > 0, balance, np.where(excess < 0, 0.0, np.inf))
    least = np.maximum(least_press(mass, friction, pad_friction), floor)
    greatest = np.minimum(max_press, np.where(gain < 0, np.maximum(balance, 0.0), np.inf))
    least, greatest = np.array(np.broadcast_arrays(least, greatest))
    return least, greatest
