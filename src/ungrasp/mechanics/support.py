"""Where a part's weight rests, and the friction that results when it slides."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.laws.contact import point_velocity
from ungrasp.mechanics import polygons
from ungrasp.mechanics.batches import in_blocks
from ungrasp.mechanics.inputs import checked
from ungrasp.mechanics.pressure import settle
from ungrasp.world.arrays import Array, frozen
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.shape import Shape, convex_hull

_GRID = 20
_FAR = 30.0
"""In radii. About a farther pivot the closed form loses digits, and cubature is exact enough."""


class Support(ABC):
    """A distribution of pressure: `Feet` or a `Patch`.

    Attributes:
        centre: (2,) The centre of friction, in the object's frame.
    """

    centre: Array

    @cached_property
    def length(self) -> float:
        """The ellipsoid's c, in metres: the pressure-weighted mean distance from `centre`."""
        return float(self.resistance(np.array([0.0, 0.0, 1.0]))[2])

    @abstractmethod
    def resistance(self, twists: Array) -> Array:
        """The wrenches (..., 3) that keep up twists (..., 3), over μ m g; both about `centre`."""

    @abstractmethod
    def as_feet(self) -> "Feet":
        """Point contacts with very nearly the same limit surface."""


class Feet(Support):
    """Point contacts. A grid of them stands for any distribution of pressure or friction.

    Args:
        points: (N, 2), in metres.
        loads: (N,) What each carries, in any unit; by default, all the same. For uneven
            friction, multiply each by its coefficient.
    """

    def __init__(self, points: ArrayLike, loads: ArrayLike = 1.0) -> None:
        points, loads = checked(points=points, loads=loads)
        if points.ndim != 2 or loads.shape not in ((), points.shape[:1]):
            raise InvalidInput(f"points {points.shape}, loads {loads.shape}: must be (N, 2), (N,)")
        loads = np.broadcast_to(loads, len(points))
        if len(np.unique(points[loads > 0], axis=0)) < 2:
            raise BadValue("loads", loads.tolist(), "must be above 0 at two or more points")
        self.points: Array = frozen(points)
        self.loads: Array = frozen(loads / loads.sum())
        self.centre = frozen(self.loads @ points)

    @classmethod
    def under(cls, points: ArrayLike, centre: ArrayLike) -> "Feet":
        """Feet (N, 2) with their static loads, under a centre of mass at `centre` (2,).

        Three feet's loads are unique. More are taken as equal springs that cannot pull.
        """
        (points,) = checked(points=points)
        if points.ndim != 2:
            raise InvalidInput(f"points has shape {points.shape}: it must be (N, 2)")
        arms = points - _inside(convex_hull(points), centre)
        arms = arms / np.hypot(*arms.T).max()
        plane = settle(lambda plane: (arms, 1.0 * (plane[0] + arms @ plane[1:] > 0)))
        return cls(points, np.maximum(plane[0] + arms @ plane[1:], 0))

    def resistance(self, twists: Array) -> Array:
        return _rub(self.points - self.centre, self.loads, twists)

    def as_feet(self) -> "Feet":
        return self


class Patch(Support):
    """A flat base, whose pressure varies linearly and is never negative.

    Args:
        shape: What faces the table. It may be concave, holed or in several pieces.
        centre: (2,) The point under the centre of mass; by default the centroid, which makes
            the pressure uniform.
    """

    def __init__(self, shape: Shape, centre: ArrayLike | None = None) -> None:
        self.shape = shape
        self.centre = _inside(shape.hull, shape.centroid if centre is None else centre)
        # All that follows is about the centre, in units of the radius.
        self._radius = shape.radius_about(self.centre)
        edges = (polygons.edges_of(shape.rings) - self.centre) / self._radius
        self._plane = settle(lambda plane: polygons.cubature(polygons.clip(edges, plane), 2))
        self._edges = polygons.clip(edges, self._plane)

    @cached_property
    def length(self) -> float:
        if self.shape.circle and len(self.shape.rings) == 1:
            x, y, radius = self.shape.circle
            if np.hypot(*(self.centre - (x, y))) < 1e-12:
                return 2 * radius / 3
        return super().length

    def resistance(self, twists: Array) -> Array:
        scale = np.array([1.0, 1.0, self._radius])
        twists = twists * scale
        near = np.hypot(twists[..., 0], twists[..., 1]) < _FAR * np.abs(twists[..., 2])
        wrenches = np.empty_like(twists)
        wrenches[near] = in_blocks(self._turning, twists[near], 4 * len(self._edges))
        if not near.all():
            wrenches[~near] = _rub(*self._samples, twists[~near])
        return np.asarray(wrenches * scale)

    def as_feet(self) -> Feet:
        x0, y0, x1, y1 = self.shape.geometry.bounds
        x, y = np.meshgrid(np.linspace(x0, x1, _GRID + 1), np.linspace(y0, y1, _GRID + 1))
        grid = shapely.box(x[:-1, :-1], y[:-1, :-1], x[1:, 1:], y[1:, 1:]).ravel()
        cells = shapely.intersection(grid, self.shape.geometry)
        cells = cells[shapely.area(cells) > 0]
        points = shapely.get_coordinates(shapely.centroid(cells))
        pressures = self._plane[0] + (points - self.centre) / self._radius @ self._plane[1:]
        return Feet(points, shapely.area(cells) * np.maximum(pressures, 0))

    def _turning(self, twists: Array) -> Array:
        vx, vy, omega = twists.T
        pivots = np.stack([-vy / omega, vx / omega], axis=-1)
        moment, outward = polygons.distance_integrals(self._edges, self._plane, pivots)
        moment = moment + np.sum(pivots * outward, axis=-1)
        wrenches = np.stack([-outward[:, 1], outward[:, 0], moment], axis=-1)
        return np.asarray(np.sign(omega)[:, None] * wrenches)

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        points, areas = polygons.cubature(self._edges, 4)
        return points, areas * (self._plane[0] + points @ self._plane[1:])


def support_of(part: Object) -> Support:
    """An object's feet with their static loads; without feet, the pressure over its base."""
    centre = part.centre_of_mass[:2]
    return Feet.under(part.feet, centre) if part.feet else Patch(part.base_shape, centre)


def friction_length(part: Object) -> float:
    """The ellipsoid's c, in metres: the object's `friction_length`, or else its support's.

    c = ∫ p |r| dA / ∫ p dA about the centre of friction: 2R/3 for a disc, 0.3826 w for a square.
    """
    return part.friction_length or support_of(part).length


def _rub(arms: Array, loads: Array, twists: Array) -> Array:
    """Coulomb's law, summed over points. One that is at rest adds nothing."""
    x, y = arms.T

    def block(rows: Array) -> Array:
        vx, vy = point_velocity(x, y, *rows.T[..., None])
        speed = np.hypot(vx, vy)
        share = loads / np.where(speed > 0, speed, np.inf)
        fx, fy = share * vx, share * vy
        return np.stack([fx.sum(axis=1), fy.sum(axis=1), fy @ x - fx @ y], axis=-1)

    return in_blocks(block, twists, len(arms))


def _inside(hull: Array, centre: ArrayLike) -> Array:
    (centre,) = checked(centre=centre)
    if centre.ndim > 1 or len(hull) < 3 or not shapely.contains_xy(shapely.Polygon(hull), *centre):
        allowed = "must be one point inside the support's convex hull"
        raise BadValue("centre", centre.tolist(), allowed)
    return frozen(centre)
