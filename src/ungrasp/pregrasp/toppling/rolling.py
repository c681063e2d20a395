"""Where a round part may roll once it is down.

It rolls square to its length, or round its apex if it tapers. With its heavy side up it has the
energy for one turn, and it may land with spin besides.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.pregrasp.toppling.lying import Lying
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.shape import Shape

_SPIN, _RESISTANCE = 0.05, 0.002
"""The speed in m/s that a landing may add to a roll, and the least coefficient that slows it."""
_RUN_OUT = 0.75 * _SPIN**2 / (_RESISTANCE * GRAVITY)
_CLEAN = np.radians(25)
"""How far an evenly filled part may fall to either side. One that goes further has reeled towards
its heavy side, and lands with that low."""
_REELS = 0.14
"""The offset of its centre of mass, over its radius, at which a part may fall any way at all."""
_STEPS = 9


class Roll(NamedTuple):
    """Polygons that a rolling part may reach, if nothing stops it.

    Attributes:
        covered: By any of it.
        course: By its centre of mass.
    """

    covered: Shape
    course: Shape


def reel(part: Object) -> float:
    """The most that a round part's fall may turn from the push, to either side."""
    offset = np.hypot(*(part.centre_of_mass[:2] - part.shape.centroid)) + part.com_spread
    share = offset / (_REELS * part.shape.equal_area_radius)
    return float(min(_CLEAN + share * (np.pi - _CLEAN), np.pi))


@lru_cache(maxsize=64)
def roll_of(lying: Lying, ahead: float) -> Roll:
    """For a push along x of a part at the origin, whose centre of mass lands `ahead` of that."""
    part, most = lying.object, reel(lying.standing)
    com, slope = part.centre_of_mass, -lying.into[2, 2]
    bend = slope / com[2]  # one over the distance to its apex
    corners = shapely.get_coordinates(part.footprint.geometry.envelope)[:4] - com[:2]
    covered, course = [], []
    turn = 2 * np.pi * com[2]
    for fan, length in ((most, turn), (_CLEAN, turn + _RUN_OUT)):
        ways = np.linspace(-length, length, _STEPS if abs(bend * length) > 0.05 else 3)
        # Along an arc, in a form that holds for a straight line too.
        chords = ways * np.sinc(bend * ways / (2 * np.pi))
        places = rotate(np.outer(chords, (0, 1)), -bend * ways / 2) + np.array([ahead, 0])
        poses = np.column_stack([places, -bend * ways])
        yaws = np.linspace(-fan, fan, 2 + int(fan / 0.1))[:, None, None]
        covered.append(_filled(rotate(to_table(poses[:, None], corners), yaws)))
        course.append(_filled(rotate(places[:, None] + 1e-3 * np.sign(corners), yaws)))
    return Roll(*(Shape(shapely.union_all(np.concatenate(each))) for each in (covered, course)))


def _filled(grid: Array) -> Array:
    """The hull of each cell of a grid (Y, S, P, 2) that has P points at each node."""
    cells = np.concatenate([grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]], axis=2)
    return np.asarray(shapely.convex_hull(shapely.multipoints(cells)).ravel())
