"""The shapes, types and sizes of input that `predict` takes, and those that it refuses."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import SHAPES, random_pushes, scene_of

SCENE = scene_of(SHAPES["T"])
POSES, PATHS = random_pushes(SCENE, 12)
PATH = [[0.02, 0.05], [0.02, 0.0]]


def test_leading_dimensions_broadcast():
    ends = ungrasp.predict(SCENE, POSES[:4, None], PATHS[:5])
    assert ends.shape == (4, 5, 3)
    assert ends[3, 3] == pytest.approx(ungrasp.predict(SCENE, POSES[3], PATHS[3]))
    assert ungrasp.predict(SCENE, POSES[0], PATHS)[0] == pytest.approx(ends[0, 0])
    assert ungrasp.predict(SCENE, POSES, PATHS[1])[1] == pytest.approx(ends[1, 1])
    assert ungrasp.predict(SCENE, POSES[:1], PATHS[0]).shape == (1, 3)


@pytest.mark.parametrize("paths", [np.empty((0, 2, 2)), PATH])
def test_an_empty_batch(paths):
    assert ungrasp.predict(SCENE, np.empty((0, 3)), paths).shape == (0, 3)
    assert ungrasp.simulate(SCENE, np.empty((0, 3)), paths).trajectory.shape == (0, 101, 3)


def test_any_array_like_will_do_and_is_left_alone():
    expected = ungrasp.predict(SCENE, POSES, PATHS)
    frozen = POSES.copy()
    frozen.flags.writeable = False
    strided = np.repeat(POSES, 2, axis=0)[::2]
    for poses in (POSES.tolist(), np.asfortranarray(POSES), frozen, strided, POSES.astype(">f8")):
        assert np.array_equal(ungrasp.predict(SCENE, poses, PATHS), expected)
        assert np.array_equal(poses, frozen)
    assert ungrasp.predict(SCENE, [0, 0, 0], np.float32(PATH))[1] < -0.01


def test_threads_change_nothing():
    poses, paths = random_pushes(SCENE, 2 * 8193 + 1)
    one = ungrasp.predict(SCENE, poses, paths, workers=1)
    assert np.array_equal(ungrasp.predict(SCENE, poses, paths, workers=3), one)
    assert one[-1] == pytest.approx(ungrasp.predict(SCENE, poses[-1], paths[-1]))
    with ThreadPoolExecutor(4) as callers:
        for ends in callers.map(lambda _: ungrasp.predict(SCENE, poses, paths), range(4)):
            assert np.array_equal(ends, one)


def test_a_used_scene_can_be_pickled():
    expected = ungrasp.predict(SCENE, POSES, PATHS)
    assert np.array_equal(
        ungrasp.predict(pickle.loads(pickle.dumps(SCENE)), POSES, PATHS), expected
    )


def test_odd_rows_do_not_disturb_the_others():
    paths = PATHS.copy()
    paths[0], paths[1], paths[2, 1] = POSES[0, :2], [(-1000, 1000), (1000, -1000)], (900, 900)
    ends = ungrasp.predict(SCENE, POSES, paths)
    assert np.isfinite(ends).all()
    assert np.array_equal(ends[3:], ungrasp.predict(SCENE, POSES, PATHS)[3:])


@pytest.mark.parametrize(
    ("poses", "paths", "words"),
    [
        ([[0, 0, 0], [0, np.nan, 0]], PATH, r"poses\[1, 1\] = nan: must be finite"),
        ([0, 0, np.inf], PATH, r"poses\[2\] = inf"),
        ([0, 0, 0], [PATH, [[0, 0], [1e9, 0]]], r"paths\[1, 1, 0\].*within 2000 m"),
        ([0, 0], PATH, r"poses has shape \(2,\)"),
        ([0, 0, 0], [0, 0], r"paths has shape \(2,\)"),
        ([0, 0, 0], np.empty((0, 2)), "K ≥ 1"),
        ([0, 0, 0], [PATH, [*PATH, [0, 0]]], "rows of equal length"),
        ("origin", PATH, "real numbers"),
        (POSES[:3], PATHS[:2], "broadcast"),
        (np.zeros((10**5, 1, 3)), np.zeros((10**5, 2, 2)), "10,000,000,000 pushes"),
    ],
)
@pytest.mark.parametrize("call", [ungrasp.predict, ungrasp.simulate])
def test_bad_arrays_are_named(call, poses, paths, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        call(SCENE, poses, paths)


@pytest.mark.parametrize(
    "option",
    [{"tolerance": 0}, {"height": 0.2}, {"height": [1]}, {"workers": 0}, {"limit_surface": "cube"}],
)
def test_bad_options_are_named(option):
    with pytest.raises(ungrasp.InvalidInput, match=next(iter(option))):
        ungrasp.predict(SCENE, POSES, PATHS, **option)


def test_a_path_is_not_a_scene():
    with pytest.raises(ungrasp.InvalidInput, match="load_scene"):
        ungrasp.predict("scene.toml", POSES, PATHS)
