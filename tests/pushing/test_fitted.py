"""The engine of a fit, which is that of tests/files/tee.fit.json."""

from pathlib import Path

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import TEE, random_pushes, scene_of
from ungrasp.pushing.preparation import engines
from ungrasp.pushing.simulation import Status
from ungrasp.pushing.variation import draw_models

BARE = scene_of({"outline": TEE})
FIT = ungrasp.load_fit(Path(__file__).parents[1] / "files" / "tee.fit.json")
SCENE = BARE.replace(fits=[FIT])


def with_layers(*layers, **changes):
    correction = FIT.correction.replace(layers=layers, shift=(0, 0, 0, 0))
    return BARE.replace(fits=[FIT.replace(correction=correction, **changes)])


def test_a_miss_is_not_corrected():
    poses, paths = random_pushes(SCENE, 200, points=4)
    assert np.array_equal(ungrasp.predict(SCENE, poses, paths + 0.5), poses)


@pytest.mark.parametrize("points", [2, 5, 30])
def test_a_constant_correction_is_just_another_ellipsoid(points):
    layer = {"over": "nothing", "terms": ["length", "friction"], "weights": [[0.2, -0.3]]}
    engine = engines(with_layers(layer), tolerance=1e-6)[0]
    poses, paths = random_pushes(SCENE, 300, points=points, length=0.2)
    models = draw_models(BARE, BARE.object(), 300, np.random.default_rng(0))
    ends, status, _ = engine.run(poses, paths, models=models)
    same = engine.physical.run(poses, paths, models=models * np.exp([0, 0, 0.2, -0.3]))
    assert np.quantile(np.abs(ends - same[0]), 0.99) < 2e-5
    assert np.array_equal(status, same[1])


def test_what_was_learnt_of_the_table_fades_away_from_it():
    layer = {"over": "table", "terms": ["length"], "spacing": 0.1, "weights": [[0.8]]}
    engine = engines(with_layers(layer))[0]
    poses = np.array([(0, 0.03, 0), (0.1, 0.03, 0), (0.2, 0.03, 0)])
    paths = poses[:, None, :2] + [(0.04, 0.04), (0.04, 0.02)]
    changes = np.abs(engine.run(poses, paths)[0] - engine.physical.run(poses, paths)[0])[:, 2]
    assert changes[0] > 2 * changes[1] > 0.01
    assert changes[2] < 1e-4


def test_neither_the_approach_nor_extra_points_change_the_end():
    poses, paths = random_pushes(SCENE, 300, length=0.08)
    ends, way = ungrasp.predict(SCENE, poses, paths), paths[:, 1:] - paths[:, :1]
    finer = paths[:, :1] + way * np.linspace(-0.005, 1, 24)[:, None]
    assert np.quantile(np.abs(ungrasp.predict(SCENE, poses, finer) - ends), 0.98) < 3e-4


def test_the_trace_is_where_each_shorter_path_ends():
    engine, (poses, paths) = engines(SCENE)[0], random_pushes(SCENE, 100, points=12, length=0.3)
    trace = np.full((100, 12, 7), np.nan)
    assert np.array_equal(engine.run(poses, paths, trace=trace)[0], trace[:, -1, :3])
    assert np.isfinite(trace).all()
    for point in (1, 4, 9):
        ends = engine.run(poses, paths[:, : point + 1].copy())[0]
        assert np.quantile(np.abs(ends - trace[:, point, :3]), 0.98) < 3e-4


def test_the_tip_stays_against_the_part_on_long_curved_strokes():
    poses, paths = random_pushes(SCENE, 60, points=30, length=0.4)
    course = ungrasp.simulate(SCENE, poses, paths)
    shapes = SCENE.object().shape.placed(course.trajectory)
    gaps = shapely.distance(shapes, shapely.points(course.pusher + FIT.physics.offset))
    pressing = course.modes > 0
    assert pressing.mean() > 0.1
    assert gaps[pressing] == pytest.approx(FIT.physics.radius, abs=5e-4)
    assert gaps.min() > FIT.physics.radius - 5e-4


def test_threads_and_batches_change_nothing():
    poses, paths = random_pushes(SCENE, 20_000)
    ends = ungrasp.predict(SCENE, poses, paths, workers=2)
    assert np.array_equal(ends[-50:], ungrasp.predict(SCENE, poses[-50:], paths[-50:]))
    assert np.array_equal(ends[7], ungrasp.predict(SCENE, poses[7], paths[7]))
    assert ungrasp.predict(SCENE, poses[:0], paths[:0]).shape == (0, 3)


def test_the_many_contact_solver_has_the_fits_model_radius_and_offset():
    """The T shoves a light disc, which hardly changes its course. Without the fit it would."""
    physics = FIT.physics.replace(
        centre=(0.01, -0.03), length=0.03, friction=0.15, radius=0.007, offset=(0.003, -0.002)
    ).replace(outline=(0, 0, 0))
    alone = BARE.replace(fits=[FIT.replace(physics=physics, correction=None)])
    disc = ungrasp.Object(name="disc", disc=0.01, height=0.03, mass=1e-3)
    both = alone.replace(objects=[alone.object(), disc])
    top = BARE.object().shape.geometry.bounds[3]
    path = [(-0.05, top + 0.02), (-0.05, top - 0.04)]
    end = ungrasp.predict(alone, (0, 0, 0), path)
    swept = BARE.object().shape.placed(end).difference(BARE.object().shape.geometry.buffer(0.012))
    poses = [(0, 0, 0), (*swept.representative_point().coords[0], 0)]
    course = ungrasp.simulate(both, poses, path)
    assert (course.status & Status.CROWDED).all()
    assert (np.abs(course.poses[0] - end) < (3e-4, 3e-4, 0.01)).all()
    for change in ({"radius": 0.005}, {"offset": (0, 0)}, {"length": 0.05}):
        other = BARE.replace(fits=[alone.fit().replace(physics=physics.replace(**change))])
        assert np.abs(ungrasp.predict(other, (0, 0, 0), path) - end)[:2].max() > 9e-4


def test_a_bad_number_is_named():
    with pytest.raises(ungrasp.InvalidInput, match=r"paths\[1, 0\]"):
        ungrasp.predict(SCENE, (0, 0, 0), [(0, 0.1), (np.inf, 0)])


def test_models_are_drawn_about_the_fit():
    models = draw_models(SCENE, SCENE.object(), 2000, np.random.default_rng(0))
    assert np.median(models, axis=0) == pytest.approx(
        engines(SCENE)[0].model[0], rel=0.03, abs=3e-4
    )
    unfitted = draw_models(BARE, BARE.object(), 2000, np.random.default_rng(0))
    assert models[:, 2].std() < unfitted[:, 2].std() / 2
