"""Saving and loading a trajectory, as CSV or JSON."""

import json
import os
from typing import Any

import numpy as np

from ungrasp.files.access import blaming, named, read_text, replacing
from ungrasp.files.outputs import TRAJECTORY
from ungrasp.files.results import plain_text, write_table
from ungrasp.files.table import Column, read_table
from ungrasp.world import limits
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.trajectory import Trajectory

_FORMAT, _VERSION = "ungrasp trajectory", 1
_FIELDS = {
    "positions": ("m", "x y z"),
    "quaternions_xyzw": ("", "qx qy qz qw"),
    "velocities": ("m/s", "vx vy vz"),
    "angular_velocities": ("rad/s", "wx wy wz"),
    "accelerations": ("m/s^2", "ax ay az"),
    "angular_accelerations": ("rad/s^2", "dwx dwy dwz"),
    "forces": ("N", "max_force press suction"),
}
"""Each array's unit, and its columns in a CSV file."""
_HEADINGS = {
    field: [f"{name} ({unit})" if unit else name for name in names.split()]
    for field, (unit, names) in _FIELDS.items()
}
_UNITS = {"times": "s", "open_at": "s"} | {
    name: unit for name, (unit, _) in _FIELDS.items() if unit
}


def _is_json(path: str | os.PathLike[str]) -> bool:
    """Whether the name is a JSON file's. One that is not a CSV file's either is refused."""
    with blaming(path):
        if (suffix := named(path).suffix.lower()) not in (".csv", ".json"):
            raise InvalidInput("a trajectory's name must end in .csv or .json")
    return suffix == ".json"


def save_trajectory(path: str | os.PathLike[str], trajectory: Trajectory) -> None:
    """Write CSV or JSON, as the name says: whole, or not at all."""
    if not isinstance(trajectory, Trajectory):
        raise BadValue("trajectory", trajectory, "must be a Trajectory, and follow the file's name")
    TRAJECTORY.check(path)
    if not _is_json(path):
        return write_table(path, _columns(trajectory))
    content = {"format": _FORMAT, "version": _VERSION, "units": _UNITS, "quaternion_order": "xyzw"}
    for name in ("frame", "point", "open_at", "times", "phases", *_FIELDS):
        value = getattr(trajectory, name)
        content[name] = value.tolist() if isinstance(value, np.ndarray) else value
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content) + "\n", encoding="utf-8")
    return None


def _columns(trajectory: Trajectory) -> dict[str, list[Any]]:
    """What holds for the whole file is on every row, so that any CSV reader can open it."""
    columns = {"time (s)": trajectory.times.tolist(), "phase": trajectory.phases.tolist()}
    for field, headings in _HEADINGS.items():
        if (array := getattr(trajectory, field)) is not None:
            columns |= zip(headings, (array + 0.0).T.tolist(), strict=True)
    whole = {"open_at (s)": trajectory.open_at, "frame": trajectory.frame}
    whole |= {"point": trajectory.point, "version": _VERSION}
    return columns | {k: [v] * len(trajectory) for k, v in whole.items() if v is not None}


def load_trajectory(path: str | os.PathLike[str]) -> Trajectory:
    """Read what `save_trajectory` wrote, even if a spreadsheet has saved it since."""
    is_json = _is_json(path)
    with blaming(path):
        if not is_json:
            return _from_table(path)
        text = read_text(path, limits.TABLE_BYTES)
        try:
            return _from_json(json.loads(text))
        except InvalidInput:
            raise
        except KeyError as error:
            raise InvalidInput(f"is not a whole trajectory: {error} is missing") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise InvalidInput(f"is not a trajectory that ungrasp saved: {error}") from None


def _check_version(version: object) -> None:
    if version != _VERSION:
        raise BadValue("version", version, "is from a later ungrasp: upgrade to open it")


def _from_json(content: Any) -> Trajectory:
    if content["format"] != _FORMAT:
        raise BadValue("format", content["format"], f"must be {_FORMAT!r}")
    _check_version(content["version"])
    for key, only in (("units", _UNITS), ("quaternion_order", "xyzw")):
        if content[key] != only:
            raise BadValue(key, content[key], f"must be {only!r}")
    names = ("frame", "point", "open_at", "times", "phases", *_FIELDS)
    return Trajectory(**{name: content[name] for name in names})


def _from_table(path: str | os.PathLike[str]) -> Trajectory:
    wanted = {"time": Column("s", required=True), "version": Column(required=True)}
    wanted |= dict.fromkeys(texts := ("phase", "frame", "point"), Column(text=True))
    for field, headings in _HEADINGS.items():  # with their units, so that no other will pass
        wanted |= dict.fromkeys(headings, Column(required=field != "forces"))
    table = read_table(path, wanted | {"open_at": Column("s")})
    if missing := [name for name in texts if name not in table.cells]:
        raise InvalidInput(f"the header lacks {', '.join(missing)}")
    whole: dict[str, Any] = {}
    for name in table.cells.keys() & {"version", "frame", "point", "open_at"}:
        if len(values := np.unique(table.cells[name]).tolist()) != 1:
            raise BadValue(f"column {name}", values, "must be the same on every row")
        whole[name] = plain_text(values[0]) if isinstance(values[0], str) else values[0]
    _check_version(whole.pop("version"))
    for field, headings in _HEADINGS.items():
        if table.cells.keys() & headings:
            whole[field] = table.numbers(*headings)
    phases = np.array([plain_text(each) for each in table.cells["phase"].tolist()])
    return Trajectory(times=table.cells["time"], phases=phases, **whole)
