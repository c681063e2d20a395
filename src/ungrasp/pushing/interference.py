"""Sending each push to the quickest solver that is right for it.

Every object is first pushed as if it were alone. A cheap bound then clears most rows. The rest go
to the many-contact solver, whose answer stands only if something did meet something else.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.crowd.layout import BLOCKED, CROWDED
from ungrasp.kernels.layout import UNRESOLVED
from ungrasp.pushing.batch import Rows, some
from ungrasp.pushing.crowd import Crowd
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.exact import ExactEngine
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined

Ends = tuple[Array, NDArray[np.uint8]]
"""Poses (N, M, 3), and status (N, M)."""


@cache
def _screen() -> Callable[..., None]:
    from ungrasp.kernels.crowd.screen import screen

    return screen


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
) -> None:
    """Correct `alone` in the rows where an object, or the tip, meets something else."""
    (ends, status), exact = alone, isinstance(ready[0], ExactEngine)
    poses = rows.poses.reshape(-1, len(ready), 3)
    models = crowd.models if models is None else np.ascontiguousarray(models)
    suspect = np.empty(len(ends), bool)
    inputs = (np.ascontiguousarray(each) for each in (poses, rows.paths, models))
    _screen()(*crowd.world, 1.5 if exact else 1.0, *inputs, ends, status, suspect)
    if not len(at := np.flatnonzero(suspect)):
        return
    own = some(poses, at), some(rows.paths, at)
    swept = crowd.run(*own, models=some(models, at), workers=workers)
    if (met := interfered(swept.status)).any() and exact:
        raise Declined(
            f"push {at[met][0]} meets an obstacle or a neighbour, and the exact limit surface is"
            ' only for one contact: use limit_surface="ellipsoid"'
        )
    met |= (status[at] & UNRESOLVED).any(axis=1)
    ends[at[met]], status[at[met]] = swept.poses[met], swept.status[met]
