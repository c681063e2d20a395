"""What can go wrong in a simulated stroke that a flat model does not show, and where to start."""

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.mechanics.rays import distance_ahead
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_object
from ungrasp.world.scene import TOUCHING, Scene
from ungrasp.world.stroke import Stroke

_CLEAR = 0.02
"""Metres between a tip's first place and everything else, where there is that much room."""


def under_tool(scene: Scene, poses: Array, stroke: Stroke) -> str | None:
    """What the tool would be lowered onto, or into, at the start of a stroke."""
    pusher, start = scene.pusher, np.append(stroke.path[0], stroke.tool_angles[0])
    tool, reach = shapely.Point(start[:2]), pusher.radius - 1e-9
    if not pusher.tool.is_round:
        tool, reach = pusher.footprint.placed(start), 1e-300
    for index, obstacle in enumerate(scene.obstacles):
        if obstacle.height >= stroke.height and obstacle.shape.geometry.distance(tool) < reach:
            return f"obstacles[{index}]"
    # A pad that presses or sucks is meant to come down on a top.
    lowest = stroke.height + TOUCHING * bool(stroke.press or stroke.suction)
    for part, pose in zip(scene.objects, poses, strict=True):
        if part.top < lowest or part.footprint.placed(pose).distance(tool) >= reach:
            continue
        for level in np.linspace(stroke.height, part.top, 5):
            if part.section(level).placed(pose).distance(tool) < reach:
                return repr(part.name)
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
