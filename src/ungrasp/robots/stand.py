"""The simulated robot's parts: where each is, and whether it stands, leans, lies or is lost."""

import numpy as np

from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.pushing.simulation import leaves_table
from ungrasp.robots.leaning import Lean, lands_on_something
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene

_DROP = 0.75
"""Metres from the table to the floor."""
_AWAY = 1990.0
"""A coordinate at which a part is in nothing's way."""
_SAME = np.eye(4)
_ON_ITS_SIDE = np.array([[0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1.0]])


class Stand:
    """All is by the object's index.

    Attributes:
        scene: A part that lies is in it as a new upright object.
        poses: (M, 3) Of those objects.
        leans: The parts that the tip holds at a tilt.
    """

    def __init__(self, scene: Scene, poses: Array) -> None:
        self.scene, self.poses = scene, poses
        self.leans: dict[int, Lean] = {}
        self._into: dict[int, Array] = {}  # from the frame that the camera knows to the object's
        self._tilted: dict[int, Array] = {}  # relative to its pose, for one that cannot be pushed

    @property
    def aside(self) -> list[int]:
        """The parts that the flat model must leave alone."""
        return list(self._tilted)

    def in_play(self) -> Array:
        """The poses, with those that are `aside` out of everything's way."""
        poses = self.poses.copy()
        for index in self._tilted:
            poses[index] = (_AWAY, _AWAY - 0.5 * index, 0.0)
        return poses

    def matrices(self) -> dict[int, Array]:
        """(4, 4) for each part that does not stand as it first did."""
        return {
            index: matrix_of(self.poses[index])
            @ self._tilted.get(index, _SAME)
            @ self._into.get(index, _SAME)
            for index in sorted({*self._into, *self._tilted})
        }

    def drop(self, index: int) -> None:
        """Have a part fall off the table."""
        self._tilted[index] = _ON_ITS_SIDE.copy()
        self._tilted[index][2, 3] = -_DROP

    def follow(self, tip: Array | None) -> None:
        """Tilt each leaning part to the tip at (x, y). With no tip, they stand again."""
        for index, lean in list(self.leans.items()):
            angle = 0.0 if tip is None else lean.tilt(tip)
            if 0 < angle < np.inf:
                self._tilted[index] = lean.matrix(angle)
                continue
            del self.leans[index]
            self._tilted.pop(index, None)
            if angle:
                self._fell(index, lean)

    def _fell(self, index: int, lean: Lean) -> None:
        landing = lean.landing()
        if leaves_table(self.scene, landing.lying.object, landing.pose[None, None])[0]:
            return self.drop(index)
        if lands_on_something(self.scene, self.in_play(), index, landing):
            self._tilted[index] = lean.propped()
            return None
        parts, name = list(self.scene.objects), landing.lying.object.name
        parts[index], self.poses = landing.lying.object, self.poses.copy()
        fits = [fit for fit in self.scene.fits if fit.object != name]
        self.scene, self.poses[index] = self.scene.replace(objects=parts, fits=fits), landing.pose
        self._into[index] = landing.lying.into @ self._into.get(index, np.eye(4))
        return None
