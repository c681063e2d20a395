"""Writing a table of results that a spreadsheet can open safely."""

import csv
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ungrasp.files.access import replacing


def write_table(path: str | os.PathLike[str], columns: Mapping[str, Sequence[Any]]) -> None:
    """Write equally long columns as CSV. None becomes an empty cell, and text stays text."""
    rows = zip(*(map(_inert, column) for column in columns.values()), strict=True)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(rows)


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
