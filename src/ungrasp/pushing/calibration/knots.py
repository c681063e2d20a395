"""Where a correction's knots lie."""

from typing import Any

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.correction import MOST_KNOTS

_SPACINGS = {"table": 1.2, "rim": 0.9}
"""In units of c. Knots spread out from these until there are few enough."""
_KNOTS = 36


def knots_over(places: Array, weights: Array, over: str, length: float) -> dict[str, Any]:
    """The finest knots, and few enough, that cover nearly all `places` (n, 2), as `Layer` keys."""
    spacing = _SPACINGS[over] * length
    middle, half = np.median(places, axis=0), MOST_KNOTS // 2
    around = np.mgrid[-1:2, -1:2].reshape(2, -1).T
    while True:
        steps = (places - middle) / spacing
        knots = np.rint(steps)[:, None] + around
        mass = weights[:, None] * np.exp(-2 * ((knots - steps[:, None]) ** 2).sum(axis=-1))
        inside = (np.abs(knots) < half).all(axis=-1)
        codes = ((knots[inside] + half) @ (MOST_KNOTS, 1)).astype(int)
        totals = np.bincount(codes, mass[inside], MOST_KNOTS**2)
        best = np.argsort(-totals, kind="stable")[:_KNOTS]
        if totals[best].sum() >= 0.98 * mass.sum():
            break
        spacing *= 1.15
    kept = np.column_stack(
        np.divmod(np.sort(best[totals[best] >= min(0.2, totals.max())]), MOST_KNOTS)
    )
    origin = middle + (kept.min(axis=0) - half) * spacing
    return {
        "origin": origin.tolist(),
        "spacing": spacing,
        "knots": (kept - kept.min(axis=0)).tolist(),
    }
