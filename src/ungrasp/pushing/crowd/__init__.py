"""Pushing with many contacts: any tool, among any objects and obstacles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.layout import UNRESOLVED
from ungrasp.mechanics.support import friction_length
from ungrasp.pushing.batch import some
from ungrasp.pushing.crowd.geometry import build_world
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.preparation import TOLERANCE
from ungrasp.pushing.threads import cores, in_threads
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import Error
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import facing

_CHUNK = 64
"""Rows in one call of the kernel."""
_PROMPT, _ENDLESS = 10_000_000, 2**62
"""The effort allowed to a call in the caller's thread, some tenths of a second, and in others."""
_MOST_KEPT = 64
_SPARE = 0.02
"""Metres: more than any fit's offset."""
_NO_MARKS = np.empty((1, 0))


class Swept(NamedTuple):
    """What N strokes did to M objects.

    Attributes:
        poses: (N, M, 3) at the end, or where the tool stopped.
        status: (N, M) `Status` bits.
        reached: (N,) how far the tool got: the index of a segment, plus the share of it done.
        peak_force: (N,) the tool's greatest, in newtons.
        trace: (N, S, M, 7) at each mark: the pose, the tool's wrench on the object, and the mode.
    """

    poses: Array
    status: NDArray[np.uint8]
    reached: Array
    peak_force: Array
    trace: Array


@cache
def solver() -> Callable[..., bool]:
    from ungrasp.kernels.crowd.sweep import sweep

    return sweep


@dataclass(frozen=True)
class Crowd:
    """A whole scene at one height of contact, ready for the many-contact kernel.

    Attributes:
        world: The geometry.
        models: (1, M, 4), each as in `Engine.model`.
        offset: (2,) the fits' mean, as in `Engine.offset`.
        tolerance: As for `predict`.
        usual_force: What is reported at a jam, unless a row has its own limit.
    """

    world: World
    models: Array
    offset: Array
    tolerance: float
    usual_force: float

    def run(
        self,
        poses: Array,
        paths: Array,
        *,
        angles: Array | None = None,
        models: Array | None = None,
        max_force: ArrayLike = np.inf,
        press: ArrayLike = 0.0,
        suction: ArrayLike = 0.0,
        marks: Array = _NO_MARKS,
        workers: int | None = None,
    ) -> Swept:
        """Push rows, which are not checked. Each argument has N rows, or one that serves all.

        Args:
            poses: (N, M, 3).
            paths: (N, K, 2).
            angles: (N, K) of the tool. By default, it faces the way that it first moves.
            models: (N, M, 4).
            max_force: (N,) a row stops, as at a jam, rather than pass this.
            press: (N,) newtons, on the object under the start of the path.
            suction: (N,) likewise.
            marks: (N, S) rising places along the path, like `Swept.reached`, at which to trace.
            workers: Threads. By default, one a core.
        """
        efforts = np.empty((np.broadcast(max_force, press, suction).size, 3))
        efforts[:, 0], efforts[:, 1], efforts[:, 2] = max_force, press, suction
        turns = facing(paths) if angles is None else angles
        models = self.models if models is None else models
        given = (poses, paths + self.offset, turns, models, efforts, marks)
        inputs = [np.ascontiguousarray(each, dtype=float) for each in given]
        (count,), objects = {len(each) for each in inputs} - {1} or {1}, poses.shape[1]
        ends, status = np.empty((count, objects, 3)), np.empty((count, objects), np.uint8)
        stops, trace = np.empty((count, 2)), np.empty((count, marks.shape[1], objects, 7))
        sweep, fixed = solver(), (*self.world, self.tolerance, self.usual_force)
        batch, threads = (*inputs, ends, status, stops, trace), workers or cores()
        size = min(_CHUNK, count // (4 * threads) + 1) if count > 8 else 8
        allowance, waiting = np.array([_PROMPT]), range(0, count, size)

        def run_chunk(start: int) -> bool:
            rows = batch if count <= size else (some(a, slice(start, start + size)) for a in batch)
            return sweep(*fixed, allowance, *rows)

        while waiting and (threads == 1 or count <= size) and run_chunk(waiting[0]):
            waiting = waiting[1:]
        if waiting:
            allowance[0] = _ENDLESS
            in_threads(run_chunk, waiting, threads, lambda: allowance.fill(0))
        if (status[:, 0] & UNRESOLVED).any():
            raise Error("a push has too many contacts or steps: use a larger `tolerance`")
        return Swept(ends, status, stops[:, 0], stops[:, 1], trace)

    def within_reach(self, poses: Array, paths: Array) -> Indices:
        """The objects that a round tip on any of the paths might touch, if none of them moved."""
        things, shapes = self.world.things, self.world.shapes
        own = shapes[things["outline"][: poses.shape[1]]]
        reach = own["extent"] + np.hypot(own["x"], own["y"]) + things["grow"][: len(own)]
        reach = (reach + shapes[things["outline"][-1]]["extent"] + _SPARE)[:, None]
        low, high = poses.min(axis=0)[:, :2] - reach, poses.max(axis=0)[:, :2] + reach
        x, y = paths[..., 0], paths[..., 1]
        near = (low <= (x.max(), y.max())) & (high >= (x.min(), y.min()))
        return np.flatnonzero(near.all(axis=1))


def crowd_of(
    scene: Scene,
    height: float | None = None,
    tolerance: float = TOLERANCE,
    ready: tuple[Engine, ...] | None = None,
) -> Crowd:
    """The scene's `Crowd`, which it keeps. The tool passes over all that is under `height`.

    `ready` saves working out the objects' models, if the caller has their engines.
    """
    key, kept = (None if height is None else float(height), tolerance), scene.memo.get(Crowd, {})
    if key not in kept:
        if ready and not scene.fits:  # an exact engine leaves its fit out
            models = np.stack([engine.model for engine in ready], axis=1)
        else:
            models = np.array([[_model(scene, part) for part in scene.objects]])
        offsets = (fit.physics.offset for fit in map(scene.fit, scene.objects) if fit)
        offset = np.mean([each for each in offsets if any(each)] or [(0.0, 0.0)], axis=0)
        world = build_world(scene, key[0], tolerance)
        crowd = Crowd(world, models, offset, tolerance, scene.pusher.max_force)
        kept = scene.memo[Crowd] = {key: crowd} | (kept if len(kept) < _MOST_KEPT else {})
    return kept[key]  # type: ignore[no-any-return]


def _model(scene: Scene, part: Object) -> tuple[float, ...]:
    """As in `Engine.model`, without the cost of a track, which a crowd does not use."""
    if fit := scene.fit(part):
        return *fit.physics.centre, fit.physics.length, fit.physics.friction
    return *part.centre_of_mass[:2], friction_length(part), scene.pusher_friction(part).middle
