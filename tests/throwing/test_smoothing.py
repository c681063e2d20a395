"""Noisy, rounded and coarse poses, against the clean path that they were taken from."""

import pickle

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.throwing.reference import Swing
from ungrasp.throwing import HandPath, Target, assess, release

SWING = Swing(spin_rate=-30.0)
LONG, SHORT = np.arange(-0.2, 0.25, 0.001), np.linspace(0, 0.05, 51)


def spin_error(body, grip, hand):
    return abs(release(body, grip, hand).state - release(body, grip, SWING.path(SHORT)).state)[5]


def noise(poses, size):
    return np.random.default_rng(0).normal(0, size, poses.shape)


@pytest.mark.parametrize(
    ("times", "spoil", "within"),
    [
        (SHORT, lambda t, p: (t, p.astype(np.float32)), 2e-5),
        (SHORT, lambda t, p: (t, p.round(6)), 0.002),
        (SHORT[::5], lambda t, p: (t, p.round(4)), 0.04),
        (LONG, lambda t, p: (t, p.round(4)), 0.01),
        (LONG[::4], lambda t, p: (t, p + noise(p, 2e-4)), 0.03),
        (np.arange(-0.2, 0.25, 1 / 240), lambda t, p: (t.round(3), p), 0.02),
    ],
)
def test_noise_and_rounding_are_taken_out(body, grip, times, spoil, within):
    spoilt = spoil(times, SWING.path(times).poses)
    assert spin_error(body, grip, HandPath(*spoilt)) < within
    assert spin_error(body, grip, HandPath(*spoilt, exact=True)) > 2 * within


def test_a_rest_does_not_hide_the_rounding():
    times = np.linspace(0, 2, 2001)
    share = np.clip((times - 0.8) / 0.4, 0, 1)
    clean = np.outer(share**3 * (10 - 15 * share + 6 * share**2), (0.3, 0.2, 1))
    pushes = [HandPath(times, poses).at(times, 2) for poses in (clean, clean.round(5))]
    assert np.std(pushes[1] - pushes[0]) < 0.2  # against 8 with the rounding left in


@pytest.mark.parametrize("make", [HandPath, HandPath.smoothed])
@pytest.mark.parametrize(
    ("times", "motion"),
    [
        (SHORT, lambda t: np.maximum(t - 0.02, 0)),
        (SHORT, lambda t: 1e-3 * (t > 0.02)),
        (SHORT, lambda t: 1e-4 * np.sin(1000 * t)),
        (SHORT[::5], lambda t: 1.5 * t - 4 * t**2 + 10 * t**3),
        (np.arange(20) / 30, lambda t: np.sin(12 * t)),
        (np.arange(30) / 10, lambda t: np.sin(5 * t)),
    ],
)
def test_clean_poses_are_kept_however_sharp_or_coarse(make, times, motion):
    poses = np.outer(motion(times), (1, -1, 2))
    assert np.array_equal(make(times, poses).poses, poses)


@pytest.mark.parametrize(("gap", "size"), [(0.1, 5e-4), (0.02, 0.05)])
def test_random_waypoints_are_kept(gap, size):
    poses = noise(np.empty((40, 3)), size)
    assert np.array_equal(HandPath(np.arange(40) * gap, poses).poses, poses)


def test_a_recording_may_have_large_or_filtered_noise(body, grip):
    poses = SWING.path(LONG).poses
    filtered = lfilter([0.3], [1, -0.7], noise(poses, 5e-5), axis=0)
    assert spin_error(body, grip, HandPath.smoothed(LONG, poses + filtered)) < 0.05
    assert spin_error(body, grip, HandPath.smoothed(LONG, poses + noise(poses, 0.003))) < 0.2


def test_what_the_poses_leave_in_doubt_is_told(body, grip):
    coarse, fine = SWING.path(np.arange(-0.4, 0.45, 0.1)), SWING.path(LONG)
    noisy = HandPath(LONG[::4], (fine.poses + noise(fine.poses, 5e-4))[::4])
    for hand in (coarse, pickle.loads(pickle.dumps(noisy))):
        told = release(body, grip, hand).path_error()[5]
        assert 0.25 < told / spin_error(body, grip, hand) < 4
        assert "in doubt" in assess(body, grip, hand, 0, Target(0, -1, 1)).notes[-1]
    long = Swing().path(np.arange(-3, 3, 0.001))
    assert max(release(body, grip, hand).path_error().max() for hand in (fine, long)) < 1e-6
    assert (
        not release(body, grip, HandPath(coarse.times, coarse.poses, exact=True)).path_error().any()
    )
    assert not any(
        "in doubt" in note for note in assess(body, grip, fine, 0, Target(0, -1, 1)).notes
    )
