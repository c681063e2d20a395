"""The closed forms of pushing, pulling and toppling. They need no compiler.

Arguments are any array-likes, whose leading dimensions broadcast. A value that makes no sense
raises `ungrasp.InvalidInput`, which names it.
"""

from ungrasp.mechanics.advice import advise, describe
from ungrasp.mechanics.centres import (
    centre_of_friction,
    centre_of_rotation,
    centre_shift,
    turning_radius,
)
from ungrasp.mechanics.checking import check
from ungrasp.mechanics.cones import cone_half_angle, friction_cone, motion_cone, push_twist, sticks
from ungrasp.mechanics.declining import push_height
from ungrasp.mechanics.dragging import drag_force, least_press, press_window, pull_height
from ungrasp.mechanics.ellipsoid import (
    box_length,
    disc_length,
    ellipsoid_load,
    ellipsoid_twist,
    ellipsoid_wrench,
    force_twist,
    gyration_length,
    max_moment,
)
from ungrasp.mechanics.forces import heaviest_pushable, jams, lift_force, push_force
from ungrasp.mechanics.limit_surface import exact_load, exact_twist, exact_wrench
from ungrasp.mechanics.quasi_static import acceleration_limit, coast_distance, speed_limit
from ungrasp.mechanics.rays import distance_ahead, distance_behind
from ungrasp.mechanics.report import Check
from ungrasp.mechanics.safety import least_safe_height, safe_height, safe_speed
from ungrasp.mechanics.support import Feet, Patch, Support, friction_length, support_of
from ungrasp.mechanics.tilt import friction_from_tilt, tilt_test_limit
from ungrasp.mechanics.tipping import critical_height, touch_speed_limit, undecided_band
from ungrasp.mechanics.toppling import (
    Topple,
    topple_angle,
    topple_energy,
    topple_height,
    topple_lift,
    try_topple,
)
from ungrasp.mechanics.voting import Vote, mason_vote

__all__ = [
    "Check",
    "Feet",
    "Patch",
    "Support",
    "Topple",
    "Vote",
    "acceleration_limit",
    "advise",
    "box_length",
    "centre_of_friction",
    "centre_of_rotation",
    "centre_shift",
    "check",
    "coast_distance",
    "cone_half_angle",
    "critical_height",
    "describe",
    "disc_length",
    "distance_ahead",
    "distance_behind",
    "drag_force",
    "ellipsoid_load",
    "ellipsoid_twist",
    "ellipsoid_wrench",
    "exact_load",
    "exact_twist",
    "exact_wrench",
    "force_twist",
    "friction_cone",
    "friction_from_tilt",
    "friction_length",
    "gyration_length",
    "heaviest_pushable",
    "jams",
    "least_press",
    "least_safe_height",
    "lift_force",
    "mason_vote",
    "max_moment",
    "motion_cone",
    "press_window",
    "pull_height",
    "push_force",
    "push_height",
    "push_twist",
    "safe_height",
    "safe_speed",
    "speed_limit",
    "sticks",
    "support_of",
    "tilt_test_limit",
    "topple_angle",
    "topple_energy",
    "topple_height",
    "topple_lift",
    "touch_speed_limit",
    "try_topple",
    "turning_radius",
    "undecided_band",
]
