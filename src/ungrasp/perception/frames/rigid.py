"""The rigid motion between two sets of points."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from ungrasp.perception.frames.judging import judge
from ungrasp.perception.frames.result import Residuals
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.touches import Touches

_NARROWEST, _THINNEST = 0.01, 0.08
"""The points' spread across their best line: in metres, and as a share of that along it."""
_UNITS = {1000.0: "millimetres", 100.0: "centimetres", 1 / 0.0254: "inches"}


def fit_rigid(
    what: str, touches: Touches, own: Array, table: Array, rows: NDArray[np.bool_], most: float
) -> tuple[Array, Residuals]:
    """The matrix that takes some rows of `own` (N, 3) onto those of `table`."""
    own, table = own[rows], table[rows]
    labels = tuple(touches.labels[row] for row in np.flatnonzero(rows))
    if (marks := len(np.unique(table.round(4), axis=0))) < 3:
        raise InvalidInput(f"{what}: needs three different marks on the table, and has {marks}")
    apart = pdist(table) > 1e-4
    scale = float(np.median(pdist(own)[apart] / pdist(table)[apart]))
    _check_units(what, scale)
    if _in_line(table) or _in_line(own):
        raise InvalidInput(
            f"{what}: the points are in one line, or nearly, which leaves the turn about that line"
            " open. Add one that is well to its side"
        )

    def solve(chosen: NDArray[np.bool_]) -> Array | None:
        return None if _in_line(table[chosen]) else _misfit(own, table, chosen)

    everything = np.ones(len(own), bool)
    straight, mirrored = (
        np.linalg.norm(_misfit(own * (side, 1, 1), table, everything), axis=1).max()
        for side in (1, -1)
    )
    if straight > most and mirrored < min(most, straight / 3):
        raise InvalidInput(
            f"{what}: the points fit only as a mirror image. One of the two frames is left-handed:"
            " look for two columns that are swapped, or one with the wrong sign"
        )
    hint = "Check that each row is of one mark"
    if abs(scale - 1) > 0.005:
        hint = f"The {what}'s distances are {scale:.3f} times the table's: check the scale"
    vectors = judge(what, solve, labels, most, hint, table)
    return _matrix(own, table), Residuals(labels, table, vectors)


def _check_units(what: str, scale: float) -> None:
    for factor, unit in _UNITS.items():
        for ratio, large, small in ((factor, what, "table"), (1 / factor, "table", what)):
            if abs(scale / ratio - 1) < 0.1:
                raise InvalidInput(
                    f"{what}: the {large}'s distances are {factor:.0f} times the {small}'s, as"
                    f" {unit} are to metres. State each column's unit in its heading"
                )


def _in_line(points: Array) -> bool:
    if len(points) < 3:
        return True
    along, across, _ = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return bool(across < max(_NARROWEST * np.sqrt(len(points)), _THINNEST * along))


def _matrix(own: Array, table: Array) -> Array:
    start, end = own.mean(axis=0), table.mean(axis=0)
    # The nearest rotation to the points' covariance.
    left, _, right = np.linalg.svd((table - end).T @ (own - start))
    turn = left * (1, 1, np.linalg.det(left @ right)) @ right
    return np.vstack([np.c_[turn, end - turn @ start], (0, 0, 0, 1)])


def _misfit(own: Array, table: Array, chosen: NDArray[np.bool_]) -> Array:
    matrix = _matrix(own[chosen], table[chosen])
    return np.asarray(own @ matrix[:3, :3].T + matrix[:3, 3] - table)
