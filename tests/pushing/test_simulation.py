import numpy as np
import pytest

import ungrasp
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp import Mode, Status
from ungrasp.mechanics import ellipsoid_wrench, friction_length
from ungrasp.pushing.preparation import engines
from ungrasp.world.poses import cross, rotate, to_table

BOX, ORIGIN = scene_of(SHAPES["box"]), (0.0, 0.0, 0.0)
SLIDING_FORCE = 0.3 * 0.4 * 9.81


def test_it_ends_where_predict_does_and_passes_through_its_prefixes():
    scene = scene_of(SHAPES["T"])
    poses, paths = random_pushes(scene, 50, points=4)
    run = ungrasp.simulate(scene, poses, paths, samples=30)
    assert np.array_equal(run.poses, ungrasp.predict(scene, poses, paths))
    assert np.array_equal(run.trajectory[:, 0], poses)
    assert np.array_equal(run.trajectory[:, -1], run.poses)
    assert (run.pusher[:, :, None] == paths[:, None]).all(axis=-1).any(axis=1).all()
    halfway = ungrasp.predict(scene, poses, run.pusher[:, :16])
    assert run.trajectory[:, 15] == pytest.approx(halfway, abs=1e-9)


def test_a_straight_push_takes_the_sliding_force():
    run = ungrasp.simulate(BOX, (0, 0, np.pi / 2), [(0, -0.0655), (0, 0.0345)])
    assert np.all(run.modes[:21] == Mode.APART)
    assert np.all(run.modes[21:] == Mode.STICKING)
    assert run.forces[21:] == pytest.approx(np.tile((0, SLIDING_FORCE), (80, 1)), abs=1e-9)


def test_a_slipping_tip_transmits_the_edge_of_its_cone():
    run = ungrasp.simulate(BOX, ORIGIN, [(-0.045, -0.02), (-0.04, 0.0)])
    assert np.all(run.modes[1:] == Mode.SLIDING)
    normal, along = rotate(run.forces, -run.trajectory[:, 2])[1:-1].T
    assert along / normal == pytest.approx(0.3)


def test_wrenches_lie_on_the_limit_surface_and_act_at_the_tip():
    scene = scene_of(SHAPES["star"])
    run = ungrasp.simulate(scene, *random_pushes(scene, 100))
    assert set(np.unique(run.modes)) == set(Mode)
    touching, c = run.modes != Mode.APART, friction_length(scene.object())
    load = np.hypot(np.linalg.norm(run.forces, axis=-1), run.moments / c)
    assert load == pytest.approx(SLIDING_FORCE * touching)
    arms = run.pusher - to_table(run.trajectory, scene.object().centre_of_mass[:2])
    about_tip = np.abs(run.moments - cross(arms, run.forces))
    rubbing = 0.005 * np.sin(np.arctan(0.3)) * np.linalg.norm(run.forces, axis=-1)
    slides = run.modes == Mode.SLIDING
    slides[:, -1] = False  # that pose is predict's, which took other steps
    assert about_tip[slides] == pytest.approx(rubbing[slides], rel=1e-6)


def test_each_row_has_its_own_status():
    scene = scene_of(SHAPES["box"], table={"friction": 0.3, "bounds": (-0.2, -0.2, 0.2, 0.2)})
    paths = [
        [(0.1, 0), (0.2, 0)],
        [(-0.05, 0), (0, 0)],
        [(-0.03, 0), (0, 0)],
        [(-0.05, 0), (0.3, 0)],
    ]
    run = ungrasp.simulate(scene, ORIGIN, paths)
    touched = Status.TOUCHED
    assert list(run.status) == [0, touched, touched | Status.OVERLAPPED, touched | Status.OFF_TABLE]
    assert run.trajectory[2, 0] == pytest.approx((0.015, 0, 0))


def test_too_many_samples_are_refused():
    with pytest.raises(ungrasp.InvalidInput, match="samples"):
        ungrasp.simulate(BOX, np.zeros((1000, 3)), [(0, 0), (1, 0)], samples=10**6)


def test_the_trace_s_wrenches_are_those_of_the_ellipsoid_s_law():
    (engine,), (poses, paths) = engines(BOX), random_pushes(BOX, 50, points=4)
    twists, wrenches = np.empty((2, 50, 4, 7))
    engine.run(poses, paths, trace=twists)
    engine.run(poses, paths, trace=wrenches, load=2.0)
    moves = twists[..., 3:6].any(axis=-1)
    expected = ellipsoid_wrench(twists[moves][:, 3:6], 2.0, friction_length(BOX.object()))
    assert 50 < moves.sum() < 200
    assert wrenches[moves][:, 3:6] == pytest.approx(expected)
    assert not wrenches[~moves][:, 3:6].any()
