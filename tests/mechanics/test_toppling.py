import numpy as np
import pytest

from ungrasp import mechanics as m


def test_a_box_150_mm_wide_and_300_high():
    assert m.topple_angle(0.075, 0.15) == pytest.approx(np.arctan(150 / 300))
    assert m.topple_lift(0.075, 0.15) == pytest.approx(0.01771, abs=5e-6)
    assert (m.topple_lift(0.075, 0.15) + 0.15) ** 2 == pytest.approx(0.028125)
    assert m.topple_energy(1, 0.075, 0.15) == pytest.approx(0.174, abs=5e-4)


def test_taller_and_narrower_is_easier_and_a_plate_needs_88_degrees():
    width, height = np.array([[0.07, 0.25], [0.15, 0.3], [0.1, 0.1], [0.2, 0.005]]).T
    angles, energies = (
        m.topple_angle(width / 2, height / 2),
        m.topple_energy(1, width / 2, height / 2),
    )
    assert np.all(np.diff(angles) > 0)
    assert np.all(np.diff(energies) > 0)
    assert np.degrees(angles[-1]) == pytest.approx(88.6, abs=0.05)
    assert energies[-1] / energies[0] == pytest.approx(20, rel=0.05)


def test_the_pushers_friction_holds_it_down():
    heights = m.topple_height(0.04, 0.28, [0, 0.3], behind=0.05)
    assert heights == pytest.approx(0.04 / 0.28 + np.array([0, 0.05 * 0.3]))


def test_help_that_cannot_be_counted_on_earns_nothing():
    level = m.topple_height(0.04, 0.28, 0.3, behind=0.04)
    assert m.topple_height(0.04, 0.28, 0.3, behind=0.04, pitch=-0.5) == level
    assert m.topple_height(0.04, 0.28, 0.3, behind=-0.02) == m.critical_height(0.04, 0.28)


def test_a_force_that_would_jam_must_clear_the_edge():
    assert m.topple_height(0.04, 1.0, 1.5, behind=0.04) == pytest.approx(0.08 * 1.5)
    assert m.topple_height(0.04, 0.3, 1.0, behind=0.04, pitch=0.8) == np.inf


@pytest.mark.parametrize(("friction", "grip"), [(0.28, 0.0), (0.28, 0.3), (0.5, 0.6)])
def test_the_pivot_holds_from_the_topple_height_up(friction, grip):
    heights = m.topple_height(0.04, friction, grip, behind=0.04) + np.array([-1e-6, 1e-6])
    attempt = m.try_topple(0.04, 0.15, friction, grip, behind=0.04, height=heights, top=0.3)
    assert attempt.pivot_holds.tolist() == attempt.topples.tolist() == [False, True]


def test_a_bottom_heavy_part_leans_until_the_pusher_slips_off_its_top():
    tilt = m.topple_angle(0.04, 0.02)
    corner = 0.2 * np.cos(tilt) + 0.08 * np.sin(tilt)  # The top corner's height, at balance.
    heights = corner + np.array([-1e-6, 1e-6])
    attempt = m.try_topple(0.04, 0.02, 0.5, 0.1, behind=0.04, height=heights, top=0.2)
    assert attempt.pivot_holds.all()
    assert attempt.pusher_stays.tolist() == attempt.topples.tolist() == [True, False]
    assert attempt.travel == pytest.approx(
        0.08 - 0.08 * np.cos(tilt) + 0.2 * np.sin(tilt), abs=1e-5
    )


def test_a_squat_part_rides_over_a_low_pusher():
    attempt = m.try_topple(0.04, 0.02, 1.0, 0.05, behind=0.04, height=0.045, top=0.1)
    assert m.topple_height(0.04, 1.0, 0.05, behind=0.04) < 0.045
    assert not attempt.pusher_stays
    assert not attempt.pivot_holds
