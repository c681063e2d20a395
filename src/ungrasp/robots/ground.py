"""A table whose friction varies with place, direction, speed and wear.

The sizes are those that Yu, Bauza, Fazeli and Rodriguez measured ("More than a Million Ways to Be
Pushed", 2016), except where one is marked as assumed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from ungrasp.laws.contact import point_velocity
from ungrasp.mechanics.support import Feet
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.surfaces import SURFACES, Surface

_GRAIN = {"abs": 1.02, "delrin": 1.02, "plywood": 1.05, "polyurethane": 1.5}
"""The greatest friction over the least, by direction. Only the last is a measured figure: the
others are assumed, for surfaces that were found to be nearly even."""
_SLOW, _FAST = 0.02, 0.5
"""m/s at which the usual friction was measured, and the highest."""
_BLOCK = 0.09
"""Metres. The spread from place to place is what a square block of this side felt."""
_PATCH = 0.05
"""Metres, assumed: friction at two places this far apart has a correlation of 0.6."""
_CELL, _MOST_CELLS, _AROUND = 0.01, 400, 0.4


class Grip(NamedTuple):
    """What uneven friction does to a support, against an even friction of 1.

    Attributes:
        level: Multiplies the force that slides it.
        shift: (2,) Of the centre of friction, in the object's frame.
        stretch: Multiplies the limit surface's c.
    """

    level: float
    shift: Array
    stretch: float


@dataclass(frozen=True, eq=False)
class Ground:
    """Factors on each part's own table friction.

    Attributes:
        factors: (X, Y) by place, on a grid that is mirrored beyond its edges.
        corner: (2,) where `factors[0, 0]` is.
        cell: The grid's spacing.
        grain: The direction in which sliding is easiest.
        ratio: The friction across the grain, over that along it. Between them the limit curve is
            an ellipse, and a part slides along its normal.
        rise: The factor at 500 mm/s. It grows with the logarithm of the speed, from 1 at 20 mm/s.
        level: If it is known, the friction that these multiply, for a part with none of its own.
    """

    factors: Array
    corner: Array
    cell: float
    grain: float = 0.0
    ratio: float = 1.0
    rise: float = 1.0
    level: float | None = None

    @classmethod
    def drawn(cls, scene: Scene, material: str, random: np.random.Generator) -> "Ground":
        """A sheet of one of `SURFACES`, at any age from new to worn.

        It is worn where the scene's objects pass at every cycle: from each start to its goal.
        """
        surface, lanes = SURFACES[material], _lanes(scene)
        low, high = shapely.total_bounds(lanes).reshape(2, 2) + _AROUND * np.c_[[-1, 1]]
        cell = max(_CELL, float((high - low).max()) / _MOST_CELLS)
        x, y = (np.arange(a, b, cell) for a, b in zip(low, high, strict=True))
        rubbed = shapely.contains_xy(shapely.union_all(lanes), x[:, None], y)
        loss = 1 - surface.worn / surface.new
        factors = _patches(surface, rubbed.shape, cell, random)
        factors *= 1 - loss * random.random() * ndimage.gaussian_filter(1.0 * rubbed, 1.0)
        named = scene.table.surface == material
        return cls(
            factors if named else factors / (1 - loss / 2),  # a stated friction is of middle age
            low,
            cell,
            random.uniform(0, np.pi),
            _GRAIN[material],
            max(surface.fast / surface.new, 1.0),
            surface.new if named else None,
        )

    def at(self, points: Array) -> Array:
        """The factors (N,) for place and wear, at points (N, 2)."""
        places = (points - self.corner).T / self.cell
        return np.asarray(ndimage.map_coordinates(self.factors, places, order=1, mode="mirror"))

    def grip(self, feet: Feet, pose: Array, twist: Array) -> Grip:
        """For a part at `pose`, whose `feet.centre` has a `twist` in the table's frame."""
        points = to_table(pose, feet.points)
        drags = feet.loads * self.at(points)
        if self.rise != 1:
            arms = points - to_table(pose, feet.centre)
            speeds = np.hypot(*point_velocity(*arms.T, *twist)).clip(_SLOW, _FAST)
            drags *= 1 + (self.rise - 1) * np.log(speeds / _SLOW) / np.log(_FAST / _SLOW)
        level = drags.sum()
        centre = drags @ feet.points / level
        length = drags @ np.hypot(*(feet.points - centre).T) / level
        return Grip(level, centre - feet.centre, length / feet.length)

    @cached_property
    def mobility(self) -> Array:
        """(2, 2) Takes a force to the direction in which it slides a part. Its determinant is 1."""
        along = np.outer(heading(self.grain), heading(self.grain))
        return np.asarray(along * self.ratio + (np.eye(2) - along) / self.ratio)


def _lanes(scene: Scene) -> list[shapely.Geometry]:
    lanes = []
    for part, start in zip(scene.objects, scene.start_poses(), strict=True):
        ends = to_table(np.array([start, part.goal or start]), part.shape.centroid)
        lanes.append(shapely.multipoints(ends).convex_hull.buffer(part.shape.equal_area_radius))
    return lanes


def _patches(
    surface: Surface, shape: tuple[int, ...], cell: float, random: np.random.Generator
) -> Array:
    """A log-normal field with a mean of 1."""
    width = _PATCH / np.sqrt(2) / cell
    field = ndimage.gaussian_filter(random.standard_normal(shape), width, mode="wrap")
    pulse = ndimage.gaussian_filter(np.eye(1, 101, 50)[0], width)
    felt = ndimage.uniform_filter(pulse, max(round(_BLOCK / cell), 1))
    # The filters are separable, so the deviation in the plane is the sum of one's squares.
    scale = np.sqrt(np.log1p((surface.spread / surface.new) ** 2)) / (felt @ felt)
    return np.asarray(np.exp(scale * field - (scale * (pulse @ pulse)) ** 2 / 2))
