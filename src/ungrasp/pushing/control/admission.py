"""All that is refused before the robot is first asked to look."""

from collections.abc import Callable, Mapping

import numpy as np
import shapely
import shapely.affinity

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.forces import push_force
from ungrasp.mechanics.safety import safe_speed
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.pushing.planning.goals import Goal, PoseGoal
from ungrasp.pushing.planning.height import MISFIT, contact_height
from ungrasp.pushing.planning.pilot import Handling
from ungrasp.pushing.preparation import engines
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import Stroke

_HEADROOM = 0.02
_SOFTNESS = 0.2
"""Between a steel rod's, which is about none, and a soft tip's."""


def require_bounds(scene: Scene) -> None:
    require_scene(scene)
    if scene.table.bounds is None:
        allowed = "is required before a robot moves: [x min, y min, x max, y max]"
        raise BadValue("table.bounds", None, allowed)


def admit(
    scene: Scene,
    goals: Mapping[str, Goal],
    handler: Callable[[Scene, Object], Handling] | None = None,
) -> dict[str, Handling]:
    """How each object that has a goal may be pushed: by a round tip, unless a `handler` says.

    Raises:
        Declined: If the task is unsafe, or cannot be done whatever the camera shows.
    """
    if not handler and scene.pusher.tool.kind in ("blade", "fingers", "hook"):
        raise Declined(f"this needs a round tool, and pusher.tool is a {scene.pusher.tool.kind!r}")
    handlings = {name: (handler or handling)(scene, goal.part) for name, goal in goals.items()}
    if not scene.pusher.can_lift and len({each.stroke.height for each in handlings.values()}) > 1:
        raise Declined(
            "the objects need contacts at different heights, and pusher.can_lift is false"
        )
    for part in scene.objects:
        height = handlings[part.name].stroke.height if part.name in goals else part.top
        _check_symmetry(part, height if height < part.top else None)
    for goal in goals.values():
        _check_goal(scene, goal)
    return handlings


def handling(scene: Scene, part: Object) -> Handling:
    """The height, the speed and the force limit that are safe for any push of `part`."""
    kept = scene.memo.setdefault(Handling, {})
    if part.name not in kept:
        kept[part.name] = handling_at(scene, part, contact_height(scene, part))
    found: Handling = kept[part.name]
    return found


def handling_at(
    scene: Scene, part: Object, height: float, directions: Array | None = None
) -> Handling:
    """The same for forces at a given height along `directions`, which are by default all."""
    if (speed := safe_speed(scene, part, height, directions)) <= 0:
        raise Declined(
            f"no speed is safe for {part.name!r}: it could coast for ever, or tip at the first"
            " touch. Give a table friction above 0, and a safety_factor above 1"
        )
    load = float(push_force(part.mass, scene.table_friction(part).high))
    pattern = Stroke(
        path=np.zeros((2, 2)),
        height=height,
        speed=speed,
        # Room for the first touch, and for what a wrist sensor cannot resolve.
        max_force=scene.pusher.force_limit(load),
        lift=True,
        travel_height=travel_height(scene),
    )
    alone = scene if len(scene.objects) == 1 else scene.replace(objects=[part], task={})
    softness = 0.0 if scene.fit(part) else _SOFTNESS  # a fit has learnt the creep already
    return Handling(
        part, engines(alone, height if height < part.top else None)[0], pattern, softness
    )


def travel_height(scene: Scene) -> float:
    tops = [part.top for part in scene.objects] + [each.height for each in scene.obstacles]
    return max(tops) + scene.pusher.radius + _HEADROOM


def _check_symmetry(part: Object, height: float | None) -> None:
    if part.symmetry > 1:
        section = (part.footprint if height is None else part.section(height)).geometry
        turn, pivot = 2 * np.pi / part.symmetry, tuple(part.shape.centroid)
        turned = shapely.affinity.rotate(section, turn, origin=pivot, use_radians=True)
        if not section.buffer(MISFIT).covers(turned):
            raise Declined(
                f"{part.name!r} has symmetry = {part.symmetry}, but turning it by"
                f" {np.degrees(turn):g}° changes its outline, so the tip could be lowered onto it"
            )


def _check_goal(scene: Scene, goal: Goal) -> None:
    part, reach = goal.part, scene.pusher.reach
    if not (noise := Noise(scene, part, goal.tolerance)).resolves_tolerance:
        position, angle = noise.finest_tolerance
        raise Declined(
            "the camera cannot resolve task.tolerance. With this camera.noise it must be at least"
            f" {position * 1000:.2g} mm and {np.degrees(angle):.2g}°"
        )
    if not isinstance(goal, PoseGoal):
        return
    position, angle = scene.task.tolerance
    extent = part.footprint.radius_about(part.centre_of_mass[:2])
    if edge_room(scene, part, goal.pose) < (need := position + extent * min(angle, 0.05)):
        raise Declined(
            f"at its goal, {part.name!r} must stand at least {mm(need)} inside the table's edge"
        )
    if reach and not shapely.dwithin(reach.shape.geometry, goal.area, scene.pusher.radius):
        raise Declined(f"the goal of {part.name!r} is outside pusher.reach")
