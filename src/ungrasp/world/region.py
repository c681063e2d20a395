"""A flat shape as a scene spells it: a box, a disc, a ring or an outline, with holes."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import shapely
from pydantic import PlainValidator, model_validator

from ungrasp.world import limits
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.section import Section
from ungrasp.world.shape import Shape, circle_ring, corners
from ungrasp.world.units import to_si
from ungrasp.world.values import Number, Point, at_most, is_list, row, rows


def _size(value: object) -> float:
    """Any positive length that can be drawn. The whole shape's size is judged afterwards."""
    if not 1e-6 <= (size := to_si(value, "m")) <= 1e6:
        raise InvalidInput("must be a positive length" if size <= 0 else "must be 1 µm to 100 m")
    return size


_Box = Annotated[tuple[float, float], PlainValidator(row("[x size, y size]", _size, _size))]
_Ring = Annotated[tuple[float, float], PlainValidator(row("[inner, outer] radii", _size, _size))]
_far = Number("m", -1e6, 1e6)
_Outline = Annotated[
    tuple[tuple[float, float], ...],
    PlainValidator(rows("[x, y] points", row("[x, y]", _far, _far), 3, limits.VERTICES)),
]


def check_size(key: str, value: object, size: float, allowed: tuple[float, float]) -> None:
    """Refuse a shape that is `size` across, if that is outside `allowed`."""
    if not allowed[0] <= size <= allowed[1]:
        advice = f"is {size:.4g} m across, and must be {allowed[0]:g} to {allowed[1]:g} m"
        if size > allowed[1]:
            advice += '. A bare number is in metres: for millimetres, write a string like "80 mm"'
        raise BadValue(key, value, advice)


class Region(Section):
    """A flat shape. Give one of `box`, `disc`, `ring` and `outline`.

    Wherever a scene takes a region, a bare list of points stands for its outline.

    Attributes:
        box: Full sizes along x and y.
        disc: The radius.
        ring: The inner and the outer radius.
        outline: Vertices, in either direction, closed or open.
        at: Shifts the shape, but not its holes. A box, disc or ring is centred there.
        holes: Regions cut right through, each wholly inside the shape.
    """

    KINDS: ClassVar[tuple[str, ...]] = ("box", "disc", "ring", "outline")
    SIZE: ClassVar[tuple[float, float]] = (1e-6, limits.TABLE_SIZE[1])

    box: _Box | None = None
    disc: Annotated[float, PlainValidator(_size)] | None = None
    ring: _Ring | None = None
    outline: _Outline | None = None
    at: Point = (0.0, 0.0)
    holes: Annotated[tuple["Region", ...], at_most(limits.HOLES)] = ()

    @model_validator(mode="before")
    @classmethod
    def _bare_outline(cls, values: Any) -> Any:
        if cls is not Region or isinstance(values, Mapping | Region):
            return values
        if not is_list(values) or not all(map(is_list, values[:1])):
            raise InvalidInput("must be a list of [x, y] points, or a table like { disc = 0.02 }")
        return {"outline": values}

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        given = [kind for kind in self.KINDS if getattr(self, kind) is not None]
        if len(given) != 1:
            found = " and ".join(given) or "none"
            raise BadValue("", None, f"needs exactly one of {', '.join(self.KINDS)}; has {found}")
        check_size(self.kind, getattr(self, self.kind), self.shape.size, self.SIZE)
        if np.abs(self.shape.centroid).max() > limits.COORDINATE:
            allowed = f"must lie within {limits.COORDINATE:g} m of the origin"
            raise BadValue(self.kind, getattr(self, self.kind), allowed)
        return self

    @property
    def kind(self) -> str:
        """The key that gives the shape."""
        return next(kind for kind in self.KINDS if getattr(self, kind) is not None)

    @cached_property
    def shape(self) -> Shape:
        return self._build_shape()

    def _build_shape(self) -> Shape:
        radius = self.ring[1] if self.ring else self.disc
        if radius:
            edge = circle_ring(radius)
        elif self.box:
            edge = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * self.box / 2
        else:
            edge = corners(self.outline or ())
        if len(edge) < 3:
            raise BadValue("outline", self.outline, "needs three points that are not in one line")
        edge = edge + self.at
        _check_polygon(shapely.Polygon(edge), "outline", self.outline, "must not cross itself")

        holes = [circle_ring(self.ring[0]) + self.at] if self.ring else []
        if self.ring and self.ring[0] >= self.ring[1]:
            raise BadValue("ring", self.ring, "must be [inner, outer], the inner the smaller")
        if any(len(hole.shape.rings) > 1 for hole in self.holes):
            raise BadValue("holes", None, "a hole cannot be a ring, or have holes of its own")
        holes += self._hole_rings(limits.VERTICES - len(edge) - sum(map(len, holes)))
        if (count := len(edge) + sum(map(len, holes))) > limits.VERTICES:
            most = f"a shape may have {limits.VERTICES:,} vertices in all; this has {count:,}"
            raise BadValue("holes", None, most)
        polygon = shapely.Polygon(edge, holes)
        if self.holes:
            spelt = [getattr(hole, hole.kind) for hole in self.holes]
            _check_polygon(polygon, "holes", spelt, "must lie inside the outline, and apart")
        return Shape(shapely.normalize(polygon), (*self.at, radius) if radius else None)

    def _hole_rings(self, room: int) -> list[Array]:
        """The holes' vertices. Round holes get fewer each, where that makes them fit in `room`."""
        for stride in (1, 2, 4, 10, 20, 45):
            rings = [h.shape.rings[0][:: stride if h.shape.circle else 1] for h in self.holes]
            if sum(map(len, rings)) <= room:
                break
        return rings


def _check_polygon(polygon: shapely.Polygon, key: str, value: object, allowed: str) -> None:
    if not polygon.is_valid:
        spot = re.search(r"\[(\S+) (\S+)\]", shapely.is_valid_reason(polygon))
        near = f"; see near ({float(spot[1]):.4g}, {float(spot[2]):.4g})" if spot else ""
        raise BadValue(key, value, allowed + near)
