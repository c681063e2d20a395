"""One contact at one instant: its cones, its force, its votes and the motion that results."""

import numpy as np

from ungrasp import mechanics
from ungrasp.views.sketches.plain import Sketch
from ungrasp.world.arrays import Array
from ungrasp.world.poses import rotate

_STRAIGHT = 1e6
"""Metres. A centre of rotation any further off is rounding, and the motion is a translation."""


def sketch_contact(
    arm: Array, normal: Array, way: Array, friction: float, length: float, load: float
) -> Sketch:
    """Vectors are in the table's frame, and points are measured from the centre of friction.

    Args:
        arm: To the contact.
        normal: Into the part.
        way: In which the pusher moves.
        friction: The pusher's.
        length, load: The ellipsoid's c, and the force that slides the part.
    """
    half = float(mechanics.cone_half_angle(friction))
    twist = mechanics.push_twist(arm, normal, way, friction, length)
    presses = bool(twist.any())
    sticks = mechanics.sticks(arm, normal, way, friction, length)
    vote = mechanics.mason_vote(arm, normal, way, friction)
    forces = rotate(normal, np.linspace(-half, half, 17))
    twists = mechanics.force_twist(arm, forces, length)
    distance = float(mechanics.turning_radius(twist))
    turns = distance < _STRAIGHT
    return {
        "mode": "apart" if not presses else "stick" if sticks else "slip",
        "half_angle": half,
        "friction_cone": forces[[0, -1]],
        "motion_cone": mechanics.motion_cone(arm, normal, friction, length),
        "twist": twist,
        "wrench": mechanics.ellipsoid_wrench(twist, load, length) if presses else np.zeros(3),
        "reachable": mechanics.ellipsoid_wrench(twists, load, length),
        "cor": mechanics.centre_of_rotation(twist) if turns else None,
        "cor_distance": distance if turns else None,
        "votes": vote.votes,
        "sense": vote.sense,
    }
