"""Adding a row to a table, in the way that its other rows are written."""

import codecs
import csv
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ungrasp.files.table.cells import Columns

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def append_row(path: Path, table: Columns, values: Mapping[str, float | str]) -> None:
    """Add `values`, with numbers in SI, to the file that `table` was read from.

    A value whose column the table lacks is left out.
    """
    separator, decimal, header, headings = table.layout
    cells = [""] * len(header)
    for name in values.keys() & headings.keys():
        if not isinstance(value := values[name], str):
            value = repr(value / table.scales.get(name, 1.0)).replace(".", decimal)
        cells[headings[name].position] = value
    append_cells(path, cells, separator)


def append_cells(path: Path, cells: Iterable[str], separator: str = ",") -> None:
    """Afterwards the whole row is on the disk, or else the file is as it was."""
    line = io.StringIO()
    quoting: Any = csv.QUOTE_ALL if separator == " " else csv.QUOTE_MINIMAL  # for empty cells
    csv.writer(line, delimiter=separator, quoting=quoting).writerow(cells)
    with path.open("a+b", buffering=0) as file:
        file.seek(0)
        encoding, size = _UTF_16.get(file.read(2), "utf-8"), file.seek(0, os.SEEK_END)
        file.seek(max(size - 2, 0))
        ended = not size or file.read().endswith("\n".encode(encoding))
        content = ("\r\n" * (not ended) + line.getvalue()).encode(encoding)
        try:
            while content:
                content = content[file.write(content) :]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise
