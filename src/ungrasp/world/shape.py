"""A flat shape, held in one canonical form however it was written."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array, frozen
from ungrasp.world.poses import cross, heading, to_table

CIRCLE_VERTICES = 720
"""A circle's polygon lies within 1e-5 of the radius from the true one."""


@dataclass(frozen=True)
class Shape:
    """One or more polygons, which may have holes.

    Attributes:
        geometry: The Shapely polygon or multipolygon.
        circle: (x, y, radius), if the outer edge is truly that circle.
    """

    geometry: shapely.Geometry
    circle: tuple[float, float, float] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, (self.geometry, self.circle)

    @cached_property
    def rings(self) -> tuple[Array, ...]:
        """Each boundary as open vertices (V, 2), with the material on the left; outer first."""
        parts = shapely.get_parts(shapely.orient_polygons(self.geometry))
        return tuple(frozen(shapely.get_coordinates(r)[:-1]) for r in shapely.get_rings(parts))

    @cached_property
    def hull(self) -> Array:
        """The convex hull's vertices (V, 2), anticlockwise."""
        return convex_hull(np.concatenate(self.rings))

    @cached_property
    def centroid(self) -> Array:
        if self.circle and len(self.rings) == 1:
            return frozen(self.circle[:2])
        return frozen(shapely.get_coordinates(self.geometry.centroid)[0])

    @property
    def area(self) -> float:
        return float(self.geometry.area)

    @property
    def equal_area_radius(self) -> float:
        return float(np.sqrt(self.area / np.pi))

    @property
    def size(self) -> float:
        """The longer side of the bounding box."""
        return float(np.ptp(self.hull, axis=0).max())

    def radius_about(self, point: ArrayLike) -> float:
        """Distance from `point` to the farthest point of the shape."""
        return float(np.linalg.norm(self.hull - np.asarray(point), axis=1).max())

    def placed(self, pose: ArrayLike) -> shapely.Geometry:
        """The geometry in the table's frame; for poses (N, 3), an array of N geometries."""
        at = np.asarray(pose, dtype=float)
        copies = np.full(at.shape[:-1], self.geometry, dtype=object)
        points = to_table(at[..., None, :], shapely.get_coordinates(self.geometry))
        return shapely.set_coordinates(copies, points.reshape(-1, 2))[()]


def convex_hull(points: ArrayLike) -> Array:
    """Vertices (V, 2) of the points' hull, anticlockwise; fewer than three if they are in line."""
    points = np.reshape(points, (-1, 2))
    line = shapely.linestrings(np.concatenate([points, points[:1]]))  # far quicker than points
    hull = shapely.orient_polygons(shapely.convex_hull(line))
    return frozen(shapely.get_coordinates(hull)[:-1])


def circle_ring(radius: float) -> Array:
    return radius * heading(np.arange(CIRCLE_VERTICES) * (2 * np.pi / CIRCLE_VERTICES))


def corners(ring: ArrayLike) -> Array:
    """A ring's vertices, less the doubled ones, the closing one and those along a straight edge."""
    points: Array = np.asarray(ring, dtype=float)
    local = points - points[:1]
    if cross(local, np.roll(local, -1, axis=0)).sum() < 0:
        points = points[::-1]  # so that the same one of two near-doubles stays, either way round
    points = points[np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1) > 1e-9]
    into = points - np.roll(points, 1, axis=0)
    out = np.roll(into, -1, axis=0)
    turns = np.arctan2(cross(into, out), np.sum(into * out, axis=1))
    return np.compress(np.abs(turns) > 1e-9, points, axis=0)
