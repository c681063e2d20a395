"""Whether to topple something: the target, or a neighbour that is in its way."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.pregrasp import toppling
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.prospects import MISS, GraspTest, Prospects
from ungrasp.pregrasp.grasping import holds_of, targets_of
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_RELUCTANCE = 4.0
"""Seconds that a topple costs beyond its own, since it cannot be undone."""
_GAIN = 2.0
"""Seconds of work that it must save."""
_MOST_OPTIONS = 8


class Felling(NamedTuple):
    """A topple of one object, in a direction of its own frame, and its cost as for a `Move`."""

    object: str
    direction: float
    cost: float


def graspable_lying(scene: Scene, index: int) -> bool:
    """Whether an object may be toppled, and could then be grasped, given room."""
    if not (part := scene.objects[index]).may_topple:
        return False
    table = scene.table.replace(bounds=(-2, -2, 2, 2))
    alone = scene.replace(objects=[_bare(part)], obstacles=[], task={}, table=table, fits=())
    alone = alone.replace(pusher=alone.pusher.replace(reach=None))
    landings = (each.object for each in toppling.options(alone)[:_MOST_OPTIONS])
    return any(len(holds_of(alone.replace(objects=[each]), 0).holds) for each in landings)


def fellings(
    scene: Scene,
    layout: Layout,
    prospects: Prospects,
    test: GraspTest | None,
    can_execute: Callable[[Stroke], bool],
    spent: Collection[tuple[str, float | None]],
) -> Iterator[Felling]:
    """The topples that would bring a grasp nearer.

    Args:
        spent: Names and directions that are not to be tried; None stands for every direction.
    """
    allowed = [
        i for i, p in enumerate(scene.objects) if p.may_topple and (p.name, None) not in spent
    ]
    if not allowed or layout.hidden.any():  # a part could fall on one that is hidden
        return
    shapes = [p.footprint.placed(pose) for p, pose in zip(scene.objects, layout.poses, strict=True)]
    sought = shapely.union_all([shapes[index] for index in prospects.targets])
    for index in allowed:
        name = scene.objects[index].name
        if not shapely.dwithin(shapes[index], sought, max(scene.gripper.body)):
            continue
        for option in toppling.options(scene, layout.poses, name)[:_MOST_OPTIONS]:
            if (name, option.direction) in spent or not can_execute(option.stroke):
                continue
            left = _left(scene, layout, index, option, test)
            # A target that has no grasp as it stands has nothing to lose.
            must = index in prospects.targets and not test and not len(holds_of(scene, index).holds)
            if left < (np.inf if must else prospects.present - _GAIN):
                times = scene.pusher.lift_time, scene.pusher.stop_time
                took = option.stroke.duration(*times) + option.retreat.duration(*times)
                cost = left + took / 2 + _RELUCTANCE + (not option.sure)
                yield Felling(name, option.direction, cost - 1e3 * must)


def _left(
    scene: Scene, layout: Layout, index: int, option: toppling.Option, test: GraspTest | None
) -> float:
    """The seconds of work that are left once an object has landed as expected."""
    parts, poses = [_bare(part) for part in scene.objects], layout.poses.copy()
    parts[index], poses[index] = option.object, option.pose
    landed = scene.replace(objects=parts, fits=())
    targets = [i for i in targets_of(landed, None) if test or len(holds_of(landed, i).holds)]
    if not targets:
        return np.inf
    left = Prospects(landed, layout._replace(poses=poses), targets, bool(test)).present
    named = {part.name: pose for part, pose in zip(parts, poses, strict=True)}
    return left - MISS * bool(test and test(landed, named))


def _bare(part: Object) -> Object:
    return part.replace(pose=None, goal=None) if part.pose or part.goal else part
