"""Sending each push to the quickest solver that is right for it.

Every object is first pushed as if it were alone. A cheap bound then clears most rows, and samples
of the course clear more. The rest go to the many-contact solver, whose answer stands only if
something did meet something else.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.crowd.layout import BLOCKED, CROWDED, NEAR_PART
from ungrasp.kernels.layout import TOUCHED, UNRESOLVED
from ungrasp.pushing.batch import Rows, some
from ungrasp.pushing.crowd import Crowd, Swept
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.exact import ExactEngine
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import Declined

Ends = tuple[Array, NDArray[np.uint8]]
"""Poses (N, M, 3), and status (N, M)."""

Sweeper = Callable[[Indices], Swept]
"""Runs those rows in the many-contact solver."""

_SAMPLES, _BLOCK = 12, 50_000
"""Along each path that gets a closer look, and how many of those are taken at once."""
_PAIRS = 2_000_000
"""How many clearances to test in one call: few enough that Ctrl-C is prompt."""


@cache
def _screen() -> Callable[..., None]:
    from ungrasp.kernels.crowd.screen import screen

    return screen


def _skirts(
    crowd: Crowd,
    engine: Engine,
    poses: Array,
    paths: Array,
    models: Array,
    count: int,
    workers: int | None,
) -> NDArray[np.bool_]:
    """Which of `count` pushes of a lone object surely keep it off the obstacles."""
    from ungrasp.kernels.crowd.skirting import skirt

    points = paths.shape[1]
    places = np.linspace(0, points - 1, (points - 1) * -(-_SAMPLES // (points - 1)) + 1)
    before = np.minimum(places.astype(int), points - 2)
    fine = paths[:, before] + (places - before)[:, None] * np.diff(paths, axis=1)[:, before]
    fine = np.ascontiguousarray(np.broadcast_to(fine, (count, *fine.shape[1:])))
    trace, clear = np.empty((*fine.shape[:2], 7)), np.empty(count, bool)
    engine.run(poses, fine, models=models, trace=trace, workers=workers)
    skirt(*crowd.world, fine, trace, models, clear)
    return clear


def interfered(status: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Which rows of `status` (N, M) needed more than one contact."""
    return np.asarray((status & (CROWDED | BLOCKED)).any(axis=1))


def push_apart(
    crowd: Crowd, ready: tuple[Engine, ...], rows: Rows, models: Array | None, workers: int | None
) -> Ends:
    """Push each of several objects as if the others were not there. The rows must be sound."""
    count = math.prod(rows.shape)
    ends = np.broadcast_to(rows.poses, (count, len(ready), 3)).copy()
    status = np.zeros((count, len(ready)), np.uint8)
    for index in crowd.within_reach(rows.poses, rows.paths).tolist() if count else ():
        own = None if models is None else models[:, index].copy()
        ends[:, index], status[:, index], _ = ready[index].run(
            rows.poses[:, index].copy(), rows.paths, models=own, workers=workers
        )
    return ends, status


def settle(
    crowd: Crowd,
    ready: tuple[Engine, ...],
    rows: Rows,
    models: Array | None,
    workers: int | None,
    alone: Ends,
    sweep: Sweeper | None = None,
) -> None:
    """Correct `alone` in the rows where an object, or the tip, meets something else.

    A caller that wants more of those rows than their ends can give its own `sweep`.
    """
    (ends, status), plain = alone, all(type(engine) is Engine for engine in ready)
    poses = rows.poses.reshape(-1, len(ready), 3)
    models = crowd.models if models is None else np.ascontiguousarray(models)
    suspect = np.empty(len(ends), np.uint8)
    paths = rows.paths + crowd.offset if crowd.offset.any() else rows.paths
    inputs = (np.ascontiguousarray(each) for each in (poses, paths, models))
    batch: tuple[NDArray[Any], ...] = (*inputs, ends, status, suspect)
    size = _PAIRS // (len(crowd.world.things) * (paths.shape[1] + len(ready))) + 1
    for start in range(0, len(ends), size):
        chunk = batch if size >= len(ends) else (some(a, slice(start, start + size)) for a in batch)
        _screen()(*crowd.world, 1.0 if plain else 1.5, *chunk)
    if len(ready) == 1 and plain:  # the others vary their models on the way
        near = np.flatnonzero((suspect == NEAR_PART) & (status[:, 0] == TOUCHED))
        size = _BLOCK // ((_SAMPLES + paths.shape[1]) * (len(crowd.world.vertices) // 100 + 1)) + 1
        for at in (near[start : start + size] for start in range(0, len(near), size)):
            own = some(rows.poses, at), some(rows.paths, at), some(models[:, 0], at)
            suspect[at[_skirts(crowd, ready[0], *own, len(at), workers)]] = 0
    if not len(at := np.flatnonzero(suspect)):
        return
    own = some(poses, at), some(rows.paths, at), some(models, at)
    swept = sweep(at) if sweep else crowd.run(*own[:2], models=own[2], workers=workers)
    if (met := interfered(swept.status)).any() and isinstance(ready[0], ExactEngine):
        raise Declined(
            f"push {at[met][0]} meets an obstacle or a neighbour, and the exact limit surface is"
            ' only for one contact: use limit_surface="ellipsoid"'
        )
    met |= (status[at] & UNRESOLVED).any(axis=1)
    ends[at[met]], status[at[met]] = swept.poses[met], swept.status[met]
