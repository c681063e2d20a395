"""A throw's vertical plane, placed in the room."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.throwing.checks import number
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput


@dataclass(frozen=True)
class Plane:
    """The plane's z is the room's, which is up.

    Attributes:
        origin: (x, y, z) in the room, of the plane's (0, 0).
        heading: Of the plane's x axis, anticlockwise from the room's, seen from above.
    """

    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    heading: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "origin", tuple(_point("origin", self.origin).tolist()))
        object.__setattr__(self, "heading", number("heading", self.heading, -13.0, 13.0, "rad"))

    @classmethod
    def through(cls, origin: ArrayLike, target: ArrayLike) -> "Plane":
        """The plane whose x axis points from `origin` towards `target`."""
        x, y, z = start = _point("origin", origin)
        ahead = _point("target", target) - start
        if np.hypot(*ahead[:2]) < 1e-9:
            raise InvalidInput("the target is straight over or under the origin: give a heading")
        return cls((x, y, z), float(np.arctan2(ahead[1], ahead[0])))

    @property
    def axes(self) -> Array:
        """(3, 3), as rows: the plane's x, the line of the pinch, and up."""
        cos, sin = np.cos(self.heading), np.sin(self.heading)
        return np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])

    def to_room(self, points: ArrayLike) -> Array:
        """(..., 3), from points (..., 2) in the plane."""
        return np.asarray(finite("points", points, (2,)) @ self.axes[::2] + self.origin)

    def from_room(self, points: ArrayLike) -> Array:
        """(..., 3): a point's x and z in the plane, and how far it is off it, to the left."""
        return np.asarray((finite("points", points, (3,)) - self.origin) @ self.axes[[0, 2, 1]].T)

    def matrices(self, poses: ArrayLike) -> Array:
        """(..., 4, 4), from poses (..., 3). The frame's y is the line of the pinch."""
        poses = finite("poses", poses, (3,))
        cos, sin = np.cos(poses[..., 2:]), np.sin(poses[..., 2:])
        (ahead, left, up), matrices = self.axes, np.zeros((*poses.shape[:-1], 4, 4))
        matrices[..., :3, 0], matrices[..., :3, 2] = cos * ahead + sin * up, cos * up - sin * ahead
        matrices[..., :3, 1], matrices[..., :3, 3] = left, self.to_room(poses[..., :2])
        matrices[..., 3, 3] = 1.0
        return matrices

    def twists(self, velocities: ArrayLike) -> Array:
        """(..., 6): linear and then angular velocity in the room, from (vx, vz, omega)."""
        v = finite("velocities", velocities, (3,))
        return np.concatenate([v[..., :2] @ self.axes[::2], -v[..., 2:] * self.axes[1]], axis=-1)


def _point(name: str, value: ArrayLike) -> Array:
    if (point := finite(name, value, (3,))).ndim > 1:
        raise InvalidInput(f"{name} has shape {point.shape}: it must be one (x, y, z)")
    return point
