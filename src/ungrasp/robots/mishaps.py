"""What can go wrong in a simulated stroke that a flat model does not show, and where to start."""

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.mechanics.rays import distance_ahead
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_object, to_table
from ungrasp.world.scene import TOUCHING, Scene
from ungrasp.world.stroke import Stroke

_GIVE = 0.002
"""Metres by which a pad may be asked to go under the top that it presses on."""
_CLEAR = 0.02
"""Metres between a tip's first place and everything else, where there is that much room."""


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


def tips(scene: Scene, part: Object, poses: Array, forces: Array, stroke: Stroke) -> bool:
    """Whether the tool's forces (S, 2) on a part at `poses` (S, 3) tip it over.

    Only the force that slides the part itself counts. Any more is passed on to what it leans
    against, which holds it up. A cup holds it up too.
    """
    pushed = forces.any(axis=1)
    if stroke.suction or not pushed.any():
        return False
    pushes = rotate(forces[pushed], -poses[pushed, 2])
    directions, weight = np.arctan2(pushes[:, 1], pushes[:, 0]), part.mass * GRAVITY
    ahead, behind = distance_ahead(part, directions), 0.0
    if stroke.press:
        pad = to_object(poses[0], stroke.path[0]) - part.centre_of_mass[:2]
        behind = -(pushes @ pad) / np.linalg.norm(pushes, axis=1)
    shift = scene.table_friction(part).high * stroke.height
    return bool(np.any(shift - behind * stroke.press / (weight + stroke.press) > ahead))


def clear_spot(scene: Scene, poses: Array) -> Array:
    """Where a tip that cannot lift might start: within reach, and near the first object."""
    parts = [part.footprint.placed(pose) for part, pose in zip(scene.objects, poses, strict=True)]
    taken = shapely.union_all(parts + [each.shape.geometry for each in scene.obstacles])
    room = shapely.box(*scene.table.bounds) if scene.table.bounds else taken.buffer(1.0)
    if scene.pusher.reach:
        room = room.intersection(scene.pusher.reach.shape.geometry.buffer(-TOUCHING))
    radius = scene.pusher.footprint.radius_about((0, 0))
    outside = shapely.Polygon(parts[0].convex_hull.exterior)  # so as not to start in a hole
    for gap in (_CLEAR, _CLEAR / 4, _CLEAR / 16):
        free = room.difference(taken.union(outside).buffer(radius + gap))
        if not free.is_empty:
            return np.array(shapely.shortest_line(free, parts[0].centroid).coords[0])
    raise InvalidInput("there is no clear spot within pusher.reach for the tip to start at")
