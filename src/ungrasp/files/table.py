"""The one reader of tables: it finds the header and the units, and gives columns in SI."""

import csv
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.files.access import as_text, read_bytes
from ungrasp.world import limits, units
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import BadValue, InvalidInput

_SEPARATORS = ",;\t| "
_HEADER_LINES = 100
_BLOCK = 256
"""Rows held as text at one time. More would keep the garbage collector busy."""
_EMPTY = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "none", "null"])
_RULE = " \t\xa0-"
"""A row of only these is empty, or a ruled line."""
_TOTAL = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|median", re.IGNORECASE)
_BRACKETED = re.compile(r"(.+?)\s*[\[(]\s*(.*?)\s*[\])]")
_SUFFIXED = re.compile(r"(.+?)(?: in |[\s_/]+)((?:[^\W\d_]+/)?(?:[^\W\d_]+|°))")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Column(NamedTuple):
    """What a caller wants of a column: its SI unit, if it has one, and whether it stays text."""

    unit: str | None = None
    text: bool = False
    required: bool = False


class _Heading(NamedTuple):
    position: int
    unit: str | None


@dataclass(frozen=True)
class Columns:
    """The wanted columns that a table has.

    Attributes:
        lines: (N,) each row's line in the file, from 1.
        cells: By name, (N,) floats in SI with NaN for an empty cell, or else strings.
        scales: For each column that states its unit, that unit in SI.
    """

    lines: Indices
    cells: Mapping[str, NDArray[Any]]
    scales: Mapping[str, float]

    def numbers(self, *names: str) -> Array:
        """(N, len(names)), with NaN for a column that the table lacks."""
        absent = np.full(len(self.lines), np.nan)
        return np.stack([self.cells.get(name, absent) for name in names], axis=1)

    def mistake(self, row: int | np.integer, name: str, value: object, cause: str) -> BadValue:
        return _mistake(self.lines[row], name, value, cause)


def read_table(path: str | os.PathLike[str], wanted: Mapping[str, Column]) -> Columns:
    """Read a table as a program, a spreadsheet or a person saves it.

    Only rows that hold no data are passed over: titles, empty rows, comments and repeats of the
    header. An error names the row and the column; wrap the call in `blaming` to name the file.
    """
    content = read_bytes(path, limits.TABLE_BYTES)
    if max(content.count(b"\n"), content.count(b"\r")) > limits.TABLE_LINES:
        raise InvalidInput(f"has more than the limit of {limits.TABLE_LINES:,} lines. Split it")
    # The csv module has only this one setting for a whole process, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    with as_text(content) as text:
        top = list(islice(text, _HEADER_LINES))
        separator, skipped, header = _find_header(top, wanted)
        headings = _headings(header, wanted, skipped)
        text.seek(0)
        rows = _data_rows(islice(text, skipped, None), separator, skipped, header)
        converter = _Converter(wanted, headings, separator)
        while block := list(islice(rows, _BLOCK)):
            converter.add(block)
    return converter.finish()


def _mistake(line: int, name: str, value: object, cause: str) -> BadValue:
    return BadValue(f"row {line}, column {name}", value, cause)


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fold(name: str) -> str:
    return re.sub(r"[\s_#.-]", "", name.casefold().replace("θ", "theta"))


def _fits(unit: str, si: str | None) -> bool:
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
        return (name, match[2]) if _fits(match[2], wanted[name].unit) else None
    return None


def _count_numbers(row: Sequence[str]) -> int:
    return sum(bool(re.fullmatch(r"[-+.,]*\d[-+.,\deE]*", cell.strip())) for cell in row)


def _find_header(top: list[str], wanted: Mapping[str, Column]) -> tuple[str, int, list[str]]:
    """The separator, the header's line and its cells, where these name the most wanted columns."""
    required = [name for name, column in wanted.items() if column.required]
    best: tuple[str, int, list[str]] = (",", 0, [])
    found: set[str] = set()
    for line, text in enumerate(top, start=1):
        splits = {each: next(_reader([text[:100_000].strip("\r\n")], each)) for each in _SEPARATORS}
        if _count_numbers(max(splits.values(), key=_count_numbers)) > 2 * len(required):
            break  # The data has begun, and any above the header would be lost.
        for separator, row in splits.items():
            names = {known[0] for cell in row if (known := _recognise(cell, wanted))}
            if len(names) > len(found):
                best, found = (separator, line, row), names
    if missing := [name for name in required if name not in found]:
        lack = f"row {best[1]}: the header lacks" if found else "needs a header, at its top, with"
        raise InvalidInput(f"{lack} {', '.join(missing)}. The known columns: {', '.join(wanted)}")
    separator, line, header = best
    return separator, line, header[1:] if separator == " " and header[0] == "#" else header


def _headings(header: list[str], wanted: Mapping[str, Column], line: int) -> dict[str, _Heading]:
    headings: dict[str, _Heading] = {}
    exact = {cell.strip() for cell in header}
    for position, cell in enumerate(header):
        if known := _recognise(cell, wanted):
            name, unit = known
            if name in exact and cell.strip() != name:
                continue  # Beside theta1 itself, theta1_deg is just another column.
            if name in headings:
                raise _mistake(line, name, cell, "appears twice. Remove or rename one")
            try:
                if unit:
                    units.factor(unit, wanted[name].unit or "")
            except InvalidInput as error:
                raise _mistake(line, name, cell, str(error)) from None
            headings[name] = _Heading(position, unit)
    return headings


def _data_rows(
    text: Iterable[str], separator: str, skipped: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds data, with its line, and with as many cells as the header."""
    reader, line, width = _reader(text, separator), skipped + 1, len(header)
    before, last, last_line = header, header, skipped
    try:
        for row in reader:
            start, line = line, skipped + reader.line_num + 1
            if line > start + 1:
                _check_quotes(start, row, separator, width)
            if row == header or not (row and (row[0].strip(_RULE) or "".join(row).strip(_RULE))):
                continue
            if row[0].startswith("# ") and not _count_numbers(row):
                continue
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InvalidInput(
                        f"row {start} has {len(row)} cells, and the header has {width}. Put"
                        f" quotes round any cell that holds {separator!r}, such as a path"
                    )
                row = (row + [""] * width)[:width]
            before, last, last_line = last, row, start
            yield start, row
    except csv.Error as error:
        raise InvalidInput(f"row {line}: {error}. Look for a quote that is not closed") from None
    for name, above, cell in zip(header, before, last, strict=True):
        if cell != above and before is not header and _TOTAL.fullmatch(cell.strip(" :")):
            raise _mistake(
                last_line, f"{name!r:.40}", cell, "looks like a row of totals. Remove it"
            )


def _check_quotes(line: int, row: list[str], separator: str, width: int) -> None:
    """Refuse a cell of several lines that has swallowed rows, after a stray quote."""
    for cell in row:
        for inner in cell.splitlines()[1:]:
            if "[" not in inner and 2 * _count_numbers(inner.split(separator)) > width:
                raise InvalidInput(f"row {line}: a quote is not closed, and hides the next rows")


class _Converter:
    """Turns blocks of rows into columns, and holds the whole table to one decimal mark."""

    def __init__(
        self, wanted: Mapping[str, Column], headings: dict[str, _Heading], separator: str
    ) -> None:
        self.wanted, self.headings = wanted, headings
        self.lines: list[Indices] = []
        self.blocks: dict[str, list[NDArray[Any]]] = {name: [] for name in headings}
        self.marks: dict[str, tuple[int, str, str]] = {}
        """For "." and ",": the line, the column and the text of a number that has it."""
        self.comma_is_decimal = separator == ";"

    def add(self, block: list[tuple[int, list[str]]]) -> None:
        if not self.lines and self._take_units(block[0][1]) and not (block := block[1:]):
            return
        lines, rows = zip(*block, strict=True)
        cells = list(zip(*rows, strict=True))
        self.lines.append(np.array(lines))
        for name, heading in self.headings.items():
            column, is_text = cells[heading.position], self.wanted[name].text
            self.blocks[name].append(
                self._texts(name, column) if is_text else self._numbers(name, lines, column)
            )

    def finish(self) -> Columns:
        if not self.lines:
            raise InvalidInput("has no rows under its header")
        if len(self.marks) == 2:
            line, name, cell = self.marks["."]
            other = f"has a comma, but row {line}, column {name} has a point: {cell!r:.40}"
            raise _mistake(
                *self.marks[","], f"{other}. Use one decimal mark, and no thousands mark"
            )
        if "," in self.marks and not self.comma_is_decimal:
            unclear = "the comma may mark decimals or thousands. Use a point, or no thousands mark"
            raise _mistake(*self.marks[","], unclear)
        cells = {name: np.concatenate(blocks) for name, blocks in self.blocks.items()}
        scales = {name: self._scale(name) for name, each in self.headings.items() if each.unit}
        table = Columns(np.concatenate(self.lines), cells, scales)
        for name, values in cells.items():
            if self.wanted[name].required and (empty := np.isnan(values)).any():
                raise table.mistake(np.argmax(empty), name, None, "has no value, and needs one")
        return table

    def _take_units(self, row: list[str]) -> bool:
        """Whether the row under the header holds nothing but units. If so, adopt them."""
        stated = {
            name: unit
            for name, heading in self.headings.items()
            if self.wanted[name].unit and (unit := row[heading.position].strip(_RULE + "[]()"))
        }
        if not stated or not all(_fits(stated[name], self.wanted[name].unit) for name in stated):
            return False
        if any(self.headings[name].unit not in (None, unit) for name, unit in stated.items()):
            return False
        self.headings |= {name: self.headings[name]._replace(unit=stated[name]) for name in stated}
        return True

    def _scale(self, name: str) -> float:
        unit = self.headings[name].unit
        return units.factor(unit, self.wanted[name].unit or "") if unit else 1.0

    def _texts(self, name: str, cells: Sequence[str]) -> NDArray[np.object_]:
        """Text with a unit spells numbers, and may be missing as they are. A name may be "NA"."""
        texts = [sys.intern(cell.strip()) for cell in cells]
        if self.wanted[name].unit:
            texts = ["" if text.lower() in _EMPTY else text for text in texts]
        return np.array(texts, dtype=object)

    def _numbers(self, name: str, lines: Sequence[int], cells: Sequence[str]) -> Array:
        joined = "".join(cells)
        for mark in ".,":
            if mark in joined and mark not in self.marks:
                at = next(i for i, cell in enumerate(cells) if mark in cell)
                self.marks[mark] = lines[at], name, cells[at]
        plain = cells
        if "," in joined:
            plain = [cell.replace(",", ".") for cell in cells]
            self.comma_is_decimal = self.comma_is_decimal or any(
                "," in cell and not _GROUPED.fullmatch(cell.strip()) for cell in cells
            )
        scale = self._scale(name)
        gaps_filled = ("nan" if cell.strip().lower() in _EMPTY else cell for cell in plain)
        for texts in (plain, gaps_filled):
            with suppress(ValueError):
                values: Array = np.fromiter(map(float, texts), float, len(cells))
                if "_" not in joined and not np.isinf(values).any():  # Python reads 1_0 as 10
                    return values * scale
        each = zip(lines, cells, strict=True)
        return np.array([self._number(line, name, cell, scale) for line, cell in each])

    def _number(self, line: int, name: str, cell: str, scale: float) -> float:
        """One cell that is not a plain number: it may be empty, or carry its own unit."""
        if (text := cell.strip().replace(",", ".")).lower() in _EMPTY:
            return math.nan
        try:
            number = units.to_si(text, self.wanted[name].unit or "")
        except InvalidInput:
            cause = "must be a finite number, with no thousands mark. Remove a row that is not data"
            raise _mistake(line, name, cell, cause) from None
        return number * scale if text[-1] in "0123456789." else number
