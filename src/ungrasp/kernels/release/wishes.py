"""What the search for a throw is given, and what it varies. Needs no Numba."""

import numpy as np

# The centre of mass's state at time zero; its acceleration then, beyond free fall; how long the
# wind-up and the braking stay steady; the window's reach before and after; and a wait for a belt.
X, Z, PHI, VX, VZ, OMEGA, AX, AZ, WIND_UP, BRAKE, LEAD, LAG, WAIT, VARIABLES = range(14)
KNOTS = 9
MOST_HELD = 8

WISH = np.dtype(
    [(name, "f8") for name in ("x", "z", "angle", "belt", "least_flight")]  # the target
    + [(name, "f8") for name in ("by_x", "by_angle", "by_slip")]  # what a miss costs
    + [(name, "f8") for name in ("speed", "acceleration", "jerk", "outer_ramp", "inner_ramp")]
    + [(name, "f8") for name in ("turn_rate", "turn_acceleration", "tilt", "clearance")]
    + [("pinned", "f8")]  # the angle of a hand that cannot turn, or NaN for any
    + [("first_angle", "f8")]  # of a named start, or NaN
    + [(name, "f8") for name in ("dx", "dz", "reach")]  # the usual body
    + [
        ("workspace", "f8", (4,)),
        ("first", "f8", (2,)),  # where it would best start,
        ("last", "f8", (2,)),  # and stop
        ("sides", "f8", (8, 3)),  # an octagon about the centre of mass: normals and distances
        ("palm", "f8", (4,)),  # x, z and radius, and the gap to keep at first
        ("doubts", "f8", (8, 4)),  # a lateness, a shift of the centre of mass, and a weight
        ("fading", "f8", (10, 3)),  # a time, the share of the grip left, and a duration
        ("bodies", "f8", (MOST_HELD, 5)),  # the hardest to hold: d, gyration, lever, 1 / grip²
        ("held", "i8"),
    ],
    align=True,
)
