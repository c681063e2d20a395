"""The footing kernel's entry points."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.footing import learning, rolling, twists
from ungrasp.kernels.footing.layout import AXES, EDGE, PRIOR, TOUCH, WIDTH
from ungrasp.kernels.footing.twists import BLOCK, LANES
from ungrasp.kernels.layout import Records


class Entries(NamedTuple):
    """See the functions of the same names in `rolling`, `learning` and `twists`."""

    roll: Callable[..., None]
    retrace: Callable[..., None]
    draw: Callable[..., None]
    stir: Callable[..., None]
    mean_wrenches: Callable[..., None]


def _build(digest: int) -> Entries:
    def roll(edges: Records, sizes: Any, footings: Any, starts: Any, paths: Any, out: Any) -> None:
        if digest >= 0:  # see `compiling.sources_digest`
            scratch = np.ones(BLOCK, np.float32), np.empty((LANES, rolling.STATE))
            rolling.roll(edges, sizes, footings, starts, paths, out, scratch)

    def retrace(edges: Records, radius: float, path: Any, course: Any, touches: Records) -> None:
        if digest >= 0:
            rolling.retrace(edges, radius, path, course, touches)

    def draw(prior: Records, spots: Any, points: Any, footings: Any) -> None:
        if digest >= 0:
            learning.draw(prior[0], spots, points, footings)

    def stir(prior: Records, spots: Any, cloud: Any, evidence: Any, moves: int) -> None:
        if digest >= 0:
            block, sums = np.empty(BLOCK, np.float32), np.empty((4, LANES))
            scratch = block, sums, np.empty((LANES, AXES)), np.empty((LANES, WIDTH))
            learning.stir(prior[0], spots, cloud, evidence, moves, scratch)

    def mean_wrenches(footings: Any, x: float, y: float, moves: Any, sums: Any) -> None:
        if digest >= 0:
            twists.mean_wrenches(footings, x, y, moves, sums)

    def array(kind: Any, dimensions: int = 1) -> Any:
        return types.Array(numba.from_dtype(np.dtype(kind)), dimensions, "C")

    real, grid, edges, touches = types.float64, array(float, 2), array(EDGE), array(TOUCH)
    sizes, single = types.UniTuple(real, 2), array(np.float32, 2)
    cloud, evidence = types.Tuple([grid, grid, array(float)]), types.Tuple([touches, grid])
    signatures: dict[Any, Any] = {
        roll: types.void(edges, sizes, grid, grid, array(float, 3), array(float, 4)),
        retrace: types.void(edges, real, grid, grid, touches),
        draw: types.void(array(PRIOR), grid, grid, grid),
        stir: types.void(array(PRIOR), grid, cloud, evidence, types.int64),
        mean_wrenches: types.void(grid, real, real, single, single),
    }
    return Entries(*(compiling.compile_entry(*each, "the planner") for each in signatures.items()))


entries = _build(compiling.sources_digest("footing"))
