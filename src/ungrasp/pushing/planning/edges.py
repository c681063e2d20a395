"""How far a part's support is from the table's edge."""

from math import cos, sin

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.planning.edges import room_inside
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene


def edge_room(scene: Scene, part: Object, pose: ArrayLike) -> float:
    """Metres from the support to the nearest edge; negative if it hangs over."""
    x, y, theta = np.asarray(pose, dtype=float).tolist()
    return room_inside(scene.table.bounds, part.support_hull.tolist(), x, y, cos(theta), sin(theta))
