"""The records and codes that the push kernel shares with its callers. Needs no Numba."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

Records: TypeAlias = Any
"""An array of one of the record types below, or one record."""


def record(floats: str, integers: str, shape: tuple[int, ...] = ()) -> np.dtype[np.void]:
    """A record type with those fields, whose names are split at spaces, each of that shape."""
    fields = [(name, "f8", shape) for name in floats.split()]
    return np.dtype(fields + [(name, "i8", shape) for name in integers.split()], align=True)


PIECE = record("x y nx ny curvature half start_x start_y kink band", "previous next twin count")
"""One arc of a track, of at most about a quarter turn; a straight piece has no curvature.

(x, y) is its middle, and n the normal there, into the part. It runs along n turned
anticlockwise, to `half` on each side as measured along that tangent. The curvature is positive
where the part is convex. `kink` is the turn at its start, positive in a notch.

An arc may stand for `count` small facets, from index `twin` on, whose own `twin` is that arc.
Facets only matter near the threshold of slipping, so a pusher drops onto them while its force
is within `band` radians of the friction cone's edge. Other arcs have no count and no band.
"""

BRANCHES = 16
NODE = record("x y ax ay thickness", "child parent", (BRANCHES,))
"""Capsules about (x, y) ± a, each round a run of pieces, side by side to be tested together.

`child` is the node that divides that run, or the complement (~) of its only piece. Node 0 is the
root, the tree is at most five deep, and a spare capsule is NaN.
"""


class Track(NamedTuple):
    """The closed curves on which a pusher's centre lies while it touches a part.

    The origin of the part's own frame is at (origin_x, origin_y) in the pieces' frame.
    """

    pieces: Records
    nodes: Records
    radius: float
    origin_x: float
    origin_y: float


class Batch(NamedTuple):
    """The rows to push. Each input has either N rows, or one that serves all."""

    poses: Any
    """(N, 3)."""
    paths: Any
    """(N, K, 2)."""
    models: Any
    """(N, 4): the centre of friction in the part's frame, c, and the pusher's friction."""
    ends: Any
    """(N, 3), written."""
    status: Any
    """(N,), written."""
    trace: Any
    """(N, K, 7), written unless empty: the pose, twist and mode on reaching each path point."""


WIDTH = 32
"""How many rows are in flight at once."""

LANES = record(
    " ".join(
        [
            "x y ux uy",  # the pusher's centre and direction, in the pieces' frame
            "wx wy left",  # its direction on the table, and the way left to the next path point
            "turned pace",  # how far the part has turned; the step's length, as a share of the most
            "cx cy c k friction",  # the row's model, with k = 1 / c²
            "px py nx ny curvature half band",  # the piece in contact
            "side h share event",  # this step's mode, its length, how much of it is taken, and why
            "stalls",  # how many steps in a row went nowhere
            "way past run0 run1 run2 cut",  # the progress towards one end of the piece
            "x0 y0 w0 press0 margin0",  # slopes and guards at the step's start,
            "x1 y1 w1 press1 margin1",  # at the stage before the latest,
            "x2 y2 w2 press2 margin2",  # and at the latest
            "rn rt un ut tx ty",  # the contact at a trial point, and the tangent there
            "sum_x sum_y sum_w",  # the weighted sum of slopes
        ]
    ),
    "row point piece status budget",
    (WIDTH,),
)
"""The rows in flight, a column a field, so that a loop over lanes uses vector instructions."""

# Bits of a row's status.
TOUCHED, OVERLAPPED, INVALID, UNRESOLVED = 1, 2, 64, 128
# Modes in a trace.
APART, STICKING, SLIDING, WEDGED = 0, 1, 2, 3

LEAVING = -1e-6
"""The pusher leaves a face once its direction's component into the face falls under this."""
COORDINATE_LIMIT = 2000.0
ANGLE_LIMIT = 1e6
