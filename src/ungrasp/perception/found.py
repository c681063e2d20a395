"""A part that has been seen, and the object that it makes."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import shapely

from ungrasp.perception.polishing import polish
from ungrasp.world.arrays import Array, frozen
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, to_object, wrap
from ungrasp.world.shape import Shape, circle_ring

_ALIKE, _SPECK, _ROUGHER = 1.5, 4.0, 1.6
"""Outlines cannot be told apart if, beyond this many cells of thickness, they differ by no more
than this many square cells. A top that is not flat is seen this much less sharply."""
_FACETED = 0.2
"""Cells by which an outline may differ from a circle, in the mean, before flats are looked for."""
_ORDERS = range(12, 1, -1)


@dataclass(frozen=True, eq=False)
class Found:
    """One part, as `find_parts` saw it.

    Attributes:
        shape: Its outline and holes, in its own frame. The origin is the centroid, and the x axis
            lies along the longer side of the least box round it.
        pose: (x, y, theta) of that frame.
        height: Of its top.
        symmetry: How many turns leave the outline looking the same.
        flat: Whether its top is flat. If not, the outline is rougher.
        resolution: How far apart the camera's points were, there.
        doubt: Why the outline may not be the whole part's; or empty.
    """

    shape: Shape = field(repr=False)
    pose: Array
    height: float
    symmetry: int
    flat: bool
    resolution: float
    doubt: str

    @classmethod
    def of(
        cls, outline: shapely.Polygon, height: float, flat: bool, cell: float, doubt: str
    ) -> Self:
        """From an outline in the table's frame."""
        sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(outline))[:3], axis=0)
        x, y = sides[np.hypot(*sides.T).argmax()]
        pose = np.append(outline.centroid.coords[0], wrap(np.arctan2(y, x), np.pi))
        shape = Shape(shapely.transform(outline, lambda points: to_object(pose, points).round(6)))
        blur = cell if flat else _ROUGHER * cell
        if circle := _as_circle(shape, blur):
            return cls(circle, frozen(pose * (1, 1, 0)), height, 1, flat, cell, doubt)
        if (order := next((n for n in _ORDERS if _repeats(shape, n, blur)), 1)) > 1:
            shape = _symmetric(shape, order, cell)
        return cls(shape, frozen(pose), height, order, flat, cell, doubt)

    @property
    def footprint(self) -> shapely.Geometry:
        """The outline in the table's frame."""
        return self.shape.placed(self.pose)

    def as_object(self, name: str, mass: float | str, **keys: Any) -> Object:
        """The object, at its pose. No camera gives a mass, so guess high. `keys` are any others.

        A `symmetry` that noise had hidden is made exact.

        Raises:
            Declined: If there is a `doubt`.
        """
        if self.doubt:
            x, y = self.pose[:2] * 1000
            raise Declined(f"the outline at ({x:.0f}, {y:.0f}) mm is not sure: {self.doubt}")
        shape, order = self.shape, keys.get("symmetry", 1)
        stated = isinstance(order, int) and 1 < order <= 360 and order != self.symmetry
        if stated and not shape.circle and _repeats(shape, order, 3 * self.resolution):
            shape = _symmetric(shape, order, self.resolution)
        outer, *holes = shape.rings
        own: dict[str, Any] = {"outline": outer} | ({"holes": holes} if holes else {})
        if self.shape.circle:
            radius = self.shape.circle[2]
            inner = [round(float(np.hypot(*hole[0])), 6) for hole in holes]
            own = {"ring": (*inner, radius)} if holes else {"disc": radius}
        own |= {"height": round(self.height, 5), "pose": self.pose.round(6)}
        own |= {"symmetry": self.symmetry} if self.symmetry > 1 else {}
        return Object(name=name, mass=mass, **own | keys)  # type: ignore[arg-type]


def _alike(shape: Shape, other: shapely.Geometry, cell: float) -> bool:
    """Corners are seen less well than faces, so it is a difference's thickness that counts."""
    differ = shapely.symmetric_difference(shape.geometry, other)
    thin = differ.area < 0.5 * cell * shape.geometry.length
    return bool(thin and differ.buffer(-_ALIKE * cell / 2, quad_segs=2).area < _SPECK * cell**2)


def _repeats(shape: Shape, order: int, cell: float) -> bool:
    """Every turn counts: a ninth leaves an octagon much as it was, and four ninths do not."""
    turns = 2 * np.pi * np.arange(1, order // 2 + 1) / order
    return all(_alike(shape, shape.placed((0, 0, turn)), cell) for turn in turns)


def _symmetric(shape: Shape, order: int, cell: float) -> Shape:
    """The mean of the outline's turns, made exactly symmetric, as a task requires."""
    turns = np.outer(np.arange(order), (0, 0, 2 * np.pi / order))
    rims = shapely.boundary(shape.placed(turns))[:, None]

    def mean(points: Array) -> Array:
        ends = shapely.get_point(shapely.shortest_line(rims, shapely.points(points)), 0)
        return np.asarray(shapely.get_coordinates(ends).reshape(order, -1, 2).mean(axis=0))

    fair = polish(shapely.transform(shape.geometry.segmentize(cell), mean), cell)
    copies = shapely.make_valid(Shape(fair).placed(turns), method="structure")
    joined = shapely.union_all(copies).simplify(cell / 50)
    return Shape(shapely.set_precision(joined, 1e-6))


def _as_circle(shape: Shape, cell: float) -> Shape | None:
    """A disc or a ring, if it is one."""
    radii = [round(np.sqrt(shapely.Polygon(each).area / np.pi), 6) for each in shape.rings]
    if len(radii) > 2:
        return None
    rough = [radius * heading(np.arange(90) * np.pi / 45) for radius in radii]
    if not _alike(shape, disc := shapely.Polygon(rough[0], rough[1:]), cell):
        return None
    if (misfit := (shape.geometry ^ disc).area) > _FACETED * cell * disc.length:
        turned = shape.placed([(0, 0, 2 * np.pi / n) for n in _ORDERS if n > 4])
        if shapely.area(shapely.symmetric_difference(shape.geometry, turned)).min() < misfit / 2:
            return None  # a regular polygon, whose flats steer a push
    outer, *inner = map(circle_ring, radii)
    return Shape(shapely.Polygon(outer, inner), (0.0, 0.0, float(radii[0])))
