"""Reading a table of touched points."""

import os

import numpy as np

from ungrasp.files.access import blaming
from ungrasp.files.results import plain_text
from ungrasp.files.table import Column, Columns, read_table
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.touches import Touches

_POINTS = {key: tuple(f"{key}_{a}" for a in "xyz") for key in ("table", "tip", "flange", "camera")}
_QUATERNION, _ANGLES = ("qx", "qy", "qz", "qw"), ("roll", "pitch", "yaw")
_VECTOR = ("rotvec_x", "rotvec_y", "rotvec_z")
_COLUMNS = {
    "name": Column(text=True),
    **{name: Column("m") for names in _POINTS.values() for name in names},
    **dict.fromkeys(_QUATERNION, Column()),
    **dict.fromkeys(_ANGLES + _VECTOR, Column("rad")),
}


def load_touches(path: str | os.PathLike[str]) -> Touches:
    """Read the points that `fit_frames` takes. docs/frames.md gives the columns."""
    with blaming(path):
        table = read_table(path, _COLUMNS)
        points = {}
        for key, names in _POINTS.items():
            needed = names[:2] if key == "table" else names
            if any(name in table.cells for name in names):
                _whole(table, needed)
                points[key] = table.numbers(*names)
        if (marks := points.get("table")) is not None:
            marks[:, 2] = np.where(np.isnan(marks[:, 2]), 0 * marks[:, 0], marks[:, 2])
        if "flange" in points:
            points["flange"] = _matrices(table, points["flange"])
        labels = [*map(plain_text, table.cells["name"])] if "name" in table.cells else None
        return Touches(**points, names=labels, rows=table.lines.tolist())


def _whole(table: Columns, names: tuple[str, ...]) -> None:
    if missing := [name for name in names if name not in table.cells]:
        raise InvalidInput(f"the header lacks {', '.join(missing)}")
    empty = np.isnan(table.numbers(*names))
    for row, column in np.argwhere(empty & ~empty.all(axis=1, keepdims=True)):
        raise table.mistake(row, names[column], None, f"is empty. Give all of {', '.join(names)}")


def _matrices(table: Columns, positions: Array) -> Array:
    from scipy.spatial.transform import Rotation

    kinds = [each for each in (_QUATERNION, _ANGLES, _VECTOR) if table.cells.keys() & set(each)]
    if len(kinds) != 1:
        spelt = "; or ".join(", ".join(each) for each in (_QUATERNION, _ANGLES, _VECTOR))
        raise InvalidInput(f"a flange's pose needs one rotation, in the columns {spelt}")
    _whole(table, _POINTS["flange"] + (names := kinds[0]))
    turns, matrices = table.numbers(*names), np.full((len(positions), 4, 4), np.nan)
    for row in np.flatnonzero(np.isfinite(turns[:, 0])):
        turn, most = turns[row], np.abs(turns[row]).argmax()
        if names == _QUATERNION:
            if abs(turn[most]) > 2 or abs(np.linalg.norm(turn) - 1) > 0.01:
                raise table.mistake(row, "qx to qw", turn, "must have a length of 1")
            rotation = Rotation.from_quat(turn)
        elif abs(turn[most]) > 6.3:
            cause = f'is over a whole turn. For degrees, head the column "{names[most]} [deg]"'
            raise table.mistake(row, names[most], turn[most], cause)
        elif names == _ANGLES:
            rotation = Rotation.from_euler("xyz", turn)
        else:
            rotation = Rotation.from_rotvec(turn)
        matrices[row] = np.vstack([np.c_[rotation.as_matrix(), positions[row]], (0, 0, 0, 1)])
    return matrices
