"""Timed strokes, judged by finite differences and by Shapely's distances."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.cell import random_task
from ungrasp.robots.timing import MotionLimits, time_stroke

SCENE = random_task(0)
QUASI_STATIC = 0.1 * 0.2 * 9.81
START = (0.3, -0.2, 0.007, 0.4)


def stroke_of(path, **changes):
    usual = {"height": 0.007, "speed": 0.05, "max_force": 20, "lift": True, "travel_height": 0.055}
    return ungrasp.Stroke(path=path, **usual | changes)


def angles_of(timed):
    ahead = Rotation.from_quat(timed.quaternions_xyzw.copy()).apply((1, 0, 0))
    return np.unwrap(np.arctan2(ahead[:, 1], ahead[:, 0]))


def peaks(values, period):
    """The greatest first, second and third differences, with rest before and after."""
    values = np.pad(values.reshape(len(values), -1), ((3, 3), (0, 0)), "edge")
    return np.array(
        [np.linalg.norm(np.diff(values, n, axis=0), axis=1).max() / period**n for n in (1, 2, 3)]
    )


def check(stroke, timed, limits=None):
    limits, period = limits or MotionLimits(), timed.times[1]
    np.testing.assert_allclose(np.diff(timed.times), period)
    assert all(peaks(timed.positions, period) <= (limits.speed, limits.acceleration, limits.jerk))
    turning = limits.turn_rate, limits.turn_acceleration, limits.turn_jerk
    assert all(peaks(angles_of(timed), period) <= turning)
    on_path = timed.positions[np.isin(timed.phases, ("contact", "retreat", "hover"))]
    assert all(peaks(on_path, period)[:2] <= (stroke.speed, QUASI_STATIC))
    line = shapely.union(shapely.LineString(stroke.path), shapely.Point(stroke.path[0]))
    assert shapely.distance(shapely.points(on_path[:, :2]), line).max() <= limits.deviation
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


@settings(max_examples=120, deadline=None, derandomize=True)
@given(st.lists(legs, min_size=1, max_size=12), any_limits)
def test_awkward_paths_keep_every_limit(legs, limits):
    lengths, bends, turns = np.array([(0, 0, 0), *legs]).T
    ways = np.column_stack([np.cos(bends.cumsum()), np.sin(bends.cumsum())])
    stroke = stroke_of((lengths[:, None] * ways).cumsum(axis=0) + 0.1, angles=turns.cumsum())
    check(stroke, time_stroke(SCENE, stroke, start=START, limits=limits, period=0.002), limits)
