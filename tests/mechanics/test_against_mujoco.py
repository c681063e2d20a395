import numpy as np
import pytest

import ungrasp
from tests.mechanics.parts import TRIPOD, part, scene
from tests.mechanics.rigs import tilt_under_pusher, tips_under_force
from tests.mechanics.thresholds import GRIPS, PUSHES
from ungrasp import mechanics as m

EITHER_SIDE = np.array([0.99, 1.01])
"""MuJoCo's contacts are soft, which moves each threshold by up to 0.7%."""
FALLEN = 1.5


@pytest.mark.parametrize(("keys", "direction", "pitch"), PUSHES)
def test_both_sides_of_the_critical_height(keys, direction, pitch):
    cell, push = (
        scene(0.28, **keys),
        {"direction": np.radians(direction), "pitch": np.radians(pitch)},
    )
    critical = ungrasp.check(cell, **push).slides_below
    for height, verdict in zip(critical * EITHER_SIDE, ("slides", "tips"), strict=True):
        answer = ungrasp.check(cell, height=height, **push)
        tipped = tips_under_force(cell.object(), 0.28, height=height, behind=answer.behind, **push)
        assert (answer.verdict, tipped) == (verdict, verdict == "tips")


def test_both_sides_of_tipping_backward():
    cell = scene(0.4, box=[0.2, 0.1], feet=TRIPOD)
    push = {"direction": 0.0, "pitch": 0.8}
    critical = ungrasp.check(cell, **push).tips_back_below
    for height, verdict in zip(
        critical + np.array([-0.002, 0.002]), ("tips", "slides"), strict=True
    ):
        tipped = tips_under_force(cell.object(), 0.4, height=height, behind=0.1, **push)
        answer = ungrasp.check(cell, height=height, **push)
        assert (answer.verdict, tipped) == (verdict, verdict == "tips")


@pytest.mark.parametrize("grip", GRIPS)
def test_a_real_pusher_tips_it_above_topple_above_and_not_just_above_tips_above(grip):
    answer = ungrasp.check(scene(0.28, pusher={"friction": grip}), direction=0)
    under, over = answer.topple_above * EITHER_SIDE
    assert under > answer.tips_above
    # The share of the pusher's 10 mm that went into tilting. MuJoCo's friction lets the face
    # creep up past the pusher, so a part that slides shows a little.
    slid, tipped = (
        tilt_under_pusher(answer.part, 0.28, grip, h, 0.005, 0.01) * h / 0.01 for h in (under, over)
    )
    assert slid < 0.2 < 0.8 < tipped


@pytest.mark.parametrize(
    ("com_height", "height", "topples"),
    [
        (0.1, 0.07, False),
        (0.1, 0.1, True),
        (0.1, 0.19, True),
        (0.02, 0.15, True),
        (0.02, 0.18, False),
    ],
)
def test_a_part_goes_over_if_the_pivot_holds_and_the_pusher_stays(com_height, height, topples):
    attempt = m.try_topple(0.04, com_height, 0.5, 0.1, behind=0.04, height=height, top=0.2)
    box = part(height=0.2, com=[0, 0, com_height])
    tilt = tilt_under_pusher(box, 0.5, 0.1, height, 0.05, 1.05 * attempt.travel, rest=1.0)
    assert attempt.topples == (tilt > FALLEN) == topples


def test_it_falls_back_if_the_pusher_stops_short_of_the_travel():
    attempt = m.try_topple(0.04, 0.15, 0.28, 0.3, behind=0.04, height=0.2, top=0.3)
    tilt = tilt_under_pusher(part(), 0.28, 0.3, 0.2, 0.01, 0.95 * attempt.travel, rest=1.0)
    assert tilt == pytest.approx(m.topple_angle(0.04, 0.15), rel=0.1)


@pytest.mark.parametrize("height", [0.007, 0.035])
def test_a_touch_at_the_limit_leaves_it_standing_and_one_far_past_it_does_not(height):
    tall, limit = part(box=[0.045, 0.045]), m.touch_speed_limit(0.0225, 0.15, 0.4, height)
    tilts = [tilt_under_pusher(tall, 0.4, 0.3, height, v, 2 * v) for v in (limit, 2.5 * limit)]
    assert tilts[0] < m.topple_angle(0.0225, 0.15) < 0.6 < tilts[1]


def test_a_stop_in_time_with_the_rocking_topples_it_at_the_touch_limit_but_not_at_safe_speed():
    cell = scene(
        0.4,
        {"max_speed": 1},
        {"tolerance": [0.1, 1], "safety_factor": 1},
        box=[0.045] * 2,
        com=[0, 0],
    )
    tall = cell.object()

    def most_tilt(speed):
        times = np.arange(0.05, 0.7, 0.05)
        return max(tilt_under_pusher(tall, 0.4, 0.3, 0.007, speed, speed * t, 1.0) for t in times)

    assert most_tilt(m.touch_speed_limit(0.0225, 0.15, 0.4, 0.007)) > FALLEN
    assert most_tilt(m.safe_speed(cell, tall, 0.007)) < m.topple_angle(0.0225, 0.15)
