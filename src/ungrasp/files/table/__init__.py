"""The one reader of tables: it finds the header and the units, and gives columns in SI."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from ungrasp.files.access import as_text, read_bytes
from ungrasp.files.table.cells import RULE, Columns, Converter
from ungrasp.files.table.header import Column, count_numbers, find_header, mistake, split
from ungrasp.world import limits
from ungrasp.world.errors import InvalidInput

__all__ = ["Column", "Columns", "read_table"]

_HEADER_LINES = 100
_BLOCK = 256
"""Rows held as text at one time. More would keep the garbage collector busy."""
_TOTAL = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|median", re.IGNORECASE)


def read_table(
    path: str | os.PathLike[str], wanted: Mapping[str, Column], *, may_be_empty: bool = False
) -> Columns:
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
        separator, skipped, header = find_header(top, wanted)
        converter = Converter(wanted, separator, header, skipped)
        text.seek(0)
        rows = _data_rows(islice(text, skipped, None), separator, skipped, header)
        while block := list(islice(rows, _BLOCK)):
            converter.add(block)
    if len((table := converter.finish()).lines) or may_be_empty:
        return table
    raise InvalidInput("has no rows under its header")


def _data_rows(
    text: Iterable[str], separator: str, skipped: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds data, with its line, and with as many cells as the header."""
    # An empty line is added, which only a quote that is still open takes for part of a row.
    reader, line, width = split(chain(text, ["\n"]), separator), skipped + 1, len(header)
    before, last, last_line = header, header, skipped
    try:
        for row in reader:
            start, line = line, skipped + reader.line_num + 1
            if line > start + 1:
                _check_quotes(start, row, separator, width)
            if row == header or not (row and (row[0].strip(RULE) or "".join(row).strip(RULE))):
                continue
            if row[0].startswith("# ") and not count_numbers(row):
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
    if row:
        raise InvalidInput(f"row {start}: a quote is not closed")
    for name, above, cell in zip(header, before, last, strict=True):
        if cell != above and before is not header and _TOTAL.fullmatch(cell.strip(" :")):
            raise mistake(last_line, f"{name!r:.40}", cell, "looks like a row of totals. Remove it")


def _check_quotes(line: int, row: list[str], separator: str, width: int) -> None:
    """Refuse a cell of several lines that has swallowed rows, after a stray quote."""
    for cell in row:
        for inner in cell.splitlines()[1:]:
            if "[" not in inner and 2 * count_numbers(inner.split(separator)) > width:
                raise InvalidInput(f"row {line}: a quote is not closed, and hides the next rows")
