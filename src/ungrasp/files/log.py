"""Reading a log of pushes, from a table or a recording."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ungrasp.files.access import blaming, named
from ungrasp.files.log_columns import COLUMNS, END, START, STROKE, check_units
from ungrasp.files.results import plain_text
from ungrasp.files.series.bags import read_bag
from ungrasp.files.series.cutting import cut
from ungrasp.files.series.mit import read_hdf5, read_json
from ungrasp.files.table import Columns, read_table
from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import InvalidInput
from ungrasp.world.log import Log
from ungrasp.world.scene import Cell, require_cell

_SAME_POINT = 0.002
_RECORDINGS = {
    **dict.fromkeys([".h5", ".hdf5"], read_hdf5),
    ".json": read_json,
}
_BAGS = (".bag", ".mcap", ".db3")


def load_log(
    path: str | os.PathLike[str],
    *,
    object_topic: str | None = None,
    tip_topic: str | None = None,
    scene: Cell | None = None,
) -> Log:
    """Read a table that has a row for each push, or cut a recording into pushes.

    docs/logs.md gives the columns, and the recordings' formats, which go by the file's name.

    Args:
        object_topic, tip_topic: Which topics of a ROS bag hold the object's and the tip's poses.
        scene: Its frames place a bag's poses on the table, where the bag's own transforms do not.

    Raises:
        InvalidInput: Naming the file, the row, the column and the cause.
    """
    if scene is not None:
        require_cell(scene)
    with blaming(path):
        suffix = named(path).suffix.lower()
    if suffix in _BAGS or Path(path, "metadata.yaml").is_file():
        with blaming(path):
            part, tip, frame = read_bag(path, (object_topic, tip_topic), scene)
            return cut(part, tip, os.fspath(path)).replace(frame=frame)
    if (read := _RECORDINGS.get(suffix)) is None:
        with blaming(path):
            return log_of(read_table(path, COLUMNS), os.fspath(path))
    with blaming(path):
        return cut(*read(path, (object_topic, tip_topic)), os.fspath(path))


def log_of(table: Columns, name: str) -> Log:
    """The pushes in a table of `COLUMNS`, if their numbers make sense."""
    # A number so large that it overflows on the way is refused by the last check.
    with np.errstate(over="ignore", invalid="ignore"):
        poses, ends = table.numbers(*START), _all_or_none(table, END)
        points, counts = _paths(table)
        check_units(table, points, counts)
        heights, speeds = table.numbers("height", "speed").T
        return Log(
            poses=poses,
            points=points,
            counts=counts,
            ends=ends,
            objects=np.array(
                [*map(plain_text, table.cells.get("object", [""] * len(poses)))], object
            ),
            heights=heights,
            speeds=speeds,
            forces=table.numbers("force_x", "force_y"),
            lines=table.lines,
            name=name,
        )


def _all_or_none(table: Columns, names: Sequence[str]) -> Array:
    values = table.numbers(*names)
    empty = np.isnan(values)
    if (partial := empty & ~empty.all(axis=1, keepdims=True)).any():
        row, column = np.argwhere(partial)[0]
        lack = "has no value" if names[column] in table.cells else "is not in the header"
        raise table.mistake(row, names[column], None, f"{lack}. Give all of {', '.join(names)}")
    return values


def _paths(table: Columns) -> tuple[Array, Indices]:
    """Every path's points (P, 2) and their counts (N,): from `path`, or else the straight line."""
    if "path" not in table.cells and not any(name in table.cells for name in STROKE):
        raise InvalidInput(f"the header needs the columns {', '.join(STROKE)}, or else path")
    straight = _all_or_none(table, STROKE).reshape(-1, 2, 2)
    texts = table.cells.get("path", np.full(len(straight), "", dtype=object))
    curved = (texts != "") & (texts != "[]")
    if (neither := np.isnan(straight[:, 0, 0]) & ~curved).any():
        name = STROKE[0] if STROKE[0] in table.cells else "path"
        raise table.mistake(np.argmax(neither), name, None, "has no value, and needs one")
    curves = [_curve(table, row) for row in np.flatnonzero(curved)]
    counts = np.full(len(straight), 2)
    counts[curved] = [len(curve) for curve in curves]
    points, on_curve = np.empty((counts.sum(), 2)), np.repeat(curved, counts)
    points[~on_curve] = straight[~curved].reshape(-1, 2)
    if curves:
        points[on_curve] = np.concatenate(curves) * table.scales.get("path", 1.0)
        lasts = np.cumsum(counts) - 1
        tips = np.stack([points[lasts - counts + 1], points[lasts]], axis=1)
        if (apart := (np.abs(tips - straight) > _SAME_POINT).reshape(-1, 4)).any():
            row, column = np.argwhere(apart)[0]
            cause = f"disagrees with {STROKE[column]}. Give the whole path, with its unit if not m"
            raise table.mistake(row, "path", texts[row], cause)
    return points, counts


def _curve(table: Columns, row: np.integer) -> Array:
    text = table.cells["path"][row]
    try:
        points: Array = np.array(json.loads(text))
        numeric = points.dtype.kind in "if" and points.shape[1:] == (2,) and len(points) >= 2
        if numeric and np.abs(points).max() * table.scales.get("path", 1) <= limits.COORDINATE:
            return points
    except (ValueError, RecursionError):
        pass
    form = "must be a JSON list of two or more points, such as [[0, 0], [0.05, 0.01]]"
    raise table.mistake(row, "path", text, f"{form}, within {limits.COORDINATE:g} m")
