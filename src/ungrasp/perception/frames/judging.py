"""Whether the points agree with their fit, and if not, which one is to blame."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput

Solver = Callable[[NDArray[np.bool_]], Array | None]
"""Fits the chosen rows, and gives the residuals (N, 3) of all; None if they leave the fit open."""


def judge(
    what: str,
    solve: Solver,
    labels: Sequence[str],
    most: float,
    hint: str,
    marks: Array | None = None,
) -> Array:
    """The residuals of the whole fit, if none is over `most` and no point stands out.

    A fit leans towards a bad point and hides much of its error, so each is also left out in turn.

    Args:
        marks: (N, 3) Rows that share one are also left out together, since it may be the mistake.
    """
    count = len(labels)
    vectors = solve(np.ones(count, bool))
    assert vectors is not None
    distances = np.linalg.norm(vectors, axis=1)
    groups, names = np.eye(count, dtype=bool), list(labels)
    if marks is not None:
        shared = np.unique((marks[:, None] == marks).all(axis=2), axis=0)
        groups = np.vstack([groups, shared := shared[shared.sum(axis=1) > 1]])
        names += [f"the mark of {labels[each.argmax()]}" for each in shared]
    own, rest = np.zeros(len(groups)), np.full(len(groups), np.inf)
    for index, group in enumerate(groups):
        if (without := solve(~group)) is not None:
            apart = np.linalg.norm(without, axis=1)
            own[index], rest[index] = apart[group].min(), apart[~group].max()
    if distances.max() <= most:
        suspects = (own > 2.5 * most) & (own > 15 * rest) & (count > 4)
        if not suspects.any():
            return vectors
    else:
        suspects = (rest <= most) & (own > most)
    suspects &= rest <= 2 * rest.min() + 0.1 * most
    if suspects.sum() == 1:
        row = int(suspects.argmax())
        raise InvalidInput(
            f"{what}: {names[row]} is {own[row] * 1000:.1f} mm from where the other points put it,"
            f" and they agree to {rest[row] * 1000:.1f} mm. Measure it again, or remove it"
        )
    if 1 < suspects.sum() <= 4:
        listed = ", ".join(names[row] for row in np.flatnonzero(suspects))
        raise InvalidInput(
            f"{what}: one of {listed} is about {own[suspects].min() * 1000:.1f} mm out. There are"
            " too few points to say which: add one or two"
        )
    order = np.argsort(-distances)[:5].tolist()
    listed = ", ".join(f"{labels[row]} {distances[row] * 1000:.1f} mm" for row in order)
    raise InvalidInput(
        f"{what}: the residuals pass the tolerance of {most * 1000:g} mm, and no one point is to"
        f" blame: {listed}. {hint}"
    )
