"""The records that the route planner shares with its callers. Needs no Numba.

Costs are in metres: robot time, multiplied by the pusher's speed. The weights on risks were tuned
for the least robot time in MuJoCo, and the optimum is broad.
"""

from typing import Any, NamedTuple

import numpy as np

from ungrasp.kernels.layout import Records, record

SITE = record("px py nx ny room rim depth", "first count")
"""A place to touch a part, in its own frame. Sites run anticlockwise, loop by loop.

p is the contact and n the normal there, into the part. `room` is how far the contact can shift
before the normal changes much; it is 0 where the site must not be used. A tip that stands off
from the site is `depth` inside the point that is `rim` metres round the convex hull. The loop is
the `count` sites from `first`.
"""

ARC = record("x y theta vx vy turn site angle length way strain cost hazard move", "parent target")
"""A push at a constant twist, which ends at the pose (x, y, theta).

(vx, vy, turn) is the twist at the part's origin, in its frame, for unit time. The force acts at
`site`, a fractional index, at `angle` from the normal. The centre of friction goes `length` and
the tip goes `way`. `strain` is about 1 when the contact has no steering left in reserve. `cost` is
for the push, `hazard` for what it passes near, and `move` for getting the tip to it.

A route is an array of these. Its first holds only the start's pose, the index of its `target`
and, as `parent`, how many arcs follow. In a search, `parent` is the arc before.
"""

CELL = np.dtype([("tag", "i4"), ("distance", "f4"), ("gx", "f4"), ("gy", "f4")])
"""A field's value and gradient at a cell's middle, once it has been asked for."""

SETUP = record(
    " ".join(
        [
            "cx cy k cone spread",  # the model: k is 1/c², and the centre is good to `spread`
            "stop lift fix",  # the costs of a look, a lift and one more correction
            "radius gap need tolerance",  # the tip; its stand-off; the room that a contact needs
            "mid_x mid_y extent narrowest",  # the enclosing circle; half the hull's least width
            "spacing stride perimeter",  # between sites; between outline points; round the hull
            "x0 y0 x1 y1",  # the table's bounds
            "wall_floor edge_floor tip_floor comfort",  # the least clearances, and an ample one
            "tip_site tip_away",  # the site nearest to the tip, or -1 if it is up, and how far
            "chart_x chart_y chart_cell",  # the chart's low corner, and its cells' size
        ]
    ),
    "random",
)


class Field(NamedTuple):
    """The signed distance to some polygons: their edges (S, 4), and a cache of `CELL`s."""

    edges: Any
    cells: Records


class World(NamedTuple):
    """One part, where it should go, and all that is in its way."""

    setup: Records
    """(1,) `SETUP`."""
    sites: Records
    lookup: Any
    """The best site for a force, by its direction and its line's offset from `mid`; or -1."""
    outline: Any
    """(P, 2) points round the footprint, at most `stride` apart."""
    support: Any
    """(V, 2) The support's convex hull."""
    solid: Field
    """What the part must not touch."""
    barred: Field
    """Where the tip's centre must not go."""
    targets: Any
    """(G, 5): a pose that would do, and the errors in position and angle that it allows."""
    refusals: Any
    """(Q, 4): x, y, radius and cost of places where the robot would not start a push."""
    chart: Any
    """The way from each cell to a target, round the solid things. Empty if there are none."""
    lines: Any
    """(HEADINGS, CURVATURES, 2): the line of force for each twist. Empty for the ellipsoid.

    Rows are for the centre of friction's heading, from -π to π. Columns are for cω / (|v| + |cω|),
    from -1 to 1. Each has the force's angle from that heading, and its arm about the centre.
    """


class Scratch(NamedTuple):
    """A search's memory."""

    arcs: Records
    spent: Any
    """For each of `arcs`, the cost of the route to its end, and how many arcs that has."""
    heap: Any
    seen: Any
    """A hash set of cells of poses, as bytes."""
    pool: Records
    """Pairs of rows: a pose, and the arc from there to a target."""


MOST_ARCS = 63
FOUL = 1e4
"""Added to the cost of what cannot be done. It is finite, so that a repair can tell better from
worse."""
CELLS = 512
"""Along each side of a field's cache, which wraps round."""
HEADINGS, CURVATURES = 49, 33
"""The size of `World.lines`."""
