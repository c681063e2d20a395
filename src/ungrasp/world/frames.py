"""Where the robot's base and the camera are, seen from the table."""

import math
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainValidator, model_validator

from ungrasp.world.arrays import Array, finite, floats, frozen
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.section import Section
from ungrasp.world.values import Name, Number, row

_ROTATIONS = ("quaternion_xyzw", "quaternion_wxyz", "roll_pitch_yaw")
_LEVEL = math.radians(5)
"""How far a frame's z axis may be from the vertical, for (x, y, theta) in it to be a pose."""

_Triple = tuple[float, float, float]
_position = row("[x, y, z]", *[Number("m", -20, 20)] * 3)
_offset = row("[x, y, z]", *[Number("m", -2, 2)] * 3)
_angles = row("[roll, pitch, yaw]", *[Number("rad", -6.3, 6.3)] * 3)
_four = row("four numbers", *[Number("", -1.01, 1.01)] * 4)


def _quaternion(value: object) -> Any:
    if abs((length := math.hypot(*(parts := _four(value)))) - 1) > 0.01:
        raise InvalidInput(f"must have a length of 1, and has {length:.4g}")
    return parts


_Quaternion = Annotated[tuple[float, float, float, float], PlainValidator(_quaternion)]


def is_rigid(matrix: Array) -> bool:
    """Whether a matrix (4, 4) holds a rotation, to two decimals, and a position."""
    turn = matrix[:3, :3]
    return bool(
        np.abs(turn @ turn.T - np.eye(3)).max() <= 0.02
        and np.linalg.det(turn) > 0
        and np.abs(matrix[3] - (0, 0, 0, 1)).max() <= 1e-5
    )


def require_rigid(key: str, matrix: Array) -> None:
    if matrix.shape != (4, 4) or not is_rigid(matrix):
        allowed = "must hold a rotation, and a position in its last column"
        raise BadValue(key, matrix.tolist(), allowed)


class Transform(Section):
    """Another frame's pose in the table's frame. Give at most one of the rotations.

    Attributes:
        name: Of that frame, as a `Reading` or a bag spells it.
        position: Of its origin.
        roll_pitch_yaw: About the table's x, then y, then z axis, as in a URDF.
    """

    name: Name
    position: Annotated[_Triple, PlainValidator(_position)]
    quaternion_xyzw: _Quaternion | None = None
    quaternion_wxyz: _Quaternion | None = None
    roll_pitch_yaw: Annotated[_Triple, PlainValidator(_angles)] | None = None

    @classmethod
    def from_matrix(cls, name: str, matrix: ArrayLike) -> Self:
        """From a matrix (4, 4) that takes that frame's coordinates to the table's."""
        from scipy.spatial.transform import Rotation

        require_rigid("matrix", given := finite("matrix", matrix))
        quaternion = Rotation.from_matrix(given[:3, :3]).as_quat(canonical=True)
        position = tuple(given[:3, 3].round(9))
        return cls(name=name, position=position, quaternion_xyzw=quaternion.round(9))

    @cached_property
    def matrix(self) -> Array:
        """(4, 4) Takes that frame's coordinates to the table's."""
        from scipy.spatial.transform import Rotation

        if self.quaternion_wxyz:
            turn = Rotation.from_quat(self.quaternion_wxyz, scalar_first=True)
        elif self.quaternion_xyzw:
            turn = Rotation.from_quat(self.quaternion_xyzw)
        else:
            turn = Rotation.from_euler("xyz", self.roll_pitch_yaw or (0, 0, 0))
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), self.position
        return frozen(matrix)

    def to_table(self, points: ArrayLike) -> Array:
        """Points (..., 3) of that frame, in the table's."""
        return floats("points", points, (3,)) @ self.matrix[:3, :3].T + self.matrix[:3, 3]

    def from_table(self, points: ArrayLike) -> Array:
        """Points (..., 3) of the table's frame, in that one."""
        return (floats("points", points, (3,)) - self.matrix[:3, 3]) @ self.matrix[:3, :3]

    def poses_to_table(self, poses: ArrayLike) -> Array:
        """Poses (..., 3) of things that lie on the table, from that frame into the table's.

        Raises:
            InvalidInput: If that frame's z axis is neither up nor down. Then only a matrix will do.
        """
        given, (x, y, z) = floats("poses", poses, (3,)), self.matrix[:3, :3].T
        if abs(z[2]) < math.cos(_LEVEL):
            raise InvalidInput(
                f"the z axis of {self.name!r} is {math.degrees(math.acos(abs(z[2]))):.0f}° from"
                " the vertical, so (x, y, theta) in it is not a pose. Give a 4 x 4 matrix"
            )
        # Each point slides along that z axis until it is on the table.
        x, y, origin = (each[:2] - z[:2] * each[2] / z[2] for each in (x, y, self.matrix[:3, 3]))
        at = origin + given[..., :1] * x + given[..., 1:2] * y
        ahead = np.cos(given[..., 2:]) * x + np.sin(given[..., 2:]) * y
        return np.concatenate([at, np.arctan2(ahead[..., 1:], ahead[..., :1])], axis=-1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(given := [key for key in _ROTATIONS if getattr(self, key)]) > 1:
            raise BadValue("", None, f"takes one rotation, and has {' and '.join(given)}")
        return self


class Frames(Section):
    """How a real cell's frames lie. `ungrasp frames` fits them.

    Attributes:
        base: The robot's base.
        camera: The camera's optical frame: x to the right, y down and z ahead.
        tip: The centre of the tool's tip, in the flange's frame.
    """

    base: Transform | None = None
    camera: Transform | None = None
    tip: Annotated[_Triple, PlainValidator(_offset)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.base and self.camera and self.base.name == self.camera.name:
            raise BadValue("camera.name", self.camera.name, "must differ from the base's")
        return self
