"""What each argument of the closed forms may be. An argument's name says which rule applies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array, finite, require
from ungrasp.world.errors import InvalidInput

_LARGEST = 1e30
"""Between this and its reciprocal, under which a number counts as 0, no form can overflow."""


class _Rule(NamedTuple):
    names: str
    tail: tuple[int, ...] = ()
    holds: Callable[[Array], ArrayLike] = lambda _: True
    allowed: str = ""


_RULES = {
    name: rule
    for rule in [
        _Rule("behind direction directions hook"),
        _Rule("centre contact force normal points velocity", (2,)),
        _Rule("twist wrench", (3,)),
        _Rule(
            "ahead depth length mass max_force radius width",
            holds=lambda x: x > 0,
            allowed="must be above 0",
        ),
        _Rule(
            "com_height distance friction frictions height loads max_press pad_friction press"
            " pusher_friction share speed top",
            holds=lambda x: x >= 0,
            allowed="must be 0 or more",
        ),
        _Rule(
            "pitch",
            holds=lambda x: np.abs(x) < np.pi / 2,
            allowed="must be in radians, and less than a right angle either way",
        ),
        _Rule(
            "angle",
            holds=lambda x: (x >= 0) & (x < np.pi / 2),
            allowed="must be in radians, from 0 to under a right angle",
        ),
    ]
    for name in rule.names.split()
}


def checked(**arguments: ArrayLike) -> list[Array]:
    """The arguments as finite arrays that keep their rules, and whose leading shapes broadcast."""
    arrays, leading = [], {}
    for name, value in arguments.items():
        rule = _RULES[name]
        array = finite(name, value, rule.tail)
        size = np.abs(array)
        require(name, array, size < _LARGEST, f"must be in SI units, and under {_LARGEST:g}")
        array = np.where(size < 1 / _LARGEST, 0.0, array)
        require(name, array, rule.holds(array), rule.allowed)
        arrays.append(array)
        leading[name] = array.shape[: array.ndim - len(rule.tail)]
    try:
        np.broadcast_shapes(*leading.values())
    except ValueError:
        shapes = ", ".join(f"{name} {shape}" for name, shape in leading.items() if shape)
        raise InvalidInput(f"these leading shapes do not broadcast together: {shapes}") from None
    return arrays


def single(**argument: ArrayLike) -> float:
    """Like `checked`, for one argument that must be one number."""
    (array,) = checked(**argument)
    if array.ndim:
        raise InvalidInput(f"{next(iter(argument))} has shape {array.shape}: it must be one number")
    return float(array)


def unit(name: str, vectors: Array) -> Array:
    """Vectors (..., N) at length 1. Zero is refused, as it has no direction."""
    size = np.hypot.reduce(vectors, axis=-1)
    require(f"the length of {name}", np.asarray(size), size > 0, "must be above 0")
    return np.asarray(vectors / size[..., None])
