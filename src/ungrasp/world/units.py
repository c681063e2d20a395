"""Numbers with units: a bare number is SI, and a string carries its unit."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ungrasp.world.errors import InvalidInput

# Pint's stock registry takes a hundred times longer to load, and has no dimension for angles.
_DEFINITIONS = """
kilo- = 1e3 = k-
deci- = 1e-1 = d-
centi- = 1e-2 = c-
milli- = 1e-3 = m-
micro- = 1e-6 = µ- = μ- = u-
meter = [length] = m = metre
gram = [mass] = g
second = [time] = s = sec
radian = [angle] = rad
inch = 25.4 * millimeter = in = inches
foot = 12 * inch = ft = feet
pound = 453.59237 * gram = lb
ounce = pound / 16 = oz
minute = 60 * second = min
degree = 0.017453292519943295 * radian = deg
turn = 360 * degree = rev
newton = kilogram * meter / second ** 2 = N = n
kilogram_force = 9.80665 * newton = kgf
pound_force = 4.4482216152605 * newton = lbf
"""
# Importing Pint takes a fifth of a short command's time, so the commonest units go without it.
COMMON = {
    "m": {"m": 1.0, "cm": 0.01, "mm": 0.001},
    "kg": {"kg": 1.0, "g": 0.001},
    "s": {"s": 1.0, "ms": 0.001},
    "rad": {"rad": 1.0, "deg": math.pi / 180, "°": math.pi / 180},
    "m/s": {"m/s": 1.0, "mm/s": 0.001},
    "N": {"N": 1.0},
}
_EXAMPLES = {
    "m": "m, cm, mm or in",
    "kg": "kg, g or lb",
    "s": "s or ms",
    "rad": "rad or deg",
    "m/s": "m/s or mm/s",
    "N": "N or lbf",
}
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(\D*)")
# Pint evaluates arithmetic, so it is shown nothing but a name, or one name over another.
_UNIT = re.compile(r"[^\W\d]{1,20}(?: ?/ ?[^\W\d]{1,20})?|°")


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(_DEFINITIONS.splitlines())


@lru_cache(maxsize=256)
def factor(unit: str, si: str) -> float:
    """How many `si` there are in one `unit`, such as 0.001 for "mm" and "m"."""
    if unit in COMMON.get(si, ()):
        return COMMON[si][unit]

    if _UNIT.fullmatch(unit):
        import pint

        with suppress(pint.PintError, ValueError):
            # With no mega- defined, letter case tells no two units apart.
            ratio = float(_registry().convert(1.0, unit.lower(), si))
            decimal = f"{ratio:.15g}"  # An inch is 0.0254 m exactly; a degree has no such form.
            return float(decimal) if len(decimal) < 16 else ratio
    allowed = f"use one such as {_EXAMPLES[si]}" if si else "this is a plain number"
    raise InvalidInput(f"the unit {unit!r} does not fit here: {allowed}")


def to_si(value: object, si: str) -> float:
    """A finite number in `si` ("" for a plain number), from a number or a string like "80 mm"."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        number = np.nan if isinstance(value, int) and abs(value) > 1e300 else float(value)
    elif isinstance(value, str) and (match := _match(value)):
        number, scale = float(match[1]), factor(match[2], si) if match[2] else 1.0
        # In decimal, "9 mm" is the very number 0.009. An angle is that of `math.radians`.
        exact = Decimal(repr(number)) * Decimal(repr(scale))
        number = number * scale if si == "rad" else float(exact)
    else:
        with_unit = f' in {si}, or a string with its unit, such as "1.5 {si}"' if si else ""
        raise InvalidInput(f"must be a finite number{with_unit}")
    if not math.isfinite(number):
        raise InvalidInput("must be a finite number")
    return number + 0.0  # never -0.0, which would hash a shape differently


def _match(text: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(text.strip().replace("−", "-")) if len(text) < 80 else None
