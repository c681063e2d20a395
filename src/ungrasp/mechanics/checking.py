"""Can this object be pushed, and how high?"""

import numpy as np

from ungrasp.mechanics.declining import mm, objections
from ungrasp.mechanics.forces import jams, push_force
from ungrasp.mechanics.inputs import single
from ungrasp.mechanics.rays import hull_edges
from ungrasp.mechanics.report import Check
from ungrasp.mechanics.safety import safe_speed
from ungrasp.mechanics.verdicts import Verdicts, judge
from ungrasp.world import limits
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene, require_scene


def check(
    scene: Scene,
    *,
    direction: float | None = None,
    height: float | None = None,
    pitch: float = 0.0,
    object: str | None = None,
) -> Check:
    """Whether an object slides, tips or jams under a force that passes over its centre of mass.

    Args:
        scene: From `load_scene`.
        direction: Of the force, in radians in the object's frame. By default every direction is
            tried, and the answer is for the worst.
        height: Of the contact, in metres; by default the pusher's lowest.
        pitch: Of the force, in radians, positive downward.
        object: Its name, if the scene has several.
    """
    require_scene(scene)
    part = scene.object(object)
    pitch = single(pitch=pitch)
    height = scene.pusher.lowest_contact if height is None else single(height=height)
    if height > (tallest := limits.OBJECT_SIZE[1]):
        raise BadValue("height", height, f"must be in metres, from 0 to {tallest:g}")
    ways = _all_round(part) if direction is None else np.array([single(direction=direction)])
    verdicts = judge(scene, part, ways, height, pitch)
    worst = _worst(verdicts, part)
    row = {key: column[worst].item() for key, column in verdicts._asdict().items()}
    row["safe_height"] = float(verdicts.safe_height.min())
    row["tips_back_below"] = float(verdicts.tips_back_below.max())
    low, high = push_force(part.mass, scene.table_friction(part), pitch=pitch).tolist()
    return Check(
        scene=scene,
        part=part,
        height=height,
        pitch=pitch,
        force=(low, high),
        safe_speed=safe_speed(scene, part, height, direction),
        objections=_objections(scene, part, row["safe_height"], row["tips_back_below"], pitch),
        directions=verdicts if direction is None else None,
        **row,
    )


def _all_round(part: Object) -> Array:
    """Every degree, and straight at the support's nearest edge, where a level push is worst."""
    normals, gaps = hull_edges(part)
    x, y = normals[np.argmin(gaps)]
    nearest = np.round(np.degrees(np.arctan2(y, x)), 9) % 360
    return np.asarray(np.radians(np.union1d(np.arange(360.0), [nearest])))


def _worst(verdicts: Verdicts, part: Object) -> int:
    """The row with the gravest verdict, then the lowest h*, then the least angle."""
    mildness = (verdicts.verdict != "tips") * 1 + (verdicts.verdict == "slides")
    heights = np.where(mildness == mildness.min(), verdicts.slides_below, np.inf)
    # A round base is held as a polygon, whose corners must not single out a direction.
    tie = 2e-5 if part.base_shape.circle and not part.feet else 1e-12
    return int(np.argmax(heights <= heights.min() * (1 + tie)))


def _objections(
    scene: Scene, part: Object, safe: float, rears: float, pitch: float
) -> tuple[str, ...]:
    friction = scene.table_friction(part).high
    if jams(friction, pitch):
        limit = np.degrees(np.arctan(1 / friction))
        return (
            f"At a table friction of {friction:g}, no force slides it if pitched down by"
            f" {limit:.1f}° or more. Push more nearly level.",
        )
    if rears >= min(safe, part.top) and rears > 0:
        return (
            f"Pressing on its overhang may tip it backward below {mm(rears)}, which leaves no"
            " safe height. Push more nearly level.",
        )
    return tuple(objections(scene, part, safe, pitch))
