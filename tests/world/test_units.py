import math

import numpy as np
import pytest

from ungrasp import InvalidInput
from ungrasp.world import units


@pytest.mark.parametrize(
    ("value", "si", "expected"),
    [
        ("9 mm", "m", 0.009),
        ("12.3mm", "m", 0.0123),
        (" −4.5e1 MM ", "m", -0.045),
        ("3 in", "m", 0.0762),
        ("2 feet", "m", 0.6096),
        ("5 centimetres", "m", 0.05),
        ("250 µm", "m", 0.00025),
        ("0.08", "m", 0.08),
        ("400 g", "kg", 0.4),
        ("1 lb", "kg", 0.45359237),
        ("33 deg", "rad", math.radians(33)),
        ("90°", "rad", math.pi / 2),
        ("90 Degrees", "rad", math.pi / 2),
        ("3 cm/s", "m/s", 0.03),
        ("2 kN", "N", 2000),
        ("300 ms", "s", 0.3),
        (np.int16(3), "", 3),
        (np.array(0.25), "m", 0.25),
    ],
)
def test_a_unit_gives_exactly_the_si_number(value, si, expected):
    assert units.to_si(value, si) == expected


@pytest.mark.parametrize("si", units.COMMON)
def test_the_common_units_agree_with_the_stock_registry(si, stock):
    for unit, factor in units.COMMON[si].items():
        assert stock.convert(1.0, unit, si) == pytest.approx(factor, rel=1e-15)


@pytest.fixture(scope="module")
def stock():
    import pint

    return pint.UnitRegistry()


@pytest.mark.parametrize(
    "value",
    [True, None, math.nan, math.inf, 10**400, "1e999 mm", "mm", "3 kg", "3 deg", "2*4 mm", [1], 1j],
    ids=lambda value: f"{value!s:.10}",
)
def test_what_is_no_length(value):
    with pytest.raises(InvalidInput, match=r"finite number|does not fit here"):
        units.to_si(value, "m")
