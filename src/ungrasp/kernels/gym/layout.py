"""The records and columns that the environments' kernels share with their callers."""

from ungrasp.kernels.layout import record

WIDTH = 64
"""How many of PushT's rows are in flight at once."""

# The columns of PushT's state. (X, Y) is the block's centre of friction.
TIP_X, TIP_Y, TIP_VX, TIP_VY, X, Y, THETA, COS, SIN, LENGTH, FRICTION, COVERAGE, TOUCH = range(13)
COLUMNS = 13

FARTHEST = 1e6
"""Pixels from the origin, for an action or a state."""

LANES = record(
    " ".join(
        [
            "tip_x tip_y tip_vx tip_vy aim_x aim_y",  # the pusher, and its action
            "x y theta cos sin k friction",  # the block, with k = 1 / c²
            "vx vy w last_vx last_vy last_w",  # its motion in this tick, and in the one before
            "rx ry mid_cos mid_sin",  # halfway through the tick: the pusher from (x, y); the angle
            "change open",  # how much a sweep did; 1 until the sweeps have converged
            "near travel",  # whether the pusher may meet the block in this step, and its way
            "touch area",
        ]
    ),
    "row",
    (WIDTH,),
)
"""The rows in flight, a column a field, so that a loop over lanes uses vector instructions."""

CONTACT = record("nx ny rn rt un ut fn ft give gap", "", (WIDTH,))
"""As in `laws.contact`. `un` is how far the block must give way here in this tick, which is
negative if there is room. With no friction, a force of `give` moves it by one pixel."""

TIPS, CONTACTS = 2, 6
"""The pusher has a contact with each box of the T. Then the nearer wall along each axis has one
with each of the two corners that are nearest to it."""

AIM = record("x y period radius position angle", "object still")
"""What a scene asks of one object: to reach a goal or, if `still`, to stay where it started.

Turns of `period` about (x, y) count the same, or all turns if it is 0. `position` and `angle` are
the tolerances. An angle counts as a distance at `radius`.
"""

# How a step of a scene ended.
SUCCEEDED, FELL, DISTURBED = 1, 2, 4

LAYER = record("red green blue rim_red rim_green rim_blue inset outset", "shape")
"""One shape in a picture. Its rim runs from `inset` inside its outline to `outset` outside."""
