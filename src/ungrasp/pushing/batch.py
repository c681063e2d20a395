"""Users' poses and paths, broadcast against each other and laid out as rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.layout import ANGLE_LIMIT, COORDINATE_LIMIT
from ungrasp.world.arrays import Array, Indices, floats, require
from ungrasp.world.errors import InvalidInput

_MOST_NUMBERS = 500_000_000
"""What broadcasting may expand to: 4 GB."""


class Rows(NamedTuple):
    """A batch of pushes.

    Attributes:
        poses: (N, 3), or (N, M, 3) for several objects; or one row that serves all.
        paths: (N, K, 2) with K ≥ 2; or one row that serves all.
        shape: The leading dimensions that the N rows stand for.
    """

    poses: Array
    paths: Array
    shape: tuple[int, ...]

    @classmethod
    def of(cls, poses: ArrayLike, paths: ArrayLike, objects: int) -> "Rows":
        """Check shapes only. The kernel checks the values, as it reads them anyway."""
        tail = (3,) if objects == 1 else (objects, 3)
        starts, lines = floats("poses", poses, tail), floats("paths", paths, (2,))
        if lines.ndim < 2 or lines.shape[-2] == 0:
            raise InvalidInput(f"paths has shape {lines.shape}: it must be (..., K, 2), with K ≥ 1")
        if lines.shape[-2] == 1:
            lines = np.repeat(lines, 2, axis=-2)
        shape, line = starts.shape[: -len(tail)], lines.shape[-2:]
        if shape != lines.shape[:-2]:
            shape, starts, lines = _broadcast(starts, tail, lines, line)
        return cls(
            np.ascontiguousarray(starts).reshape(-1, *tail),
            np.ascontiguousarray(lines).reshape(-1, *line),
            shape,
        )

    def check_values(self) -> None:
        """Name the first number that the kernel would refuse."""
        if all(np.abs(a).max(initial=0.0) <= COORDINATE_LIMIT for a in self[:2]):
            return
        within = f"must be finite, and within {COORDINATE_LIMIT:g} m of the origin"
        for name, rows in (("poses", self.poses), ("paths", self.paths)):
            array = rows.reshape(self.shape + rows.shape[1:]) if len(rows) > 1 else rows[0]
            require(name, array[..., :2], np.abs(array[..., :2]) <= COORDINATE_LIMIT, within)
            allowed = f"must be finite, and within {ANGLE_LIMIT:g} rad"
            require(name, array, np.abs(array) <= ANGLE_LIMIT, allowed)

    def filled(self) -> "Rows":
        """With N rows of both poses and paths."""
        count = math.prod(self.shape)
        poses, paths = (np.broadcast_to(a, (count, *a.shape[1:])) for a in self[:2])
        return Rows(poses, paths, self.shape)


def some(array: NDArray[Any], rows: Indices | slice) -> NDArray[Any]:
    """Those rows of an array that has N, or one that serves all."""
    return array[rows] if len(array) > 1 else array


def _broadcast(
    poses: Array, pose: tuple[int, ...], paths: Array, path: tuple[int, ...]
) -> tuple[tuple[int, ...], Array, Array]:
    try:
        shape = np.broadcast_shapes(poses.shape[: -len(pose)], paths.shape[:-2])
    except ValueError:
        raise InvalidInput(
            f"poses has shape {poses.shape} and paths {paths.shape}: their leading dimensions"
            " must be equal, or broadcast"
        ) from None
    count, numbers = math.prod(shape), 3
    if paths.size != math.prod(path):
        paths, numbers = np.broadcast_to(paths, shape + path), numbers + math.prod(path)
    if poses.size != math.prod(pose):
        poses, numbers = np.broadcast_to(poses, shape + pose), numbers + math.prod(pose)
    if count * numbers > _MOST_NUMBERS:
        raise InvalidInput(f"poses and paths broadcast to {count:,} pushes: pass fewer at a time")
    return shape, poses, paths
