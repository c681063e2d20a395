"""Finding a table's header: its separator, the wanted columns and their units."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ungrasp.world import units
from ungrasp.world.errors import BadValue, InvalidInput

_SEPARATORS = ",;\t| "
_BRACKETED = re.compile(r"(.+?)\s*[\[(]\s*(.*?)\s*[\])]")
_SUFFIXED = re.compile(r"(.+?)(?: in |[\s_/]+)((?:[^\W\d_]+/)?(?:[^\W\d_]+|°))")


class Column(NamedTuple):
    """What a caller wants of a column: its SI unit, if it has one, and whether it stays text."""

    unit: str | None = None
    text: bool = False
    required: bool = False


class Heading(NamedTuple):
    position: int
    unit: str | None


def mistake(line: int, name: str, value: object, cause: str) -> BadValue:
    return BadValue(f"row {line}, column {name}", value, cause)


def split(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fold(name: str) -> str:
    return re.sub(r"[\s_#.-]", "", name.casefold().replace("θ", "theta"))


def fits(unit: str, si: str | None) -> bool:
    try:
        return si is not None and units.factor(unit, si) > 0
    except InvalidInput:
        return False


def _recognise(cell: str, wanted: Mapping[str, Column]) -> tuple[str, str | None] | None:
    """The wanted column that a heading names, and the unit that it states."""
    if len(cell := cell.strip()) > 80:
        return None
    names = {_fold(name): name for name in wanted}
    if name := names.get(_fold(cell)):
        return name, None
    if (match := _BRACKETED.fullmatch(cell)) and (name := names.get(_fold(match[1]))):
        return name, match[2] if wanted[name].unit else None
    # Without brackets, what follows the name may as well make it another column, as in x0_raw.
    if (match := _SUFFIXED.fullmatch(cell)) and (name := names.get(_fold(match[1]))):
        return (name, match[2]) if fits(match[2], wanted[name].unit) else None
    return None


def count_numbers(row: Sequence[str]) -> int:
    return sum(bool(re.fullmatch(r"[-+.,]*\d[-+.,\deE]*", cell.strip())) for cell in row)


def find_header(top: list[str], wanted: Mapping[str, Column]) -> tuple[str, int, list[str]]:
    """The separator, the header's line and its cells, where these name the most wanted columns."""
    required = [name for name, column in wanted.items() if column.required]
    best: tuple[str, int, list[str]] = (",", 0, [])
    found: set[str] = set()
    for line, text in enumerate(top, start=1):
        splits = {each: next(split([text[:100_000].strip("\r\n")], each)) for each in _SEPARATORS}
        if count_numbers(max(splits.values(), key=count_numbers)) > 2 * (len(required) or 2):
            break  # The data has begun, and any above the header would be lost.
        for separator, row in splits.items():
            names = {known[0] for cell in row if (known := _recognise(cell, wanted))}
            if len(names) > len(found):
                best, found = (separator, line, row), names
    if not (found or required):
        raise InvalidInput(f"needs a header, at its top. The known columns: {', '.join(wanted)}")
    if missing := [name for name in required if name not in found]:
        lack = f"row {best[1]}: the header lacks" if found else "needs a header, at its top, with"
        raise InvalidInput(f"{lack} {', '.join(missing)}. The known columns: {', '.join(wanted)}")
    separator, line, header = best
    return separator, line, header[1:] if separator == " " and header[0] == "#" else header


def find_headings(header: list[str], wanted: Mapping[str, Column], line: int) -> dict[str, Heading]:
    headings: dict[str, Heading] = {}
    exact = {cell.strip() for cell in header}
    for position, cell in enumerate(header):
        if known := _recognise(cell, wanted):
            name, unit = known
            if name in exact and cell.strip() != name:
                continue  # Beside theta1 itself, theta1_deg is just another column.
            if name in headings:
                raise mistake(line, name, cell, "appears twice. Remove or rename one")
            try:
                if unit:
                    units.factor(unit, wanted[name].unit or "")
            except InvalidInput as error:
                raise mistake(line, name, cell, str(error)) from None
            headings[name] = Heading(position, unit)
    return headings
