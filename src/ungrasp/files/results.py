"""Writing a table of results that a spreadsheet can open safely."""

import csv
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ungrasp.files.access import replacing
from ungrasp.files.log_columns import END, START, STROKE
from ungrasp.world.log import Log

_LOG_NUMBERS = (*START, *STROKE, *END, "height", "speed", "force_x", "force_y")


def write_table(path: str | os.PathLike[str], columns: Mapping[str, Sequence[Any]]) -> None:
    """Write equally long columns as CSV. None becomes an empty cell, and text stays text."""
    rows = zip(*(map(inert, column) for column in columns.values()), strict=True)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(rows)


def write_log(path: str | os.PathLike[str], log: Log) -> None:
    """Write pushes as `load_log` reads them."""
    numbers = np.column_stack(
        [log.poses, log.tips.reshape(-1, 4), log.ends, log.heights, log.speeds, log.forces]
    )
    cells = np.where(np.isnan(numbers), np.array(None), numbers.round(7)).T.tolist()
    paths = np.split(log.points.round(7), np.cumsum(log.counts)[:-1])
    curves = [json.dumps(each.tolist()) if len(each) > 2 else None for each in paths]
    columns = dict(zip(_LOG_NUMBERS, cells, strict=True))
    write_table(path, columns | {"object": log.objects.tolist(), "path": curves})


def plain_text(cell: str) -> str:
    """Text as it was before it was written."""
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell


def inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
