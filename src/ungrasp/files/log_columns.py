"""A push log's columns, and whether their numbers are in the units that they claim."""

import numpy as np
from numpy.typing import NDArray

from ungrasp.files.table import Column, Columns
from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import InvalidInput
from ungrasp.world.poses import wrap

START = ("x0", "y0", "theta0")
STROKE = ("pusher_x0", "pusher_y0", "pusher_x1", "pusher_y1")
END = ("x1", "y1", "theta1")
COLUMNS = {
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
_WHOLE_TURN = 2 * np.pi + 0.1


def check_units(table: Columns, points: Array, counts: Indices) -> None:
    """Refuse numbers that cannot be SI, given all paths' points (P, 2) and their counts (N,)."""
    changes = table.numbers(*END) - table.numbers(*START)
    travel = _judge_strokes(table, points, counts)
    _judge_moves(table, changes[:, :2])
    _judge_turns(table, changes[:, 2], travel)
    _judge_angles(table, changes[:, 2])
    _check_ranges(table)


def _wrong_unit(table: Columns, row: np.integer, name: str, sign: str, unit: str) -> InvalidInput:
    value, si = table.cells[name][row], COLUMNS[name].unit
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
    large: NDArray[np.bool_] = np.abs(turns) > np.maximum(_WHOLE_TURN, travel / _TIGHTEST_TURN)
    if not bare or not _widespread(large, turns, 5):
        return
    # Radians that count whole turns differently leave small remainders; degrees leave any. A few
    # rows may do so by chance, so they also need a column that stays within one turn.
    wrapped = (np.nanmax(np.abs(table.numbers(START[2], END[2])), axis=0) <= 2 * np.pi).any()
    if (large.sum() < 10 and not wrapped) or np.mean(np.abs(wrap(turns[large])) < 1.0) < 0.8:
        row = np.argmax(large)
        raise _wrong_unit(table, row, bare[0], f"the object turns by {turns[row]:.4g} rad", "deg")


def _judge_angles(table: Columns, turns: Array) -> None:
    """Refuse starting angles that look like degrees, where no large turn has given them away.

    Unwrapped radians also pass a whole turn. But they are not whole numbers, and they get there
    by steps, or else have measured turns that are a push's.
    """
    angles = table.cells[name := START[2]]
    beyond = np.abs(angles) > _WHOLE_TURN
    if name in table.scales or not _widespread(beyond, angles, 5) or np.abs(angles).max() > 720:
        return
    typed = (angles[beyond] % 1 == 0).all()
    steps, turns = np.diff(angles), wrap(turns[~np.isnan(turns)])
    scattered = _widespread(np.abs(steps) > _WHOLE_TURN, steps, 5)
    if typed or (scattered and 5 * np.sum(np.abs(turns) > 1.0) >= len(turns)):
        raise _wrong_unit(table, np.argmax(beyond), name, "it is past a whole turn", "deg")


def _check_ranges(table: Columns) -> None:
    for name, values in table.cells.items():
        unit = COLUMNS.get(name, Column()).unit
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
