"""Aimed throws are judged by another integrator, on draws that `aim` has not seen."""

import re

import numpy as np
import pytest

import ungrasp
from benchmarks.throwing.aiming import DELAY, LIMITS, judge, unknowns, usage
from ungrasp.throwing import Body, HandPath, Limits, Target, aim, assess, fly, release

SAMPLES = unknowns(200, 0)
BIN = Target(0.9, 0.0, 0.025)
FLIP = {"angle": np.pi, "angle_tolerance": np.radians(5)}


def lawful(throw, limits):
    hand, (low, high) = throw.hand, np.reshape(limits.workspace, (2, 2))
    assert usage(hand, limits) <= 1
    assert ((low <= hand.poses[:, :2]) & (hand.poses[:, :2] <= high)).all()
    assert np.abs(hand.poses[:, 2]).max() <= limits.most_tilt
    assert np.hypot(*np.diff(hand.poses, 3, axis=0).T[:2]).max() / 1e-9 <= limits.most_jerk
    assert np.abs(np.diff(hand.poses[:, 2], 2)).max() / 1e-6 <= limits.most_turn_acceleration
    assert np.abs(hand.at(hand.times[[0, -1]], 1)).max() < 1e-6
    assert hand.times[0] == 0 <= throw.open_at


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        (Target(0.5, 0, 0.01), {}),
        (Target(1.2, 0, 0.01), {}),
        (Target(-1.3, -0.3, 0.01), {}),
        (Target(0.7, 1.0, 0.025), {}),
        (Target(0.6, 0, 0.025, **FLIP), {"tilt": np.pi / 3}),
        (Target(1.2, 0, 0.025, **FLIP), {"tilt": np.pi / 3}),
        (Target(0.6, 0, 0.025, speed=0.3), {}),
        (Target(2.5, 0, 0.025, speed=-0.8), {}),
        (Target(0.9, 0, 0.04), {"acceleration": 6}),
        (Target(0.9, 0, 0.04), {"tilt": 0}),
        (BIN, {"turn_rate": 0}),
        (BIN, {"jerk": 100, "turn_acceleration": 10}),
        (BIN, {"workspace": (0, 0.4, 0.3, 0.7)}),
    ],
)
def test_it_hits_within_the_limits(target, changes):
    limits = Limits(**(LIMITS | changes))
    throw = aim(*SAMPLES, target, limits, DELAY)
    lawful(throw, limits)
    along, turned, held = judge(
        throw, target, *unknowns(40, 1), np.random.default_rng(2).normal(*DELAY, 40)
    )
    assert held.all()
    assert np.abs(along).max() < target.half_width
    assert target.angle is None or np.abs(turned).max() < target.angle_tolerance
    assert throw.hit_probability > 0.98


def test_the_spread_that_it_reports_is_true():
    target, limits = Target(0.9, 0, 0.008), Limits(**LIMITS | {"acceleration": 5})
    throw = aim(*SAMPLES, target, limits, DELAY)
    along, _, _ = judge(
        throw, target, *unknowns(150, 1), np.random.default_rng(2).normal(*DELAY, 150)
    )
    assert 0.2 < throw.hit_probability < 0.9
    assert f"hits only {throw.hit_probability:.0%}" in throw.notes[-1]
    assert np.mean(np.abs(along) < 0.008) == pytest.approx(throw.hit_probability, abs=0.12)
    assert along.std() == pytest.approx(throw.spread, rel=0.25)
    assert assess(*SAMPLES, throw.hand, throw.open_at, target, DELAY).spread == throw.spread


def test_between_named_poses(body, grip):
    limits, start, end = Limits(**LIMITS), (-0.6, 0.1, 0.2), (0.3, 1.0, -1.5)
    throw = aim(body, grip, BIN, limits, (0.04, 0.003), start=start, end=end)
    lawful(throw, limits)
    assert throw.hand.poses[[0, -1]].tolist() == [list(start), list(end)]
    along, _, held = judge(throw, BIN, body, grip, np.array([0.031, 0.049]))
    assert held.all()
    assert np.abs(along).max() < 0.002
    assert "uniform bar 0.173 m" in throw.notes[0]


@pytest.mark.parametrize("palm", [None, (0, 0.07, 0.04), (0, -0.07, 0.04), (-0.16, 0, 0.04)])
def test_the_hand_clears_the_body(grip, palm):
    import shapely

    bar = Body.bar(0.24, 0.26, offset=0.04)
    throw = aim(bar, grip, BIN, Limits(**LIMITS, palm=palm), DELAY)
    done = release(bar, grip, throw.hand, delay=throw.open_at + DELAY[0])
    times = np.linspace(0, done.land(0).time, 300)
    flying, hand = (
        fly(bar, done.state, times),
        throw.hand.at(np.minimum(done.time + times, throw.hand.times[-1])),
    )

    def gaps(point):
        place = hand[:, :2] @ (1, 1j) + point * np.exp(1j * hand[:, 2]) - flying[:, :2] @ (1, 1j)
        place = place * np.exp(-1j * flying[:, 2]) + 0.04
        return shapely.distance(
            shapely.Polygon(bar.outline), shapely.points(place.real, place.imag)
        )

    x, z, radius = palm or (0, 0.08, 0.04)
    assert gaps(complex(x, z)).min() > radius
    assert gaps(0)[np.argmax(gaps(0) > 0.02) :].min() > 0.015
    assert not throw.notes if palm else "x = 0 mm, z = 80 mm" in throw.notes[0]


def test_it_says_when_only_the_pads_are_kept_clear(grip):
    plate = Body.from_outline([(-0.1, -0.1), (0.1, -0.1), (0.1, 0.1), (-0.1, 0.1)], 0.2)
    assert "Only the pads" in aim(plate, grip, BIN, Limits(**LIMITS), DELAY).notes[0]


def test_drag_is_allowed_for(body, grip):
    throw = aim(body.replace(drag=0.03), grip, BIN, Limits(**LIMITS), DELAY)
    assert throw.hit_probability == 1
    assert judge(throw, BIN, body, grip, np.array([0.04]))[0] > 0.05  # with no air, it overshoots


def test_it_says_how_far_it_can_throw(body, grip):
    limits = Limits(**LIMITS)
    with pytest.raises(ungrasp.Declined, match="as far as") as error:
        aim(body, grip, Target(5, 0, 0.05), limits)
    furthest = float(re.search(r"as far as x = ([\d.]+)", str(error.value))[1])
    assert aim(body, grip, Target(furthest - 0.05, 0, 0.05), limits).hit_probability > 0.9
    with pytest.raises(ungrasp.Declined):
        aim(body, grip, Target(furthest + 0.2, 0, 0.05), limits)


@pytest.mark.parametrize(
    ("forces", "target", "changes", "words"),
    [
        ([1, 0], BIN, {}, "cannot hold the body still"),
        ([80, 5], BIN, {}, "never lets go"),
        ([80, 0], Target(0.7, 2.5, 0.05), {}, "z = 2.5 m is out of reach"),
        ([80, 0], Target(0.9, 0, 0.05, angle=3), {"turn_rate": 1, "tilt": 0.3}, "not at an angle"),
    ],
)
def test_it_declines(body, grip, forces, target, changes, words):
    with pytest.raises(ungrasp.Declined, match=words):
        aim(body, grip.replace(forces=forces), target, Limits(**(LIMITS | changes)))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Limits(**LIMITS | {"workspace": (0.3, 0.1, -0.6, 1)}), "workspace"),
        (lambda: Limits(**LIMITS | {"speed": None}), "speed"),
        (lambda: Limits(**LIMITS, tilt=60), "tilt"),
        (lambda: Target(0.9, 0, 0), "half_width"),
        (lambda: Target(0.9, 0, 0.1, angle=180), "angle"),
        (lambda: aim(*SAMPLES, BIN, Limits(**LIMITS), (40, 3)), "delay"),
        (lambda: aim(*SAMPLES, BIN, Limits(**LIMITS), start=(2, 0, 0)), "outside the workspace"),
        (lambda: aim(*SAMPLES, BIN, Limits(**LIMITS, palm=(0, 0, 0.05))), "overlaps"),
        (lambda: aim(*SAMPLES, Limits(**LIMITS), BIN), "must be a Target"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        call()


def test_a_grip_that_is_recorded_long_after_it_is_gone(body, grip):
    longer = grip.replace(times=[0, 0.05, 2], forces=[80, 0, 0])
    throw = aim(body, longer, Target(0.9, 0, 0.025), Limits(**LIMITS), DELAY)
    judged = assess(body, grip, throw.hand, throw.open_at, Target(0.9, 0, 0.005), DELAY)
    assert judged.hit_probability > 0.99
    assert throw.lands_at == pytest.approx(judged.lands_at)


def test_assess_follows_a_slip_before_the_gripper_opens(body, grip):
    times = np.linspace(0, 1, 1001)
    jolt = 0.04 * np.exp(-(((times - 0.3) / 0.03) ** 2))
    hand = HandPath(times, np.outer(jolt, (0, 1, 0)))
    judged = assess(body, grip, hand, 0.8, Target(0.1, -1, 0.1))
    whole = release(body, grip.replace(times=[0, 0.8, 0.85], forces=[80, 80, 0]), hand).land(-1)
    assert abs(whole.angle - release(body, grip, hand, delay=0.8).land(-1).angle) > 0.01
    assert judged.landings.angle == pytest.approx(float(whole.angle), abs=1e-3)
    assert judged.notes == ("In 100.0% of the draws, the body slips before the gripper opens.",)
    assert not assess(body, grip.replace(forces=[800, 0]), hand, 0.8, Target(0.1, -1, 0.1)).notes


@pytest.mark.parametrize("seconds", [0.4, 2.0])
@pytest.mark.parametrize("outline", [False, True])
def test_a_force_that_decays_exponentially(grip, seconds, outline):
    times, bar = np.arange(0, seconds, 0.002), Body.bar(0.24, 0.26, offset=0.04)
    grip = grip.replace(times=times, forces=80 * np.exp(-times / 0.015))
    bar = bar if outline else bar.replace(outline=None)
    throw = aim(bar, grip, Target(0.9, 0, 0.005), Limits(**LIMITS), DELAY)
    lawful(throw, Limits(**LIMITS))
    assert throw.hit_probability > 0.99


@pytest.mark.parametrize(("x", "jitter", "changes"), [(0.5, 0.08, {}), (0.7, 0.01, {"jerk": 20})])
def test_a_long_swing_stays_in_the_workspace(grip, x, jitter, changes):
    bar, limits = Body(0.24, 0.00135, (0.04, 0)), Limits(**LIMITS, **changes)
    throw = aim(bar, grip, Target(x, 0, 0.05), limits, (0.3, jitter))
    lawful(throw, limits)
    assert throw.hit_probability > 0.9


def test_it_says_how_high_it_can_throw(body, grip):
    with pytest.raises(ungrasp.Declined, match="can be thrown as far up as") as declined:
        aim(body, grip, Target(0, 3, 0.1), Limits(**LIMITS))
    height = float(re.search(r"up as z = ([\d.]+)", str(declined.value))[1])
    assert aim(body, grip, Target(-0.15, height - 0.02, 1.0), Limits(**LIMITS)).hit_probability == 1
    with pytest.raises(ungrasp.Declined):
        aim(body, grip, Target(-0.15, height + 0.08, 1.0), Limits(**LIMITS))


def test_a_slow_wrist_does_not_let_the_belt_get_away(grip):
    bar, limits = Body(0.24, 0.00135, (0.04, 0)), Limits(**(LIMITS | {"turn_rate": 1}))
    throw = aim(
        bar, grip, Target(0.99, 0, 0.025, speed=0.64), limits, DELAY, start=(0, 0.57, -0.38)
    )
    lawful(throw, limits)
    assert throw.hit_probability > 0.95
