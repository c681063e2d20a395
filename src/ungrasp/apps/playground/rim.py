"""Places on a part's edge, named by their distance along it."""

import numpy as np
import shapely

from ungrasp.world.arrays import Array
from ungrasp.world.poses import wrap
from ungrasp.world.shape import Shape


class Rim:
    """A shape's outer edge. Distance runs anticlockwise, from the middle of its lowest side."""

    def __init__(self, shape: Shape) -> None:
        self._shape, self._points = shape, np.vstack([shape.rings[0], shape.rings[0][0]])
        self._line = shapely.LineString(self._points)
        self._steps = np.diff(self._points, axis=0)
        self._marks = np.append(0.0, np.cumsum(np.hypot(*self._steps.T)))
        self.length = float(self._marks[-1])
        lowest = int(np.argmin(self._points[:-1, 1] + self._steps[:, 1] / 2))
        self._zero = float(self._marks[lowest : lowest + 2].mean())
        if shape.circle:
            self._zero = float(self._marks[np.argmin(self._points[:, 1])])

    def at(self, along: float) -> tuple[Array, Array]:
        """The point, and the normal into the part."""
        mark = (self._zero + along) % self.length
        edge = min(int(np.searchsorted(self._marks, mark, "right")), len(self._steps)) - 1
        way = self._steps[edge] / np.hypot(*self._steps[edge])
        point = self._points[edge] + (mark - self._marks[edge]) * way
        if self._shape.circle:
            inward = self._shape.circle[:2] - point
            return point, inward / np.hypot(*inward)
        return point, np.array([-way[1], way[0]])

    def along(self, point: Array) -> float:
        """Of the nearest place to a point."""
        return float(wrap(self._line.project(shapely.Point(point)) - self._zero, self.length))

    def nearest(self, point: Array) -> Array:
        """The part's own point, on any of its edges, that is nearest to one outside it."""
        line = shapely.shortest_line(self._shape.geometry, shapely.Point(point))
        return np.asarray(shapely.get_coordinates(line)[0])
