"""Where a push takes a part."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels import layout
from ungrasp.pushing.batch import Rows
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.interference import refuse_interference
from ungrasp.pushing.preparation import TOLERANCE, LimitSurface, engines
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Error
from ungrasp.world.scene import Scene


def predict(
    scene: Scene,
    poses: ArrayLike,
    paths: ArrayLike,
    *,
    height: float | None = None,
    limit_surface: LimitSurface = "ellipsoid",
    tolerance: float = TOLERANCE,
    workers: int | None = None,
) -> Array:
    """The poses in which slow pushes leave the scene's objects.

    The model is quasi-static, and takes a friction range at its middle.
    A part that a path starts inside first moves out by the shortest way. A part
    that is never touched keeps its pose exactly. Tipping and the table's edge are not judged.

    Args:
        scene: Gives the shapes and frictions. Its objects' own poses are not used.
        poses: (..., 3) starting poses; for M > 1 objects, (..., M, 3) in the scene's order.
        paths: (..., K, 2) polylines of the pusher's centre. Leading dimensions broadcast.
        height: Of the contact, which picks a mesh's cross-section. By default, the lowest.
        limit_surface: "exact" applies Coulomb's law at each foot, or over the base, and ignores
            `friction_length`. It is worth its cost, a thousandfold, for a part on known feet.
        tolerance: The numerical error allowed over a 100 mm push, in metres, and as many
            degrees as it has millimetres.
        workers: Threads for a large batch. By default, one a core. Results do not depend on it.

    Returns:
        End poses, shaped like `poses` after broadcasting. Theta continues unwrapped.

    Raises:
        InvalidInput: For a wrong shape, or a number that is not finite or is past its limit.
        Blocked: If a push would reach an obstacle, or bring two objects together.
    """
    ready = engines(scene, height, tolerance, limit_surface)
    rows = Rows.of(poses, paths, len(ready))
    ends, _ = push_rows(scene, ready, rows, workers)
    return ends.reshape(rows.shape + ends.shape[1:])


def push_rows(
    scene: Scene,
    ready: tuple[Engine, ...],
    rows: Rows,
    workers: int | None,
    models: Array | None = None,
) -> tuple[Array, NDArray[np.uint8]]:
    """End poses (N, 3) and status (N,); for several objects, (N, M, 3) and (N, M).

    `models` gives each row its own, as `Engine.run` takes them: (N, 4), or (N, M, 4) for several
    objects. `rows.shape` must stand for those N rows.
    """
    if workers is not None and not (isinstance(workers, int | np.integer) and workers >= 1):
        raise BadValue("workers", workers, "must be a whole number, at least 1")
    if len(ready) == 1:
        own = None if models is None else np.ascontiguousarray(models)
        ends, status, seen = ready[0].run(rows.poses, rows.paths, models=own, workers=workers)
    else:
        # The pusher's path is given, so objects that do not meet cannot affect each other.
        each_ends, each_status, each_seen = zip(
            *(
                engine.run(
                    rows.poses[:, index].copy(),
                    rows.paths,
                    models=None if models is None else models[:, index].copy(),
                    workers=workers,
                )
                for index, engine in enumerate(ready)
            ),
            strict=True,
        )
        ends, status = np.stack(each_ends, axis=1), np.stack(each_status, axis=1)
        seen = int(np.bitwise_or.reduce(each_seen))
    if seen & layout.INVALID:
        rows.check_values()
    if seen & layout.UNRESOLVED:
        row = np.argwhere(status & layout.UNRESOLVED)[0, 0]
        raise Error(f"push {row} did not finish within the step limit: use a larger `tolerance`")
    if len(ready) > 1 or scene.obstacles:
        refuse_interference(scene, ready, rows.filled(), status & layout.TOUCHED > 0)
    return ends, status
