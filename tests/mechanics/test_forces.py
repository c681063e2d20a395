import numpy as np
import pytest

from ungrasp import mechanics as m


def test_ten_kilograms_on_plywood():
    assert m.lift_force(10) == pytest.approx(98.1)
    assert m.push_force(10, 0.28) == pytest.approx(27.5, abs=0.05)


def test_pushing_saves_force_only_while_friction_is_under_one():
    assert m.push_force(3, [0.12, 0.29, 1.0, 1.1]) / m.lift_force(3) == pytest.approx(
        [0.12, 0.29, 1, 1.1]
    )


def test_what_49_newtons_can_push():
    assert m.heaviest_pushable(49, [0.28, 0.13, 1.0]) == pytest.approx([17.8, 38.4, 5.0], abs=0.05)


@pytest.mark.parametrize("pitch", [-1.2, -0.3, 0.0, 0.5, 1.1])
def test_a_pitched_force_balances_the_friction_that_it_helps_to_make(pitch):
    force = m.push_force(2, 0.4, pitch=pitch)
    assert force * np.cos(pitch) == pytest.approx(0.4 * (2 * 9.81 + force * np.sin(pitch)))


def test_both_sides_of_a_jam():
    pitches = np.arctan(1 / 0.5) + np.array([-1e-6, 0, 1e-6])
    assert m.jams(0.5, pitches).tolist() == [False, True, True]
    assert np.isinf(m.push_force(1, 0.5, pitch=pitches)).tolist() == [False, True, True]
    assert m.heaviest_pushable(100, 0.5, pitch=pitches[2]) == 0
    assert m.jams(1.0, np.pi / 4)
