"""The points from which a cell's frames are fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array, floats, frozen
from ungrasp.world.errors import InvalidInput
from ungrasp.world.frames import require_rigid

MOST_TOUCHES = 500
_FARTHEST = {"table": 20.0, "tip": 20.0, "flange": 20.0, "camera": 10.0}


@dataclass(frozen=True, eq=False, init=False)
class Touches:
    """N rows, each of one mark on the table. What a row does not say is NaN.

    Attributes:
        table: (N, 3) The mark in the table's frame. Given as (N, 2), z is 0.
        tip: (N, 3) The tip's centre in the base's frame, while the tip rests on the mark.
        flange: (N, 4, 4) Or else the flange's pose in the base's frame, at that time.
        camera: (N, 3) The mark itself, in the camera's frame.
        names: Of the marks. Rows with no table coordinates are of one mark if they share a name.
        labels: What messages call each row.
    """

    table: Array
    tip: Array
    flange: Array
    camera: Array
    names: tuple[str, ...]
    labels: tuple[str, ...]

    def __init__(
        self,
        table: ArrayLike | None = None,
        *,
        tip: ArrayLike | None = None,
        flange: ArrayLike | None = None,
        camera: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        rows: Sequence[int] | None = None,
    ) -> None:
        """`rows` are the numbers by which messages know the rows; by default, from 0."""
        given = {"table": table, "tip": tip, "flange": flange, "camera": camera}
        arrays = {key: floats(key, value) for key, value in given.items() if value is not None}
        if not arrays.keys() - {"table"}:
            raise InvalidInput(
                "the points need the tip's, the flange's or the camera's coordinates"
            )
        if "table" in arrays and (flat := arrays["table"]).shape[1:] == (2,):
            arrays["table"] = np.column_stack([flat, 0 * flat[:, 0]])
        if (count := max(len(np.atleast_1d(each)) for each in arrays.values())) > MOST_TOUCHES:
            raise InvalidInput(f"there are {count:,} points, and the limit is {MOST_TOUCHES}")
        names = ("",) * count if names is None else tuple(map(str, names))
        if len(names) != count:
            raise InvalidInput(f"there are {len(names)} names for {count} points")
        numbered = zip(rows or range(count), names, strict=True)
        labels = tuple(f"row {row}" + f" ({name!r:.40})" * bool(name) for row, name in numbered)
        for key in given:
            shape = (count, 4, 4) if key == "flange" else (count, 3)
            array = arrays.get(key, np.full(shape, np.nan))
            if array.shape != shape:
                raise InvalidInput(f"{key} has shape {array.shape}: it must be {shape}")
            for label, row in zip(labels, array, strict=True):
                _check(key, label, row)
            object.__setattr__(self, key, frozen(array))
        object.__setattr__(self, "names", names)
        object.__setattr__(self, "labels", labels)


def _check(key: str, label: str, row: Array) -> None:
    if np.isnan(row).all():
        return
    if not np.isfinite(row).all():
        raise InvalidInput(f"{label}: give all of the {key}'s numbers, or none")
    if (far := np.abs(row).max()) > _FARTHEST[key]:
        raise InvalidInput(
            f"{label}: a {key} coordinate is {far:.4g} m. Is it in millimetres? A bare number is"
            f' in metres. In a file, state the unit in the heading, as in "{key}_x [mm]"'
        )
    if key == "flange":
        require_rigid(f"{label}: flange", row)
