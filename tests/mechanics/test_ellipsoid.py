import numpy as np
import pytest

from ungrasp import mechanics as m

WRENCHES = np.random.default_rng(1).normal(size=(50, 3)) * (1, 1, 0.03)


def test_one_kilogram_on_a_50_mm_radius():
    force, moment = m.push_force(1, 0.25), m.max_moment(1, 0.25, m.disc_length(0.05))
    assert force == pytest.approx(2.45, abs=0.005)
    assert moment == pytest.approx(0.0818, abs=0.0001)
    assert moment / force == pytest.approx(0.0333, abs=0.00005)


def test_beyond_33_mm_a_push_gives_more_rotation_than_translation():
    c = m.disc_length(0.05)
    _, vy, omega = m.force_twist([[0.033, 0], [0.034, 0]], [0, 1], c).T
    assert (c * omega > vy).tolist() == [False, True]


def test_a_squares_mean_distance_and_its_radius_of_gyration():
    assert m.box_length(1, 1) == pytest.approx(0.3826, abs=5e-5)
    assert m.gyration_length(1, 1) == pytest.approx(0.408, abs=5e-4)
    assert m.gyration_length(0.08, 0.05) ** 2 == pytest.approx((0.08**2 + 0.05**2) / 12)


def test_inside_it_motion_is_exactly_zero_and_on_it_the_part_slides():
    on = WRENCHES / m.ellipsoid_load(WRENCHES, 2.0, 0.03)[:, None]
    assert np.sum((on / (2, 2, 0.06)) ** 2, axis=1) == pytest.approx(1)
    assert not m.ellipsoid_twist([on * 0.999999, on * 0], 2.0, 0.03).any()
    twists = m.ellipsoid_twist(on, 2.0, 0.03)
    assert np.linalg.norm(twists * (1, 1, 0.03), axis=1) == pytest.approx(1)
    assert m.ellipsoid_wrench(7 * twists, 2.0, 0.03) == pytest.approx(on)


def test_the_twist_is_normal_to_the_surface():
    on = m.ellipsoid_wrench(WRENCHES / (1, 1, 0.001), 2.0, 0.03)
    power = m.ellipsoid_twist(on, 2.0, 0.03) @ on.T
    assert np.array_equal(power.argmax(axis=1), np.arange(len(on)))
