"""Running the push kernel for one object: its prepared inputs, and threads for large batches."""

import os
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.layout import Track
from ungrasp.mechanics.support import friction_length
from ungrasp.pushing.track import build_track
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene
from ungrasp.world.values import Number

TOLERANCE = 2e-4
"""The default accuracy: 0.2 mm, and with it 0.2°, over a push of 100 mm."""

_CHUNK = 8192
"""Path segments in one call of the kernel: a few milliseconds, so that Ctrl-C is prompt."""
_NO_TRACE = np.empty((0, 0, 7))


@cache
def _kernel() -> Callable[..., int]:
    from ungrasp.kernels.push import push

    return push


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine(NamedTuple):
    """One object under one pusher, ready for the kernel.

    Attributes:
        track: The geometry.
        model: (1, 4), as in `kernels.layout.Batch.models`.
        step_error: Allowed in one step, in metres.
    """

    track: Track
    model: Array
    step_error: float

    @classmethod
    def build(cls, scene: Scene, part: Object, height: float, tolerance: float) -> "Engine":
        track = build_track(part.section(height), scene.pusher.radius, tolerance / TOLERANCE)
        friction = scene.pusher_friction(part).middle
        model = np.array([[*part.centre_of_mass[:2], friction_length(part), friction]])
        return cls(track, model, tolerance / 10)

    def run(
        self,
        poses: Array,
        paths: Array,
        *,
        models: Array | None = None,
        trace: Array = _NO_TRACE,
        workers: int | None = None,
    ) -> tuple[Array, NDArray[np.uint8], int]:
        """Push rows, all C-contiguous, as in `kernels.layout.Batch`.

        Returns:
            The end poses, each row's status, and all the status bits that occurred.
        """
        models = self.model if models is None else models
        rows = len(poses) if len(poses) != 1 else len(paths) if len(paths) != 1 else len(models)
        ends, status = np.empty((rows, 3)), np.empty(rows, np.uint8)
        push, fixed = _kernel(), (*self.track, self.step_error)
        size = _CHUNK // (paths.shape[1] - 1) + 1
        if rows <= size:
            return ends, status, push(*fixed, poses, paths, models, ends, status, trace)

        def run_chunk(start: int) -> int:
            batch = (poses, paths, models, ends, status, trace)
            return push(*fixed, *(a[start : start + size] if len(a) > 1 else a for a in batch))

        starts, threads = range(0, rows, size), workers or cores()
        if threads == 1:
            return ends, status, int(np.bitwise_or.reduce([run_chunk(each) for each in starts]))
        # A pool a call, since one that was kept would be dead in a forked child.
        with ThreadPoolExecutor(threads) as pool:
            return ends, status, int(np.bitwise_or.reduce(list(pool.map(run_chunk, starts))))


def engines(
    scene: Scene, height: float | None = None, tolerance: float = TOLERANCE
) -> tuple[Engine, ...]:
    """An engine for each of the scene's objects, built once for each height and tolerance."""
    key = (Engine, height, tolerance)
    try:
        return scene.memo[key]  # type: ignore[no-any-return]
    except (KeyError, TypeError):
        pass
    except AttributeError:
        raise BadValue("scene", scene, "must be a Scene, as from ungrasp.load_scene") from None
    metres = _setting("tolerance", tolerance, 1e-9, 5e-3)
    level = scene.pusher.lowest_contact if height is None else _setting("height", height, 0, 3)
    built = tuple(Engine.build(scene, part, level, metres) for part in scene.objects)
    if isinstance(height, Hashable) and isinstance(tolerance, Hashable):
        scene.memo[key] = built
    return built


def _setting(name: str, value: object, low: float, high: float) -> float:
    try:
        return Number("m", low, high)(value)
    except InvalidInput as error:
        raise BadValue(name, value, str(error)) from None
