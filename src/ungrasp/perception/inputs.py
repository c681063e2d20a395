"""Checking images and clouds, and their units."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.world.errors import InvalidInput, keyed
from ungrasp.world.units import factor
from ungrasp.world.values import Number

Singles: TypeAlias = NDArray[np.float32]

MOST_POINTS = 25_000_000
_SAMPLE = 3000
FARTHEST = 20.0
"""Metres. A usual reading beyond this is in millimetres."""


@lru_cache(maxsize=4)
def sample_of(count: int) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).choice(count, min(count, _SAMPLE), replace=False))


def as_numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise InvalidInput(f"{name} must be an array of real numbers")
    return array


def as_image(name: str, value: ArrayLike) -> NDArray[Any]:
    image = as_numbers(name, value)
    image = image[..., 0] if image.shape[2:] == (1,) else image
    if image.ndim != 2 or min(image.shape) < 8 or image.size > MOST_POINTS:
        most = f"(rows, columns), from 8 x 8 to {MOST_POINTS:,} pixels"
        raise InvalidInput(f"{name} has shape {image.shape}: it must be {most}")
    return image


def as_mask(mask: ArrayLike, shape: tuple[int, ...] | None) -> NDArray[np.bool_]:
    image = as_image("mask", mask)
    if shape and image.shape != shape:
        raise InvalidInput(f"mask has shape {image.shape}, and depth has {shape}. Align them")
    inside = image != 0
    if image.dtype != bool and (image[inside] != image[inside][:1]).any():
        raise InvalidInput("mask has several values. Give `labels == k`, or `scores > 0.5`")
    return np.asarray(inside)


def scale_of(unit: str | float | None, given: NDArray[Any]) -> float:
    if unit is None:
        return 1.0 if given.dtype.kind == "f" else 0.001
    with keyed("unit", unit):
        return factor(unit, "m") if isinstance(unit, str) else Number("m", 1e-6, 1)(unit)


def check_range(name: str, ranges: Singles) -> None:
    sample = ranges[sample_of(len(ranges))]
    if not len(sample := sample[sample > 0]):
        raise InvalidInput(f"{name} holds next to no readings: all are zero, or not finite")
    if (usual := np.median(sample)) > FARTHEST:
        raise InvalidInput(f'{name} reads about {usual:.4g} m. For millimetres, give unit="mm"')
