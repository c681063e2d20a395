"""The kinds of value that a scene holds, and the range that each may take."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, PlainValidator

from ungrasp.world import limits
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.units import to_si

Parser = Callable[[Any], Any]


class Range(NamedTuple):
    """All that is known of an uncertain number: it lies between these two."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


@dataclass(frozen=True)
class Number:
    """Parses a quantity, and holds it between `low` and `high`."""

    unit: str
    low: float
    high: float

    def __call__(self, value: object) -> float:
        number = to_si(value, self.unit)
        if self.low <= number <= self.high:
            return number
        allowed = f"must be from {self.low:g} to {self.high:g} {self.unit}".rstrip()
        slip = {"m": "mm", "m/s": "mm/s", "s": "ms", "rad": "deg"}.get(self.unit)
        if slip and abs(number) > self.high and not str(value).rstrip()[-1].isalpha():
            allowed += f'. A bare number is in {self.unit}: for {slip}, write "{number:g} {slip}"'
        raise InvalidInput(allowed)


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _each(parsers: Sequence[Parser], values: Sequence[Any]) -> tuple[Any, ...]:
    parsed = []
    for index, (parse, value) in enumerate(zip(parsers, values, strict=True)):
        try:
            parsed.append(parse(value))
        except BadValue as error:
            raise BadValue(f"[{index}]{error.key}", error.value, error.allowed) from None
        except InvalidInput as error:
            raise BadValue(f"[{index}]", value, str(error)) from None
    return tuple(parsed)


def row(form: str, *parsers: Parser, optional: int = 0) -> Parser:
    """Parses a short list such as [x, y, theta], whose last `optional` entries may be left out."""

    def parse(value: Any) -> tuple[Any, ...]:
        if not is_list(value) or not len(parsers) - optional <= len(value) <= len(parsers):
            raise InvalidInput(f"must be {form}")
        return _each(parsers[: len(value)], value)

    return parse


def rows(form: str, parser: Parser, least: int, most: int) -> Parser:
    """Parses a list of like entries."""

    def parse(value: Any) -> tuple[Any, ...]:
        if not is_list(value) or not least <= len(value) <= most:
            count = f", and this has {len(value):,}" if is_list(value) else ""
            raise InvalidInput(f"must be a list of {least} to {most:,} {form}{count}")
        return _each([parser] * len(value), value)

    return parse


_coefficient = Number("", 0.0, 10.0)
_coefficients = row("one number, or [low, high]", _coefficient, _coefficient)


def _friction(value: Any) -> Range:
    if isinstance(value, str) and not any(map(str.isdigit, value)):
        raise InvalidInput("must be one number, or [low, high]. A preset is `table.surface`")
    low, high = _coefficients(value) if is_list(value) else (_coefficient(value),) * 2
    if low > high:
        raise InvalidInput(f"must be [low, high], so write [{high:g}, {low:g}]")
    return Range(low * (low > 1e-30), high * (high > 1e-30))  # or d/μ could overflow


_LINE = re.compile(r"[^\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]{1,200}")


def _name(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not _LINE.fullmatch(value):
        raise InvalidInput("must be one line of text in quotes, of 1 to 200 characters")
    return str(value)


def _flag(value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InvalidInput("must be true or false, without quotes")
    return bool(value)


def at_most(most: int) -> BeforeValidator:
    """Refuses a long list before any of its entries is built."""

    def check(value: Any) -> Any:
        if is_list(value) and len(value) > most:
            raise BadValue("", None, f"may have {most:,} entries at most, and has {len(value):,}")
        return value

    return BeforeValidator(check)


coordinate = Number("m", -limits.COORDINATE, limits.COORDINATE)
point = row("[x, y]", coordinate, coordinate)
# Two turns either way: room for any convention, and still it catches most degrees.
pose_row = row("[x, y, theta]", coordinate, coordinate, Number("rad", -13.0, 13.0))

Name = Annotated[str, PlainValidator(_name)]
Flag = Annotated[bool, PlainValidator(_flag)]
Point = Annotated[tuple[float, float], PlainValidator(point)]
Placement = Annotated[tuple[float, float, float], PlainValidator(pose_row)]
Height = Annotated[float, PlainValidator(Number("m", 1e-5, limits.OBJECT_SIZE[1]))]
Duration = Annotated[float, PlainValidator(Number("s", 0.0, 60.0))]
Friction = Annotated[Range, PlainValidator(_friction)]
