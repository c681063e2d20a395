"""The Numba types that the entry points share."""

from typing import Any

import numba

from ungrasp.kernels.crowd import layout


def read(kind: Any, dimensions: int) -> Any:
    return numba.types.Array(kind, dimensions, "C", readonly=True)


WORLD = tuple(
    read(numba.from_dtype(record), 1)
    for record in (layout.VERTEX, layout.NODE, layout.SHAPE, layout.THING)
)
