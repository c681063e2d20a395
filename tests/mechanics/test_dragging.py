import numpy as np
import pytest

from tests.mechanics.parts import part
from ungrasp import mechanics as m


def test_the_press_loads_the_base_too():
    press = m.least_press(1, 0.3, 0.8)
    assert press == pytest.approx(0.3 * 9.81 / 0.5)
    presses = press * np.array([0.999, 1.001])
    assert (0.8 * presses > m.drag_force(1, 0.3, presses)).tolist() == [False, True]


def test_a_pad_that_grips_no_better_than_the_table_never_drags():
    assert np.isinf(m.least_press(1, 0.3, [0, 0.2, 0.3, 0.301])).tolist() == [True] * 3 + [False]


@pytest.mark.parametrize("behind", [-0.035, -0.01, 0, 0.01, 0.035])
@pytest.mark.parametrize("height", [0.02, 0.12, 0.16, 0.3])
def test_the_window_is_where_the_pad_grips_and_the_part_stays_down(height, behind):
    least, greatest = m.press_window(1, 0.3, 0.8, 40, ahead=0.04, height=height, behind=behind)
    press = np.linspace(0.013, 60, 1000)
    drag = m.drag_force(1, 0.3, press)
    stays_down = drag * height < 9.81 * 0.04 + press * (0.04 + behind)
    works = (0.8 * press > drag) & stays_down & (press < 40)
    assert np.array_equal(works, (least < press) & (press < greatest))
    assert (least <= greatest) == works.any()


def test_mass_on_the_far_side_makes_a_pull_safer_than_a_push():
    tray = part(com=[0.02, 0])  # The robot is towards -x.
    push, pull = m.distance_ahead(tray, [0, np.pi])
    assert m.pull_height(pull, 0.3) == pytest.approx(3 * m.critical_height(push, 0.3))


def test_pulling_upward_on_the_front_is_the_safer():
    up, level, down = m.pull_height(0.04, 0.3, pitch=[-np.pi / 4, 0, np.pi / 4], hook=0.04)
    assert (up - level, level - down) == pytest.approx((0.04, 0.04))
