import pytest

from ungrasp import mechanics as m


def test_inertia_equals_friction_at_mu_g():
    assert m.acceleration_limit([0.13, 0.28], share=1) == pytest.approx([1.28, 2.75], abs=0.005)


def test_a_tenth_of_that_admits_100_mm_per_second_reached_in_a_second():
    assert m.acceleration_limit(0.13) == pytest.approx(0.128, abs=0.0005)
    assert m.acceleration_limit(0.13) > 0.1 / 1.0


def test_accelerations_from_a_tenth_to_two_and_a_half_straddle_the_boundary():
    assert 0.1 < m.acceleration_limit(0.13) < m.acceleration_limit(0.13, share=1) < 2.5


def test_friction_uses_up_the_energy_over_the_coast():
    assert m.push_force(2, 0.2) * m.coast_distance(0.05, 0.2) == pytest.approx(2 * 0.05**2 / 2)
    assert m.coast_distance(0.02, 0.13) == pytest.approx(0.000157, abs=1e-6)
    assert m.speed_limit(m.coast_distance([0, 0.02, 0.3], 0.2), 0.2) == pytest.approx(
        [0, 0.02, 0.3]
    )
