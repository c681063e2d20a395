"""A goal pose, for a part that may look the same at several angles."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table, wrap


def equivalent(part: Object, pose: ArrayLike, like: ArrayLike) -> Array:
    """Of the poses that count the same as `pose`, the one at the angle nearest to `like`'s."""
    given, wanted = np.asarray(pose, dtype=float), np.asarray(like, dtype=float)[..., 2]
    circle = part.shape.circle
    pivot = np.array(circle[:2]) if circle else part.shape.centroid
    apart = wrap(given[..., 2] - wanted, 2 * np.pi / part.symmetry)
    angle = wanted + (0.0 if circle else 1.0) * apart
    origin = to_table(given, pivot) - rotate(pivot, angle)
    return np.concatenate([origin, angle[..., None]], axis=-1)


class Goal:
    """Judges poses against a goal and a tolerance on the part's origin and angle."""

    def __init__(self, part: Object, pose: ArrayLike, tolerance: tuple[float, float]) -> None:
        self.part, self.pose, self.tolerance = part, np.asarray(pose, dtype=float), tolerance
        self._centre = part.shape.centroid
        self._arm = part.shape.equal_area_radius
        # An angle that is loosely held still must not carry the origin out of its own tolerance.
        offset = float(np.hypot(*self._centre))
        self._slack = 0.3 * min(tolerance[1], tolerance[0] / max(offset, 1e-9))
        self._arm = max(self._arm, offset, min(tolerance[0] / tolerance[1], 3 * self._arm))

    def error(self, pose: Array) -> tuple[float, float]:
        """The distance and the angle from the nearest pose that counts as the goal."""
        change = pose - equivalent(self.part, self.pose, pose)
        return float(np.hypot(*change[:2])), float(abs(change[2]))

    def holds(self, pose: Array, margin: tuple[float, float]) -> bool:
        """Whether `pose` is within tolerance, with `margin` to spare."""
        spare = margin[0], 0.0 if self.part.shape.circle else margin[1]
        return bool(np.all(np.add(self.error(pose), spare) <= self.tolerance))

    def distance(self, poses: Array) -> Array:
        """Metres from the goal (...), with an angle counted by how far it moves the part's bulk."""
        goals = equivalent(self.part, self.pose, poses)
        shift = to_table(poses, self._centre) - to_table(goals, self._centre)
        turn = np.maximum(np.abs(poses[..., 2] - goals[..., 2]) - self._slack, 0.0)
        return np.asarray(np.hypot(np.linalg.norm(shift, axis=-1), self._arm * turn))
