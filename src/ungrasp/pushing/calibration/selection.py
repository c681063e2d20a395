"""Which rows of a log serve which object's fit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.replay import replay
from ungrasp.pushing.simulation import Status
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.log import Log
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene, require_scene


class Selection(NamedTuple):
    """One object's pushes.

    Attributes:
        height: Of the contact whose cross-section they meet.
        before: (N, 3) their ends, as predicted with no fit.
        unused: How many of the object's other rows there are, for each reason.
    """

    part: Object
    height: float
    log: Log
    before: Array
    unused: dict[str, int]


def select(scene: Scene, log: Log, name: str | None) -> list[Selection]:
    """For each object that the log names, or only for the object `name`."""
    require_scene(scene)
    if not isinstance(log, Log):
        raise BadValue("log", log, "must be a Log, such as ungrasp.load_log(path) gives")
    if not log.measured.any():
        raise InvalidInput(f"{log.name}: no row has a measured end. Give x1, y1 and theta1")
    plain = replay(scene.replace(fits=(), obstacles=()), log, object=name)
    log, selections = plain.log, []
    for each in dict.fromkeys(log.objects[log.measured]):
        part, own = scene.object(each), log.objects == each
        height, level = _usual_height(scene, part, log.heights, own & log.measured)
        if not (plain.status[level] & Status.TOUCHED).any():
            raise InvalidInput(
                f"{log.name}: no measured push touches {each!r}. Check that the poses and the"
                " pusher's path are in one frame, and that the outline is about the pose's origin"
            )
        unused = {
            "have no measured end": int((own & ~log.measured).sum()),
            "meet another cross-section": int((own & log.measured & ~level).sum()),
        }
        unused = {reason: count for reason, count in unused.items() if count}
        selections.append(Selection(part, height, log.select(level), plain.poses[level], unused))
    if not selections:
        raise InvalidInput(f"{log.name}: no row of {name!r} has a measured end")
    return selections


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
