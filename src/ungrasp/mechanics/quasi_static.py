"""How slow a push must be for the part to stop when the pusher does."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws import GRAVITY
from ungrasp.mechanics.inputs import checked
from ungrasp.world.arrays import Array


def acceleration_limit(friction: ArrayLike, *, share: ArrayLike = 0.1) -> Array:
    """The acceleration (...), in m/s², at which inertia is `share` of friction: share × μ g."""
    friction, share = checked(friction=friction, share=share)
    return share * friction * GRAVITY


def coast_distance(speed: ArrayLike, friction: ArrayLike) -> Array:
    """How far (...), in metres, a part slides on when the pusher stops dead: v² / (2 μ g)."""
    speed, friction = checked(speed=speed, friction=friction)
    with np.errstate(divide="ignore"):
        return np.asarray(speed * speed / np.where(speed > 0, 2 * friction * GRAVITY, 1.0))[()]


def speed_limit(distance: ArrayLike, friction: ArrayLike) -> Array:
    """The speed (...), in m/s, from which a part coasts `distance`: √(2 μ g x)."""
    distance, friction = checked(distance=distance, friction=friction)
    return np.asarray(np.sqrt(2 * friction * GRAVITY * distance))[()]
