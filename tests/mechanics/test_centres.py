import numpy as np
import pytest

from ungrasp import mechanics as m


def test_a_grippy_foot_draws_the_centre_of_friction():
    points, frictions = [[-1, 0], [1, 0]], [[0.2, 0.2], [0.2, 0.6]]
    assert m.centre_of_friction(points, frictions=frictions) == pytest.approx(
        np.array([[0, 0], [0.5, 0]])
    )
    assert m.centre_of_friction(points, [3, 1], frictions[1]) == pytest.approx([0, 0])


def test_a_high_push_shifts_it_by_mu_h():
    assert m.centre_shift(0.3, [0, 0.05]) == pytest.approx([0, 0.015])


def test_the_centre_of_rotation_stays_still():
    vx, vy, omega = twist = (0.03, -0.04, 2.0)
    x, y = m.centre_of_rotation(twist)
    assert (vx - omega * y, vy + omega * x) == pytest.approx((0, 0))
    assert m.turning_radius(twist) == pytest.approx(0.05 / 2)


def test_a_translation_has_it_at_infinity():
    assert np.isposinf(m.centre_of_rotation([[0, 1, 0], [0, 0, 0]])).all()
    assert m.turning_radius([[1, 0, 0], [0, 0, 1]]).tolist() == [np.inf, 0]
