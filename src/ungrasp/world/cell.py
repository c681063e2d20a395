"""The fixed parts of a scene: the table, the tools, the camera and the task's settings."""

import math
from itertools import pairwise
from typing import Annotated, Self

import shapely
from pydantic import Field, PlainValidator, model_validator

from ungrasp.world import limits
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.region import Region, check_size
from ungrasp.world.section import Section
from ungrasp.world.shape import Shape, circle_ring
from ungrasp.world.surfaces import SURFACES
from ungrasp.world.tools import Tool
from ungrasp.world.values import (
    Duration,
    Flag,
    Friction,
    Name,
    Number,
    Range,
    coordinate,
    row,
    rows,
)


def _surface(value: object) -> str:
    if not isinstance(value, str) or value.strip().lower() not in SURFACES:
        raise InvalidInput(f"must be one of {', '.join(SURFACES)}; for another, give `friction`")
    return value.strip().lower()


_VACUUM = 60e3
"""Pascals. What a small ejector holds on a smooth face."""

_Pair = tuple[float, float]
_bounds = row("[x min, y min, x max, y max]", *[coordinate] * 4)
_tier = row("[height, radius]", Number("m", 0, 3), Number("m", 1e-4, 1))
_noise = row("[position, angle]", Number("m", 0, 0.05), Number("rad", 0, 0.5))
_tolerance = row("[position, angle]", Number("m", 1e-6, 0.5), Number("rad", 1e-6, 3.2))
_body = row("[along the stroke, across it]", Number("m", 1e-3, 2), Number("m", 1e-3, 2))
_finger = row("[width, thickness]", Number("m", 1e-4, 0.5), Number("m", 1e-4, 0.5))


class Table(Section):
    """A flat, level table. Give either `friction` or `surface`.

    Attributes:
        friction: Against the objects: one number, or a range.
        surface: The name of a preset, measured with a steel part.
        bounds: (x min, y min, x max, y max). Beyond them is a drop.
        frame: The name of the frame that all poses and strokes are in.
    """

    friction: Friction | None = None
    surface: Annotated[str, PlainValidator(_surface)] | None = None
    bounds: Annotated[tuple[float, float, float, float], PlainValidator(_bounds)] | None = None
    frame: Name = "table"

    @property
    def friction_range(self) -> Range:
        return self.friction or SURFACES[self.surface or ""].friction

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.friction is None and self.surface is None:
            presets = f"Or name a `surface`: {', '.join(SURFACES)}"
            raise BadValue("friction", None, f"is required: a number or [low, high]. {presets}")
        if self.friction and self.surface:
            raise BadValue("surface", self.surface, "give either `surface` or `friction`")
        if self.bounds:
            x0, y0, x1, y1 = self.bounds
            if x0 >= x1 or y0 >= y1:
                allowed = "must be [x min, y min, x max, y max], with each min under its max"
                raise BadValue("bounds", self.bounds, allowed)
            check_size("bounds", self.bounds, max(x1 - x0, y1 - y0), limits.TABLE_SIZE)
        return self


class Pusher(Section):
    """An upright tool, and the arm that carries it.

    Attributes:
        tool: By default, a round tip.
        radius: Of the tip; or of each fingertip, a hook's pin, a pad or a cup.
        friction: Against the objects: one number, or a range.
        min_height: The lowest contact that it can make; by default, `radius` plus 2 mm.
        max_speed: m/s.
        max_force: N.
        can_lift: If false, it travels round things, in the plane.
        lift_time: Seconds to lift, travel and lower.
        stop_time: Seconds to stop and look after a stroke.
        reach: Where the tip's centre can go, in the table's frame; by default, anywhere.
        body: (height, radius) pairs: from that height above the tip's centre, up to the next
            pair's, the tool is that wide. Under the first it is no wider than the tip.
    """

    tool: Tool = Field(default_factory=Tool)
    radius: Annotated[float, PlainValidator(Number("m", 1e-4, 0.25))] = 0.005
    friction: Friction = Range(0.3, 0.3)
    min_height: Annotated[float, PlainValidator(Number("m", 0, 1))] | None = None
    max_speed: Annotated[float, PlainValidator(Number("m/s", 1e-4, limits.SPEED))] = 0.05
    max_force: Annotated[float, PlainValidator(Number("N", 1e-3, 1e5))] = 50.0
    can_lift: Flag = True
    lift_time: Duration = 2.0
    stop_time: Duration = 0.3
    reach: Region | None = None
    body: Annotated[
        tuple[_Pair, ...], PlainValidator(rows("[height, radius] pairs", _tier, 0, 100))
    ] = ()

    @property
    def lowest_contact(self) -> float:
        return self.radius + 0.002 if self.min_height is None else self.min_height

    @property
    def underside(self) -> float:
        """How far the tool reaches under the point that follows a stroke."""
        if self.tool.kind == "blade":  # a little, but never down to the table
            return min(0.002, self.lowest_contact / 2)
        return 0.0 if self.tool.holds else self.radius

    def force_limit(self, need: float) -> float:
        """A stroke's `max_force`, if it can need up to `need` newtons: ample, but never a crush."""
        return min(self.max_force, 3 * need + 20)

    @property
    def tips(self) -> tuple[_Pair, ...]:
        """The centres of the tool's round parts, in its own frame. A blade has none."""
        if self.tool.kind == "fingers":
            return (0.0, -self.tool.spacing / 2), (0.0, self.tool.spacing / 2)
        return ((0.0, 0.0),) if self.tool.is_round else ()

    @property
    def footprint(self) -> Shape:
        """The tool at the height of contact, in its own frame."""
        if not self.tips:
            x, y = self.tool.thickness / 2, self.tool.width / 2
            return Shape(shapely.box(-x, -y, x, y))
        discs = [shapely.Polygon(circle_ring(self.radius) + tip) for tip in self.tips]
        return Shape(shapely.union_all(discs))

    @property
    def max_suction(self) -> float:
        """The most that the tool can pull by suction, in newtons."""
        if self.tool.kind != "suction":
            return 0.0
        return self.tool.max_suction or _VACUUM * math.pi * self.radius**2

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tool.kind == "fingers" and self.tool.spacing < 2 * self.radius:
            allowed = f"is between centres, so it must be at least {2 * self.radius:g} m"
            raise BadValue("tool.spacing", self.tool.spacing, allowed)
        if any(lower[0] >= upper[0] for lower, upper in pairwise(self.body)):
            raise BadValue("body", self.body, "must be [height, radius] pairs, with heights rising")
        return self


class Camera(Section):
    """Whatever measures the objects' poses.

    Attributes:
        noise: Standard deviations of a position's coordinates and of an angle.
        delay: The oldest that a pose without a time may be, in seconds.
        period: Seconds between frames.
    """

    noise: Annotated[_Pair, PlainValidator(_noise)] = (0.0003, 0.005)
    delay: Duration = 0.3
    period: Duration = 0.1


class Task(Section):
    """What counts as done, and as safe.

    Attributes:
        tolerance: On the position of the object's origin, and on its angle.
        safety_factor: Divides the tipping height.
        target: The object to make graspable; by default, any.
    """

    tolerance: Annotated[_Pair, PlainValidator(_tolerance)] = (0.002, 0.035)
    safety_factor: Annotated[float, PlainValidator(Number("", 1, 100))] = 1.5
    target: Name | None = None


class Gripper(Section):
    """A parallel gripper.

    Attributes:
        stroke: Its widest opening.
        finger: A finger's width along the face, and its thickness.
        finger_length: From a fingertip up to the body.
        body: Its size along the stroke, and across it.
        payload: The heaviest object, in kilograms.
        force: With which each finger squeezes, in newtons.
        friction: Of the fingers, on the objects.
    """

    stroke: Annotated[float, PlainValidator(Number("m", 1e-3, 2))] = 0.085
    finger: Annotated[_Pair, PlainValidator(_finger)] = (0.022, 0.012)
    finger_length: Annotated[float, PlainValidator(Number("m", 1e-3, 1))] = 0.06
    body: Annotated[_Pair, PlainValidator(_body)] = (0.13, 0.075)
    payload: Annotated[float, PlainValidator(Number("kg", 1e-6, 1e4))] = 5.0
    force: Annotated[float, PlainValidator(Number("N", 1e-3, 1e5))] = 100.0
    friction: Friction = Range(0.5, 0.5)
