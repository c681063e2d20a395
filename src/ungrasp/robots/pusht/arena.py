"""The gym-pusht world as a scene, in which a pixel is a millimetre."""

from functools import cache

import numpy as np
import shapely

from ungrasp.kernels.gym import tee
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.preparation import engines
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_object, to_table, wrap
from ungrasp.world.scene import Scene

PIXEL = 1e-3
SIDE = tee.SIDE * PIXEL
"""Actions lie between 0 and this."""
RADIUS = tee.RADIUS * PIXEL
GOAL = (tee.GOAL[0] * PIXEL, tee.GOAL[1] * PIXEL, tee.GOAL[2])
_WALLS = (tee.WALLS[0] * PIXEL, tee.WALLS[1] * PIXEL)
_TEE = PIXEL * np.array(tee.OUTLINE)

# Fitted to logged pushes by `python -m benchmarks pusht-fit`.
CENTRE = (0.0, 44.9 * PIXEL)
LENGTH = 54.9 * PIXEL
FRICTION = 0.0

SPEED = 0.3
"""Metres a second, at ten steps a second."""
_STOP = 0.3
"""The seconds that the planner is charged for each push, for stopping and starting again."""
REACH = (3 * PIXEL, SIDE - 3 * PIXEL)
"""The pusher only creeps up to the very ends of the action space."""


@cache
def scene(give: float = 0.0) -> Scene:
    """The table's bounds stand for the walls, which stop the block and not the pusher.

    They are `give` further out. The table's friction, and the block's mass and height, have no
    effect on a push.
    """
    low, high = _WALLS[0] - give, _WALLS[1] + give
    reach = [(REACH[i], REACH[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
    pusher = {"radius": RADIUS, "friction": FRICTION, "reach": {"outline": reach}}
    block = {"name": "block", "outline": _TEE, "height": 0.03, "mass": 1.0, "goal": GOAL}
    return Scene.model_validate(
        {
            "table": {"friction": 0.3, "bounds": (low, low, high, high)},
            "pusher": pusher | {"can_lift": False, "max_speed": SPEED, "stop_time": _STOP},
            "task": {"tolerance": (1.5 * PIXEL, 0.02)},
            "objects": [block | {"com": CENTRE, "friction_length": LENGTH}],
        }
    )


def engine() -> Engine:
    return engines(scene())[0]


def solved(pose: Array) -> bool:
    """That world's rule: the block covers more than 95% of the goal."""
    shape = scene().objects[0].shape
    covered = shape.placed(pose).intersection(shape.placed(GOAL))
    return bool(covered.area > tee.COVERED * shape.geometry.area)


def overlap(pose: Array, tip: Array) -> tuple[float, Array]:
    """How deep the pusher is in the block, and the nearest place where it is just clear."""
    outline, point = scene().objects[0].shape.geometry, shapely.points(to_object(pose, tip))
    line = shapely.get_coordinates(shapely.shortest_line(outline.exterior, point))
    apart = float(np.hypot(*(line[1] - line[0]))) * (-1 if outline.contains(point) else 1)
    if apart > RADIUS or apart == 0:
        return RADIUS - apart, tip
    return RADIUS - apart, to_table(pose, line[0] + (line[1] - line[0]) * (RADIUS + 1e-5) / apart)


def settled(pose: Array, tip: Array) -> Array:
    """The block's pose once it has given way. That world undoes an overlap only by degrees."""
    path = np.array([[overlap(pose, tip)[1], tip]])
    return np.asarray(engine().run(pose[None], path)[0][0])


def misfit(poses: Array, wanted: Array) -> Array:
    """(..., 3) Differences in metres: of the centre of friction, and of the angle times c."""
    turn = wrap(poses[..., 2:] - wanted[..., 2:])
    return np.concatenate([to_table(poses, CENTRE) - to_table(wanted, CENTRE), LENGTH * turn], -1)
