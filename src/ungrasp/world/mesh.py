"""A solid bounded by triangles, and the flat shapes that pushing needs from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices, finite, floats, frozen, require
from ungrasp.world.errors import InvalidInput
from ungrasp.world.poses import cross
from ungrasp.world.shape import Shape
from ungrasp.world.triangles import Skin, cones, edges_of, mend, unmatched, weld

_GRID = 1e-8
"""Metres. Cuts are snapped to this, so that edges that all but meet do meet."""
_STRAIGHT = 2e-7
"""Metres. Single-precision vertices put a flat face's cut this far off a straight line."""
_SOLE = 1e-4
"""Metres. What lies this near to the table is taken to touch it."""
_UNDER = 1.37e-7
"""Metres. Cuts are made this much lower, since CAD puts level faces at round heights."""
_SLABS = 16
_MOST_CROSSINGS = 20_000
_LARGEST = 1e12

UPS = {
    "z": ((1, 0, 0), (0, 0, 1)),
    "-z": ((1, 0, 0), (0, 0, -1)),
    "y": ((1, 0, 0), (0, 1, 0)),
    "-y": ((1, 0, 0), (0, -1, 0)),
    "x": ((0, 0, -1), (1, 0, 0)),
    "-x": ((0, 0, 1), (-1, 0, 0)),
}
"""For each axis of a mesh that may be up, the directions in it that become x and z."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles with z up, which may face either way. `ungrasp.load_mesh` reads one from a file.

    Attributes:
        vertices: (V, 3).
        faces: (F, 3) indices of vertices.
        name: What messages call it.
    """

    vertices: Array
    faces: Indices
    name: str = "mesh"
    _sections: dict[float, Shape] = field(default_factory=dict, init=False)
    _stood: dict[tuple[float, str, bool], "Mesh"] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        vertices = finite("vertices", self.vertices, (3,))
        require("vertices", vertices, np.abs(vertices) < _LARGEST, "is too large, in any unit")
        floats("faces", self.faces)
        faces = np.asarray(self.faces)
        if vertices.ndim != 2 or faces.shape[1:] != (3,) or faces.dtype.kind not in "iu":
            raise InvalidInput("a mesh needs vertices (V, 3) and triangles (F, 3) of integers")
        if not 4 <= len(faces) <= limits.MESH_FACES:
            most = f"{limits.MESH_FACES:,}"
            raise InvalidInput(f"a mesh needs 4 to {most} triangles; this has {len(faces):,}")
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise InvalidInput("a triangle names a vertex that the mesh does not have")
        used = np.zeros(len(vertices), dtype=bool)
        used[faces] = True
        object.__setattr__(self, "vertices", frozen(vertices[used] + 0.0))
        object.__setattr__(self, "faces", frozen((np.cumsum(used) - 1)[faces]))

    def __repr__(self) -> str:
        return repr(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self._content() == other._content()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self._content())

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self.vertices, self.faces, self.name)

    def _content(self) -> tuple[bytes, bytes]:
        return self.vertices.tobytes(), self.faces.tobytes()

    def standing(self, scale: float, up: str = "z", centred: bool = False) -> "Mesh":
        """Scaled, in the frame that `stance` gives."""
        if (key := (scale, up, centred)) not in self._stood:
            frame = self.stance(up, centred)
            vertices = (self.vertices - frame[:3, 3]) @ frame[:3, :3] * scale
            self._stood[key] = Mesh(vertices, self.faces, self.name)
        return self._stood[key]

    def stance(self, up: str, centred: bool) -> Array:
        """(4, 4) The frame, in the mesh's own, that has z along `up` and its lowest point at z = 0.

        Its origin is under the middle of the mesh if `centred`, and else in line with the mesh's.
        """
        frame = np.eye(4)
        x, z = UPS[up]
        frame[:3, :3] = axes = np.transpose([x, np.cross(z, x), z])
        turned = axes.T @ self.vertices.T
        low, high = turned.min(axis=1), turned.max(axis=1)
        frame[:3, 3] = axes @ [*(low + high)[:2] / 2 * centred, low[2]]
        return frame

    @cached_property
    def height(self) -> float:
        return float(np.ptp(self.vertices[:, 2]))

    @cached_property
    def _skin(self) -> Skin:
        return mend(self.vertices, self.faces)

    @cached_property
    def centre_of_mass(self) -> Array | None:
        """(x, y, z) at even density; None if the surface does not enclose a volume."""
        skin = self._skin
        if not skin.closed:
            return None
        # Summed over the faces, a volume that two bodies share would count twice.
        volumes, centres = cones(skin.vertices, skin.faces) if skin.pieces == 1 else self._slices()
        return frozen(volumes @ centres / volumes.sum()) if volumes.sum() > 1e-15 else None

    @cached_property
    def sole(self) -> Shape:
        """The shape that touches the table."""
        return self.section(min(_SOLE, self.height / 10))

    @cached_property
    def silhouette(self) -> Shape:
        """The shape seen from above; where that is too ragged to trace, its convex hull."""
        points, went = weld(self._skin.vertices[:, :2])
        faces = went[self._skin.faces]
        a, b, c = points[faces.T]
        # With every triangle anticlockwise, the edges cancel except where the surface folds.
        down = cross(b - a, c - a) < 0
        if self._skin.closed:
            # A concave face that was split as a fan has triangles over its notch, facing both
            # ways. They cancel if turned together, and on top and below it is known which way.
            low, high = self._spans
            down = (down | (high < low.min() + _STRAIGHT)) & (low < high.max() - _STRAIGHT)
        faces = np.where(down[:, None], faces[:, ::-1], faces)
        folds, counts = unmatched(edges_of(faces))
        try:
            return _tidy(_enclosed(points[folds], counts))
        except InvalidInput:
            return _tidy(shapely.convex_hull(shapely.linestrings(self.vertices[:, :2])))

    def section(self, height: float) -> Shape:
        """The cross-section at `height`."""
        if height not in self._sections:
            try:
                self._sections[height] = _tidy(self._cut(max(height - _UNDER, _UNDER)))
            except InvalidInput as error:
                where = f"at a height of {height:g} m, of its {self.height:.4g} m"
                raise InvalidInput(f"{where}, it {error}") from None
        return self._sections[height]

    @cached_property
    def _spans(self) -> tuple[Array, Array]:
        """The lowest and the highest z of each face."""
        z = self._skin.vertices[self._skin.faces.T, 2]
        return z.min(axis=0), z.max(axis=0)

    def _cut(self, level: float) -> shapely.Geometry:
        vertices, (low, high) = self._skin.vertices, self._spans
        edges = edges_of(self._skin.faces[(low < level) & (level <= high)])
        above = vertices[edges, 2] >= level
        # Each such face has one edge that falls through the level and one that rises. Both are
        # taken from their lower end, so that the neighbouring face finds the very same point.
        falls, rises = edges[above[:, 0] > above[:, 1]], edges[above[:, 0] < above[:, 1]]
        under, over = vertices[np.stack([falls[:, ::-1], rises], axis=1)].transpose(2, 0, 1, 3)
        share = (level - under[..., 2:]) / (over[..., 2:] - under[..., 2:])
        segments = (under + share * (over - under))[..., :2]
        if np.array_equal(np.sort(falls @ [1, 2**31]), np.sort(rises @ [2**31, 1])):
            return _enclosed(segments, np.ones(len(segments), dtype=np.int64))
        return _enclosed(segments, None)

    def _slices(self) -> tuple[Array, Array]:
        """Volumes and centroids of level slices, at the Gauss points of slabs.

        Between the heights of vertices the moments are cubic, which two points integrate
        exactly. Given many heights, slabs end at even steps and at the largest level faces.
        """
        levels = np.unique(self._skin.vertices[:, 2])
        if len(levels) > 2 * _SLABS:
            low, high = self._spans
            flat = high - low < _STRAIGHT
            a, b, c = self._skin.vertices[self._skin.faces[flat].T, :2]
            steps, which = np.unique(low[flat], return_inverse=True)
            largest = np.argsort(-np.bincount(which, np.abs(cross(b - a, c - a))))[:_SLABS]
            levels = np.union1d(np.linspace(levels[0], levels[-1], _SLABS + 1), steps[largest])
        halves = np.diff(levels)[:, None] / 2
        heights = (levels[:-1, None] + halves * (1 + np.array([-1, 1]) / np.sqrt(3))).ravel()
        cuts = np.array([self._cut(height) for height in heights], dtype=object)
        volumes = shapely.area(cuts) * np.repeat(halves, 2)
        centres = shapely.get_coordinates(shapely.centroid(cuts[volumes > 0]))
        return volumes[volumes > 0], np.column_stack([centres, heights[volumes > 0]])


def _enclosed(segments: Array, counts: Indices | None) -> shapely.Geometry:
    """The area that segments (N, 2, 2) wind round, each taken `counts` times.

    With no counts their directions are not trusted, and the area is that inside an odd number.
    """
    if len(segments) > 10 * limits.VERTICES:
        raise InvalidInput(f"has an outline of {len(segments):,} edges. Simplify the mesh")
    lines = shapely.linestrings(segments)
    tree = shapely.STRtree(lines)
    stride = 1 + len(lines) // 64
    if tree.query(lines[::stride], "crosses").shape[1] * stride > 2 * _MOST_CROSSINGS:
        raise InvalidInput("crosses itself too often. Repair the mesh")
    chains = shapely.line_merge(shapely.multilinestrings(lines))  # far quicker to snap
    cells, _, loose, _ = shapely.polygonize_full([shapely.union_all(chains, grid_size=_GRID)])
    if counts is None and loose.length > 1e-5:
        raise InvalidInput("has a gap in its side. Close its surface, or give an outline instead")
    cells = shapely.get_parts(cells)
    spots = shapely.get_coordinates(shapely.point_on_surface(cells))
    ends = np.column_stack([np.full(len(spots), segments[..., 0].max(initial=0.0)), spots[:, 1]])
    cell, segment = tree.query(shapely.linestrings(np.stack([spots, ends], axis=1)))
    start, end = (segments[segment] - spots[cell, None]).transpose(1, 0, 2)
    rises = (end[:, 1] > 0).astype(int) - (start[:, 1] > 0)
    crossed = rises * (rises * cross(start, end) > 0)  # by a ray from the spot along +x
    winding = np.bincount(cell, crossed * (1 if counts is None else counts[segment]), len(cells))
    return shapely.union_all(cells[winding % 2 == 1 if counts is None else winding != 0])


def _tidy(geometry: shapely.Geometry) -> Shape:
    geometry = shapely.simplify(shapely.normalize(shapely.set_precision(geometry, 0)), _STRAIGHT)
    # Growing and shrinking it heals the hairline cracks between bodies that touch.
    for step in (_STRAIGHT, -_STRAIGHT):
        geometry = shapely.buffer(geometry, step, join_style="mitre")
    parts = shapely.get_parts(shapely.simplify(shapely.normalize(geometry), _STRAIGHT))
    parts = parts[shapely.area(parts) > 1e-14]
    if not len(parts):
        raise InvalidInput("encloses no area. It must be a solid there, with z up")
    if (count := shapely.get_num_coordinates(parts).sum()) > limits.VERTICES:
        raise InvalidInput(f"has an outline of {count:,} vertices, past {limits.VERTICES:,}")
    return Shape(shapely.normalize(parts[0] if len(parts) == 1 else shapely.multipolygons(parts)))
