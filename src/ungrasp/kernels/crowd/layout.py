"""The records and codes that the many-contact kernel shares with its callers. Needs no Numba."""

from typing import Any, NamedTuple

from ungrasp.kernels.layout import Records, record

VERTEX = record("x y tx ty length px py before graze graze_next", "convex hull next")
"""A vertex and the edge that leaves it along t, with the material on the left. The edge before
arrived along p, and is `before` long. `graze` is 1 at a sharp convex corner and -1 elsewhere.
The edge ends at the vertex `next`. It is a `hull` edge if the whole shape is behind it."""

NODE = record("x y radius", "first last skip")
"""A circle round a run of edges, in a tree stored depth first. Only a leaf has last > first."""

SHAPE = record("x y extent radius", "first last node end")
"""Vertices and nodes, all within `extent` of (x, y). With a `radius`, each vertex is a disc."""

THING = record("weight table friction top grow", "outline face")
"""An object, an obstacle or the tool. `table` is its friction there, and `friction` an obstacle's.

Other things meet the shape `outline`. The tool meets `face`, grown by `grow`, unless that is -1.
"""

BODY = record(
    " ".join(
        [
            "x y theta cos sin",  # the centre of friction, and the angle
            "ox oy bx by extent arm",  # the origin; the bounding circle; its reach from (x, y)
            "cx cy c limit friction",  # the row's model, with the force that slides it
            "vx vy w mobility turning",  # its motion in this step, and its response to a force
            "fx fy moment load",  # the contacts' wrench, and the sum of their normal forces
            "lx ly lw",  # the motion one sweep ago
            "ux uy uw speed",  # the expected motion, and its fastest point's, over the tool's
            "reach surprise",  # the radius that holds it in this step; the expectation's error
        ]
    ),
    "rank stamp first last old_first old_last status",
)
"""A thing in one row. Only a body with a `rank` looks for contacts, and owns a run of them."""

CONTACT = record(
    "nx ny an at bn bt gap slip friction normal tangent side behind ahead", "a b vertex"
)
"""A vertex of body a against body b, whose outward normal is n.

an, at, bn and bt are the moment arms of the normal and the tangent. `gap` and `slip` are their
values if nothing moves. The vertex may slide `behind` and `ahead` before it leaves its edge.
"""

WATCH = record("x y radius", "a b vertex shape edge")
"""A vertex or a disc of body a, at (x, y) on the table, that could enter a shape of body b.

`edge` is the hull edge of that shape which it is most likely to stay in front of, or -1.
"""

STATE = record(
    " ".join(
        [
            "tolerance h cap margin depth",  # this step's length; how far contacts are sought
            "impact blocked",  # the share of the step before a new touch, and before a wall
            "bend",  # the longest step that suits the discs that are on corners
            "tangle tangle_nx tangle_ny",  # the least way to uncross two outlines
            "limit peak",  # the force that stops the tool, and the most that it has applied
            "press hold patch own_x own_y own_c",  # a pad's load and grip; the part's own model
            "hold_x hold_y hold_moment slipping",  # the pad's wrench
        ]
    ),
    "objects tool held active involved stamp base count wary overflow mark steps effort"
    " watched tangle_body tangle_vertex",
)


class World(NamedTuple):
    """What all rows share. The things are the objects, then the obstacles, then the tool."""

    vertices: Records
    nodes: Records
    shapes: Records
    things: Records


class Work(NamedTuple):
    """A `World`, and one row in progress.

    `contacts` has two halves, which take turns to hold this step's and the last one's. `lists`
    holds indices: of the ranked bodies, of the objects that have contacts, of the things near any
    that are looking and close to one, of the near objects by strip, and of where each strip starts.
    `allowance` holds the most effort to spend, which another thread may lower.
    """

    vertices: Records
    nodes: Records
    shapes: Records
    things: Records
    bodies: Records
    contacts: Records
    watches: Records
    lists: Any
    allowance: Any
    state: Records


ACTIVE, INVOLVED, NEAR, CLOSE, FILED, STRIP = range(6)


class Batch(NamedTuple):
    """The rows to push. Each input has either N rows, or one that serves all.

    A place on a path is the index of a segment plus the share of it that is done.
    """

    poses: Any
    """(N, M, 3)."""
    paths: Any
    """(N, K, 2)."""
    angles: Any
    """(N, K) of the tool."""
    models: Any
    """(N, M, 4), as in `kernels.layout.Batch`."""
    efforts: Any
    """(N, 3): the force limit, the press and the suction."""
    marks: Any
    """(N, S) rising places at which to trace."""
    ends: Any
    """(N, M, 3), written."""
    status: Any
    """(N, M), written."""
    stops: Any
    """(N, 2), written: the place at which the tool stopped, and its greatest force."""
    trace: Any
    """(N, S, M, 7), written: the pose, the tool's wrench on the object, and the mode."""


# Bits of an object's status, beside those of `kernels.layout`.
JAMMED, BLOCKED, CROWDED = 8, 16, 32

# What may come near something else, in a row that is not surely clear.
NEAR_PART, NEAR_TIP = 1, 2

TOUCHING = 1e-5
"""Metres. Shapes that overlap by no more than this merely touch."""
