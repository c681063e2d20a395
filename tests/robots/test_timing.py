"""Timed strokes, judged by finite differences and by Shapely's distances."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.arm import ON_PATH, off_path, peaks
from benchmarks.cell import random_task
from ungrasp.pregrasp.toppling import options
from ungrasp.robots.timing import MotionLimits, time_plan, time_stroke

EXAMPLES = Path(__file__).parents[2] / "examples"
SCENE = random_task(0)
QUASI_STATIC = 0.1 * 0.2 * 9.81
START = (0.3, -0.2, 0.007, 0.4)


def stroke_of(path, **changes):
    usual = {"height": 0.007, "speed": 0.05, "max_force": 20, "lift": True, "travel_height": 0.055}
    return ungrasp.Stroke(path=path, **usual | changes)


def angles_of(timed):
    ahead = Rotation.from_quat(timed.quaternions_xyzw.copy()).apply((1, 0, 0))
    return np.unwrap(np.arctan2(ahead[:, 1], ahead[:, 0]))


def check(stroke, timed, limits=None, gentle=QUASI_STATIC):
    limits, period = limits or MotionLimits(), timed.times[1]
    np.testing.assert_allclose(np.diff(timed.times), period)
    assert all(peaks(timed.positions, period) <= (limits.speed, limits.acceleration, limits.jerk))
    turning = limits.turn_rate, limits.turn_acceleration, limits.turn_jerk
    assert all(peaks(angles_of(timed), period) <= turning)
    on_path = timed.positions[np.isin(timed.phases, ON_PATH)]
    assert all(peaks(on_path, period)[:2] <= (stroke.speed, gentle))
    assert off_path(on_path[:, :2], stroke) <= limits.deviation
    gaps = np.linalg.norm(on_path[:, None, :2] - stroke.path[:200], axis=2).min(axis=0)
    assert gaps.max() <= limits.deviation + stroke.speed * period / 2
    np.testing.assert_allclose(on_path[:, 2], stroke.height, atol=1e-12)
    np.testing.assert_array_equal(on_path[[0, -1], :2], stroke.path[[0, -1]])


@pytest.mark.parametrize("kind", ["open", "doorway", "no lift", "tall"])
def test_the_planners_strokes_keep_every_limit(kind):
    for seed in range(3):
        scene, start = random_task(seed, kind), None
        for stroke in ungrasp.plan_push(scene).strokes:
            timed = time_stroke(scene, stroke, start=start, period=0.002)
            check(stroke, timed)
            start = timed.end


legs = st.tuples(
    st.sampled_from([0, 1e-12, 1e-9, 4e-6, 1e-5, 1e-4, 1e-3, 0.004, 0.03]),
    st.sampled_from([0, 1e-9, 0.01, -0.09, 0.5, 1.04, 1.05, -np.pi / 2, 3.1, np.pi]),
    st.sampled_from([0, 0, 0, 1e-7, 0.02, -0.6]),
)
any_limits = st.builds(
    MotionLimits,
    st.sampled_from([0.03, 0.25, 2]),
    st.sampled_from([0.1, 1, 10]),
    st.sampled_from([0.5, 20, 5000]),
    st.sampled_from([0.5, 3]),
    turn_acceleration=st.sampled_from([0.5, 20]),
    turn_jerk=st.sampled_from([10, 5000]),
    deviation=st.sampled_from([1e-5, 5e-5, 1e-3]),
)


@settings(max_examples=100)
@given(st.lists(legs, min_size=1, max_size=12), any_limits)
def test_awkward_paths_keep_every_limit(legs, limits):
    lengths, bends, turns = np.array([(0, 0, 0), *legs]).T
    ways = np.column_stack([np.cos(bends.cumsum()), np.sin(bends.cumsum())])
    stroke = stroke_of((lengths[:, None] * ways).cumsum(axis=0) + 0.1, angles=turns.cumsum())
    near, period = (0.11, 0.09, 0.04, 0.2), 0.002 if limits.speed > 0.1 else 0.01
    check(stroke, time_stroke(SCENE, stroke, start=near, limits=limits, period=period), limits)


@pytest.mark.parametrize("name", ["blade", "hook", "pad", "suction", "corner"])
def test_every_tools_plan_keeps_every_limit(name):
    scene, start = ungrasp.load_scene(EXAMPLES / "tools" / f"{name}.toml"), START
    plan, gentle = ungrasp.plan_push(scene), 0.981 * scene.table.friction_range.low
    for stroke in plan.strokes:
        timed = time_stroke(scene, stroke, start=start if stroke.lift else None, period=0.002)
        check(stroke, timed, gentle=gentle)
        if stroke.angles is not None:
            turned = angles_of(timed)[np.isin(timed.phases, ON_PATH)][[0, -1]]
            np.testing.assert_allclose(np.exp(1j * turned), np.exp(1j * stroke.angles[[0, -1]]))
            assert np.diff(turned) == pytest.approx(stroke.angles[-1] - stroke.angles[0])
        start = timed.end
    whole = time_plan(scene, plan, start=START, period=0.002)
    assert all(peaks(whole.positions, 0.002) <= (0.25, 1, 20))
    assert all(peaks(angles_of(whole), 0.002) <= (1, 4, 80))
    assert [phase for phase, _ in whole.spans].count("look") == len(plan.strokes)


def test_a_topples_strokes_keep_every_limit():
    scene = ungrasp.load_scene(EXAMPLES / "topple.toml")
    option = options(scene)[0]
    gentle, start = 0.981 * scene.table_friction(scene.object()).low, START
    for stroke in (option.stroke, option.retreat):
        timed = time_stroke(scene, stroke, start=start, period=0.002)
        check(stroke, timed, gentle=gentle)
        start = timed.end


def phases(stroke, **keys):
    return [phase for phase, _ in time_stroke(SCENE, stroke, **keys).spans]


def test_the_phases():
    push = stroke_of([(0, 0), (0.05, 0), (0.048, 0)])
    whole = ["lift", "approach", "lower", "contact", "retreat"]
    assert phases(push, start=START, lift_after=True) == [*whole, "lift"]
    assert phases(push) == whole[2:]
    assert phases(replace(push, lift=False)) == whole[3:]
    assert phases(replace(push, until_force=True)) == ["lower", "contact"]
    assert phases(replace(push, path=[(0, 0), (0.05, 0), (0, 0)])) == ["lower", "contact"]
    assert phases(replace(push, height=0.055), start=START) == ["lift", "approach", "hover"]


def test_a_pad_lands_slowly_and_is_loaded_only_when_it_is_down():
    timed = time_stroke(SCENE, stroke_of([(0, 0), (0.05, 0)], height=0.03, press=4), start=START)
    landing = (timed.phases == "lower") & (timed.positions[:, 2] < 0.035)
    assert np.abs(timed.velocities[landing]).max() <= 0.05
    assert np.array_equal(timed.forces[:, 1] == 4, np.isin(timed.phases, ("press", "contact")))
    assert np.all(timed.forces[:, 0] == 20)


def test_the_lift_clears_the_scene_even_if_the_stroke_says_less():
    scene = random_task(0, "doorway")
    timed = time_stroke(scene, stroke_of([(-0.3, 0), (-0.2, 0)], travel_height=0.02), start=START)
    moving = timed.velocities[:, :2].any(axis=1) & (timed.phases != "contact")
    assert timed.positions[moving, 2].min() > 0.06 + scene.pusher.radius
    np.testing.assert_array_equal(timed.positions[0], START[:3])


def test_the_derivatives_are_those_of_the_poses():
    stroke = stroke_of([(0, 0), (0.03, 0.002), (0.05, 0.01), (0.049, 0.01)], angles=[0, 0.3, 1, 1])
    timed = time_stroke(SCENE, stroke, start=START, period=2e-4)
    for values, rates, tolerance in (
        (timed.positions, timed.velocities, 1e-6),
        (timed.velocities, timed.accelerations, 20 * 2e-4),
        (angles_of(timed), timed.angular_velocities[:, 2], 4e-6),
        (timed.angular_velocities, timed.angular_accelerations, 80 * 2e-4),
    ):
        np.testing.assert_allclose(np.gradient(values, 2e-4, axis=0), rates, atol=tolerance)


def test_a_straight_push_takes_the_closed_forms_time():
    """The best S-curve takes L / v + v / a + a / j. The window costs one more a / j."""
    timed = time_stroke(SCENE, stroke_of([(0, 0), (0.1, 0)], lift=False), period=0.001)
    best = 0.1 / 0.05 + 0.05 / QUASI_STATIC + QUASI_STATIC / 20
    assert best <= timed.duration <= best + QUASI_STATIC / 20 + 0.004


@pytest.mark.parametrize("count", [20, 2000])
def test_it_does_not_slow_for_the_points_of_a_curve(count):
    angles = np.linspace(0, np.pi / 2, count)
    stroke = stroke_of(0.1 * np.column_stack([np.cos(angles), np.sin(angles)]), lift=False)
    timed = time_stroke(SCENE, stroke, period=0.002)
    check(stroke, timed)
    assert np.linalg.norm(timed.velocities[200:-200], axis=1).min() > 0.049


def test_a_fast_stroke_is_held_to_the_quasi_static_speed():
    scene = SCENE.replace(pusher={"max_speed": 1})
    timed = time_stroke(scene, stroke_of([(0, 0), (0.2, 0)], lift=False, speed=1))
    assert timed.velocities.max() == pytest.approx(np.sqrt(2 * 0.2 * 9.81 * 0.001), rel=0.002)


def test_a_higher_limit_does_not_slow_a_turn():
    stroke = stroke_of([(0, 0), (0.01, 0), (0.02, 0.001)], angles=[1, 1.2, 1.5])
    usual, jerky = (
        time_stroke(SCENE, stroke, start=START, limits=MotionLimits(jerk=j)) for j in (20, 5000)
    )
    assert jerky.duration <= usual.duration


def test_a_wrist_never_winds_up():
    start = START
    for angle in np.arange(12) * 2.0:
        start = time_stroke(SCENE, stroke_of([(0, 0), (0.01, 0)], angles=angle), start=start).end
        assert abs(start[3]) <= np.pi


def test_a_small_tracking_error_is_taken_up_and_a_large_one_declined():
    stroke = stroke_of([(0, 0), (0.05, 0)], lift=False)
    timed = time_stroke(SCENE, stroke, start=(0.0004, 0.0003, 0.0072), period=0.002)
    np.testing.assert_array_equal(timed.positions[0], (0.0004, 0.0003, 0.0072))
    assert all(peaks(timed.positions, 0.002) <= (0.05, QUASI_STATIC, 20))
    assert set(timed.phases) == {"contact"}
    with pytest.raises(ungrasp.Declined, match=r"10\.0 mm"):
        time_stroke(SCENE, stroke, start=(0, 0.01, 0.007))
    with pytest.raises(ungrasp.Declined, match="57°"):
        time_stroke(SCENE, replace(stroke, angles=1), start=(0, 0, 0.007, 0))


def test_what_is_declined():
    stroke = stroke_of([(0, 0), (0.05, 0)])
    with pytest.raises(ungrasp.Declined, match="cannot lift"):
        time_stroke(random_task(0, "no lift"), stroke)
    with pytest.raises(ungrasp.Declined, match="friction of 0"):
        time_stroke(SCENE.replace(table={"friction": 0}), stroke)
    with pytest.raises(ungrasp.Declined, match="no strokes"):
        time_plan(SCENE, ungrasp.Plan((), 0.0, {}, {}))


@pytest.mark.parametrize(
    ("changes", "keys", "words"),
    [
        ({}, {"start": (0, 0)}, "start"),
        ({}, {"start": (0, 0, np.nan)}, "finite"),
        ({}, {"start": (300, -200, 7)}, "in m"),
        ({"angles": 1}, {"start": START[:3]}, "the tool has to turn"),
        ({}, {"period": 0}, "period"),
        ({}, {"limits": (1, 1, 1)}, "MotionLimits"),
        ({"path": [(0, 0), (90, 0)], "speed": 0.001}, {}, "1,000,000 samples"),
        ({"path": [(0, 0), (1e300, 0)]}, {}, "must be in m"),
    ],
)
def test_bad_input(changes, keys, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        time_stroke(SCENE, replace(stroke_of([(0, 0), (0.05, 0)]), **changes), **keys)


@pytest.mark.parametrize("bad", [{"speed": 250}, {"jerk": 0}, {"acceleration": "3 m"}])
def test_bad_limits(bad):
    with pytest.raises(ungrasp.InvalidInput, match=next(iter(bad))):
        MotionLimits(**bad)


def test_the_approach_goes_round_a_hole_in_the_reach():
    scene = SCENE.replace(pusher={"reach": {"ring": (0.2, 0.8)}})
    stroke = stroke_of([(-0.3, 0), (-0.32, 0)])
    for x, z in ((0.3, 0.2), (0.2, 0.007), (0.05, 0.1), (1, 0.1)):
        timed = time_stroke(scene, stroke, start=(x, 0, z, 0.4))
        ends = np.array([np.clip(x, 0.2, 0.8), 0.3])  # two tangents, and the arc between them
        arc = 0.2 * (np.pi - np.arccos(0.2 / ends).sum())
        shortest = abs(x - ends[0]) + np.sqrt(ends**2 - 0.2**2).sum() + arc
        check(stroke, timed)
        flight = timed.positions[timed.phases == "approach"]
        radii = np.hypot(*flight.T[:2])
        within = (radii > 0.197) & (radii < 0.803)
        assert within[within.argmax() :].all()
        assert flight[:, 2].min() == pytest.approx(stroke.travel_height)
        assert np.linalg.norm(np.diff(flight[:, :2], axis=0), axis=1).sum() < 1.04 * shortest


def test_what_is_out_of_reach_is_declined():
    ring = SCENE.replace(pusher={"reach": {"ring": (0.2, 0.8)}})
    with pytest.raises(ungrasp.Declined, match=r"leaves pusher\.reach"):
        time_stroke(ring, stroke_of([(-0.3, 0), (0.3, 0)]))
    slit = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 0.01), (1, 0.01), (1, 3), (0, 3)]
    split = SCENE.replace(pusher={"reach": np.divide(slit, 10)})
    with pytest.raises(ungrasp.Declined, match="no way within"):
        time_stroke(split, stroke_of([(0.25, 0.2), (0.26, 0.2)]), start=(0.05, 0.2, 0.1))
