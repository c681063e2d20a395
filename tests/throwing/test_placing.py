"""Placings are judged by another integrator, as aimed throws are."""

import numpy as np
import pytest

import ungrasp
from benchmarks.throwing.aiming import DELAY, LIMITS, judge, unknowns, usage
from ungrasp.throwing import Body, Limits, Target, place

SAMPLES = unknowns(200, 0)
POSES = {"start": (0.0, 0.6, 0.3), "end": (-0.5, 0.8, 0.0)}


@pytest.mark.parametrize(
    ("target", "poses"),
    [
        (Target(0, 0.12, 0.04), {}),
        (Target(0, 0.12, 0.04), POSES),
        (Target(-0.3, 0.12, 0.04, speed=0.3, angle=0), {}),
        (Target(0.9, 0.12, 0.04, speed=-0.6), POSES),
    ],
)
def test_it_sets_the_body_down_gently(target, poses):
    limits = Limits(**LIMITS)
    throw = place(*SAMPLES, target, limits, DELAY, **poses)
    body, grip = SAMPLES[0].replace(com=(0.04, 0)), SAMPLES[1].replace(friction=0.8)
    along, turned, held = judge(throw, target, body, grip, np.array([0.01, 0.07]))
    assert held.all()
    assert np.abs([along, turned / 10]).max() < 0.001
    assert throw.hit_probability == 1
    assert throw.impact < 0.25
    assert usage(throw.hand, limits) <= 1
    assert np.abs(throw.hand.at(throw.hand.times[[0, -1]], 1)).max() < 1e-6
    assert throw.hand.at(throw.lands_at, 1) == pytest.approx((target.speed, 0, 0), abs=1e-6)
    assert throw.hand.poses[-1, 1] > 0.12 + 0.01 + limits.clearance
    assert not poses or throw.hand.poses[[0, -1]].tolist() == [list(p) for p in poses.values()]


def test_a_slow_gripper_lets_go_from_high_enough_that_the_tip_does_not_touch(grip):
    bar, slow = Body.bar(0.24, 0.26, offset=0.08), grip.replace(times=[0, 0.15])
    throw = place(bar, slow, Target(0, 0.2, 0.01), Limits(**LIMITS), gap=0.001)
    _, z, angle = throw.released.state[0, :3]
    assert angle < -0.02
    assert z + 0.13 * np.sin(angle) - 0.01 * np.cos(angle) == pytest.approx(0.191, abs=1e-6)


@pytest.mark.parametrize(
    ("target", "changes", "words"),
    [
        (Target(1, 0.2, 0.03), {}, "outside the workspace"),
        (Target(0, 0, 0.03), {}, "limit on workspace"),
        (Target(0.25, 0.2, 0.03, speed=0.6), {}, "workspace"),
        (Target(0, 0.2, 0.03, speed=0.6), {"speed": 0.5}, "keep pace"),
        (Target(0, 0.2, 0.03, angle=1), {"tilt": 0.5}, "past the tilt"),
        (Target(0, 0.2, 0.03), {"palm": (0, -0.06, 0.03)}, "rise clear"),
    ],
)
def test_it_declines(target, changes, words):
    with pytest.raises(ungrasp.Declined, match=words):
        place(*SAMPLES, target, Limits(**(LIMITS | changes)), DELAY)
