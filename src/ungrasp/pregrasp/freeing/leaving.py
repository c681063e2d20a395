"""Leaving the tool clear of every object, and out of the gripper's way."""

from collections.abc import Iterator

import numpy as np
import shapely

from ungrasp.pregrasp.freeing.access import Access
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.retreats import retreats
from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.pregrasp.freeing.strokes import stroke_along
from ungrasp.pushing.tools.kit import lifted
from ungrasp.world.grasp import Grasp
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape
from ungrasp.world.stroke import Stroke


def ways_out(
    last: Stroke, pushing: Stance, layout: Layout, grasp: Grasp | None
) -> Iterator[Stroke]:
    """Strokes that take the tool clear, the best first; none, if it is clear."""
    scene, access = pushing.scene, Access(pushing, layout)
    speed = float(pushing.speeds[~pushing.guarded].min(initial=scene.pusher.max_speed))
    if last.press or last.suction:
        yield lifted(last)
        return
    if (rest := pushing.resting(layout)) is None:
        return
    # Three standard errors of a look, which is of three readings or more.
    needed = np.where(layout.hidden, -np.inf, 2e-4 + (layout.standoffs - 0.002) / np.sqrt(3))
    grown = pushing.grown(needed)
    grown[len(needed) :] = -np.inf
    if pushing.room(layout.poses, rest[None], grown)[0] < 0:
        track = np.column_stack([last.path, last.tool_angles])
        for way in retreats(pushing, layout.poses[None], track, layout.standoffs):
            if pushing.room(layout.poses, way[-1:], grown)[0] >= 0:
                yield stroke_along(pushing, way, False, speed, 0.0)
        for place in access.landings()[:3] if scene.pusher.can_lift else ():
            yield stroke_along(pushing, place[None], True, speed, 0.0)
    elif grasp and not scene.pusher.can_lift:
        zone = _gripper_zone(scene, grasp)
        if shapely.intersects_xy(zone, *rest[:2]):
            for way in access.exits(zone):
                yield stroke_along(pushing, way, False, speed, 0.0)


def touches(stance: Stance, layout: Layout) -> bool:
    """Whether the tool is seen on or against an object."""
    if (rest := stance.resting(layout)) is None:
        return False
    grown = stance.grown(np.where(layout.hidden, -np.inf, 0.0))
    grown[len(layout.poses) :] = -np.inf
    return stance.held is not None or bool(stance.room(layout.poses, rest[None], grown)[0] <= 0)


def _gripper_zone(scene: Scene, grasp: Grasp) -> shapely.Geometry:
    """Where the centre of a tool that stays on the table would be in the gripper's way."""
    x, y = np.divide(scene.gripper.body, 2)
    body = Shape(shapely.box(-x, -y, x, y)).placed((*grasp.centre, grasp.angle))
    return body.buffer(scene.pusher.footprint.radius_about((0, 0)) + 0.002)
