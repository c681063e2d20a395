"""Mason's voting theorem: which way a push turns a part, whatever the pressure under it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.mechanics.cones import friction_cone
from ungrasp.mechanics.inputs import checked, unit
from ungrasp.world.poses import cross


class Vote(NamedTuple):
    """The outcome of `mason_vote`.

    Attributes:
        sense: (...) 1 for anticlockwise, -1 for clockwise, 0 for no turn.
        unanimous: (...) Whether all three votes agree on a turn. A split vote is close, and a
            small error in the contact or the friction may reverse it.
        votes: (..., 3) Of the friction cone's right edge, the line of pushing and the left edge.
    """

    sense: NDArray[np.int64]
    unanimous: NDArray[np.bool_]
    votes: NDArray[np.int64]


def mason_vote(
    contact: ArrayLike, normal: ArrayLike, velocity: ArrayLike, pusher_friction: ArrayLike
) -> Vote:
    """Three lines through the contact each vote by the sign of r × direction; the majority wins.

    Args:
        contact: (..., 2) From the centre of friction to the contact.
        normal: (..., 2) Into the part.
        velocity: (..., 2) The pusher's. If it does not press on the face, every vote is 0.
        pusher_friction: (...) At the contact.
    """
    contact, normal, velocity, pusher_friction = checked(
        contact=contact, normal=normal, velocity=velocity, pusher_friction=pusher_friction
    )
    right, left = np.moveaxis(friction_cone(normal, pusher_friction), -2, 0)
    lines = np.stack(np.broadcast_arrays(right, velocity, left), axis=-2)
    moments = cross(contact[..., None, :], lines)
    # A line through the centre of friction abstains, in whatever frame rounding has left it.
    rounding = 1e-12 * np.hypot.reduce(contact, axis=-1)[..., None] * np.hypot.reduce(lines, -1)
    presses = np.sum(unit("normal", normal) * velocity, axis=-1, keepdims=True) > 0
    votes = (np.sign(moments) * (np.abs(moments) > rounding) * presses).astype(np.int64)
    return Vote(np.sort(votes)[..., 1][()], np.abs(votes.sum(axis=-1)) == 3, votes)
