"""Why there is no grasp, in words that say what to change."""

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.freeing.edges import overhangs, walled_in
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.planner import Planner
from ungrasp.pregrasp.grasping import targets_of
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

_NEAR = 0.02
_UNSAFE = " (not safe to push)"


def why_never(scene: Scene) -> str:
    """For targets that could not be grasped even if they stood alone."""
    parts = [scene.objects[index] for index in targets_of(scene, None)]
    words = f"{parts[0].name!r} cannot be grasped wherever it stands: {_unfit(scene, parts[0])}"
    return words + (". Nor can any other object" if len(parts) > 1 else "")


def why_stuck(planner: Planner, layout: Layout) -> str:
    """For a layout in which no move was found."""
    scene, prospects = planner.scene, planner.prospects(layout)
    if not planner.targets:
        return why_never(scene)
    if layout.hidden.all():
        return "no object is seen"
    if prospects is None:
        name = scene.objects[planner.targets[0]].name
        return f"{name!r} is hidden, and no safe sweep was found that could uncover it"
    index = prospects.targets[0]
    part, pose, pusher = scene.objects[index], layout.poses[index], scene.pusher
    shape, centre = part.footprint.placed(pose), to_table(pose, part.shape.centroid)
    near = {
        repr(each.name) + _fixed(planner, other): each.footprint.placed(layout.poses[other])
        for other, each in enumerate(scene.objects)
        if other != index
    } | {f"obstacles[{at}]": each.shape.geometry for at, each in enumerate(scene.obstacles)}
    names = [name for name, other in near.items() if shapely.dwithin(shape, other, _NEAR)]
    lines = [f"no safe move was found that brings {part.name!r} nearer to a grasp"]
    if planner.own_test:
        lines.append("grasp_test finds none, as things lie or after any move that it was shown")
    elif walled_in(scene, layout, index):
        return f"{part.name!r} can be grasped only over the table's edge, and walls enclose it"
    elif overhangs(scene, index):
        lines.append("It can be grasped only where it overhangs the table's edge")
    if pusher.reach and not shapely.contains_xy(pusher.reach.shape.geometry, *centre):
        lines.append("It is outside pusher.reach")
    if names:
        lines.append(f"Beside it: {', '.join(names[:6])}{' and others' * (len(names) > 6)}")
    if layout.hidden.any():
        lines.append("While an object is hidden, the tip is lowered only outside the pile")
    if part.top < planner.pushing.height:
        lines.append(
            f"It is {mm(part.top)} high, and the tool pushes at {mm(planner.pushing.height)}"
        )
    unsafe = (
        why
        for other, why in planner.pushing.objections.items()
        if f"{scene.objects[other].name!r}{_UNSAFE}" in names
    )
    causes = (
        planner.pushing.objections.get(index) or next(unsafe, ""),
        planner.undraggable.get(index),
    )
    lines += filter(None, causes)
    touched = not pusher.reach or shape.intersects(pusher.reach.shape.geometry)
    if (
        touched
        and pusher.can_lift
        and not (pusher.tool.holds or part.keep_still or planner.own_test)
    ):
        lines.append('A pad may be able to drag it by its top: set pusher.tool = "pad"')
    return ". ".join(line.rstrip(".") for line in lines)


def _fixed(planner: Planner, index: int) -> str:
    if planner.scene.objects[index].keep_still:
        return " (keep_still)"
    return _UNSAFE * (index in planner.pushing.objections)


def _unfit(scene: Scene, part: Object) -> str:
    gripper = scene.gripper
    if part.mass > gripper.payload:
        return f"it weighs {part.mass:g} kg, and gripper.payload is {gripper.payload:g} kg"
    corners = shapely.get_coordinates(shapely.oriented_envelope(part.footprint.geometry))
    narrowest = float(np.hypot(*np.diff(corners, axis=0).T).min())
    pinch = (
        "no two faces are opposed, long enough for a finger and near enough to its centre of mass"
    )
    if narrowest + 0.004 > gripper.stroke:
        pinch = f"it is {mm(narrowest)} wide, and gripper.stroke is {mm(gripper.stroke)}"
    elif part.top < 0.004:
        pinch = "it is too thin to pinch"
    edge = (
        "too tall"
        if part.top + 0.004 > gripper.stroke
        else "too heavy for gripper.force, or too small,"
    )
    cup = ". The cup has no flat place from which it could lift it" * bool(scene.pusher.max_suction)
    return f"{pinch}. It is {edge} to be held by its rim at the table's edge{cup}"
