"""Distances from the centre of mass along a push: to the support's edge, and to the contact."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.batches import in_blocks
from ungrasp.mechanics.inputs import checked, single
from ungrasp.mechanics.polygons import edges_of
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.shape import Shape


def hull_edges(part: Object) -> tuple[Array, Array]:
    """The support hull's outward normals (V, 2), and each edge's distance (V,) from the mass."""
    corners = part.support_hull - part.centre_of_mass[:2]
    along = np.roll(corners, -1, axis=0) - corners
    normals = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
    return normals, np.sum(normals * corners, axis=1)


def least_reach(
    part: Object, directions: Array, cone: float = 0.0, spread: float = 0.0, start: ArrayLike = 0.0
) -> Array:
    """The shortest way (...) to the hull's edge, heading within `cone` of `directions` (...).

    The way begins within `spread` of the point `start` (...) ahead of the centre of mass. It
    is 0 if that may already lie past an edge that it heads for.
    """
    normals, gaps = hull_edges(part)
    cos, sin = np.cos(cone), np.sin(cone)
    shifted = np.any(start)

    def block(rows: Array) -> Array:
        ahead = heading(rows[:, 0])
        facing = ahead @ normals.T
        room = gaps - spread - (rows[:, 1:] * facing if shifted else 0.0)
        if cone:
            aside = np.abs((ahead[:, ::-1] * (-sin, sin)) @ normals.T)
            facing = np.where(facing >= cos, 1.0, facing * cos + aside)
        return np.asarray(1 / np.max(facing / np.maximum(room, 1e-15), axis=1))

    rows = np.stack(np.broadcast_arrays(directions, start), axis=-1)
    reach = in_blocks(block, rows, len(gaps))
    return np.where(reach > 1e-9, reach, 0.0)[()]


def distance_ahead(part: Object, directions: ArrayLike) -> Array:
    """d (...), in metres: from the centre of mass to where a ray leaves the support's hull.

    `directions` (...) are those of the horizontal force, in the object's frame. It makes no
    difference whether the force pushes or pulls.
    """
    (directions,) = checked(directions=directions)
    return least_reach(part, directions)


def distance_behind(part: Object, directions: ArrayLike, height: float) -> Array:
    """s − d (...), in metres: how far behind the centre of mass a push at `height` meets the part.

    The pusher comes from afar along a line over the centre of mass, so in the mouth of a U the
    answer may be negative. It is NaN if the line misses the part at that height. A height
    above the top counts as the top.
    """
    (directions,) = checked(directions=directions)
    level = min(max(single(height=height), 1e-3 * part.top), (1 - 1e-3) * part.top)
    return _first_touch(part.section(level), part.centre_of_mass[:2], directions)


def _first_touch(shape: Shape, centre: Array, directions: Array) -> Array:
    start, end = np.moveaxis(edges_of(shape.rings) - centre, 1, 0)

    def block(rows: Array) -> Array:
        back = -heading(rows[:, 0])
        left = back[:, ::-1] * (-1, 1)
        # A line that grazes a corner, or runs along an edge, touches it whatever the rounding.
        y0, y1 = (np.where(np.abs(y) < 1e-12, 0.0, y) for y in (left @ start.T, left @ end.T))
        x0, x1 = back @ start.T, back @ end.T
        meets = x0 + (x1 - x0) * y0 / np.where(y0 == y1, 1.0, y0 - y1)
        return np.asarray(np.fmax.reduce(np.where(y0 * y1 <= 0, meets, np.nan), axis=1))

    return in_blocks(block, directions[..., None], len(start))[()]
