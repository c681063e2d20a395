"""All that is refused before the robot is first asked to look."""

import numpy as np
import shapely
import shapely.affinity

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.safety import safe_speed
from ungrasp.pushing.control.edges import Edges
from ungrasp.pushing.control.height import MISFIT, contact_height
from ungrasp.pushing.control.noise import Noise
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene, require_scene


def admit(scene: Scene) -> tuple[Object, float, Edges]:
    """The object to push, the height to push it at, and the table's edges.

    Raises:
        InvalidInput: If the scene lacks a goal or the table's bounds.
        Declined: If the task is unsafe, or is not one object on an open table.
    """
    require_scene(scene)
    if scene.table.bounds is None:
        allowed = "is required before a robot moves: [x min, y min, x max, y max]"
        raise BadValue("table.bounds", None, allowed)
    if not any(part.goal for part in scene.objects):
        raise BadValue("objects[0].goal", None, "is required for a push to a pose: [x, y, theta]")
    if len(scene.objects) > 1 or scene.obstacles:
        others = "obstacles" if scene.obstacles else "several objects"
        raise Declined(f"the scene has {others}, and only one object on an open table is supported")
    if not scene.pusher.can_lift:
        raise Declined("pusher.can_lift is false, and only a pusher that lifts is supported")
    part = scene.object()
    height, edges = contact_height(scene, part), Edges(part, scene.table.bounds)
    if safe_speed(scene, part, height) <= 0:
        raise Declined(
            f"no speed is safe for {part.name!r}: it could coast for ever, or tip at the first"
            " touch. Give a table friction above 0, and a safety_factor above 1"
        )
    _check_symmetry(part, height)
    _check_goal(scene, part, edges)
    return part, height, edges


def _check_symmetry(part: Object, height: float) -> None:
    if part.symmetry > 1:
        section = part.section(height).geometry
        turn, pivot = 2 * np.pi / part.symmetry, tuple(part.shape.centroid)
        turned = shapely.affinity.rotate(section, turn, origin=pivot, use_radians=True)
        if not section.buffer(MISFIT).covers(turned):
            raise Declined(
                f"{part.name!r} has symmetry = {part.symmetry}, but turning it by"
                f" {np.degrees(turn):g}° changes its outline, so the tip could be lowered onto it"
            )


def _check_goal(scene: Scene, part: Object, edges: Edges) -> None:
    if not (noise := Noise(scene, part)).resolves_tolerance:
        position, angle = noise.finest_tolerance
        raise Declined(
            "the camera cannot resolve task.tolerance. With this camera.noise it must be at least"
            f" {position * 1000:.2g} mm and {np.degrees(angle):.2g}°"
        )
    position, angle = scene.task.tolerance
    extent = part.footprint.radius_about(part.centre_of_mass[:2])
    if edges.room(np.array(part.goal)) < (need := position + extent * min(angle, 0.05)):
        raise Declined(
            f"at its goal, {part.name!r} must stand at least {mm(need)} inside the table's edge"
        )
    reach, placed = scene.pusher.reach, part.footprint.placed(part.goal or ())
    if reach and not shapely.dwithin(reach.shape.geometry, placed, scene.pusher.radius):
        raise Declined(f"the goal of {part.name!r} is outside pusher.reach")
