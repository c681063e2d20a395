"""The part of the table that a fall may cover."""

from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.pregrasp.toppling.rolling import reel
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pregrasp.toppling.tilting import Profile
from ungrasp.world.poses import rotate
from ungrasp.world.shape import Shape

SKID = 0.08
"""How far a part may skid ahead as it lands, over its height."""
_YAW = {True: np.radians(6), False: np.radians(18)}
"""How far the pivot's slip may turn a fall: after a square push, and after any other."""
_OVERHANG = 0.25
"""The share of its fall by which a round part may land over an edge."""
_SPARE = 0.003
"""Metres to either side."""


class Sweep(NamedTuple):
    """Polygons in the standing part's frame.

    Attributes:
        covered: Must be free of everything else.
        borne: Must be on the table.
    """

    covered: Shape
    borne: Shape


def swept(
    profile: Profile, direction: float, veer: tuple[float, float], square: bool, travel: float
) -> Sweep:
    """`travel` is the tip's, to balance. A pivot that slips lets the part go that way too."""
    part = profile.part
    centre = part.centre_of_mass[:2]
    outline = rotate(part.footprint.hull - centre, -direction)
    (rear, right), (front, left) = outline.min(axis=0), outline.max(axis=0)
    reach = profile.tilted(profile.hull, 91)[..., 0].max() - profile.com[0]
    reach = max(reach + SKID * part.top + 0.25 * travel, front + 1.5 * travel + 0.01)
    yaw, sides = _YAW[square], (right - _SPARE, left + _SPARE)
    rolls = solid_of(part).axis is not None
    first, last = (-reel(part), reel(part)) if rolls else (veer[0] - yaw, veer[1] + yaw)
    turns = np.linspace(first, last, 3 + int((last - first - yaw) / 0.15))
    base = np.broadcast_to([(rear, sides[0]), (rear, sides[1])], (len(turns) - 1, 2, 2))

    def fan(length: float) -> Shape:
        places = rotate([(x, y) for x in (0.0, length) for y in sides], turns[:, None])
        wedges = rotate(np.concatenate([base, places[:-1], places[1:]], axis=1), direction) + centre
        return Shape(shapely.union_all(shapely.convex_hull(shapely.multipoints(wedges))))

    covered = fan(reach)
    return Sweep(covered, fan((1 - _OVERHANG) * reach) if rolls else covered)
