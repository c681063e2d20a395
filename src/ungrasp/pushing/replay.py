"""Predicting the pushes of a log, each for its own object, and comparing them with its ends."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.prediction import prepare
from ungrasp.pushing.simulation import Status, follow, leaves_table
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.log import Log, require_log
from ungrasp.world.poses import separation
from ungrasp.world.scene import Scene, require_scene

_HEIGHT_DECIMALS = 4
"""Logged heights within a tenth of a millimetre share one cross-section of a mesh."""


@dataclass(frozen=True, eq=False)
class Replay:
    """A log's pushes, predicted.

    Attributes:
        log: The rows that were predicted, with every row's object filled in.
        poses: (N, 3) the predicted end poses.
        status: (N,) `Status` bits.
        left_out: How many of the log's rows were for another object than the one asked for.
        guessed: The object that the log's file name gave, if it was needed.
    """

    log: Log
    poses: Array
    status: NDArray[np.uint8]
    left_out: int
    guessed: str | None

    @cached_property
    def errors(self) -> Array:
        """(N, 2) the distance and the wrapped angle to each measured end; NaN if there is none."""
        return np.stack(separation(self.poses, self.log.ends), axis=1)


def replay(scene: Scene, log: Log, *, object: str | None = None) -> Replay:
    """Predict every push of a log. It records one object a row, so the others are left out.

    Args:
        object: The object of rows that name none; rows that name another are passed over. By
            default, the scene's only object, or else the one that the log's file name holds.
    """
    require_scene(scene)
    require_log(log)
    log = log.on_table(scene)
    rows, guessed = len(log), None
    if object is not None:
        scene.object(object)
        log = log.select((log.objects == object) | (log.objects == ""))
        if not len(log):
            raise InvalidInput(f"{log.name}: the column object has no row for {object!r}")
    if (unnamed := log.objects == "").any():
        if object is None and len(scene.objects) > 1:
            object = guessed = _from_file_name(scene, log, log.lines[np.argmax(unnamed)])
        names = log.objects.copy()
        names[unnamed] = scene.object(object).name
        log = log.replace(objects=names)

    poses, status = np.empty((len(log), 3)), np.empty(len(log), np.uint8)
    for name in dict.fromkeys(log.objects):
        own = np.flatnonzero(log.objects == name)
        alone = _alone(scene, name, f"{log.name}: row {log.lines[own[0]]}, column object")
        for height, same in _by_height(alone, log, own):
            poses[same], status[same] = _predict(alone, log.select(same), height)
    return Replay(log, poses, status, rows - len(log), guessed)


def _from_file_name(scene: Scene, log: Log, line: int) -> str:
    names, stem = [part.name for part in scene.objects], Path(log.name).stem
    held = [n for n in names if re.search(rf"(?<![^\W_]){re.escape(n)}(?![^\W_])", stem, re.I)]
    if len(held) != 1:
        raise InvalidInput(
            f"{log.name}: row {line} does not say which object it pushes, and the file's name"
            f" holds {'more than one' if held else 'none'} of {', '.join(map(repr, names[:20]))}."
            " Give --object NAME, or add a column `object`"
        )
    return held[0]


def _alone(scene: Scene, name: str, key: str) -> Scene:
    """The scene with only that object. It is kept, so that logs share its prepared geometry."""
    if (_alone, name) not in scene.memo:
        try:
            part = scene.object(name)
        except BadValue as error:
            raise BadValue(key, name, error.allowed) from None
        task = scene.task.replace(target=None)
        scene.memo[_alone, name] = scene.replace(objects=[part], task=task)
    alone: Scene = scene.memo[_alone, name]
    return alone


def _by_height(scene: Scene, log: Log, rows: Indices) -> list[tuple[float | None, Indices]]:
    """The rows, grouped by the height of contact where that changes what the pusher meets."""
    if scene.object().mesh is None:
        return [(None, rows)]
    heights = log.heights[rows].round(_HEIGHT_DECIMALS)
    keys = np.nan_to_num(heights, nan=-1.0)  # a row without one takes the predictor's default
    return [(None if key < 0 else key, rows[keys == key]) for key in dict.fromkeys(keys.tolist())]


def _predict(scene: Scene, log: Log, height: float | None) -> tuple[Array, NDArray[np.uint8]]:
    poses, status = np.empty((len(log), 3)), np.empty(len(log), np.uint8)
    for rows, paths in log.batches():
        try:
            poses[rows], status[rows] = _ends(scene, log.poses[rows], paths, height)
        except InvalidInput as error:
            raise InvalidInput(f"{log.name}: row {log.lines[rows[0]]}: {error}") from None
    return poses, status


def _ends(
    scene: Scene, poses: Array, paths: Array, height: float | None
) -> tuple[Array, NDArray[np.uint8]]:
    """As `simulate` gives them. The course is followed only if it is needed to judge the edge."""
    job = prepare(scene, poses, paths, None, None, None, height)
    if scene.table.bounds and paths.shape[1] > 2:
        course = follow(job, 2, None)
        return course.poses, course.status
    ends, status = job.push(None)
    fallen = leaves_table(scene, scene.object(), np.stack([poses, ends], axis=1))
    status[fallen] |= np.uint8(Status.OFF_TABLE)
    return ends, status
