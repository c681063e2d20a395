"""A simulated part that the tip has begun to tilt, until it falls or stands again."""

from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.pregrasp.toppling.aiming import stance
from ungrasp.pregrasp.toppling.falls import land
from ungrasp.pregrasp.toppling.lying import Lying, matrix_of, pose_of
from ungrasp.pregrasp.toppling.tilting import TILTS, Profile, tilt
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import cross, heading, to_object
from ungrasp.world.scene import Scene

_PROPPED = 0.6
"""How far a part that falls against something gets, from balance to lying flat."""


class Landing(NamedTuple):
    """The part as it lies, and that object's pose."""

    lying: Lying
    pose: Array


class Lean:
    """A part at `pose`, which turns about the edge that the force heads for, and does not slip.

    Args:
        tip: (x, y) of the tip's centre as the tilt begins.
        push: The direction of its force, in the object's frame.
    """

    def __init__(
        self, scene: Scene, part: Object, pose: Array, tip: Array, height: float, push: float
    ) -> None:
        self.pose, self._direction = pose, _edge_ahead(part, push)
        self._profile = profile = Profile(part, self._direction)
        self._balance = profile.balance()[0]
        local, radius = to_object(pose, tip), scene.pusher.radius
        self._start = float(local @ profile.ahead)
        back = profile.back(self._start + radius, float(cross(profile.ahead, local)))
        # A tip that would not stay on the face is taken to throw the part over at once.
        self._travels = np.zeros(1)
        if len(back) > 1:
            level = np.array([min(height, back[-1, 1] - 0.002)])
            run = tilt(profile, back, scene.pusher, level, self._balance)
            self._travels = run.tips[0] - run.tips[0, 0] if run.stays[0] else self._travels

    def tilt(self, tip: Array) -> float:
        """The part's angle with the tip at (x, y): 0 once it stands, infinite past balance."""
        travel = float(to_object(self.pose, tip) @ self._profile.ahead) - self._start
        angle = np.interp(travel, self._travels, TILTS[: len(self._travels)], right=np.inf)
        return float(angle) if angle < self._balance else np.inf

    def matrix(self, angle: float) -> Array:
        """(4, 4) The part at a tilt, to the nearest of `TILTS`, relative to `pose`."""
        step = int(np.abs(TILTS - angle).argmin())
        (x, z), (cos, sin) = self._profile.tilted(np.zeros((1, 2)))[step, 0], heading(TILTS[step])
        facing = matrix_of([0.0, 0.0, self._direction])
        pitched = np.array([[cos, 0, sin, x], [0, 1, 0, 0], [-sin, 0, cos, z], [0, 0, 0, 1]])
        return np.asarray(facing @ pitched @ facing.T)

    def landing(self) -> Landing:
        lying, pose = land(self._profile, self._direction)
        return Landing(lying, pose_of(matrix_of(self.pose) @ matrix_of(pose)))

    def propped(self) -> Array:
        return self.matrix(self._balance + _PROPPED * (np.pi / 2 - self._balance))


def lands_on_something(scene: Scene, poses: Array, index: int, landing: Landing) -> bool:
    shape = landing.lying.object.footprint.placed(landing.pose).buffer(-1e-4)
    things = [each.shape.geometry for each in scene.obstacles] + [
        part.footprint.placed(pose)
        for other, (part, pose) in enumerate(zip(scene.objects, poses, strict=True))
        if other != index
    ]
    return bool(shapely.intersects(shape, things).any()) if things else False


def _edge_ahead(part: Object, push: float) -> float:
    """The outward direction of the stance's edge that a ray from the centre of mass meets."""
    corners = stance(part) - part.centre_of_mass[:2]
    along = np.roll(corners, -1, axis=0) - corners
    angles = np.arctan2(-along[:, 0], along[:, 1])
    gaps = np.sum(corners * heading(angles), axis=1)
    return float(angles[np.argmax(np.cos(angles - push) / gaps)])
