"""A part as a solid: its triangles, its convex hull, and the faces that it can rest on."""

from functools import cached_property, lru_cache

import numpy as np
import shapely

from ungrasp.world.arrays import Array
from ungrasp.world.mesh import Mesh
from ungrasp.world.objects import Object
from ungrasp.world.shape import Shape

_DETAIL = 2e-5
"""Metres by which a prism's outline may be simplified."""
_ROUNDNESS = 0.97
"""A footprint that fills this share of its enclosing circle is round, as one of 16 sides does."""


class Solid:
    """Everything is in the part's own frame.

    Attributes:
        mesh: The part's own, or else its outline drawn up to its height.
        corners: (V, 3) Of the convex hull.
        normals, offsets: (F, 3), (F,) The hull's faces: normal · x = offset, facing outward.
    """

    def __init__(self, part: Object) -> None:
        from scipy.spatial import ConvexHull

        self.part = part
        points = part.solid.vertices if part.solid else _prism_corners(self._outline, part.top)
        hull = ConvexHull(points)
        planes = hull.equations[np.unique(hull.equations.round(6), axis=0, return_index=True)[1]]
        self.corners: Array = points[hull.vertices]
        self.normals: Array = planes[:, :3]
        self.offsets: Array = -planes[:, 3]

    @cached_property
    def _outline(self) -> Shape:
        return Shape(shapely.simplify(self.part.shape.geometry, _DETAIL))

    @cached_property
    def mesh(self) -> Mesh:
        return self.part.solid or _prism(self._outline, self.part.top, self.part.name)

    @cached_property
    def axis(self) -> Array | None:
        """(x, y) of the upright line that a round part rolls about once it lies; else None."""
        outline = shapely.Polygon(self.part.shape.hull)
        circle = np.pi * shapely.minimum_bounding_radius(outline) ** 2
        round_ = outline.area > _ROUNDNESS * circle
        return shapely.get_coordinates(outline.centroid)[0] if round_ else None

    @property
    def is_box(self) -> bool:
        shape = self.part.shape.geometry
        return not self.part.solid and shape.area > (1 - 1e-6) * shape.oriented_envelope.area

    def nearest_face(self, down: Array) -> Array:
        """The normal (3,) of the hull's face that is most nearly along `down`."""
        return np.asarray(self.normals[np.argmax(self.normals @ down)])

    def settle(self, down: Array, com: Array) -> Array:
        """The normal (3,) of the face that it comes to rest on, if laid gently with `down` down.

        A plumb line from the centre of mass leaves the hull through a face that is nearer to
        that centre, unless it is the face that the part stands on.
        """
        gaps = np.maximum(self.offsets - self.normals @ com, 1e-9)
        for _ in gaps:
            normal = self.normals[np.argmax(self.normals @ down / gaps)]
            if np.array_equal(normal, down):
                break
            down = normal
        return down


@lru_cache(maxsize=64)
def solid_of(part: Object) -> Solid:
    return Solid(part)


def _prism_corners(outline: Shape, height: float) -> Array:
    return np.array([(x, y, z) for z in (0.0, height) for x, y in outline.hull])


def _prism(outline: Shape, height: float, name: str) -> Mesh:
    def raised(points: Array, z: float) -> Array:
        return np.concatenate([points, np.full((*points.shape[:-1], 1), z)], axis=-1)

    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(outline.geometry))
    caps = shapely.get_coordinates(shapely.orient_polygons(pieces)).reshape(-1, 4, 2)[:, :3]
    triangles = [raised(caps[:, ::-1], 0.0), raised(caps, height)]
    for ring in outline.rings:
        a, b = raised(ring, 0.0), raised(np.roll(ring, -1, axis=0), 0.0)
        up = np.array([0.0, 0.0, height])
        triangles += [np.stack([a, b, b + up], axis=1), np.stack([a, b + up, a + up], axis=1)]
    points = np.concatenate(triangles).reshape(-1, 3)
    vertices, faces = np.unique(points, axis=0, return_inverse=True)
    return Mesh(vertices, faces.reshape(-1, 3), name)
