"""The part of the table that a fall may cover."""

import numpy as np
import shapely

from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pregrasp.toppling.tilting import Profile
from ungrasp.world.poses import rotate

_SKID = 0.08
"""How far a part may skid ahead as it lands, over its height."""
_YAW = np.radians(6)
"""How far a fall over a straight edge may turn, as the pivot slips."""
_ROLL = 1.0
"""Turns that a round part is given room to roll."""
_SPARE = 0.001


def swept(
    profile: Profile, direction: float, veer: tuple[float, float], travel: float
) -> shapely.Geometry:
    """A polygon in the standing part's frame.

    Args:
        veer: As `aiming.veer`.
        travel: The tip's, to balance. A pivot that slips lets the part go some of that way too.
    """
    part = profile.part
    centre = part.centre_of_mass[:2]
    outline = rotate(part.footprint.hull - centre, -direction)
    (_, right), (front, left) = outline.min(axis=0), outline.max(axis=0)
    reach = profile.tilted(profile.hull, 91)[..., 0].max() - profile.com[0]
    reach = max(reach + _SKID * part.top + 0.25 * travel, front + 1.5 * travel + 0.01)
    lying = [(x, y) for x in (front, reach) for y in (right - _SPARE, left + _SPARE)]
    turns = np.linspace(veer[0] - _YAW, veer[1] + _YAW, 3 + int((veer[1] - veer[0]) / _YAW))
    places = rotate(lying, direction + turns[:, None]) + centre
    base = np.broadcast_to(part.footprint.hull, (len(turns) - 1, len(outline), 2))
    wedges = shapely.multipoints(np.concatenate([base, places[:-1], places[1:]], axis=1))
    region = shapely.union_all(shapely.convex_hull(wedges))
    if solid_of(part).axis is not None:
        # It rolls square to its length, which takes its far end less far from the base.
        return region.buffer(np.hypot(reach, _ROLL * np.pi * (left - right)) - reach, quad_segs=4)
    return region
