"""The exact limit surface, against MuJoCo, the closed forms and measured pushes."""

import numpy as np
import pytest

import ungrasp
from benchmarks.accuracy import cmu_errors, mujoco_errors
from benchmarks.parts import SHAPES, TEE, TEE_FEET, random_pushes, scene_of
from ungrasp import mechanics
from ungrasp.world.poses import rotate, separation, to_table


def test_it_follows_mujoco_on_the_same_feet():
    errors = mujoco_errors(count=15, table_friction=0.05)
    assert np.all(np.median(errors["exact"], axis=0) < (1.0, 0.5))
    assert np.all(np.median(errors["ellipsoid"], axis=0) < (10, 8))


@pytest.mark.parametrize("shape", [SHAPES["L"], {"outline": TEE, "feet": TEE_FEET}])
def test_its_wrenches_lie_on_the_exact_surface(shape):
    scene = scene_of(shape)
    run = ungrasp.simulate(scene, *random_pushes(scene, 6), limit_surface="exact", samples=5)
    touching = run.modes != ungrasp.Mode.APART
    wrenches = np.dstack([rotate(run.forces, -run.trajectory[..., 2]), run.moments])[touching]
    loads = mechanics.exact_load(mechanics.support_of(scene.object()), wrenches, 0.3 * 0.4 * 9.81)
    assert len(loads) > 10
    assert loads == pytest.approx(1, abs=0.01)


def test_misses_and_overlaps_are_as_for_the_ellipsoid():
    scene, paths = scene_of(SHAPES["box"]), [[(0.1, 0), (900, 0)], [(-0.03, 0), (0.02, 0)]]
    ends = ungrasp.predict(scene, (0, 0, 0), paths, limit_surface="exact")
    assert ends == pytest.approx(np.array([(0, 0, 0), (0.065, 0, 0)]), abs=1e-8)


def test_knowing_the_feet_helps_on_measured_pushes(data):
    errors = cmu_errors("30_63.33_43.33_30_43.33_63.33")
    assert np.all(errors["exact"] < errors["feet"])
    assert np.all(errors["feet"] < errors["uniform"] / 2)


def test_a_part_pivots_about_the_foot_that_holds():
    """Pushed across the far end of a long tripod, only the near feet slide."""
    feet = [(-0.02, 0), (0.09, 0.005), (0.09, -0.005)]
    scene = scene_of({"box": (0.2, 0.02), "com": (0, 0), "feet": feet})
    end = ungrasp.predict(scene, (0, 0, 0), [(0.09, -0.016), (0.09, 0.01)], limit_surface="exact")
    assert end[2] > 0.2
    assert to_table(end, feet[0]) == pytest.approx(feet[0], abs=2e-5)


@pytest.mark.parametrize("shape", [SHAPES["L"], {"outline": TEE, "feet": TEE_FEET}])
def test_it_keeps_to_its_tolerance(shape):
    scene = scene_of(shape)
    pushes, exact = random_pushes(scene, 100, seed=3, points=3), {"limit_surface": "exact"}
    ends = ungrasp.predict(scene, *pushes, **exact)
    distance, angle = separation(ends, ungrasp.predict(scene, *pushes, **exact, tolerance=2e-6))
    assert np.percentile(distance, 98) < 2e-4
    assert np.percentile(angle, 98) < np.radians(0.2)


def test_threads_and_batches_do_not_change_a_result():
    scene = scene_of({"outline": TEE, "feet": TEE_FEET})
    (poses, paths), exact = random_pushes(scene, 1200), {"limit_surface": "exact"}
    ends = ungrasp.predict(scene, poses, paths, workers=1, **exact)
    assert np.array_equal(ends, ungrasp.predict(scene, poses, paths, workers=3, **exact))
    assert ends[700] == pytest.approx(ungrasp.predict(scene, poses[700], paths[700], **exact))
