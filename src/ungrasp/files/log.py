"""Reading a log of pushes, and judging whether its numbers are in the units that it claims."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ungrasp.files.access import blaming
from ungrasp.files.results import plain_text
from ungrasp.files.series.bags import read_bag
from ungrasp.files.series.cutting import cut
from ungrasp.files.series.mit import read_hdf5, read_json
from ungrasp.files.table import Column, Columns, read_table
from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import InvalidInput
from ungrasp.world.log import Log
from ungrasp.world.poses import wrap
from ungrasp.world.scene import Cell, require_cell

START = ("x0", "y0", "theta0")
STROKE = ("pusher_x0", "pusher_y0", "pusher_x1", "pusher_y1")
END = ("x1", "y1", "theta1")
_COLUMNS = {
    **{
        name: Column("rad" if "theta" in name else "m", required=name in START)
        for name in START + STROKE + END
    },
    "object": Column(text=True),
    "height": Column("m"),
    "speed": Column("m/s"),
    "force_x": Column("N"),
    "force_y": Column("N"),
    "path": Column("m", text=True),
}
_USUAL_MOVE, _LONGEST_STROKE = 2.0, 10.0
"""Metres. Past the first for the median row, or the second for any, a bare number looks like mm."""
_TIGHTEST_TURN = 0.02
"""Metres of stroke for each radian, at the least, for a part to turn more than once round."""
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
    if (suffix := Path(path).suffix.lower()) in _BAGS or Path(path, "metadata.yaml").is_file():
        with blaming(path):
            part, tip, frame = read_bag(path, (object_topic, tip_topic), scene)
            return cut(part, tip, os.fspath(path)).replace(frame=frame)
    if (read := _RECORDINGS.get(suffix)) is None:
        return _load_table(path)
    with blaming(path):
        return cut(*read(path, (object_topic, tip_topic)), os.fspath(path))


def _load_table(path: str | os.PathLike[str]) -> Log:
    # A number so large that it overflows on the way is refused by the last check.
    with blaming(path), np.errstate(over="ignore", invalid="ignore"):
        table = read_table(path, _COLUMNS)
        poses, ends = table.numbers(*START), _all_or_none(table, END)
        points, counts = _paths(table)
        travel = _judge_strokes(table, points, counts)
        _judge_moves(table, ends[:, :2] - poses[:, :2])
        _judge_turns(table, ends[:, 2] - poses[:, 2], travel)
        _check_ranges(table)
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
            name=os.fspath(path),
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


def _wrong_unit(table: Columns, row: np.integer, name: str, sign: str, unit: str) -> InvalidInput:
    value, si = table.cells[name][row], _COLUMNS[name].unit
    looks = {"mm": "millimetres", "deg": "degrees"}.get(unit, unit)
    return table.mistake(
        row,
        name,
        value,
        f"{sign}, which looks like {looks}. State each column's unit in the header, as in"
        f' "{name} [{unit}]", or "{name} [{si}]" if it is right',
    )


def _widespread(odd: NDArray[np.bool_], changes: Array, one_in: int) -> bool:
    """Whether the odd rows are `one_in` of those that change, and more than a few wild readings."""
    logged = changes[~np.isnan(changes)]
    return bool(one_in * odd.sum() >= np.count_nonzero(logged) and 10 * odd.sum() > len(logged))


def _too_long(lengths: Array, longest: float) -> np.intp | None:
    """The first row that is longer than `longest`, or than is usual if half of all are."""
    if _widespread(long := lengths > _USUAL_MOVE, lengths, 2):
        return np.argmax(long)
    return np.argmax(lengths > longest) if (lengths > longest).any() else None


def _judge_strokes(table: Columns, points: Array, counts: Indices) -> Array:
    """Refuse strokes that span too much to be in metres. Returns each one's length (N,)."""
    firsts = np.cumsum(counts) - counts
    spans = np.maximum.reduceat(points, firsts) - np.minimum.reduceat(points, firsts)
    straight = ~np.isnan(table.numbers(STROKE[0])[:, 0])
    for axis, (start, end) in enumerate([STROKE[::2], STROKE[1::2]]):
        for names, rows in [((end, start), straight), (("path",), ~straight)]:
            bare = [name for name in names if name not in table.scales]
            own = np.where(rows, spans[:, axis], np.nan)
            if bare and (row := _too_long(own, _LONGEST_STROKE)) is not None:
                sign = f"the stroke spans {spans[row, axis]:.4g} m"
                raise _wrong_unit(table, row, bare[0], sign, "mm")
    travelled = np.cumsum(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    lengths: Array = travelled[firsts + counts - 1] - travelled[firsts]
    return lengths


def _judge_moves(table: Columns, moves: Array) -> None:
    """Only the median is judged, since real logs hold the odd wild reading."""
    for axis in range(2):
        bare = [name for name in (END[axis], START[axis]) if name not in table.scales]
        if bare and (row := _too_long(np.abs(moves[:, axis]), np.inf)) is not None:
            sign = f"the object moves by {abs(moves[row, axis]):.4g} m"
            raise _wrong_unit(table, row, bare[0], sign, "mm")


def _judge_turns(table: Columns, turns: Array, travel: Array) -> None:
    """Refuse angles if a fifth of the rows turn by more than their stroke and a wrap explain."""
    bare = [name for name in (END[2], START[2]) if name not in table.scales]
    large: NDArray[np.bool_] = np.abs(turns) > np.maximum(2 * np.pi + 0.1, travel / _TIGHTEST_TURN)
    if not bare or not _widespread(large, turns, 5):
        return
    # Radians that count whole turns differently leave small remainders; degrees leave any. A few
    # rows may do so by chance, so they also need a column that stays within one turn.
    wrapped = (np.nanmax(np.abs(table.numbers(START[2], END[2])), axis=0) <= 2 * np.pi).any()
    if (large.sum() < 10 and not wrapped) or np.mean(np.abs(wrap(turns[large])) < 1.0) < 0.8:
        row = np.argmax(large)
        raise _wrong_unit(table, row, bare[0], f"the object turns by {turns[row]:.4g} rad", "deg")


def _check_ranges(table: Columns) -> None:
    for name, values in table.cells.items():
        unit = _COLUMNS[name].unit
        if name in ("height", "speed"):
            least, most = 0.0, limits.OBJECT_SIZE[1] if name == "height" else limits.SPEED
        elif name in START + STROKE + END:
            most = limits.ANGLE if unit == "rad" else limits.COORDINATE
            least = -most
        else:
            continue
        if (outside := (values < least) | (values > most)).any():
            row = np.argmax(outside)
            cause = f"must be from {least:g} to {most:g} {unit}"
            if least == 0 and values[row] > 0 and name not in table.scales:
                cause += f'. If it is in m{unit}, head it "{name} [m{unit}]"'
            raise table.mistake(row, name, values[row], cause)
