"""What the correction's kernel shares with its callers and with stored fits. Needs no Numba."""

from typing import Any, NamedTuple

import numpy as np

from ungrasp.kernels.layout import Records

CHANNELS = ("along", "across", "length", "friction")
"""What a correction changes: the centre of friction, along its motion and to the left of it, over
c; and the logarithms of c and of the pusher's friction."""
LIMITS = (0.7, 0.7, 1.0, 1.2)
"""The most that each may change."""

HARMONICS = 4
FEATURES = (
    *("1", "turn", "slip", "slant", "arm", "reach"),
    *(
        f"{wave}{order}_{angle}"
        for angle in ("way", "heading", "angle", "normal")
        for order in range(1, HARMONICS + 1)
        for wave in ("cos", "sin")
    ),
)
"""What a correction may depend on. docs/calibrating.md defines each; stored fits name them."""
WAVES = FEATURES.index("cos1_way")
HEADING = FEATURES.index("cos1_heading")
PLACES = {"table": len(FEATURES), "rim": len(FEATURES) + 2}
"""After the features come the centre of friction on the table, and the tip in the part's frame."""
SEEN = len(FEATURES) + 4

GRID = np.dtype(
    [(name, "f8") for name in ("x", "y", "spacing")]
    + [(name, "i8") for name in ("place", "columns", "rows", "first", "count", "start")]
)
"""Knots from (x, y) on, over the `place` in what is seen, or one knot for everywhere if that is 0.

Each holds `count` weights, for the terms from `first` on. They begin at `start`, by columns.
"""


class Field(NamedTuple):
    """A correction, for the kernel."""

    grids: Records
    terms: Any
    """(Q, 4) unsigned: a channel, and the three features whose product changes it."""
    weights: Any
    stride: float
    """Metres of path for which one corrected model holds."""


class Legs(NamedTuple):
    """The stretch that each unfinished row goes next. The last six are the push kernel's batch."""

    progress: Any
    """(n, 4) whole numbers: the row, the first and past the last path point in this leg, and the
    piece of the track on which its stride began."""
    left: Any
    """(n,) the way from the leg's end to the end of the stride."""
    seen: Any
    """(N, SEEN) by row, unless empty: what the latest stride's model was made from."""
    poses: Any
    paths: Any
    models: Any
    ends: Any
    status: Any
    trace: Any


def spline(offset: Any) -> tuple[Any, Any, Any]:
    """A quadratic B-spline's shares for three knots, at `offset` spacings from the middle one."""
    before, after = 0.5 - offset, 0.5 + offset
    return 0.5 * before * before, 0.75 - offset * offset, 0.5 * after * after
