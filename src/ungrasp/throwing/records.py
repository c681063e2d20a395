"""Tables of hand paths, grip forces, wrist readings and measured landings."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.files.access import blaming, read_text
from ungrasp.files.results import write_table
from ungrasp.files.table import Column, Columns, read_table
from ungrasp.files.table.header import find_header, find_headings
from ungrasp.throwing.body import Value
from ungrasp.throwing.checks import kinds, number, within
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.plane import Plane
from ungrasp.throwing.weighing import Readings
from ungrasp.world import limits, units
from ungrasp.world.arrays import Array, floats
from ungrasp.world.errors import BadValue, InvalidInput

_Path: TypeAlias = str | os.PathLike[str]
_TIME, _LENGTH = Column("s", required=True), Column("m", required=True)
_HAND = {"time": _TIME, "x": _LENGTH, "z": _LENGTH, "angle": Column("rad", required=True)}
_LANDINGS = {"hand": Column(text=True), "open_at": Column("s"), "x": _LENGTH, "z": _LENGTH}
_LANDINGS |= {"angle": Column("rad"), "time": Column("s")}
_FORCE = Column("N", required=True)
_READINGS = _HAND | {"fx": _FORCE, "fz": _FORCE, "moment": Column(required=True)}
_PRODUCT = re.compile(r"(N|lbf|kgf)[\s·*.-]*([a-z]+)")
_GONE = 0.01
"""A last force under this share of the greatest is a sensor's zero."""


@dataclass(frozen=True, eq=False, init=False)
class Measured(Value):
    """N throws, and where each one's centre of mass came down.

    Attributes:
        hands: Each throw's path.
        open_at: (N,) when the gripper was commanded to open, on that path's clock.
        x, z: (N,) the landing.
        angle, time: (N,) the body's angle and the clock then; NaN where they were not measured.
    """

    hands: tuple[HandPath, ...]
    open_at: Array
    x: Array
    z: Array
    angle: Array
    time: Array

    def __init__(
        self,
        hands: Sequence[HandPath],
        open_at: ArrayLike,
        x: ArrayLike,
        z: ArrayLike,
        angle: ArrayLike = np.nan,
        time: ArrayLike = np.nan,
    ) -> None:
        if not isinstance(hands, Sequence):
            raise InvalidInput("hands must be a list, with a HandPath for each throw")
        for hand in hands:
            kinds(hand=(hand, HandPath))
        for name, given in {
            "open_at": open_at,
            "x": x,
            "z": z,
            "angle": angle,
            "time": time,
        }.items():
            values = floats(name, given)
            if values.shape not in ((), (len(hands),)):
                raise InvalidInput(f"{name} has shape {values.shape}, for {len(hands)} throws")
            most = {"x": 100.0, "z": 100.0, "angle": 100.0}.get(name, 1e11)
            optional = name in ("angle", "time")
            within(name, np.where(np.isnan(values), 0, values) if optional else values, -most, most)
            self._keep(**{name: np.broadcast_to(values, len(hands))})
        self._keep(hands=tuple(hands))


def _in_order(table: Columns) -> Array:
    times = table.cells["time"]
    if (stalls := np.diff(times) <= 0).any():
        row = stalls.argmax() + 1
        raise table.mistake(row, "time", times[row], "must be later than the row before")
    return times


def _radians(table: Columns, most: float) -> Array:
    angles = table.numbers("angle")[:, 0]
    if "angle" not in table.scales and (large := np.abs(angles) > most).any():
        cause = 'is large for radians. Head the column "angle (deg)" or "angle (rad)"'
        raise table.mistake(large.argmax(), "angle", angles[large][0], cause)
    return angles


def _hand(table: Columns, smooth: float | None) -> HandPath:
    times, poses = _in_order(table), np.column_stack([table.numbers("x", "z"), _radians(table, 13)])
    if smooth is not None and number("smooth", smooth, 0.0, 10.0, "s") == 0:
        return HandPath(times, poses, exact=True)
    return HandPath.smoothed(times, poses, span=smooth)


def read_hand(path: _Path, smooth: float | None = None) -> tuple[HandPath, float]:
    """The path, and its `open_at`, which is NaN if the file has none."""
    with blaming(path):
        table = read_table(path, _HAND | {"open_at": Column("s")})
        return _hand(table, smooth), float(np.fmin.reduce(table.numbers("open_at")[:, 0]))


def load_hand(path: _Path, *, smooth: float | None = None) -> HandPath:
    """Read `time`, `x`, `z` and `angle`. `smooth` is `HandPath.smoothed`'s span; 0 for none."""
    return read_hand(path, smooth)[0]


def save_hand(
    path: _Path, hand: HandPath, *, open_at: float | None = None, plane: Plane | None = None
) -> None:
    """Write each pose with its velocity; with a `plane`, also the pads' place in the room."""
    kinds(hand=(hand, HandPath), plane=(Plane() if plane is None else plane, Plane))
    names = ["time (s)", "x (m)", "z (m)", "angle (rad)", "vx (m/s)", "vz (m/s)", "omega (rad/s)"]
    columns = [hand.times, *hand.poses.T, *hand.at(hand.times, 1).T]
    if open_at is not None:
        open_at = number("open_at", open_at, -1e11, 1e11, "s")
        names, columns = [*names, "open_at (s)"], [*columns, np.full(len(hand.times), open_at)]
    if plane:
        names += [f"room_{axis} (m)" for axis in "xyz"]
        columns += list(plane.to_room(hand.poses[:, :2]).T)
    write_table(path, {name: each.tolist() for name, each in zip(names, columns, strict=True)})


def _pressing(forces: Array) -> int:
    """How many of the forces come before the sensor's zero."""
    level = _GONE * forces.max()
    faint = forces[np.flatnonzero(forces > 10 * level)[-1] + 1 :]
    # For normal noise, this is five standard deviations.
    noise = 3.0 * np.median(np.abs(np.diff(faint, 2))) if len(faint) >= 20 else 0.0
    last = np.flatnonzero(forces > min(noise + level, 10 * level))[-1]
    zeros = last + np.flatnonzero(forces[last:] <= level)
    if len(zeros) and np.median(forces[zeros[0] :]) <= level:
        return int(zeros[0])
    return int(np.flatnonzero(forces > level)[-1]) + 1


def load_force_curve(path: _Path) -> tuple[Array, Array]:
    """A `Grip`'s times and forces, from the columns `time` and `force`, the force on one pad.

    A sensor's zero is noisy. If the curve ends under 1% of its greatest force, it is cut where it
    last falls to that level from above that noise, and ends at exactly zero.
    """
    with blaming(path):
        table = read_table(path, {"time": _TIME, "force": _FORCE})
        times, forces = _in_order(table), table.cells["force"]
        if forces.min() < -0.1 * forces.max() or forces.max() <= 0:
            row = forces.argmin()
            raise table.mistake(row, "force", forces[row], "must be positive where the pad presses")
        count = _pressing(forces)
        forces = np.where(np.arange(len(forces)) < count, np.maximum(forces, 0.0), 0.0)
        return times[: count + 1], forces[: count + 1]


def load_readings(path: _Path, *, smooth: float | None = None) -> Readings:
    """For `weigh`: `time`, `x`, `z` and `angle`, with a wrist's `fx`, `fz` and `moment`."""
    with blaming(path):
        table = read_table(path, _READINGS)
        hand, wrenches = _hand(table, smooth), table.numbers("fx", "fz", "moment")
        return Readings(hand, hand.times, wrenches * (1.0, 1.0, _moment_scale(path, table)))


def _moment_scale(path: _Path, table: Columns) -> float:
    """The moment's unit in N m. It is a product, which `read_table` leaves to its caller."""
    header = find_header(read_text(path, limits.TABLE_BYTES).splitlines()[:100], _READINGS)[2]
    heading = header[find_headings(header, _READINGS, 0)["moment"].position]
    stated = re.search(r"[\[(]\s*(.*?)\s*[\])]", heading)
    if not stated and table.scales.keys().isdisjoint({"fx", "fz"}):
        return 1.0
    if not stated or not (product := _PRODUCT.fullmatch(stated[1])):
        raise BadValue("the heading", heading, 'needs a unit, as in "moment (N m)" or "(N mm)"')
    return units.factor(product[1], "N") * units.factor(product[2], "m")


def read_landings(path: _Path, smooth: float | None = None) -> tuple[Measured, set[Path]]:
    """The throws, and the files of their paths."""
    with blaming(path):
        table, read = read_table(path, _LANDINGS), cache(read_hand)
        names = table.cells.get("hand", np.full(len(table.lines), ""))
        if (blank := names == "").any():
            raise table.mistake(blank.argmax(), "hand", None, "needs the file of the hand's path")
        files = [Path(path).parent / name for name in names]
        hands, own = zip(*(read(file, smooth) for file in files), strict=True)
        open_at, x, z, time = table.numbers("open_at", "x", "z", "time").T
        open_at = np.where(np.isnan(open_at), own, open_at)
        if (blank := np.isnan(open_at)).any():
            raise table.mistake(
                blank.argmax(), "open_at", None, "is not here, nor in the hand's file"
            )
        return Measured(hands, open_at, x, z, _radians(table, 26), time), set(files)


def load_landings(path: _Path, *, smooth: float | None = None) -> Measured:
    """Read a row a throw: `hand` (its path's file), `x` and `z`; and `open_at`, `angle`, `time`."""
    return read_landings(path, smooth)[0]
