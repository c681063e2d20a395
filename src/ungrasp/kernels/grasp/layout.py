"""The records that the grasp kernel shares with its callers. Needs no Numba."""

from ungrasp.kernels.layout import record

HOLD = record("x y angle width best doubt", "kind first last")
"""A grasp, in its object's frame. Alone, it has the margin `best`. It needs a run of boxes to be
empty, and `doubt` metres round them."""

BOX = record("along half_length half_width floor", "")
"""Room that the gripper takes, centred `along` its hold's angle. Lower things than `floor` fit
under it."""

PINCH, OVERHANG, SUCTION = range(3)
