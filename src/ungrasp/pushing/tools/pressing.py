"""Where and how hard a pad or a cup may bear on a part: enough to drag it, too little to crush."""

from typing import NamedTuple

import numpy as np
import shapely
import shapely.affinity

from ungrasp.laws import GRAVITY
from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.dragging import drag_force, least_press
from ungrasp.mechanics.rays import hull_edges
from ungrasp.pushing.planning.height import MISFIT
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene

_SCANT, _LIGHT, _FIRM = 1.15, 1.75, 4.0
"""Times the least press: the least that is tried, that for steering, and that for carrying."""
_MOST_WEIGHTS = 20
"""A cup pulls no more than this many times the part's weight."""
_BEARING = 0.7
"""The share of a pad's radius that should be on the top."""
_INSET = 0.85
"""The share of the support, about the centre of mass, over which the tool presses."""


class Grip(NamedTuple):
    """How a part is held by its top.

    Attributes:
        light: The press for steering. The less it is, the more the part trails behind the tool.
        firm: The press for carrying, at which the tool resists the most twist.
        area: Where the tool's centre may be, in the part's frame, for the ways that it may move.
    """

    light: float
    firm: float
    suction: float
    area: shapely.Geometry


def steady_ways(scene: Scene, part: Object) -> Array:
    """The directions, in its own frame, in which a drag from near its middle cannot tip a part."""
    (normals, gaps), ways = hull_edges(part), np.linspace(-np.pi, np.pi, 180, endpoint=False)
    shifts = _shift(scene, part) * heading(ways) @ normals.T
    return np.asarray(ways[np.all(shifts < _INSET * (gaps - part.com_spread), axis=1)])


def find_grip(scene: Scene, part: Object, error: float, ways: Array | None = None) -> Grip:
    """For a tool that may come down `error` from where it should. Raises `Declined` if none.

    `ways` are the only directions, in the part's frame, in which it will be dragged.
    """
    pusher, name = scene.pusher, f"{part.name!r} cannot be dragged."
    if not pusher.can_lift:
        raise Declined(f"{name} pusher.can_lift is false")
    top = part.section(part.top - min(MISFIT / 2, part.top / 2)).geometry
    flat = top.buffer(-pusher.radius - error)
    suction = min(pusher.max_suction, _MOST_WEIGHTS * part.mass * GRAVITY) * (not flat.is_empty)
    if not suction:  # A pad may stick out. So may a cup, but it is then only a pad.
        flat = top.buffer(-_BEARING * pusher.radius - error / 2)
        flat = top.buffer(-2 * error) if flat.is_empty else flat
    light, firm = _presses(scene, part, suction)
    support, centre = shapely.Polygon(part.support_hull), tuple(part.centre_of_mass[:2])
    area = flat.intersection(shapely.affinity.scale(support, _INSET, _INSET, origin=centre))
    if area.area < 1e-8:
        raise Declined(f"{name} It has no flat top over its base, {mm(4 * error)} across or more")
    for press in (light, firm):
        area = area.intersection(_steady(scene, part, press, ways))
    if area.area < 1e-8:
        raise Declined(
            f"{name} Pulled by its top, {mm(part.top)} up, it could tip towards the tool"
        )
    return Grip(light, firm, suction, area)


def _presses(scene: Scene, part: Object, suction: float) -> tuple[float, float]:
    tool, table = scene.pusher.tool, scene.table_friction(part).high
    name, grip = f"{part.name!r} cannot be dragged.", tool.friction.low
    limits = {
        "the tool's max_press": tool.max_press,
        "its max_press": np.inf if part.max_press is None else part.max_press,
        "pusher.max_force": scene.pusher.max_force / max(1.2 * table, 1e-9) - part.mass * GRAVITY,
    }
    limit = min(limits, key=lambda key: limits[key])
    most, sliding = limits[limit], float(drag_force(part.mass, table, 0.0))

    def needed(margin: float) -> float:
        """Suction grips without loading the table, so it counts against the weight."""
        unmet = margin - grip * suction / max(sliding, 1e-12)
        return unmet * float(least_press(part.mass, table, grip)) if unmet > 0 else 0.0

    if np.isinf(needed(_SCANT)):
        raise Declined(
            f"{name} The tool's friction, {grip:g}, must be more than the table's, {table:g}:"
            " a press loads both"
        )
    if needed(_SCANT) > most:
        raise Declined(
            f"{name} It needs a press of {needed(_SCANT):.3g} N, and {limit} allows only"
            f" {max(most, 0):.3g} N"
        )
    light, firm = (min(needed(each), most) if grip > table else 0.0 for each in (_LIGHT, _FIRM))
    return light, light if part.fragile else firm


def _shift(scene: Scene, part: Object) -> float:
    """How far a drag moves the centre of pressure from the loads' mean: μ h, with the margin."""
    return scene.table_friction(part).high * part.top * scene.task.safety_factor


def _steady(scene: Scene, part: Object, press: float, ways: Array | None) -> shapely.Geometry:
    """Where the tool can press and drag, with the centre of pressure inside the support."""
    (normals, gaps), weight = hull_edges(part), part.mass * GRAVITY
    share = max(press / (weight + press), 1e-3)
    leans = 1.0 if ways is None else np.maximum(heading(ways) @ normals.T, 0.0).max(axis=0)
    shift = _shift(scene, part) * leans
    rooms = np.clip((gaps - shift - (1 - share) * part.com_spread) / share, -10, 10)
    feet = part.centre_of_mass[:2] + rooms[:, None] * normals
    along = 20 * normals[:, ::-1] * (-1, 1)
    corners = [feet + along, feet - along, feet - along - 20 * normals, feet + along - 20 * normals]
    return shapely.intersection_all(shapely.polygons(np.stack(corners, axis=1)))
