"""The tip's offset from the flange, out of poses that turn about one mark."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ungrasp.perception.frames.judging import judge
from ungrasp.perception.frames.result import Residuals
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.touches import Touches

_LEAST_SWING = 0.2
"""How much the poses must turn about their least-turned axis: a millimetre of error in the
touches then makes at most five in the offset."""


def fit_tip(touches: Touches, most: float, *, needed: bool) -> tuple[Array, Residuals] | None:
    """The point of the flange's frame that stays put, or None if no mark has poses to show it.

    A ball's centre is one radius over its mark however the tool leans, so this finds the centre.
    """
    marks = {
        row: tuple(touches.table[row]) if np.isfinite(touches.table[row, 0]) else touches.names[row]
        for row in np.flatnonzero(np.isfinite(touches.flange[:, 0, 0])).tolist()
    }
    counts = Counter(marks.values())
    rows = [row for row, mark in marks.items() if counts[mark] > 1]
    same = np.array([[marks[a] == marks[b] for b in rows] for a in rows])
    poses = touches.flange[rows, :3]

    def about_marks(chosen: NDArray[np.bool_]) -> Array:
        """Each pose, less the mean of the chosen ones at its mark."""
        weights = same * chosen / np.maximum((same * chosen).sum(axis=1, keepdims=True), 1)
        return np.asarray(poses - np.tensordot(weights, poses, 1))

    def offset(chosen: NDArray[np.bool_]) -> Array | None:
        system = about_marks(chosen)[chosen].reshape(-1, 4)
        tip, _, _, swings = np.linalg.lstsq(system[:, :3], -system[:, 3])
        return np.append(tip, 1) if swings[-1] >= _LEAST_SWING else None

    def solve(chosen: NDArray[np.bool_]) -> Array | None:
        return None if (tip := offset(chosen)) is None else about_marks(chosen) @ tip

    if len(rows) < 3 or (tip := offset(np.ones(len(rows), bool))) is None:
        if not needed and all(isinstance(marks[row], tuple) for row in rows):
            return None  # a mark was merely touched twice
        raise InvalidInput(
            "tip: its offset needs four or more of the flange's poses at one mark, leaning 20° or"
            " more about two different axes. " + "Or give frames.tip in the scene" * needed
        )
    labels = tuple(touches.labels[row] for row in rows)
    hint = "Did the tip stay on its mark? Check the rotation's order and unit, and the positions'"
    vectors = judge("tip", solve, labels, most, hint)
    if np.abs(tip).max() > 2:
        raise InvalidInput("tip: it would be over 2 m from the flange. Check the positions' unit")
    return tip[:3], Residuals(labels, poses @ tip, vectors)
