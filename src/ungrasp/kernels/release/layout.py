"""The rows, records and codes that the release kernels share with their callers."""

from typing import Any, NamedTuple

WIDTH = 32
"""How many throws step together."""
FEW = 4
"""A batch this small steps only this many lanes."""
SEEDS = 8
"""How many outputs are differentiated together."""

NODES = (0.0, 0.5, 0.332, 0.62, 0.85, 1.0)
"""When a step's stages fall, as shares of its length."""

# The rows of a step's input, with a column a lane. First the state, named as in `laws.pinch`:
DX, DZ, ANGLE, UX, UZ, W, COS, SIN = range(8)
RATES = 8  # of ux, uz and w
BRISTLES = 11  # for LuGre: three deflections, and their rates
STATE = 17
# then the throw's own numbers, the step's length, and the normal force at both its ends,
MASS, INERTIA, FRICTION, LEVER, LENGTH, NORMAL, NORMAL_END = range(STATE, STATE + 7)
# the hand's four channels at each node, and the integral of the first two at both ends,
HAND = NORMAL_END + 1
SWEPT = HAND + 4 * len(NODES)
# and the allowed error and the model's constants.
TOLERANCE = SWEPT + 4
CONSTANTS = TOLERANCE + 1
INPUTS = CONSTANTS + 5
# Its output is the new state, and then these. The error is squared, and 1 is the most allowed.
ERROR, GROWTH, WRENCH = STATE, STATE + 1, STATE + 2
OUTPUTS = WRENCH + 3

# The columns of a throw.
ROW_MASS, ROW_INERTIA, ROW_FRICTION, ROW_LEVER, ROW_DX, ROW_DZ, ROW_DELAY = range(7)
# The columns of its end, after the six of its state in the hand.
SLIPS_AT, ENDS_AT, END = 6, 7, 8
# A record on the tape is the state before a step, and then these. The step is a SHARE of the
# span from ORIGIN to the end of that SEGMENT of the grip, of which DONE lies behind it.
# A record with no share stands for a hold, which begins at ORIGIN.
ROW, SEGMENT, ORIGIN, DONE, SHARE, RECORD = range(STATE, STATE + 6)

# Bits of a throw's status.
WEAK, HELD, LEFT, UNRESOLVED = 1, 2, 4, 8


class Problem(NamedTuple):
    """All that the throws of a batch share. Times count from the hand's first."""

    table: Any
    """(C, 4, 6): for each cell, cubics for the felt gravity (2), the hand's spin and its rate,
    and the felt gravity's integral (2)."""
    rate: float
    """Cells a second."""
    stride: int
    """How many cells apart to look for a slip."""
    times: Any
    """(G,): the grip's knots."""
    normals: Any
    """(G,): the normal force of all the pads together."""
    outline: Any
    """(V, 2) from the pad's first place, or empty."""
    constants: Any
    """(6,): the tolerance, and the model's own."""
    coupling: float
    """As in `laws.pinch.demand`; negative for a model that never quite sticks."""
    longest: float
    """Step, in seconds."""
    size: int
    """How many rows of the state the model uses."""
