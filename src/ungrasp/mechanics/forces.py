"""The force to push a part, against the force to lift it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.laws import GRAVITY
from ungrasp.mechanics.inputs import checked
from ungrasp.world.arrays import Array


def lift_force(mass: ArrayLike) -> Array:
    """The weight (...), in newtons: m g."""
    (mass,) = checked(mass=mass)
    return mass * GRAVITY


def jams(friction: ArrayLike, pitch: ArrayLike) -> NDArray[np.bool_]:
    """Whether (...) a force pitched down by β adds friction as fast as drive: μ tan β ≥ 1."""
    friction, pitch = checked(friction=friction, pitch=pitch)
    return np.asarray(friction * np.tan(pitch) >= 1 - 1e-12)[()]


def push_force(mass: ArrayLike, friction: ArrayLike, *, pitch: ArrayLike = 0.0) -> Array:
    """The force (...), in newtons, that slides a part: μ m g / (cos β − μ sin β).

    `pitch` is positive downward. The force is infinite where the part `jams`.
    """
    mass, friction, pitch = checked(mass=mass, friction=friction, pitch=pitch)
    drive = np.where(jams(friction, pitch), 0.0, np.cos(pitch) - friction * np.sin(pitch))
    with np.errstate(divide="ignore"):
        return np.asarray(friction * lift_force(mass) / drive)[()]


@np.errstate(divide="ignore")
def heaviest_pushable(
    max_force: ArrayLike, friction: ArrayLike, *, pitch: ArrayLike = 0.0
) -> Array:
    """The greatest mass (...), in kilograms, that `max_force` slides: F / (μ g) if it is level.

    An arm's rated payload is not `max_force`: what it can apply sideways depends on its posture.
    """
    max_force, friction, pitch = checked(max_force=max_force, friction=friction, pitch=pitch)
    return max_force / push_force(1.0, friction, pitch=pitch)
