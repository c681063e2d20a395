"""Where everything is, as far as the camera can tell, and how much room that leaves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pregrasp.grasping import AWAY, footprints
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene


class Layout(NamedTuple):
    """What a move is chosen from.

    Attributes:
        poses: (M, 3).
        errors: (M, 3) their standard errors.
        standoffs: (M,) metres from each object at which the tool may be lowered.
        hidden: (M,) whether the last look did not show it.
        tool: (x, y, height, angle) where the last stroke left it; None until it has been lowered.
    """

    poses: Array
    errors: Array
    standoffs: Array
    hidden: NDArray[np.bool_]
    tool: Array | None

    @property
    def placed(self) -> NDArray[np.bool_]:
        """(M,) Whether anything is known of where each object is."""
        return np.asarray(self.poses[:, 0] < AWAY)


def gaps(scene: Scene, poses: Array, points: Array, grown: Array, most: float = 0.02) -> Array:
    """Metres from points to the nearest thing, up to `most`; negative inside it.

    Args:
        poses: (M, 3) with any points (..., 2), or (N, M, 3) with points (N, ..., 2).
        grown: By how much to grow each object, and then each obstacle. Minus infinity omits it.
    """
    from ungrasp.kernels.room.gaps import gaps as kernel

    rows = np.ascontiguousarray(poses).reshape(-1, len(scene.objects), 3)
    least = np.full(points.shape[:-1], most)
    if least.size:
        flat = np.ascontiguousarray(points).reshape(len(rows), -1, 2)
        kernel(*footprints(scene)[0], rows, flat, grown, least.reshape(len(rows), -1))
    return least


def outline_points(rings: tuple[Array, ...], spacing: float) -> tuple[Array, Array]:
    """Evenly spaced points (P, 2) round rings, and the angles (P,) of their outward normals."""
    points, angles = [], []
    for ring in rings:
        edges = np.roll(ring, -1, axis=0) - ring
        lengths = np.hypot(*edges.T)
        ends = np.cumsum(lengths)
        count = int(np.clip(ends[-1] / spacing, 8, 600))
        ways = (np.arange(count) + 0.5) * ends[-1] / count
        edge = np.searchsorted(ends, ways)
        points.append(ring[edge] + edges[edge] * (1 - (ends[edge] - ways) / lengths[edge])[:, None])
        angles.append(np.arctan2(-edges[edge, 0], edges[edge, 1]))
    return np.concatenate(points), np.concatenate(angles)
