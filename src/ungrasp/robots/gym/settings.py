"""Checking what users pass to an environment."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array, finite, floats, require
from ungrasp.world.errors import BadValue, InvalidInput, keyed

_Value = TypeVar("_Value")

RENDER_MODES = ["rgb_array"]
MOST_PIXELS = 4096


def parsed(key: str, value: object, parse: Callable[[Any], _Value]) -> _Value:
    with keyed(key, value):
        return parse(value)


def one_of(key: str, value: _Value, allowed: tuple[Any, ...]) -> _Value:
    if value not in allowed:
        raise BadValue(key, value, f"must be one of {', '.join(map(repr, allowed))}")
    return value


def shaped(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    """An action. Its values are left to the kernel, which reads them anyway."""
    array = floats(name, value)
    if array.shape != shape:
        raise InvalidInput(f"{name} has shape {array.shape}: it must be {shape}")
    return np.ascontiguousarray(array)


def refuse_actions(actions: Array, limit: float = np.inf) -> None:
    """Name the first value that the kernel refused."""
    name, values = ("action", actions[0]) if len(actions) == 1 else ("actions", actions)
    require(name, values, np.isfinite(values), "must be finite")
    require(name, values, np.abs(values) <= limit, f"must be within {limit:,.0f} of zero")


def read_options(
    options: Mapping[str, Any], count: int, shapes: Mapping[str, tuple[int, ...]], limit: float
) -> dict[str, Array]:
    """The options that `shapes` names, each given once for all rows or once for each.

    Wrappers add options of their own, so another key is refused only if it looks like a slip.
    """
    given = {}
    for key, value in options.items():
        if key in shapes and value is not None:
            array, shape = finite(key, value), shapes[key]
            require(key, array, np.abs(array) <= limit, f"must be within {limit:,.0f} of zero")
            if array.shape not in (shape, (count, *shape)):
                each = f", or {(count, *shape)}" if count > 1 else ""
                raise InvalidInput(f"{key} has shape {array.shape}: it must be {shape}{each}")
            given[key] = np.broadcast_to(array, (count, *shape))
        elif key not in shapes and (near := get_close_matches(str(key), shapes, 1, 0.8)):
            raise BadValue("options", key, f"unknown key. Did you mean {near[0]!r}?")
    return given
