import numpy as np
import pytest

import ungrasp
from ungrasp import mechanics as m


def test_an_80_mm_base_on_new_plywood():
    assert m.critical_height(0.080 / 2, 0.28) == pytest.approx(0.1429, abs=5e-5)


def test_at_200_mm_it_slides_on_two_surfaces_and_tips_on_two():
    slides = {name: m.critical_height(0.04, s.new) > 0.2 for name, s in ungrasp.SURFACES.items()}
    assert slides == {"abs": True, "delrin": True, "plywood": False, "polyurethane": False}


def test_speed_on_polyurethane_takes_138_mm_to_40():
    rubber = ungrasp.SURFACES["polyurethane"]
    assert m.undecided_band(0.04, [rubber.new, rubber.fast]) == pytest.approx(
        (0.040, 0.138), abs=5e-4
    )
    assert rubber.spread / rubber.new == pytest.approx(0.22, abs=0.005)


def test_measuring_friction_narrows_the_band_from_over_100_mm_to_about_25():
    below, above = m.undecided_band(0.04, [[0.24, 0.28], [0.2, 0.5]])
    assert above - below == pytest.approx([0.0238, 0.120], abs=1e-4)


def test_pressing_down_raises_the_height_and_pushing_upward_lowers_it():
    heights = m.critical_height(0.04, 0.28, pitch=np.radians([-30, 0, 30]), behind=0.04)
    assert heights == pytest.approx([0.1198, 0.1429, 0.1660], abs=5e-5)


@pytest.mark.parametrize("pitch", [-0.6, 0.0, 0.6])
def test_at_the_critical_height_the_sliding_force_just_balances_the_weight(pitch):
    ahead, behind = 0.03, 0.05
    height = m.critical_height(ahead, 0.35, pitch=pitch, behind=behind)
    force = m.push_force(2, 0.35, pitch=pitch)
    moment = force * (height * np.cos(pitch) - (ahead + behind) * np.sin(pitch))
    assert moment == pytest.approx(m.lift_force(2) * ahead)
    assert m.centre_shift(0.35, height, pitch=pitch, behind=behind) == pytest.approx(ahead)


def test_a_backward_range_is_refused():
    with pytest.raises(ungrasp.InvalidInput, match=r"friction = 0\.4: must not exceed"):
        m.undecided_band(0.04, [0.4, 0.2])


def test_the_touch_speed_falls_to_nothing_at_the_critical_height():
    speeds = m.touch_speed_limit(0.04, 0.15, 0.4, [0, 0.05, 0.0999, 0.1001, 0.2])
    assert speeds[0] ** 2 / 2 == pytest.approx(m.topple_energy(1, 0.04, 0.15))
    assert speeds[0] > speeds[1] > 0.001 > speeds[2] > 0
    assert speeds[3:].tolist() == [0, 0]


def test_a_tilt_test():
    assert m.friction_from_tilt(np.radians([0, 14.04, 45])) == pytest.approx([0, 0.25, 1], abs=1e-4)
    assert m.tilt_test_limit(0.04, 0.15) == pytest.approx(
        m.friction_from_tilt(m.topple_angle(0.04, 0.15))
    )
    assert m.tilt_test_limit(0.04, 0) == np.inf
