"""A solid bounded by triangles, and the flat shapes that pushing needs from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.world import limits
from ungrasp.world.arrays import Array, finite, frozen
from ungrasp.world.errors import InvalidInput
from ungrasp.world.shape import Shape

_GRID = 1e-8
"""Metres. Cuts are snapped to this, so that the ends that two triangles share do meet."""
_STRAIGHT = 2e-7
"""Metres. Single-precision vertices put a flat face's cut this far off a straight line."""
_SOLE = 1e-4
"""Metres. What lies this near to the table is taken to touch it."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles with z up. `ungrasp.load_mesh` reads one from a file.

    Attributes:
        vertices: (V, 3).
        faces: (F, 3) indices of vertices.
        name: What messages call it.
    """

    vertices: Array
    faces: NDArray[np.int64]
    name: str = "mesh"
    _sections: dict[float, Shape] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        vertices, faces = finite("vertices", self.vertices, (3,)), np.asarray(self.faces)
        if vertices.ndim != 2 or faces.shape[1:] != (3,) or faces.dtype.kind not in "iu":
            raise InvalidInput("a mesh needs vertices (V, 3) and triangles (F, 3) of integers")
        if not 4 <= len(faces) <= limits.MESH_FACES:
            most = f"{limits.MESH_FACES:,}"
            raise InvalidInput(f"a mesh needs 4 to {most} triangles; this has {len(faces):,}")
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise InvalidInput("a triangle names a vertex that the mesh does not have")
        used, faces = np.unique(faces, return_inverse=True)
        object.__setattr__(self, "vertices", frozen(vertices[used]))
        object.__setattr__(self, "faces", frozen(faces.reshape(-1, 3)))

    def __repr__(self) -> str:
        return repr(self.name)

    def standing(self, scale: float) -> "Mesh":
        """Scaled, with its lowest point at z = 0. The origin's x and y stay where they are."""
        lowest = (0.0, 0.0, self.vertices[:, 2].min())
        return Mesh((self.vertices - lowest) * scale, self.faces, self.name)

    @property
    def height(self) -> float:
        return float(np.ptp(self.vertices[:, 2]))

    @cached_property
    def _solid(self) -> Any:
        import trimesh

        return trimesh.Trimesh(self.vertices.copy(), self.faces.copy())

    @cached_property
    def centre_of_mass(self) -> Array | None:
        """(x, y, z) at even density; None if the surface does not enclose a volume."""
        solid = self._solid
        # Closed means that each edge is crossed as often one way as the other. Unlike
        # trimesh's `is_watertight`, that admits bodies that share an edge or a face.
        forward, backward = (np.sort(solid.edges @ key) for key in ([2**31, 1], [1, 2**31]))
        with np.errstate(all="ignore"):
            if np.array_equal(forward, backward) and abs(solid.volume) > 1e-15:
                return frozen(solid.center_mass)
        return None

    @cached_property
    def sole(self) -> Shape:
        """The shape that touches the table."""
        return self.section(min(_SOLE, self.height / 10))

    @cached_property
    def silhouette(self) -> Shape:
        """The shape seen from above; for a mesh of very many triangles, its convex hull."""
        solid = self._solid
        faces = solid.triangles[np.abs(solid.face_normals[:, 2]) > 1e-6][..., :2]
        if self.centre_of_mass is None or len(faces) > 50_000:
            return _tidy(shapely.convex_hull(shapely.linestrings(self.vertices[:, :2])))
        return _tidy(shapely.union_all(shapely.polygons(faces), grid_size=_GRID))

    def section(self, height: float) -> Shape:
        """The cross-section at `height`."""
        if height not in self._sections:
            self._sections[height] = self._cut(height)
        return self._sections[height]

    def _cut(self, height: float) -> Shape:
        from trimesh.intersections import mesh_plane

        solid = self._solid
        # A cut through vertices is ambiguous, and CAD puts them at round heights.
        level = height - 1.37e-7
        cuts, faces = mesh_plane(solid, (0, 0, 1), (0, 0, level), return_faces=True)
        cuts = cuts[..., :2]
        if len(cuts) > 10 * limits.VERTICES:
            raise InvalidInput(f"is cut into {len(cuts):,} edges at {height:g} m: simplify it")
        edges = shapely.union_all(shapely.linestrings(cuts), grid_size=_GRID)
        cells, _, loose, _ = shapely.polygonize_full([edges])
        if cells.is_empty or loose.length > 1e-5:
            raise InvalidInput(
                f"has no closed cross-section at a height of {height:g} m. Close its surface,"
                " or give an outline instead"
            )
        cells = shapely.get_parts(cells)
        inside = shapely.get_coordinates(shapely.point_on_surface(cells))
        facing = np.sign(solid.face_normals[faces, 0])
        # Counted with sign, crossings keep bodies that overlap; that needs consistent normals.
        signed = self.centre_of_mass is not None
        crossings = [facing[_crossed(cuts, spot)] for spot in inside]
        filled = [signs.sum() != 0 if signed else len(signs) % 2 == 1 for signs in crossings]
        return _tidy(shapely.union_all(cells[filled]))


def _crossed(cuts: Array, spot: Array) -> NDArray[np.intp]:
    """Indices of the segments (N, 2, 2) that a ray from `spot` along +x crosses."""
    spans = np.flatnonzero((cuts[:, 0, 1] > spot[1]) != (cuts[:, 1, 1] > spot[1]))
    (x0, y0), (x1, y1) = cuts[spans].transpose(1, 2, 0)
    return spans[np.flatnonzero(x0 + (spot[1] - y0) * (x1 - x0) / (y1 - y0) > spot[0])]


def _tidy(geometry: shapely.Geometry) -> Shape:
    geometry = shapely.set_precision(geometry, 0)
    parts = shapely.get_parts(shapely.simplify(shapely.normalize(geometry), _STRAIGHT))
    parts = parts[shapely.area(parts) > 1e-14]
    if not len(parts):
        raise InvalidInput("encloses no area. It must be a solid, with z up")
    if (count := shapely.get_num_coordinates(parts).sum()) > limits.VERTICES:
        raise InvalidInput(f"has an outline of {count:,} vertices, past {limits.VERTICES:,}")
    return Shape(shapely.normalize(parts[0] if len(parts) == 1 else shapely.multipolygons(parts)))
