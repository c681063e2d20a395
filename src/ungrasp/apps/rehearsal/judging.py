"""Whether a run truly succeeded, and if not, why."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import shapely

from ungrasp.apps.rehearsal.cell import Cell, State
from ungrasp.apps.rehearsal.job import Job
from ungrasp.apps.rehearsal.runs import Cause
from ungrasp.pregrasp.grasping import grasp_margin
from ungrasp.pushing.planning.goals import goals_of
from ungrasp.world.arrays import Array
from ungrasp.world.grasp import Grasp
from ungrasp.world.outcome import Outcome
from ungrasp.world.scene import Scene

SLACK = 1.25
"""The true error may be this many times the tolerance, which is on what the camera measures."""
_STILL = 0.001
"""Metres that any point of an object with `keep_still` may move."""
STOPS = {
    Cause.FORCE: ("the force passed", "would crush"),
    Cause.ARM: ("the arm cannot reach", "the arm would hit", "a joint ", "pusher.reach"),
}
"""How the simulators word their reasons for cutting a stroke short. Any other is a collision."""
REASONS = {
    Cause.BUDGET: ("the budget of",),
    Cause.STALLED: ("stalled:", "keeps leaving its goal"),
    Cause.NOT_TOPPLED: ("was not toppled", "lies on something"),
    Cause.NOT_SEATED: ("would not seat", "pressed past its goal"),
    Cause.TRAPPED: ("back off", "back it off", "cannot lift the tool"),
    Cause.ARM: ("the robot cannot execute",),
    Cause.SURPRISE: (
        "was pushed, but", "should have moved", "table.bounds", "has keep_still",
        "inside obstacles",
    ),
    Cause.UNSEEN: (
        "usable pose", "readings of", "every look", "between a look", "between one look",
        "between looks", "seen at rest", "is down, but",
    ),
    Cause.NO_PLAN: ("was found", "were found", "no room", "no gap", "no clear way"),
}  # fmt: skip
"""How the tasks word their reasons for giving up. A test holds both tables to the source."""


def faults(
    job: Job, cell: Cell, outcome: Outcome, starts: Array, ends: Sequence[State]
) -> Iterator[tuple[Cause, str]]:
    """All that went wrong, the gravest first."""
    scene = job.scene
    target = scene.object().name if job.task == "topple" else None
    for end in ends:
        if end.posture == "lost":
            yield Cause.OFF_TABLE, f"{end.object.name!r} left the table"
    for part, end in zip(scene.objects, ends, strict=True):
        meant = part.name == target or (job.task == "free" and part.may_topple)
        if end.posture in ("lying", "leaning") and not meant:
            yield Cause.FELL, f"{part.name!r} was knocked over"
    if cell.stopped:
        hit = "hit an obstacle" in cell.stopped  # which raises the force too
        cause = Cause.COLLISION if hit else _sorted(scene, cell.stopped, STOPS, Cause.COLLISION)
        yield cause, cell.stopped
    for part, start, end in zip(scene.objects, starts, ends, strict=True):
        if part.keep_still:
            gone = shapely.hausdorff_distance(part.footprint.placed(start), end.outline)
            if gone > _STILL:
                yield (
                    Cause.DISTURBED,
                    f"{part.name!r} has keep_still, and moved {gone * 1e3:.1f} mm",
                )
    if not outcome.reached:
        leaning = any(end.posture == "leaning" for end in ends)
        yield Cause.NOT_TOPPLED if leaning else cause_of(scene, outcome.reason), outcome.reason
        return
    if job.task == "push":
        untrue = _misses(scene, ends)
    elif job.task == "free":
        untrue = _no_grasp(scene, outcome.grasp, ends)
    else:
        down = any(end.object.name == target and end.posture == "lying" for end in ends)
        untrue = "" if down else f"{target!r} does not lie on the table"
    if untrue:
        yield Cause.FALSE_SUCCESS, f"the task reported success, but {untrue}"
    for end in ends if cell.strokes else ():
        if _touches(scene, cell, end):
            yield Cause.TOUCHING, f"the tool was left against {end.object.name!r}"


def cause_of(scene: Scene, reason: str) -> Cause:
    return _sorted(scene, reason, REASONS, Cause.GAVE_UP)


def _sorted(scene: Scene, reason: str, table: Mapping[Cause, Sequence[str]], other: Cause) -> Cause:
    for part in scene.objects:  # a name is the user's, and could hold any words
        reason = reason.replace(repr(part.name), "")
    found = (cause for cause, words in table.items() if any(each in reason for each in words))
    return next(found, other)


def _misses(scene: Scene, ends: Sequence[State]) -> str:
    poses = {end.object.name: end.pose for end in ends}
    for name, goal in goals_of(scene, None).items():
        distance, angle = error = goal.error(poses[name])
        if np.any(np.array(error) > np.multiply(SLACK, goal.tolerance)):
            return (
                f"{name!r} is {distance * 1e3:.2f} mm and {math.degrees(angle):.2f}° from its goal"
            )
    return ""


def _no_grasp(scene: Scene, grasp: Grasp | None, ends: Sequence[State]) -> str:
    """The grasp test on the true poses, with no allowance for the camera."""
    held = next((end for end in ends if grasp and end.object.name == grasp.object), None)
    if not (grasp and held) or any(end.posture == "leaning" for end in ends):
        return "not every object is at rest on a face"
    if not held.outline.convex_hull.dwithin(shapely.Point(grasp.centre), _STILL):
        return f"its grasp is not on {grasp.object!r}"
    if all(end.posture == "standing" for end in ends):
        if State not in scene.memo:
            scene.memo[State] = scene.replace(camera={"noise": (0, 0)})
        exact = scene.memo[State]
    else:
        parts = [end.object.replace(pose=None, goal=None) for end in ends]
        exact = scene.replace(camera={"noise": (0, 0)}, objects=parts, fits=())
    poses = np.squeeze([end.pose for end in ends])
    margin = float(grasp_margin(exact, poses, object=grasp.object))
    return "" if margin >= 0 else f"the gripper lacks {-margin * 1e3:.1f} mm at {grasp.object!r}"


def _touches(scene: Scene, cell: Cell, end: State) -> bool:
    last, part = cell.strokes[-1], end.object
    if last.height > part.top or end.posture not in ("standing", "lying"):
        return False
    tool = scene.pusher.footprint.placed((*cell.tip, last.tool_angles[-1]))
    return bool(tool.intersects(part.section(min(last.height, 0.999 * part.top)).placed(end.pose)))
