"""A known outline, prepared once for matching."""

import numpy as np
import shapely
from scipy import ndimage

from ungrasp.world.arrays import Array, Indices
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.shape import Shape

_CELLS, _SAMPLES = 150, 2500
"""Across the radius, in the grid of nearest edges; and about the number of points that fill it."""
BAND = 0.01
"""Metres outside the outline in which a solid counts against a pose."""


class Template:
    """In a frame whose origin is the outline's centroid.

    Attributes:
        rim, normals: (R, 2) Close points along every edge, and their outward normals.
        samples: (S, 2) A lattice over the outline and a band round it, each point of area `patch`.
        depths: (S,) How far inside the outline each is; negative outside.
        twins: The turns after which it looks much the same, but which `symmetry` does not cover.
    """

    def __init__(self, part: Object) -> None:
        self.part, self.centre = part, part.footprint.centroid
        self.shape = Shape(part.footprint.placed((*-self.centre, 0)))
        self.radius, self.length = self.shape.radius_about((0, 0)), self.shape.geometry.length
        self._cell, self._reach = self.radius / _CELLS, 1.5 * self.radius + BAND
        self.rim, self.normals = _rim(self.shape, self._cell / 2)
        size = int(2 * self._reach / self._cell) + 1
        owners = np.full((size, size), -1)
        owners[self._cells(self.rim)] = np.arange(len(self.rim))
        nearest = ndimage.distance_transform_edt(owners < 0, return_indices=True)[1]
        self._nearest = owners[tuple(nearest)]

        step = min(np.sqrt(self.shape.area / _SAMPLES), max(0.0015, self.radius / 100))
        line = np.arange(-self.radius - BAND, self.radius + BAND, step)
        lattice = rotate(np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2), 0.4)
        depths = self.depth(lattice)
        self.samples, self.depths = lattice[depths > -BAND], depths[depths > -BAND]
        self.patch, self.twins = step**2, self._twins()
        self._stencils: dict[tuple[float, int], tuple[Array, Array, Array]] = {}

    def nearest(self, points: Array) -> Indices:
        """The place in `rim` that is nearest to each of the points (..., 2)."""
        return np.asarray(self._nearest[self._cells(points)])

    def depth(self, points: Array) -> Array:
        apart = np.linalg.norm(points - self.rim[self.nearest(points)], axis=-1)
        shapely.prepare(self.shape.geometry)
        inside = shapely.contains_xy(self.shape.geometry, points[..., 0], points[..., 1])
        return np.asarray(np.where(inside, apart, -apart))

    def stencils(self, step: float, turns: int) -> tuple[Array, Array, Array]:
        """Angles (A,), and at each a grid (A, K, K) of the inside, and one of the band round it."""
        if (step, turns) not in self._stencils:
            count = 1 if self.part.is_round else -(-turns // self.part.symmetry)
            angles, half = np.arange(count) * self.period / count, int(self.radius / step) + 3
            nodes = step * np.moveaxis(np.mgrid[-half : half + 1, -half : half + 1], 0, -1)
            depths = (self.depth(rotate(nodes, -angles[:, None, None])) / step).astype("f4")
            inside = np.clip(depths + 0.5, 0, 1)
            self._stencils = {(step, turns): (angles, inside, np.clip(depths + 2.5, 0, 1) - inside)}
        return self._stencils[step, turns]

    def centred(self, pose: Array) -> Array:
        """The pose of this frame, from that of the object's."""
        return np.append(to_table(pose, self.centre), pose[2])

    def own(self, pose: Array) -> Array:
        """The pose of the object's frame, from that of this one."""
        return np.append(to_table(pose, -self.centre), pose[2])

    @property
    def period(self) -> float:
        return 2 * np.pi / self.part.symmetry

    def _cells(self, points: Array) -> tuple[Indices, Indices]:
        last = int(2 * self._reach / self._cell)
        cells = ((points + self._reach) / self._cell).clip(0, last).astype(np.intp)
        return cells[..., 0], cells[..., 1]

    def _twins(self) -> Array:
        if self.part.is_round:
            return np.zeros(0)
        angles = np.linspace(0, self.period, max(2, 120 // self.part.symmetry), endpoint=False)
        turned = rotate(self.rim[:: 1 + len(self.rim) // 300], angles[:, None])
        apart = np.linalg.norm(turned - self.rim[self.nearest(turned)], axis=-1)
        misfit = np.mean(np.minimum(apart / self.radius, 0.2), axis=1)
        dips = (misfit == ndimage.minimum_filter1d(misfit, 9, mode="wrap")) & (misfit < 0.05)
        return np.asarray(angles[1:][dips[1:]][np.argsort(misfit[1:][dips[1:]])][:11])


def _rim(shape: Shape, step: float) -> tuple[Array, Array]:
    points, normals = [], []
    for ring in shape.rings:
        close = shapely.get_coordinates(shapely.segmentize(shapely.linearrings(ring), step))
        x, y = np.diff(close, axis=0).T
        points.append((close[1:] + close[:-1]) / 2)
        normals.append(np.c_[y, -x] / np.hypot(x, y)[:, None])
    return np.concatenate(points), np.concatenate(normals)
