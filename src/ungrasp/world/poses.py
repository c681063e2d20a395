"""Planar poses (x, y, theta): arithmetic that broadcasts over leading dimensions."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array


def wrap(angle: ArrayLike, period: float = 2 * np.pi) -> Array:
    """The equivalent angle in [-period / 2, period / 2)."""
    wrapped: Array = (np.asarray(angle, dtype=float) + period / 2) % period - period / 2
    return wrapped


def heading(angle: ArrayLike) -> Array:
    """Unit vectors (..., 2) at `angle` from +x."""
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def rotate(vectors: ArrayLike, angle: ArrayLike) -> Array:
    """Vectors (..., 2) turned anticlockwise by `angle` (...)."""
    given, cos, sin = np.asarray(vectors, dtype=float), np.cos(angle), np.sin(angle)
    x, y = given[..., 0], given[..., 1]
    across = sin * x + cos * y
    turned = np.empty((*across.shape, 2))  # `np.stack` would triple the cost for one vector
    turned[..., 0], turned[..., 1] = cos * x - sin * y, across
    return turned


def cross(a: Array, b: Array) -> Array:
    """The z component of a × b, for vectors (..., 2)."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def to_table(pose: ArrayLike, points: ArrayLike) -> Array:
    """Points (..., 2) of an object at `pose` (..., 3), in the table's frame."""
    at = np.asarray(pose, dtype=float)
    placed: Array = rotate(points, at[..., 2]) + at[..., :2]
    return placed


def to_object(pose: ArrayLike, points: ArrayLike) -> Array:
    """Points (..., 2) of the table, in the frame of an object at `pose` (..., 3)."""
    at = np.asarray(pose, dtype=float)
    return rotate(np.asarray(points, dtype=float) - at[..., :2], -at[..., 2])


def separation(first: ArrayLike, second: ArrayLike) -> tuple[Array, Array]:
    """The distance between two poses' origins, and the lesser angle between them."""
    change = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    return np.hypot(change[..., 0], change[..., 1]), np.abs(wrap(change[..., 2]))
