"""What can go wrong in a simulated stroke that a flat model does not show."""

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.mechanics.rays import distance_ahead
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_object, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_GIVE = 0.002
"""Metres by which a pad may be asked to go under the top that it presses on."""


def cannot_lower(scene: Scene, poses: Array, stroke: Stroke) -> str | None:
    """Why the tool cannot come down at the start of a stroke, if it cannot."""
    pusher, tool = scene.pusher, scene.pusher.tool
    start = np.append(stroke.path[0], stroke.tool_angles[0])
    # Each solid is a shape, the radius by which it is grown, and the height of its underside.
    solids = [(shapely.Point(start[:2]), pusher.radius - 1e-9, stroke.height)]
    if not tool.is_round:
        solids = [(pusher.footprint.placed(start), 1e-300, stroke.height)]
    elif tool.kind == "hook":
        arm = shapely.LineString(to_table(start, [(0, 0), (tool.length, 0)]))
        solids.append((arm, pusher.radius, stroke.height + tool.depth))
    for shape, reach, low in solids:
        for index, obstacle in enumerate(scene.obstacles):
            if obstacle.height >= low and obstacle.shape.geometry.distance(shape) < reach:
                return f"the tip came down on obstacles[{index}]"
        for part, pose in zip(scene.objects, poses, strict=True):
            if part.top < low or part.footprint.placed(pose).distance(shape) >= reach:
                continue
            if (stroke.press or stroke.suction) and part.top <= low + _GIVE:
                if part.max_press is not None and stroke.press > part.max_press:
                    return f"a press of {stroke.press:g} N would crush {part.name!r}"
                continue
            levels = np.linspace(low, part.top, 5)
            if any(part.section(at).placed(pose).distance(shape) < reach for at in levels):
                return f"the tip came down on {part.name!r}"
    return None


def tips(
    part: Object, poses: Array, forces: Array, frictions: Array, stroke: Stroke
) -> tuple[int, float] | None:
    """When the tool's forces (S, 2) on a part at `poses` (S, 3) start to tip it, if they do.

    That is the first such sample, and the force's direction then, in the object's frame.
    `frictions` (S,) are the table's.

    Only the force that slides the part itself counts. Any more is passed on to what it leans
    against, which holds it up. A cup holds it up too.
    """
    pushed = forces.any(axis=1)
    if stroke.suction or not pushed.any():
        return None
    pushes = rotate(forces[pushed], -poses[pushed, 2])
    directions, weight = np.arctan2(pushes[:, 1], pushes[:, 0]), part.mass * GRAVITY
    ahead, behind = distance_ahead(part, directions), 0.0
    if stroke.press:
        pad = to_object(poses[0], stroke.path[0]) - part.centre_of_mass[:2]
        behind = -(pushes @ pad) / np.linalg.norm(pushes, axis=1)
    shift = frictions[pushed] * stroke.height
    over = shift - behind * stroke.press / (weight + stroke.press) > ahead
    first = over.argmax()
    return (int(np.flatnonzero(pushed)[first]), float(directions[first])) if over.any() else None


def tips_within_limit(
    part: Object, pose: Array, force: Array, friction: Array, stroke: Stroke
) -> bool:
    """Whether a part that the stroke's `max_force` cannot slide tips under less than that."""
    start = tips(part, pose[None], force[None], friction[None], stroke)
    if start is None:
        return False
    moment = part.mass * GRAVITY * distance_ahead(part, start[1])
    return bool(moment <= stroke.max_force * stroke.height)
