"""Running the push kernel for one object, with threads for large batches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, reduce
from operator import or_
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.layout import Track
from ungrasp.pushing.batch import some
from ungrasp.pushing.threads import cores as cores
from ungrasp.pushing.threads import in_threads
from ungrasp.world.arrays import Array

Pushed: TypeAlias = tuple[Array, NDArray[np.uint8], int]
"""The end poses, each row's status, and all the status bits that occurred."""

NO_TRACE = np.empty((0, 0, 7))


@cache
def kernel() -> Callable[..., int]:
    from ungrasp.kernels.push import push

    return push


@dataclass(frozen=True)
class Engine:
    """One object under one pusher, ready for the kernel.

    Attributes:
        track: The geometry.
        model: (1, 4), as in `kernels.layout.Batch.models`.
        step_error: Allowed in one step, in metres.
        offset: What to add to a robot's path to have it in the frame of the poses.
        chunk: Path segments in one call of the kernel: few enough that Ctrl-C is prompt.
    """

    track: Track
    model: Array
    step_error: float
    offset: tuple[float, float] = field(default=(0.0, 0.0), kw_only=True)
    chunk: ClassVar[int] = 8192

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
        load: float | None = None,
        workers: int | None = None,
    ) -> Pushed:
        """Push rows, all C-contiguous, as in `kernels.layout.Batch`.

        Given `load`, the force that slides the part, the trace has wrenches in place of twists.
        """
        models = self.model if models is None else models
        rows = len(poses) if len(poses) != 1 else len(paths) if len(paths) != 1 else len(models)
        ends, status = np.empty((rows, 3)), np.empty(rows, np.uint8)
        size = self.chunk // (paths.shape[1] - 1) + 1
        if rows <= size and load is None:
            return ends, status, self._push(poses, paths, models, ends, status, trace)

        def run_chunk(start: int) -> int:
            chunk, batch = slice(start, start + size), (poses, paths, models, ends, status, trace)
            seen = self._push(*(some(each, chunk) for each in batch))
            if load is not None:  # while the chunk is still in the processor's cache
                self._weigh(trace[chunk], load)
            return seen

        starts, threads = range(0, rows, size), min(workers or cores(), -(-rows // size))
        seen = in_threads(run_chunk, starts, threads) if threads > 1 else map(run_chunk, starts)
        return ends, status, reduce(or_, seen, 0)

    def _push(self, poses: Array, paths: Array, *rest: Any) -> int:
        """Fill a `kernels.layout.Batch`, and return all the status bits that occurred."""
        if self.offset != (0.0, 0.0):
            paths = paths + self.offset
        return kernel()(*self.track, self.step_error, poses, paths, *rest)

    def _weigh(self, trace: Array, load: float) -> None:
        """Turn a trace's twists into `mechanics.ellipsoid_wrench`, in place. Rest takes none."""
        c, (vx, vy, omega) = self.model[0, 2], trace.reshape(-1, 7).T[3:6]
        rim = c * omega
        scale = load / np.sqrt(vx * vx + vy * vy + rim * rim + 1e-300)
        vx *= scale
        vy *= scale
        np.multiply(c * rim, scale, out=omega)
