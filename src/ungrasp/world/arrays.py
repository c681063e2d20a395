"""The one door through which users' array-likes become arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.world.errors import BadValue, InvalidInput

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]


def floats(name: str, value: ArrayLike, tail: tuple[int, ...] = ()) -> Array:
    """`value` as floats whose shape ends in `tail`. It may share memory with `value`."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":
            raise TypeError
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise BadValue(name, value, "must be real numbers, in rows of equal length") from None
    if tail and array.shape[-len(tail) :] != tail:
        wanted = ", ".join(map(str, tail))
        raise InvalidInput(f"{name} has shape {array.shape}: it must be (..., {wanted})")
    return array


def finite(name: str, value: ArrayLike, tail: tuple[int, ...] = ()) -> Array:
    """Like `floats`, and refuses NaN and infinity."""
    array = floats(name, value, tail)
    require(name, array, np.isfinite(array), "must be finite")
    return array


def require(name: str, array: Array, holds: ArrayLike, allowed: str) -> None:
    """Raise for the first element of `array` at which `holds`, of the same shape, is false."""
    if not np.all(holds):
        index = np.unravel_index(np.argmin(holds), array.shape)
        key = f"{name}[{', '.join(map(str, index))}]" if index else name
        raise BadValue(key, float(array[index]), allowed)


def frozen(array: ArrayLike) -> NDArray[Any]:
    """A read-only copy."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy
