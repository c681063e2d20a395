"""Checks on the numbers that throwing takes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array, finite, floats, require
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.limits import COORDINATE

MOST_KNOTS, _MOST_ROWS = 1_000_000, 20_000_000


def within(
    name: str, value: ArrayLike, low: float, high: float, unit: str = "", *, single: bool = False
) -> Array:
    """`value` as floats from `low` to `high`. With `single`, it must be one number."""
    array = floats(name, value)
    if single and array.ndim:
        raise InvalidInput(f"{name} has shape {array.shape}: it must be one number")
    some = array.ravel().tolist() if array.size < 9 else (array.min(), array.max())
    if not all(low <= each <= high for each in some):
        allowed = f"must be from {low:.10g} to {high:.10g} {unit}".rstrip()
        require(name, array, (array >= low) & (array <= high), allowed)
    return array


def number(name: str, value: ArrayLike, low: float, high: float, unit: str = "") -> float:
    return float(within(name, value, low, high, unit, single=True))


def numbers(name: str, value: ArrayLike, form: str) -> tuple[float, ...]:
    """A short list, whose `form` is such as "x, z, angle"."""
    array = within(name, finite(name, value), -COORDINATE, COORDINATE)
    if array.shape != (form.count(",") + 1,):
        raise BadValue(name, value, f"must be ({form})")
    return tuple(array.tolist())


def increasing(name: str, value: ArrayLike, longest: float) -> Array:
    """Two or more times, each after the last, over at most `longest` seconds."""
    times = floats(name, value)
    if times.ndim != 1 or not 2 <= len(times) <= MOST_KNOTS:
        raise InvalidInput(f"{name} have shape {times.shape}: give 2 to {MOST_KNOTS:,} in a list")
    if not (np.vdot(times, times) < 1e32 and np.minimum.reduce(times[1:] - times[:-1]) > 1e-10):
        later = np.diff(within(name, finite(name, times), -1e11, 1e11), prepend=-np.inf) > 1e-10
        require(name, times, later, "must be later than the one before")
    if (span := times.item(-1) - times.item(0)) > longest:
        raise InvalidInput(f"{name} span {span:g} s, and the limit is {longest:g}. Are they in ms?")
    return times


def flag(name: str, value: object) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise BadValue(name, value, "must be True or False")
    return bool(value)


def batch_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape that the named batches broadcast to."""
    if not any(shapes.values()):
        return ()
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise InvalidInput(f"these batches do not broadcast together: {listed}") from None
    if (count := math.prod(shape)) > _MOST_ROWS:
        raise InvalidInput(f"the batch {shape} has {count:,} rows, and the limit is {_MOST_ROWS:,}")
    return shape


def kinds(**given: tuple[object, type]) -> None:
    """Check that each named argument is of the type beside it."""
    for name, (value, wanted) in given.items():
        if not isinstance(value, wanted):
            raise InvalidInput(f"{name} must be a {wanted.__name__}, not a {type(value).__name__}")
