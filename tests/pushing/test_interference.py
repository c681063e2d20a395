"""Pushes among other things are right, or are declined."""

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp.world.poses import to_object

BOX, ORIGIN = SHAPES["box"], (0.0, 0.0, 0.0)
OPEN = scene_of(BOX)


def walled(x):
    return scene_of(BOX, obstacles=[{"box": (0.001, 0.6), "at": (x + 0.0005, 0), "height": 0.05}])


def pair():
    return OPEN.replace(objects=[OPEN.object(), OPEN.object().replace(name="other")])


def test_a_part_may_come_up_to_a_wall_but_not_meet_it():
    assert ungrasp.predict(walled(0.1), ORIGIN, [(-0.045, 0), (0.0149, 0)])[0] == pytest.approx(
        0.0599
    )
    paths = [[(-0.045, 0), (0.0, 0)], [(-0.045, 0), (0.0152, 0)]]
    for call in (ungrasp.predict, ungrasp.simulate):
        with pytest.raises(ungrasp.Declined, match="push 1, 'part' would run into an obstacle"):
            call(walled(0.1), ORIGIN, paths)


def test_the_pusher_may_not_cross_a_wall():
    with pytest.raises(ungrasp.Blocked, match="the pusher would hit"):
        ungrasp.predict(walled(0.1), ORIGIN, [(0.07, 0.1), (0.2, 0.1)])


def test_a_part_can_leave_a_wall_that_it_touches():
    scene = scene_of({"ring": (0.02, 0.05)}, obstacles=walled(0.05).obstacles)
    assert ungrasp.predict(scene, ORIGIN, [(0, 0), (-0.05, 0)])[0] == pytest.approx(
        -0.035, abs=1e-5
    )


def test_exactly_the_pushes_that_meet_a_post_are_declined():
    scene = scene_of(BOX, obstacles=[{"disc": 0.004, "at": (0.06, 0.02), "height": 0.05}])
    poses, paths = random_pushes(OPEN, 80, points=3)
    paths = to_object(poses[:, None], paths)
    run, post = ungrasp.simulate(OPEN, ORIGIN, paths, samples=400), shapely.Point(0.06, 0.02)
    gaps = np.minimum(
        shapely.distance(OPEN.object().shape.placed(run.trajectory), post).min(axis=1) - 0.004,
        shapely.distance(shapely.linestrings(paths), post) - 0.009,
    )
    assert 10 < np.sum(gaps < 0) < 70
    for path, gap, end in zip(paths, gaps, run.poses, strict=True):
        if gap < -2e-4:
            with pytest.raises(ungrasp.Blocked):
                ungrasp.predict(scene, ORIGIN, path)
        elif gap > 2e-4:
            assert np.array_equal(ungrasp.predict(scene, ORIGIN, path), end)


def test_several_objects_move_each_as_if_alone():
    poses, path = [ORIGIN, (0.0, 0.2, 0.3)], [(-0.05, 0), (0, 0), (-0.07, 0.2), (0, 0.2)]
    run = ungrasp.simulate(pair(), [poses] * 3, path, samples=9)
    assert run.poses.shape == (3, 2, 3)
    assert run.trajectory.shape == (3, 9, 2, 3)
    assert run.status.all()
    assert np.array_equal(run.poses[0], ungrasp.predict(OPEN, poses, path))


def test_one_object_may_not_push_another():
    with pytest.raises(ungrasp.Blocked, match="'part' would run into 'other'"):
        ungrasp.predict(pair(), [ORIGIN, (0.1, 0, 0)], [(-0.05, 0), (0, 0)])


def test_several_objects_need_a_pose_each():
    with pytest.raises(ungrasp.InvalidInput, match=r"\(\.\.\., 2, 3\)"):
        ungrasp.predict(pair(), ORIGIN, [(-0.05, 0), (0, 0)])
