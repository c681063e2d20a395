"""How far a part's support is from the table's edge."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene


def edge_room(scene: Scene, part: Object, pose: ArrayLike) -> float:
    """Metres from the support to the nearest edge; negative if it hangs over."""
    corners, (low, high) = (
        to_table(pose, part.support_hull),
        np.reshape(scene.table.bounds or (), (2, 2)),
    )
    return float(min((corners - low).min(), (high - corners).min()))
