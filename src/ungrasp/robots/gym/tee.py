"""How gym-pusht shows its world: as keypoints, and as pictures."""

from functools import lru_cache

import numpy as np
import shapely

from ungrasp.kernels.gym.tee import BOXES, GOAL, OUTLINE, RADIUS, SIDE, WALLS
from ungrasp.robots.gym.pictures import Easel, Layer
from ungrasp.robots.gym.simulation import Images
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table
from ungrasp.world.shape import Shape, circle_ring

_CORNERS = np.array(
    [[(-half, low), (half, low), (half, high), (-half, high)] for half, low, high in BOXES]
)
_GREEN, _GREY, _RED = (144, 238, 144), (211, 211, 211), (255, 0, 0)
_SLATE, _PALE_SLATE = (119, 136, 153), (143, 163, 184)
_BLUE, _PALE_BLUE = (65, 105, 225), (78, 126, 255)


def keypoints(poses: Array) -> Array:
    """(N, 16) the corners of the bar, and then of the stem."""
    return to_table(poses[:, None], _CORNERS.reshape(-1, 2)).reshape(-1, 16)


def pictures(tips: Array, poses: Array, size: tuple[int, int], aims: Array | None = None) -> Images:
    """(N, H, W, 3), with y downward. A cross marks each of the `aims`."""
    places = np.zeros((len(poses), 3 if aims is None else 4, 3))
    places[:, 0, :2], places[:, 1:3] = tips, poses[:, None]
    if aims is not None:
        places[:, 3, :2] = aims
    return _easel(size, aims is not None).paint(places)


@lru_cache(8)
def _easel(size: tuple[int, int], marked: bool) -> Easel:
    inside = shapely.box(WALLS[0], WALLS[0], WALLS[1], WALLS[1])
    walls = Shape(inside.buffer(4, join_style="mitre").difference(inside))
    goal = Shape(Shape(shapely.Polygon(OUTLINE)).placed(GOAL))
    fixed = [Layer(goal, _GREEN, _GREEN, 0.0, 0.5), Layer(walls, _GREY, _GREY, 0.0, 0.5)]
    tip = Shape(shapely.Polygon(circle_ring(RADIUS)), (0.0, 0.0, RADIUS))
    moving = [Layer(tip, _PALE_BLUE, _BLUE, 4.0)]
    moving += [
        Layer(Shape(shapely.Polygon(box)), _PALE_SLATE, _SLATE, 2.0, 2.0) for box in _CORNERS
    ]
    if marked:
        cross = shapely.union(shapely.box(-24, -3, 24, 3), shapely.box(-3, -24, 3, 24))
        moving.append(Layer(Shape(cross), _RED, _RED))
    # gym-pusht paints whole pixels at full size and then samples them, so edges stay sharp.
    return Easel(fixed, moving, (-0.5, -0.5, SIDE - 0.5, SIDE - 0.5), size, 1.0)
