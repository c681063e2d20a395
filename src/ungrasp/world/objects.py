"""The things that stand on the table: objects, which move, and obstacles, which do not."""

from functools import cached_property
from operator import attrgetter
from typing import Annotated, ClassVar, Self

import numpy as np
import shapely
from pydantic import PlainValidator, model_validator

from ungrasp.world import limits, units
from ungrasp.world.arrays import Array, frozen
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.mesh import UPS, Mesh
from ungrasp.world.region import Region, check_size
from ungrasp.world.shape import Shape, convex_hull
from ungrasp.world.values import (
    Flag,
    Friction,
    Height,
    Name,
    Number,
    Placement,
    coordinate,
    point,
    row,
    rows,
)


def _mesh(value: object) -> Mesh:
    if not isinstance(value, Mesh):
        raise InvalidInput("must be a file's name in a scene file, or ungrasp.load_mesh(path)")
    return value


def _length_unit(value: object) -> str:
    units.factor(str(value).strip(), "m")
    return str(value).strip()


def _up(value: object) -> str:
    if (axis := str(value).strip().lower().removeprefix("+")) not in UPS:
        raise InvalidInput('must be "x", "y" or "z", or one of those after a minus sign')
    return axis


def _origin(value: object) -> str:
    if (word := str(value).strip().lower().replace("center", "centre")) not in ("file", "centre"):
        raise InvalidInput('must be "file" or "centre"')
    return word


def _count(value: object) -> int:
    number = Number("", 1, 360)(value)
    if not number.is_integer():
        raise InvalidInput("must be a whole number from 1 to 360")
    return int(number)


_MESH_KEYS = ("mesh_unit", "mesh_up", "mesh_origin")
_WIDEST = limits.OBJECT_SIZE[1]
_com = row("[x, y] or [x, y, z]", coordinate, coordinate, Number("m", 0, _WIDEST), optional=1)
_feet = rows("[x, y] points", point, 3, limits.FEET)


class Obstacle(Region):
    """A fixed prism, such as a wall. Its shape is in the table's frame.

    Attributes:
        height: Above the table.
        friction: Against objects; by default, the pusher's.
    """

    SIZE: ClassVar[tuple[float, float]] = limits.OBSTACLE_SIZE

    height: Height
    friction: Friction | None = None


class Object(Region):
    """A rigid part. Its shape, feet, base and centre of mass are in its own frame.

    The fields hold what was given, and docs/scene-file.md describes each. The properties fill
    in the defaults.
    """

    KINDS: ClassVar[tuple[str, ...]] = (*Region.KINDS, "mesh")
    SIZE: ClassVar[tuple[float, float]] = limits.OBJECT_SIZE

    name: Name
    mesh: Annotated[Mesh, PlainValidator(_mesh)] | None = None
    mesh_unit: Annotated[str, PlainValidator(_length_unit)] | None = None
    mesh_up: Annotated[str, PlainValidator(_up)] | None = None
    mesh_origin: Annotated[str, PlainValidator(_origin)] | None = None
    height: Height | None = None
    mass: Annotated[float, PlainValidator(Number("kg", 1e-6, 1e4))]
    com: Annotated[tuple[float, ...], PlainValidator(_com)] | None = None
    com_uncertainty: Annotated[float, PlainValidator(Number("m", 0, 1))] | None = None
    base: Region | None = None
    feet: Annotated[tuple[tuple[float, float], ...], PlainValidator(_feet)] | None = None
    table_friction: Friction | None = None
    pusher_friction: Friction | None = None
    friction_length: Annotated[float, PlainValidator(Number("m", 1e-4, _WIDEST))] | None = None
    max_press: Annotated[float, PlainValidator(Number("N", 0, 1e5))] | None = None
    symmetry: Annotated[int, PlainValidator(_count)] = 1
    pose: Placement | None = None
    goal: Placement | None = None
    fragile: Flag = False
    may_topple: Flag = False
    keep_still: Flag = False
    may_be_hidden: Flag = False

    @cached_property
    def solid(self) -> Mesh | None:
        """The mesh, in metres and standing on z = 0."""
        return self.mesh.standing(*self._stance) if self.mesh else None

    @cached_property
    def mesh_frame(self) -> Array:
        """(4, 4) The object's frame in that of its mesh's file, in metres.

        From a tracker's pose of the mesh, the object's is `pose @ mesh_frame`.
        """
        scale, up, centred = self._stance
        frame = self.mesh.stance(up, centred) if self.mesh else np.eye(4)
        frame[:3, 3] *= scale
        return frozen(frame)

    @property
    def far_origin(self) -> str:
        """A sentence of advice if a mesh's origin is well away from it, and else nothing."""
        if not self.mesh or self.mesh_origin:
            return ""
        distance = float(np.hypot(*self.centre_of_mass[:2]))
        if distance <= np.hypot(*np.ptp(self.shape.hull, axis=0)):
            return ""
        return (
            f"Poses, goals and the tolerance are for the mesh's origin, {distance * 1000:.0f} mm"
            ' from the part. To put that under it, set mesh_origin = "centre"'
        )

    @property
    def _stance(self) -> tuple[float, str, bool]:
        scale = units.factor(self.mesh_unit, "m") if self.mesh_unit else 1.0
        return scale, self.mesh_up or "z", self.mesh_origin == "centre"

    @property
    def top(self) -> float:
        """The object's height."""
        return self.solid.height if self.solid else self.height or 0.0

    @cached_property
    def footprint(self) -> Shape:
        """All of the object, seen from above: its shape, and any base that sticks out."""
        if self.base is None or self.shape.geometry.covers(self.base.shape.geometry):
            return self.shape
        return Shape(shapely.union(self.shape.geometry, self.base.shape.geometry))

    @cached_property
    def base_shape(self) -> Shape:
        """The shape that faces the table, and carries the weight unless there are `feet`."""
        if self.base:
            return self.base.shape
        with keyed("mesh", self.mesh):
            return self.solid.sole if self.solid else self.shape

    @cached_property
    def support_hull(self) -> Array:
        """Vertices (V, 2), anticlockwise, of the convex hull of all that touches the table."""
        return convex_hull(self.feet) if self.feet else self.base_shape.hull

    @cached_property
    def centre_of_mass(self) -> Array:
        """(x, y, z): `com`, completed as for an even density."""
        even = self.solid.centre_of_mass if self.solid else None
        default = (*self.shape.centroid, self.top / 2) if even is None else even
        given = self.com or ()
        return frozen([*given, *default[len(given) :]])

    @property
    def com_spread(self) -> float:
        """How far the true centre of mass may lie from `centre_of_mass`, in the plane."""
        if self.com_uncertainty is not None:
            return self.com_uncertainty
        return 0.0 if self.com else 0.2 * self.base_shape.equal_area_radius

    @property
    def is_round(self) -> bool:
        """Whether it is a disc or a ring, whose angle does not count."""
        circles = [region.shape.circle for region in (self, *self.holes)]
        return all(circle and circle[:2] == self.at for circle in circles)

    def section(self, height: float) -> Shape:
        """What a pusher meets at `height`: a mesh's cross-section, or else the shape."""
        with keyed("mesh", self.mesh):
            return self.solid.section(height) if self.solid else self.shape

    def _build_shape(self) -> Shape:
        if self.solid is None:
            return super()._build_shape()
        if self.holes or any(self.at):
            raise BadValue("mesh", self.mesh, "cannot take `holes` or `at`: model them in it")
        size = max(map(np.ptp, self.solid.vertices.T))
        if not self.SIZE[0] <= size <= self.SIZE[1]:
            allowed = f"is {size:.4g} m across, and must be {self.SIZE[0]:g} to {_WIDEST:g} m"
            fix = "Check mesh_unit" if self.mesh_unit else 'Set its unit, as in mesh_unit = "mm"'
            raise BadValue("mesh", self.mesh, f"{allowed}. {fix}")
        if np.abs(self.solid.vertices).max() > limits.COORDINATE:
            allowed = f"lies over {limits.COORDINATE:g} m from its origin"
            raise BadValue("mesh", self.mesh, f'{allowed}. Set mesh_origin = "centre"')
        with keyed("mesh", self.mesh):
            return self.solid.silhouette

    @model_validator(mode="after")
    def _check_body(self) -> Self:
        if self.solid:
            self._check_mesh(self.solid)
        elif key := next((key for key in _MESH_KEYS if getattr(self, key)), None):
            raise BadValue(key, getattr(self, key), "is only for an object with a `mesh`")
        elif self.height is None:
            raise BadValue("height", None, "is required, unless the object has a `mesh`")
        self._check_support()
        return self

    def _check_mesh(self, solid: Mesh) -> None:
        if self.height and abs(self.height - solid.height) > 5e-4 + 0.02 * solid.height:
            allowed = f"the mesh is {solid.height:.4g} m high. Check mesh_unit and mesh_up"
            raise BadValue("height", self.height, f"{allowed}, or leave `height` out")
        with keyed("mesh", self.mesh):
            even = solid.centre_of_mass
        if even is None and self.com is None:
            allowed = "is not a closed surface, so it gives no centre of mass"
            raise BadValue("mesh", self.mesh, f"{allowed}. Close it, or give `com`")

    def _check_support(self) -> None:
        if len(self.support_hull) < 3:
            raise BadValue("feet", self.feet, "must not all be in one line")
        if self.feet or self.base:
            span = np.ptp(np.concatenate([self.support_hull, self.shape.hull]), axis=0).max()
            key = "feet" if self.feet or not self.base else f"base.{self.base.kind}"
            check_size(key, attrgetter(key)(self), span, self.SIZE)
        x, y, z = self.centre_of_mass + 0.0
        if not shapely.contains_xy(shapely.Polygon(self.support_hull), x, y):
            hull = self.support_hull.round(7) + 0.0
            (x0, y0), (x1, y1) = hull.min(axis=0), hull.max(axis=0)
            upright = ". If the mesh does not have z up, set mesh_up" if self.mesh else ""
            raise BadValue(
                "com",
                self.com,
                f"the centre of mass, ({x:.4g}, {y:.4g}), must lie inside the support's convex"
                f" hull, or the object would fall. The support spans x from {x0:.4g} to {x1:.4g}"
                f" and y from {y0:.4g} to {y1:.4g} m{upright}",
            )
        if z > self.top:
            raise BadValue("com", self.com, f"z must be from 0 to the height, {self.top:g} m")
