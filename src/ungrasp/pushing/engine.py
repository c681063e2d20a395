"""Running the push kernel for one object, with threads for large batches."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.layout import Track
from ungrasp.mechanics.ellipsoid import ellipsoid_wrench
from ungrasp.world.arrays import Array

Pushed: TypeAlias = tuple[Array, NDArray[np.uint8], int]
"""The end poses, each row's status, and all the status bits that occurred."""

_CHUNK = 8192
"""Path segments in one call of the kernel: a few milliseconds, so that Ctrl-C is prompt."""
NO_TRACE = np.empty((0, 0, 7))


@cache
def kernel() -> Callable[..., int]:
    from ungrasp.kernels.push import push

    return push


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Engine:
    """One object under one pusher, ready for the kernel.

    Attributes:
        track: The geometry.
        model: (1, 4), as in `kernels.layout.Batch.models`.
        step_error: Allowed in one step, in metres.
        offset: What to add to a robot's path to have it in the frame of the poses.
    """

    track: Track
    model: Array
    step_error: float
    offset: tuple[float, float] = field(default=(0.0, 0.0), kw_only=True)

    @property
    def physical(self) -> "Engine":
        """The engine without any learned correction."""
        return self

    def run(
        self,
        poses: Array,
        paths: Array,
        *,
        models: Array | None = None,
        trace: Array = NO_TRACE,
        workers: int | None = None,
    ) -> Pushed:
        """Push rows, all C-contiguous, as in `kernels.layout.Batch`."""
        models = self.model if models is None else models
        rows = len(poses) if len(poses) != 1 else len(paths) if len(paths) != 1 else len(models)
        ends, status = np.empty((rows, 3)), np.empty(rows, np.uint8)
        push, size = self._push, _CHUNK // (paths.shape[1] - 1) + 1
        if rows <= size:
            return ends, status, push(poses, paths, models, ends, status, trace)

        def run_chunk(start: int) -> int:
            batch: tuple[Any, ...] = (poses, paths, models, ends, status, trace)
            return push(*(a[start : start + size] if len(a) > 1 else a for a in batch))

        starts, threads = range(0, rows, size), workers or cores()
        if threads == 1:
            return ends, status, int(np.bitwise_or.reduce([run_chunk(each) for each in starts]))
        # A pool a call, since one that was kept would be dead in a forked child.
        with ThreadPoolExecutor(threads) as pool:
            return ends, status, int(np.bitwise_or.reduce(list(pool.map(run_chunk, starts))))

    def _push(self, poses: Array, paths: Array, *rest: Any) -> int:
        """Fill a `kernels.layout.Batch`, and return all the status bits that occurred."""
        if self.offset != (0.0, 0.0):
            paths = paths + self.offset
        return kernel()(*self.track, self.step_error, poses, paths, *rest)

    def wrench(self, twists: Array, angles: Array) -> Array:
        """The (fx, fy, moment) over μ m g that drives each twist (..., 3); zero for one at rest.

        Both are in the table's frame, for a part at `angles` (...).
        """
        c = self.model[0, 2]
        moving = twists.any(axis=-1)
        wrenches = np.zeros_like(twists)
        wrenches[moving] = ellipsoid_wrench(twists[moving], 1.0, c)
        return wrenches
