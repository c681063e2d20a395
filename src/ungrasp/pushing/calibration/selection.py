"""Which rows of a log serve which object's fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.replay import replay
from ungrasp.pushing.simulation import Status
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined, InvalidInput
from ungrasp.world.log import Log, require_log
from ungrasp.world.objects import Object
from ungrasp.world.poses import separation
from ungrasp.world.scene import Scene, require_scene

_MET = np.uint8(Status.CROWDED | Status.JAMMED | Status.BLOCKED)


class Selection(NamedTuple):
    """One object's pushes.

    Attributes:
        height: Of the contact whose cross-section they meet.
        files: (N,) the name of each row's log.
        before: (N, 3) their ends, as predicted with no fit.
        unused: How many of the object's other rows there are, for each reason.
    """

    part: Object
    height: float
    log: Log
    files: NDArray[np.object_]
    before: Array
    unused: dict[str, int]


def select(scene: Scene, logs: Log | Sequence[Log], name: str | None) -> list[Selection]:
    """For each object that the logs name, or only for the object `name`."""
    require_round(scene)
    logs = logs if isinstance(logs, list | tuple) and logs else [logs]  # type: ignore[list-item]
    for given in logs:
        require_log(given)
    log = Log.join([each.on_table(scene) for each in logs])
    if not log.measured.any():
        raise InvalidInput(f"{log.name}: no row has a measured end. Give x1, y1 and theta1")
    bare = scene.replace(fits=(), obstacles=())
    replays = [replay(bare, each, object=name) for each in logs]
    log, selections = Log.join([each.log for each in replays]), []
    files = np.concatenate([np.full(len(each.log), each.log.name, object) for each in replays])
    before = np.concatenate([each.poses for each in replays])
    touched = np.concatenate([each.status for each in replays]) & Status.TOUCHED
    hindered = _hindered(scene, log, before)
    for each in dict.fromkeys(log.objects[log.measured]):
        part, own = scene.object(each), log.objects == each
        if not (free := own & log.measured & ~hindered).any():
            raise InvalidInput(
                f"{log.name}: every measured push of {each!r} meets an obstacle. Log free ones"
            )
        height, level = _usual_height(scene, part, log.heights, free)
        if not touched[level].any():
            raise InvalidInput(
                f"{log.name}: no measured push touches {each!r}. Check that the poses and the"
                " pusher's path are in one frame, and that the outline is about the pose's origin"
            )
        unused = {
            "have no measured end": int((own & ~log.measured).sum()),
            "meet an obstacle": int((own & hindered).sum()),
            "meet another cross-section": int((free & ~level).sum()),
        }
        unused = {reason: count for reason, count in unused.items() if count}
        selections.append(
            Selection(part, height, log.select(level), files[level], before[level], unused)
        )
    if not selections:
        raise InvalidInput(f"{log.name}: no row of {name!r} has a measured end")
    return selections


def _hindered(scene: Scene, log: Log, free: Array) -> NDArray[np.bool_]:
    """(N,) which rows an obstacle changed, given their ends (N, 3) as predicted without any.

    The measured end must bear it out, as the log may be from a table that was still empty.
    """
    if not scene.obstacles:
        return np.zeros(len(log), bool)
    held = replay(scene.replace(fits=()), log)
    sizes = {part.name: part.shape.size / 2 for part in scene.objects}
    radii = np.array([sizes[each] for each in log.objects])
    apart = (separation(ends, log.ends) for ends in (held.poses, free))
    with_them, without = (shift + radii * turn for shift, turn in apart)
    return np.asarray((held.status & _MET != 0) & (with_them < without))


def _usual_height(
    scene: Scene, part: Object, heights: Array, rows: NDArray[np.bool_]
) -> tuple[float, NDArray[np.bool_]]:
    """The commonest height of `rows`, and those of them that meet the same shape."""
    lowest = min(scene.pusher.lowest_contact, part.top)
    if part.solid is None:
        return lowest, rows
    levels = np.nan_to_num(heights.round(4), nan=lowest)
    values, counts = np.unique(levels[rows], return_counts=True)
    usual = part.section(height := float(values[counts.argmax()])).geometry
    same = [v for v in values if part.section(v).geometry.hausdorff_distance(usual) < 2e-4]
    return height, rows & np.isin(levels, same)


def require_round(scene: Scene) -> None:
    require_scene(scene)
    if not scene.pusher.tool.is_round:
        kind = scene.pusher.tool.kind
        raise Declined(f"only a round tip's pushes can be fitted, and pusher.tool is {kind!r}")
