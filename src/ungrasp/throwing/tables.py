"""The tables of a throw file."""

import re
from collections.abc import Callable
from typing import Annotated, Any
from unicodedata import digit

from pydantic import PlainValidator

from ungrasp.world import limits, units
from ungrasp.world.errors import InvalidInput
from ungrasp.world.section import Section
from ungrasp.world.values import Flag, Name, Number, Range, coordinate, is_list, row, rows

_POWER = re.compile(
    r"(.*?\d\.?)\s*([^\W\d]+)\s*([/*·\s])\s*([^\W\d²³]+)\s*(?:(?:\^|\*\*)?([23²³]))?"
)


def _compound(first: str, second: str, power: int, spelt: str) -> Callable[[Any], float]:
    """Parses a quantity in `first` times `second` to a `power`, such as "20 m/s^2"."""

    def parse(value: Any) -> float:
        if not isinstance(value, str) or not any(map(str.isalpha, value)):
            return units.to_si(value, "")
        match = _POWER.fullmatch(value.strip()[:80])
        if not match or (-1 if match[3] == "/" else 1) * digit(match[5] or "1") != power:
            raise InvalidInput(f'must be a number in {spelt}, or a string such as "2 {spelt}"')
        return (
            units.to_si(f"{match[1]} {match[2]}", first) * units.factor(match[4], second) ** power
        )

    return parse


def _range(number: Number) -> PlainValidator:
    pair = row("one number, or [low, high]", number, number)
    return PlainValidator(lambda v: Range(*sorted(pair(v) if is_list(v) else [number(v)] * 2)))


_near, _angle = Number("m", -3.0, 3.0), Number("rad", -13.0, 13.0)
_time, _force = Number("s", -300.0, 300.0), Number("N", 0.0, 1e5)
_point = row("[x, z]", _near, _near)
Length = Annotated[float, PlainValidator(Number("m", 1e-4, 3.0))]
Place = Annotated[float, PlainValidator(Number("m", -100.0, 100.0))]
Angle = Annotated[float, PlainValidator(_angle)]
Moment = Annotated[float, PlainValidator(Number("s", 0.0, 5.0))]
Speed = Annotated[float, PlainValidator(Number("m/s", -30.0, 30.0))]
Plain = Annotated[float, PlainValidator(Number("", 0.0, 1e7))]
Point = Annotated[tuple[float, float], PlainValidator(_point)]
Pose = Annotated[
    tuple[float, ...], PlainValidator(row("[x, z, angle]", coordinate, coordinate, _angle))
]


class BodyTable(Section):
    mass: Annotated[float, PlainValidator(Number("kg", 1e-5, 100.0))] | None = None
    readings: Name | None = None
    empty: Name | None = None
    sensor: Point | None = None
    length: Length | None = None
    thickness: Length | None = None
    outline: Annotated[Any, PlainValidator(rows("points [x, z]", _point, 3, limits.VERTICES))] = (
        None
    )
    mesh: Name | None = None
    mesh_unit: Name | None = None
    grasp: Point | None = None
    inertia: Annotated[float, PlainValidator(_compound("kg", "m", 2, "kg m^2"))] | None = None
    offset: Annotated[Range, _range(_near)] | None = None
    com: Point | None = None
    drag: Annotated[float, PlainValidator(_compound("kg", "m", -1, "kg/m"))] = 0.0


class GripTable(Section):
    friction: Annotated[Range, _range(Number("", 1e-3, 10.0))]
    patch_radius: Annotated[Range, _range(Number("m", 1e-5, 0.25))]
    times: Annotated[Any, PlainValidator(rows("times", _time, 2, 100_000))] = None
    forces: Annotated[Any, PlainValidator(rows("forces", _force, 2, 100_000))] = None
    curve: Name | None = None
    pads: Plain = 2
    pressure_factor: Plain = 0.6
    delay: Moment = 0.0
    jitter: Moment = 0.0


class LimitsTable(Section):
    speed: Speed
    acceleration: Annotated[float, PlainValidator(_compound("m", "s", -2, "m/s^2"))]
    turn_rate: Annotated[float, PlainValidator(_compound("rad", "s", -1, "rad/s"))]
    workspace: Annotated[
        Any, PlainValidator(row("[x min, z min, x max, z max]", *[coordinate] * 4))
    ]
    tilt: Angle | None = None
    jerk: Annotated[float, PlainValidator(_compound("m", "s", -3, "m/s^3"))] | None = None
    turn_acceleration: (
        Annotated[float, PlainValidator(_compound("rad", "s", -2, "rad/s^2"))] | None
    ) = None
    clearance: Length | None = None
    palm: Annotated[Any, PlainValidator(row("[x, z, radius]", _near, _near, _near))] = None


class TargetTable(Section):
    x: Place
    z: Place
    half_width: Length
    angle: Angle | None = None
    angle_tolerance: Angle | None = None
    speed: Speed | None = None


class HandTable(Section):
    path: Name | None = None
    open_at: Annotated[float, PlainValidator(Number("s", -1e11, 1e11))] | None = None
    smooth: Moment | None = None
    place: Flag = False
    gap: Length | None = None
    start: Pose | None = None
    end: Pose | None = None


class PlaneTable(Section):
    origin: Annotated[Any, PlainValidator(row("[x, y, z]", *[coordinate] * 3))] = (0.0, 0.0, 0.0)
    heading: Angle = 0.0


class ThrowFile(Section):
    body: BodyTable
    grip: GripTable
    limits: LimitsTable | None = None
    target: TargetTable | None = None
    hand: HandTable | None = None
    plane: PlaneTable | None = None
