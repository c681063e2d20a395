import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import TEE, YOU, scene_of

BOX = scene_of({"box": (0.08, 0.05)})
PUSH = [(-0.06, 0.01), (0.0, 0.01)]


def test_shapes_and_seeds():
    draws = ungrasp.sample(BOX, np.zeros((4, 3)), PUSH)
    assert draws.shape == (4, 200, 3)
    assert np.array_equal(draws, ungrasp.sample(BOX, np.zeros((4, 3)), PUSH, 200, 0))
    assert not np.array_equal(draws, ungrasp.sample(BOX, np.zeros((4, 3)), PUSH, seed=1))
    assert ungrasp.sample(BOX, (0, 0, 0), PUSH, count=7).shape == (7, 3)
    assert ungrasp.sample(BOX, np.zeros((0, 3)), PUSH).shape == (0, 200, 3)


def test_the_prediction_is_well_inside_the_draws():
    low, high = np.quantile(ungrasp.sample(BOX, (0, 0, 0), PUSH, 2000), (0.25, 0.75), axis=0)
    end = ungrasp.predict(BOX, (0, 0, 0), PUSH)
    assert (low < end).all()
    assert (end < high).all()


def test_a_miss_leaves_only_the_cameras_noise():
    draws = ungrasp.sample(BOX, (0.1, 0.2, 7.0), [(-0.06, 0.0), (0.0, 0.0)], 4000)
    assert draws.mean(axis=0) == pytest.approx((0.1, 0.2, 7.0), abs=3e-4)
    assert draws.std(axis=0) == pytest.approx((0.0003, 0.0003, 0.005), rel=0.05)


def test_an_unstable_push_spreads_more_than_a_stable_one():
    paths = [[(0.035, 0.035), (0.135, 0.135)], [(-0.004, -0.004), (0.06, 0.05)]]
    draws = ungrasp.sample(scene_of({"outline": YOU}), (0, 0, 0), paths)
    on_corner = draws[1, :, 2].std()
    in_notch = draws[0, :, 2].std()
    assert on_corner > 3 * in_notch


def test_each_of_several_objects_is_drawn():
    tee = BOX.object().replace(name="tee", box=None, outline=TEE)
    scene = BOX.replace(objects=[BOX.object(), tee])
    draws = ungrasp.sample(scene, [(0, 0, 0), (0, 0.5, 0)], PUSH, 50)
    assert draws.shape == (50, 2, 3)
    assert draws[:, 0, 0].min() > 0.01
    assert np.abs(draws[:, 1] - (0, 0.5, 0)).max() < 0.03


def test_a_part_that_is_pushed_against_a_wall_is_not_drawn_inside_it():
    wall = {"outline": [(0.06, -0.3), (0.08, -0.3), (0.08, 0.3), (0.06, 0.3)], "height": 0.05}
    scene = BOX.replace(obstacles=[wall], camera={"noise": (1e-5, 1e-4)})
    draws = ungrasp.sample(scene, (0, 0, 0), [(-0.06, 0), (0.05, 0)])
    reach = shapely.bounds(BOX.object().shape.placed(draws))[:, 2]
    assert reach == pytest.approx(0.06, abs=2e-4)


def test_the_tip_passes_over_what_is_lower_than_its_height():
    scene = BOX.replace(objects=[BOX.object(), BOX.object().replace(name="low", height=0.01)])
    poses, path = [(0.1, 0, 0), (0, 0, 0)], [(-0.06, 0), (0.08, 0)]
    middle = np.median(ungrasp.sample(scene, poses, path, 50, height=0.02), axis=0)
    assert middle[:, 0] == pytest.approx((0.125, 0), abs=1e-3)
    post = {"outline": [(-0.01, -0.01), (0.01, -0.01), (0, 0.01)], "height": 0.01}
    draws = ungrasp.sample(BOX.replace(obstacles=[post]), poses[0], path, 50, height=0.02)
    assert np.median(draws[:, 0]) == pytest.approx(0.125, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"count": 0}, "count = 0"),
        ({"count": 2.5}, "whole number"),
        ({"count": 10**9}, "fewer at a time"),
        ({"seed": -1}, "seed = -1"),
        ({"poses": (0, np.nan, 0)}, r"poses\[1\]"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        ungrasp.sample(**{"scene": BOX, "poses": (0, 0, 0), "paths": PUSH} | options)
