"""Turning a table's cells into columns in SI."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.files.table.header import Column, Heading, find_headings, fits, mistake
from ungrasp.world import units
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import BadValue, InvalidInput

_EMPTY = frozenset(["", "-", "na", "n/a", "#n/a", "nan", "none", "null"])
RULE = " \t\xa0-"
"""A row of only these is empty, or a ruled line."""
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Layout(NamedTuple):
    """How a table is written: the marks between cells and before decimals, and its columns."""

    separator: str
    decimal: str
    header: list[str]
    headings: Mapping[str, Heading]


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
    layout: Layout

    def numbers(self, *names: str) -> Array:
        """(N, len(names)), with NaN for a column that the table lacks."""
        absent = np.full(len(self.lines), np.nan)
        return np.stack([self.cells.get(name, absent) for name in names], axis=1)

    def mistake(self, row: int | np.integer, name: str, value: object, cause: str) -> BadValue:
        return mistake(self.lines[row], name, value, cause)


class Converter:
    """Turns blocks of rows into columns, and holds the whole table to one decimal mark."""

    def __init__(
        self, wanted: Mapping[str, Column], separator: str, header: list[str], line: int
    ) -> None:
        self.wanted, self.separator, self.header = wanted, separator, header
        self.headings = find_headings(header, wanted, line)
        self.lines: list[Indices] = [np.empty(0, int)]
        self.blocks: dict[str, list[NDArray[Any]]] = {name: [np.empty(0)] for name in self.headings}
        self.marks: dict[str, tuple[int, str, str]] = {}
        """For "." and ",": the line, the column and the text of a number that has it."""
        self.comma_is_decimal = separator == ";"

    def add(self, block: list[tuple[int, list[str]]]) -> None:
        if len(self.lines) == 1 and self._take_units(block[0][1]) and not (block := block[1:]):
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
        if len(self.marks) == 2:
            line, name, cell = self.marks["."]
            other = f"has a comma, but row {line}, column {name} has a point: {cell!r:.40}"
            raise mistake(*self.marks[","], f"{other}. Use one decimal mark, and no thousands mark")
        if "," in self.marks and not self.comma_is_decimal:
            unclear = "the comma may mark decimals or thousands. Use a point, or no thousands mark"
            raise mistake(*self.marks[","], unclear)
        cells = {name: np.concatenate(blocks) for name, blocks in self.blocks.items()}
        scales = {name: self._scale(name) for name, each in self.headings.items() if each.unit}
        decimal = next(iter(self.marks), "," if self.separator == ";" else ".")
        layout = Layout(self.separator, decimal, self.header, self.headings)
        table = Columns(np.concatenate(self.lines), cells, scales, layout)
        for name, values in cells.items():
            if self.wanted[name].required and (empty := np.isnan(values)).any():
                raise table.mistake(np.argmax(empty), name, None, "has no value, and needs one")
        return table

    def _take_units(self, row: list[str]) -> bool:
        """Whether the row under the header holds nothing but units. If so, adopt them."""
        stated = {
            name: unit
            for name, heading in self.headings.items()
            if self.wanted[name].unit and (unit := row[heading.position].strip(RULE + "[]()"))
        }
        if not stated or not all(fits(stated[name], self.wanted[name].unit) for name in stated):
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
            raise mistake(line, name, cell, cause) from None
        return number * scale if text[-1] in "0123456789." else number
