"""What a view shows of one patch of the table: where a part is, and where none can be.

A tilted camera sees a part's near walls, and not the table behind its far ones. So the rays are
followed to the plane of the part's top, where noise in depth no longer moves them. Those that end
in a thin slab under the top draw that slab's silhouette. The outline is what lies in the silhouette
both at the slab's top, which is right for the far edges, and at its bottom, right for the near.
"""

from collections.abc import Iterator

import contourpy
import numpy as np
import shapely
import shapely.affinity
from numpy.typing import NDArray
from scipy import ndimage

from ungrasp.perception.inputs import Singles
from ungrasp.perception.view import View
from ungrasp.world.arrays import Array

_FINEST, _MOST_CELLS = 2e-4, 500
_BLUR = 0.8
"""In cells, which are as wide as the points are apart."""
_WALLED = 0.1
"""The share of a hole's rays that must be seen to end in it, if few reach the table."""


class Survey:
    """Grids of shares, from 0 to 1, over a box of the plane.

    Args:
        flat: Whether to look for a flat top at `height`. If not, all that is no higher counts,
            and is seen straight from above: that suits any shape, and is less sharp.

    Attributes:
        cell: The grids' spacing, which is about that of the points.
        solid, free, hidden: Where the rays end on the part, pass it, and are stopped above it.
    """

    def __init__(self, view: View, low: Array, high: Array, height: float, flat: bool) -> None:
        slab, self._eye = view.slab(height), view.eye[:2]
        self._sharp = flat and view.has_eye
        under = 0.0 if view.height else height - slab
        self._stretch = (view.eye[2] - height) / (view.eye[2] - under) if self._sharp else 1.0
        self._low = np.minimum(low, self._lifted(low))
        high = np.maximum(high, self._lifted(high))
        rays = view.through(self._low, high, height, height if self._sharp else 0.0)
        z, places = view.z[rays], view.at(rays, height)
        self.cell = max(spacing(places), _FINEST, (high - self._low).max() / _MOST_CELLS)
        self._shape = tuple(np.ceil((high - self._low) / self.cell).astype(int) + 1)
        self._walls = np.zeros((2, 0))
        if self._sharp:
            kinds = np.digitize(z, [min(view.lowest, height - slab), height - slab, height + slab])
        else:
            places, kinds = self._from_above(view, rays, height, flat)
        table, walls, top, above = self._spread(places, kinds)
        # What ends in mid-air just where the table shows is no wall, but a blend of the two depths.
        walls *= np.clip(1 - 5 * table / (table + walls + top + 1e-6), 0, 1)
        counts = np.stack([table + walls, top, above])
        total = counts.sum(axis=0)
        usual = np.median(total[total > 0.3]) if (total > 0.3).any() else 1.0
        least = usual * (0.45 if self._sharp and view.has_table else 0.7 if view.has_table else 0.9)
        self.free, self.solid, self.hidden = counts / np.maximum(total, least)
        if not view.has_table:
            self.free = 1 - self.solid - self.hidden

    def solid_at(self, points: Array) -> Array:
        return np.asarray(np.min(self._at_both_levels(self.solid, points), axis=0))

    def free_at(self, points: Array) -> Array:
        return np.asarray(np.max(self._at_both_levels(self.free, points), axis=0))

    def hidden_at(self, points: Array) -> Array:
        return self._read(self.hidden, points)

    def footprint(self) -> shapely.Geometry:
        """All that is solid. A hole counts only if rays were seen to go into it."""
        pieces = []
        for points, offsets in zip(*self._contours().filled(0.5, 2.0), strict=True):
            outer, *holes = np.split(points, offsets[1:-1])
            if len(outer) > 3:
                pieces.append(shapely.Polygon(outer, [h for h in holes if self._is_open(h)]))
        top = shapely.union_all(shapely.make_valid(pieces, method="structure"))
        bottom = top
        # A mask's slab is the whole part, and a notch may show at any height in between.
        shift = np.hypot(*(shapely.get_coordinates(top) - self._eye).T) * (1 - self._stretch)
        steps = shift.max(initial=0) / self.cell
        for share in np.linspace(1, 0, 1 + int(np.clip(steps, 1, 40)))[:-1]:
            scale = 1 + share * (1 / self._stretch - 1)
            bottom &= shapely.affinity.scale(top, scale, scale, origin=tuple(self._eye))
        return bottom

    def fill_unseen(self, region: shapely.Polygon) -> None:
        """Count as solid all of a region that no ray was seen to pass."""
        nodes = self._low[:, None, None] + self.cell * np.indices(self._shape)
        inside = shapely.contains_xy(region, *nodes)
        self.solid[inside] = np.maximum(self.solid, 1 - self.free)[inside]

    def edges(self) -> tuple[Array, Array]:
        """Points (N, 2), about a cell apart, where a solid is seen to end; and outward normals."""
        found = list(self._edges())
        points, normals = np.concatenate(found, axis=1) if found else np.zeros((2, 0, 2))
        facing = np.sum(normals * (self._eye - points), axis=1) > 0
        beyond = points + normals * self.cell * np.array([1.5, 3.5])[:, None, None]
        real = self._read(self.hidden, beyond).max(axis=0) < 0.15
        passed = self._read(self.free, beyond).max(axis=0) > 0.5
        real &= passed if self._sharp else passed | ~facing  # from above, far edges cast shadows
        points = np.where(facing[:, None], self._eye + (points - self._eye) / self._stretch, points)
        return points[real], normals[real]

    def _edges(self) -> Iterator[Array]:
        for line in self._contours().lines(0.5):
            if len(ring := np.asarray(line)[:-1]) > 12:
                x, y = (np.roll(ring, -2, axis=0) - np.roll(ring, 2, axis=0)).T
                yield np.stack([ring, np.c_[y, -x] / np.maximum(np.hypot(x, y), 1e-9)[:, None]])

    def _contours(self) -> contourpy.ContourGenerator:
        axes = zip(self._low, self._shape, strict=True)
        x, y = (low + self.cell * np.arange(-1, size + 1) for low, size in axes)
        return contourpy.contour_generator(x, y, np.pad(self.solid, 1).T)

    def _is_open(self, ring: Array) -> bool:
        if len(ring) < 12:
            return False
        hole = shapely.Polygon(ring)
        if not len(inside := shapely.get_coordinates(hole.buffer(-self.cell))):
            return False
        # The table may not show through a deep hole, but then its wall does.
        walled = shapely.contains_xy(hole.buffer(self.cell), *self._walls).sum()
        through = np.mean(self._read(self.free, inside) > 0.5)
        return bool(through > 0.3 or walled > _WALLED * hole.area / self.cell**2)

    def _lifted(self, points: Array) -> Array:
        """Where the rays to points at the slab's bottom pass its top."""
        return self._eye + (points - self._eye) * self._stretch

    def _at_both_levels(self, grid: Array, points: Array) -> Array:
        return self._read(grid, np.stack([points, self._lifted(points)]))

    def _read(self, grid: Array, points: Array) -> Array:
        cells = np.moveaxis((points - self._low) / self.cell, -1, 0)
        return np.asarray(ndimage.map_coordinates(grid, cells, order=1))

    def _from_above(
        self, view: View, rays: NDArray[np.intp], height: float, flat: bool
    ) -> tuple[Array, NDArray[np.intp]]:
        """Each point where it truly is, less those on walls, which noise would scatter outwards."""
        z, slab = view.z[rays], view.slab(height)
        above = z > height + slab
        places = view.at(rays, np.where(above, np.float32(height), z))
        level = (
            np.full(len(z), height, "f4") if flat else self._crests(places, np.where(above, 0, z))
        )
        solid = (z > view.lowest) & (z > level - (0.6 if flat else 2) * slab)
        kept = above | solid | (z < view.lowest / 2)
        self._walls = places[:, z < level - slab]
        return places[:, kept], np.where(above, 3, 2 * solid)[kept]

    def _crests(self, places: Array, z: Singles) -> Singles:
        """The greatest height close to each point, but for lone wild ones."""
        cells = np.rint((places - self._low[:, None]) / self.cell).astype(int)
        index, grid = np.ravel_multi_index(cells, self._shape, "clip"), np.zeros(self._shape, "f4")
        np.maximum.at(grid.ravel(), index, z)
        return np.asarray(ndimage.rank_filter(grid, -3, size=5).ravel()[index])

    def _spread(self, places: Array, kinds: NDArray[np.intp]) -> Array:
        """(4, X, Y) How many points about each node are on the table, a wall, the top, or above."""
        (width, depth), (x, y) = self._shape, (places - self._low[:, None]) / self.cell
        inside = (x >= 0) & (x < width - 1) & (y >= 0) & (y < depth - 1)
        (u, i), (v, j) = np.modf(x[inside]), np.modf(y[inside])
        index = ((kinds[inside] * width + i) * depth + j).astype(np.intp)
        counts = sum(
            np.bincount(index + step, a * b, 4 * width * depth)
            for a, across in ((1 - u, 0), (u, depth))
            for b, step in ((1 - v, across), (v, across + 1))
        )
        grids = np.reshape(counts, (4, width, depth)).astype("f4")
        if not self._sharp:  # from above, what is left of a wall is a heap, which would spread
            grids = grids.clip(max=1.15)
        return np.asarray(ndimage.gaussian_filter(grids, _BLUR, axes=(1, 2), truncate=2.5))


def spacing(places: Array) -> float:
    """How far apart points (2, N) are, where there are any."""
    if places.shape[1] < 16:
        return 0.005
    low, extent = places.min(axis=1, keepdims=True), np.ptp(places, axis=1).max() + 1e-6
    boxes = int(np.clip(np.sqrt(places.shape[1] / 40), 2, 24))
    x, y = ((places - low) * (boxes / extent)).astype(np.intp)
    counts = np.bincount(x * (boxes + 1) + y)
    return float(extent / boxes / np.sqrt(np.percentile(counts[counts > 0], 55)))
