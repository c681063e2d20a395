"""Every closed form takes lists, broadcasts, and names a bad value."""

import contextlib
import inspect

import numpy as np
import pytest

import ungrasp
from ungrasp import mechanics as m

VECTORS = {
    "contact": [0.01, -0.04],
    "force": [0.2, 1],
    "normal": [0, 1],
    "velocity": [0.1, 1],
    "twist": [1, 2, 30],
    "wrench": [1, 2, 0.03],
}
SPECIAL = {"scene", "part", "check", "support", "points"}
FORMS = {
    name: list(inspect.signature(function).parameters)
    for name, function in vars(m).items()
    if name in m.__all__ and inspect.isfunction(function)
    if not SPECIAL & set(inspect.signature(function).parameters)
}


def arguments(name):
    usual = {key: VECTORS.get(key, 0.2 + 0.05 * i) for i, key in enumerate(FORMS[name])}
    return usual | ({"friction": [0.2, 0.4]} if name == "undecided_band" else {})


def outputs(name, given):
    result = getattr(m, name)(**given)
    return result if isinstance(result, tuple) else (result,)


@pytest.mark.parametrize("name", FORMS)
def test_each_argument_broadcasts_on_its_own_axis(name):
    usual = arguments(name)
    batch = {
        key: np.reshape([value, np.multiply(value, 1.1)], (2,) + (1,) * axis + np.shape(value))
        for axis, (key, value) in enumerate(usual.items())
    }
    batched = outputs(name, {key: value.tolist() for key, value in batch.items()})
    for corner, factor in ((0, 1.0), (1, 1.1)):
        one = outputs(name, {key: np.multiply(value, factor) for key, value in usual.items()})
        for many, single in zip(batched, one, strict=True):
            assert many.shape == (2,) * len(usual) + np.shape(single)
            assert many[(corner,) * len(usual)] == pytest.approx(single)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e200, "wide"])
def test_a_bad_value_is_refused_by_name(name, bad):
    for key, value in arguments(name).items():
        with pytest.raises(ungrasp.InvalidInput, match=f"^{key}"):
            getattr(m, name)(**arguments(name) | {key: np.full(np.shape(value), bad)})


@pytest.mark.parametrize("name", FORMS)
def test_extreme_values_give_numbers_or_a_refusal(name):
    usual, random = arguments(name), np.random.default_rng(0)
    for scales in random.choice([0, 1e-320, 1e-28, 1, 1, 1, 1e28], (60, len(usual))):
        given = {k: np.multiply(v, s) for (k, v), s in zip(usual.items(), scales, strict=True)}
        with contextlib.suppress(ungrasp.InvalidInput):
            numbers = [np.asarray(each) for each in outputs(name, given)]
            assert not any(np.isnan(each).any() for each in numbers if each.dtype == float), given


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: m.push_force([1, -2], 0.3), r"mass\[1\] = -2.0: must be above 0"),
        (lambda: m.critical_height(0.04, -1), "friction = -1.0: must be 0 or more"),
        (lambda: m.critical_height(0.04, 0.3, pitch=30), "pitch = 30.0: must be in radians"),
        (lambda: m.friction_from_tilt(14), "angle = 14.0: must be in radians"),
        (lambda: m.push_force([1, 2], [0.1, 0.2, 0.3]), r"mass \(2,\), friction \(3,\)"),
        (lambda: m.friction_cone([0, 0], 0.3), "the length of normal = 0.0"),
        (lambda: m.friction_cone([0, 0, 1], 0.3), r"must be \(\.\.\., 2\)"),
        (lambda: m.ellipsoid_wrench([0, 0, 0], 1, 1), "the length of twist = 0.0"),
        (lambda: m.centre_of_friction([[0, 0], [1, 0]], 0), "the sum of loads"),
    ],
)
def test_the_message_says_what_is_allowed(call, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        call()
