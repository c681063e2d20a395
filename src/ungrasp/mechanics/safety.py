"""How high and how fast an object may be pushed, given all that its scene leaves uncertain."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.forces import jams
from ungrasp.mechanics.inputs import checked, single
from ungrasp.mechanics.quasi_static import speed_limit
from ungrasp.mechanics.rays import hull_edges, least_reach
from ungrasp.mechanics.tipping import touch_speed_limit
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene


def safe_height(
    scene: Scene,
    part: Object,
    directions: ArrayLike,
    *,
    pitch: float = 0.0,
    behind: ArrayLike = 0.0,
) -> Array:
    """The highest contact (...), in metres, that is sure not to tip `part`; 0 if there is none.

    It is the least h* over the table's friction range, a centre of mass anywhere within
    `part.com_spread` and a force anywhere in the pusher's friction cone about `directions`,
    divided by the task's `safety_factor`.

    Args:
        scene: Gives the frictions and the safety factor.
        part: The object.
        directions: (...) Of the push, in radians, in the object's frame.
        pitch: Of the force, positive downward. If the part may jam, no height is safe.
        behind: (...) From `distance_behind`. It counts only with a pitch.
    """
    directions, behind = checked(directions=directions, behind=behind)
    friction = scene.table_friction(part).high
    # While the part slides, the pusher's share of the table's load is μ tan β. That share acts
    # at the contact, and only the rest at the centre of mass, wherever that is.
    share = friction * float(np.tan(single(pitch=pitch)))
    spread = part.com_spread * abs(1 - share)
    reach = least_reach(part, directions, _cone(scene, part), spread, -share * behind)
    return _safe(scene, part, reach * ~jams(friction, pitch))


def least_safe_height(scene: Scene, part: Object) -> float:
    """The least `safe_height` over all directions: that of a push at the support's nearest edge."""
    return float(_safe(scene, part, _least_room(part)))


def safe_speed(
    scene: Scene, part: Object, height: float, directions: ArrayLike | None = None
) -> float:
    """The greatest speed, in m/s, for a push at `height`. It is 0 if that push may tip the part.

    It is the least of the pusher's `max_speed`, the speed that coasts half the position
    tolerance at the lowest table friction, and half of `touch_speed_limit` over the safety
    factor. Half, because stopping dead is a second jolt, which may come in time with the rocking
    from the first. It is the worst case over `directions`, by default all, both forward and
    backward: a touch under the centre of mass knocks the base out from under the part.
    """
    height = single(height=height)
    friction = scene.table_friction(part)
    if directions is None:
        ahead = astern = _least_room(part)
    else:
        (ways,) = checked(directions=directions)
        cone, spread = _cone(scene, part), part.com_spread
        ahead, astern = (least_reach(part, w, cone, spread).min() for w in (ways, ways + np.pi))
    # Rocking backward, the part has the table's friction on its side.
    room = min(ahead, astern + (friction.low + friction.high) * height)
    if room <= 0:
        return 0.0
    touch = touch_speed_limit(room, part.centre_of_mass[2], friction.high, height) / 2
    coast = speed_limit(scene.task.tolerance[0] / 2, friction.low)
    return min(scene.pusher.max_speed, float(coast), float(touch) / scene.task.safety_factor)


def _safe(scene: Scene, part: Object, reach: Array | float) -> Array:
    """The height, with its margin, that moves the centre of pressure by `reach`."""
    divisor = scene.table_friction(part).high * scene.task.safety_factor
    with np.errstate(divide="ignore"):
        return np.asarray(reach / np.where(reach > 0, divisor, 1.0))[()]


def _cone(scene: Scene, part: Object) -> float:
    return float(np.arctan(scene.pusher_friction(part).high))


def _least_room(part: Object) -> float:
    return max(0.0, float(hull_edges(part)[1].min()) - part.com_spread)
