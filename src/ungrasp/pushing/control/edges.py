"""How far a part's support is from the table's edge."""

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, to_table

_ANGLES = np.linspace(0, 2 * np.pi, 720, endpoint=False)


class Edges:
    def __init__(self, part: Object, bounds: tuple[float, float, float, float]) -> None:
        self._centre, self._bounds = part.centre_of_mass[:2], np.array(bounds)
        self._extents = (heading(_ANGLES) @ (part.support_hull - self._centre).T).max(axis=1)

    def room(self, poses: Array) -> Array:
        """Metres (...) from the support to the nearest edge; negative if it hangs over."""
        centres = to_table(poses, self._centre)
        gaps = np.concatenate([centres - self._bounds[:2], self._bounds[2:] - centres], axis=-1)
        outwards = np.pi * np.array([1, 1.5, 0, 0.5]) - poses[..., 2:]
        extents = np.interp(outwards, _ANGLES, self._extents, period=2 * np.pi)
        return np.asarray((gaps - extents).min(axis=-1))
