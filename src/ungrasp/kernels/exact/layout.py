"""The records that the exact limit surface's kernel shares with its caller. Needs no Numba."""

from typing import Any, NamedTuple

import numpy as np

_FLOATS = (
    "x y theta tip_x tip_y",  # the pose and the tip, before this step
    "h way",  # how long a step may be, and how long this one is
    "cx cy c",  # the ellipsoid that this step is tried with
    "last_x last_y last_c last_way",  # the one that the step before implied, and its length
)
LEG = np.dtype(
    [(name, "f8") for name in " ".join(_FLOATS).split()]
    + [(name, "i8") for name in ("row", "point", "tries")]
)
"""A row in progress, on its way to the path's `point`. All that it needs at first is its `row`."""


class Footing(NamedTuple):
    """A part's support, and how finely to follow it."""

    feet: Any
    """(3, F): each point's x and y from the centre of friction, and its share of the load."""
    x: float
    """With `y`, the centre of friction in the part's frame."""
    y: float
    length: float
    """The mean distance of the load from there."""
    extent: float
    """How far from there the tip's centre can touch the part."""
    stride: float
    """The shortest step."""
    settled: float
    """An ellipsoid agrees with its motion if that changes it by less than this share of its c."""
