"""Where a push takes a part."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels import layout
from ungrasp.pushing.batch import Rows
from ungrasp.pushing.crowd import Crowd, crowd_of
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.exact import ExactEngine
from ungrasp.pushing.handling import Handling, handle
from ungrasp.pushing.interference import Sweeper, push_apart, settle
from ungrasp.pushing.preparation import TOLERANCE, LimitSurface, engines
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined, Error, keyed
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.values import Number

_ONE_CONTACT = (
    'the exact limit surface is only for a round tip on one side: use limit_surface="ellipsoid"'
)


def predict(
    scene: Scene,
    poses: ArrayLike,
    paths: ArrayLike,
    *,
    angles: ArrayLike | None = None,
    press: ArrayLike | None = None,
    suction: ArrayLike | None = None,
    height: float | None = None,
    limit_surface: LimitSurface = "ellipsoid",
    tolerance: float = TOLERANCE,
    workers: int | None = None,
) -> Array:
    """The poses in which slow pushes leave the scene's objects.

    The model is quasi-static, and takes a friction range at its middle. Objects push each other
    and slide along obstacles. A push ends early where it jams, or where the tool meets an
    obstacle. A part that a path starts inside is first moved out. A part that is never touched
    keeps its pose exactly. Tipping, the force limit and the table's edge are not judged.

    Args:
        scene: Gives the shapes and frictions. Its objects' own poses are not used.
        poses: (..., 3) starting poses; for M > 1 objects, (..., M, 3) in the scene's order.
        paths: (..., K, 2) polylines of the pusher's centre. Leading dimensions broadcast.
        angles: (..., K) the way that the tool faces at each point. By default, the way that it
            first moves, throughout.
        press: (...) newtons with which a pad or a cup bears on the object under the path's start.
        suction: (...) newtons with which a cup pulls on that object.
        height: Of the contact, which picks a mesh's cross-section. The tool passes over all that
            is lower. By default, the lowest.
        limit_surface: "exact" applies Coulomb's law at each foot, or over the base, and ignores
            `friction_length`. It is worth its cost, a hundredfold, for a part on known feet.
        tolerance: The numerical error allowed over a 100 mm push, in metres, and as many
            degrees as it has millimetres.
        workers: Threads for a large batch. By default, one a core. Results do not depend on it.

    Returns:
        End poses, shaped like `poses` after broadcasting. Theta continues unwrapped.

    Raises:
        InvalidInput: For a wrong shape, or a number that is not finite or is past its limit.
        Declined: If the exact limit surface is asked of a push with more than one contact.
    """
    if angles is None and press is None and suction is None and height is None:
        ready = engines(scene, None, tolerance, limit_surface)
        rows = Rows.of(poses, paths, len(ready))
        ends, _ = push_rows(scene, ready, rows, workers)
    else:
        job = prepare(scene, poses, paths, angles, press, suction, height, limit_surface, tolerance)
        rows, (ends, _) = job.rows, job.push(workers)
    return ends.reshape(rows.shape + ends.shape[1:])


class Job(NamedTuple):
    """Checked pushes. They have a `handling` if only the many-contact solver can take them."""

    scene: Scene
    ready: tuple[Engine, ...]
    rows: Rows
    height: float | None
    handling: Handling | None

    @property
    def crowd(self) -> Crowd:
        return crowd_of(self.scene, self.height, 10 * self.ready[0].step_error, self.ready)

    def push(
        self, workers: int | None, sweep: Sweeper | None = None
    ) -> tuple[Array, NDArray[np.uint8]]:
        """As `push_rows`."""
        if self.handling is None:
            return push_rows(*self[:3], workers, height=self.height, sweep=sweep)
        check_workers(workers)
        poses = self.rows.poses
        starts = poses.reshape(len(poses), len(self.ready), 3)
        if sweep:
            swept = sweep(np.arange(len(poses)))
        else:
            held = self.handling._asdict()
            swept = self.crowd.run(starts, self.rows.paths, **held, workers=workers)
        return swept.poses.reshape(poses.shape), swept.status.reshape(poses.shape[:-1])


def prepare(
    scene: Scene,
    poses: ArrayLike,
    paths: ArrayLike,
    angles: ArrayLike | None,
    press: ArrayLike | None,
    suction: ArrayLike | None,
    height: float | None,
    limit_surface: LimitSurface = "ellipsoid",
    tolerance: float = TOLERANCE,
    hovers: bool = False,
) -> Job:
    """Check the arguments that `predict` and `simulate` share.

    A height that passes over every object is taken for a mistake, unless the tool `hovers`.
    """
    require_scene(scene)
    rows, handling = Rows.of(poses, paths, len(scene.objects)), None
    general = not scene.pusher.tool.is_round
    if height is not None:
        with keyed("height", height):
            height = Number("m", 0, 3)(height)
        tops = [part.top for part in scene.objects]
        general |= min(tops) < height and (hovers or height <= max(tops))
    if general or not (angles is None and press is None and suction is None):
        efforts = (0.0 if each is None else each for each in (press, suction))
        rows, handling = handle(scene.pusher, rows, angles, *efforts)
        general |= bool(handling.press.any() or handling.suction.any())
    ready = engines(scene, None if general else height, tolerance, limit_surface)
    if general and limit_surface == "exact":
        raise Declined(_ONE_CONTACT)
    return Job(scene, ready, rows, height, handling if general else None)


def check_workers(workers: int | None) -> None:
    if workers is not None and not (isinstance(workers, int | np.integer) and workers >= 1):
        raise BadValue("workers", workers, "must be a whole number, at least 1")


def push_rows(
    scene: Scene,
    ready: tuple[Engine, ...],
    rows: Rows,
    workers: int | None,
    models: Array | None = None,
    *,
    height: float | None = None,
    sweep: Sweeper | None = None,
) -> tuple[Array, NDArray[np.uint8]]:
    """End poses (N, 3) and status (N,); for several objects, (N, M, 3) and (N, M).

    `models` gives each row its own, as `Engine.run` takes them: (N, 4), or (N, M, 4) for several
    objects. `rows.shape` must stand for those N rows. `height` is the one that `ready` is for.
    `sweep` is as for `settle`.
    """
    check_workers(workers)
    objects, is_round = len(ready), scene.pusher.tool.is_round
    if objects == 1 and is_round:
        own = None if models is None else np.ascontiguousarray(models)
        ends, status, seen = ready[0].run(rows.poses, rows.paths, models=own, workers=workers)
        if seen & layout.INVALID:
            rows.check_values()
        if not (scene.obstacles or seen & layout.UNRESOLVED):
            return ends, status
    else:
        rows.check_values()
    crowd = Job(scene, ready, rows, height, None).crowd
    models = None if models is None else models.reshape(-1, objects, 4)
    if not is_round:
        if isinstance(ready[0], ExactEngine):
            raise Declined(_ONE_CONTACT)
        starts = rows.poses.reshape(-1, objects, 3)
        ends, status, *_ = crowd.run(starts, rows.paths, models=models, workers=workers)
        return (ends[:, 0], status[:, 0]) if objects == 1 else (ends, status)
    if objects > 1:
        ends, status = push_apart(crowd, ready, rows, models, workers)
    alone = ends.reshape(-1, objects, 3), status.reshape(-1, objects)
    settle(crowd, ready, rows, models, workers, alone, sweep)
    if len(unfinished := np.argwhere(status & layout.UNRESOLVED)):
        row = unfinished[0, 0]
        raise Error(f"push {row} did not finish within the step limit: use a larger `tolerance`")
    return ends, status
