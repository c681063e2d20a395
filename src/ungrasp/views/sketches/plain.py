"""Turning the library's results into strict, short JSON."""

import json
import math
from typing import Any, TypeAlias

import numpy as np
import shapely

from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.shape import Shape

Sketch: TypeAlias = dict[str, Any]

_FINEST = 1 / 4000
"""Of a shape's size. Finer detail is less than a pixel."""


def to_json(sketch: Any, decimals: int = 7) -> str:
    """Arrays are rounded to `decimals`, and what is not finite becomes null."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [plain(each) for each in value]
        if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind == "f":
            listed = (value.round(decimals) + 0.0).tolist()
            return listed if np.isfinite(value).all() else plain(listed)
        if isinstance(value, np.ndarray | np.generic):
            return plain(value.tolist())
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps(plain(sketch), allow_nan=False, separators=(",", ":"))


def rings_of(shape: Shape) -> list[Array]:
    """A shape's boundaries, with no more points than a screen can show."""
    return list(Shape(shapely.simplify(shape.geometry, shape.size * _FINEST)).rings)


def sketch_part(part: Object) -> Sketch:
    return {
        "name": part.name,
        "rings": rings_of(part.footprint),
        "com": part.centre_of_mass[:2],
        "radius": part.footprint.radius_about(part.centre_of_mass[:2]),
    }
