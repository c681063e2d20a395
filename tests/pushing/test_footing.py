"""Footings: against the push kernel and MuJoCo, and what strokes teach of them."""

import numpy as np
import pytest

import ungrasp
from benchmarks.cell import random_task
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp.mechanics.support import friction_length
from ungrasp.pushing.control.admission import handling
from ungrasp.pushing.control.feet import FeetBelief
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.footing import as_ellipsoids, as_footings, force_lines, rim_of
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation, to_table


def rolled(scene, footings, pose, path):
    rim = rim_of(scene, scene.object(), 0.007)
    return rim.roll(footings, np.tile(pose, (len(footings), 1)), np.array([path]))[0, :, -1]


@pytest.mark.parametrize("shape", ["box", "ring", "ellipse, 360 vertices"])
def test_a_firm_ellipsoid_moves_as_the_predictor_has_it(shape):
    scene = scene_of(SHAPES[shape])
    model = np.array([[*scene.object().centre_of_mass[:2], friction_length(scene.object()), 0.3]])
    footings = as_footings(model, 0.0)
    assert as_ellipsoids(footings) == pytest.approx(model)
    poses, paths = random_pushes(scene, 40, length=0.025)
    ends = [rolled(scene, footings, *each)[0] for each in zip(poses, paths, strict=True)]
    distance, angle = separation(ends, ungrasp.predict(scene, poses, paths))
    assert np.quantile(distance, 0.8) < 5e-4
    assert np.quantile(angle, 0.8) < 0.015


def test_an_ellipsoids_force_is_along_its_centres_way_at_an_arm_of_c_squared_times_the_curvature():
    lines = force_lines(as_footings(np.array([[0.01, 0.02, 0.04, 0.3]]), 0), (0.01, 0.02), 0.04)
    assert lines[..., 0] == pytest.approx(0, abs=1e-3)
    assert lines[:, 24, 1] == pytest.approx(0.04, rel=0.01)  # where cω = |v|


def test_a_hard_turn_pivots_on_a_foot():
    scene, feet = scene_of({"box": (0.12, 0.08)}), [(-0.04, -0.02), (0.04, -0.02), (0.0, 0.03)]
    footing = np.array([[*np.c_[feet, (0.3, 0.3, 0.4)].ravel(), 1e-4, 0.3, 0.02]])
    (end,) = rolled(scene, footing, np.zeros(3), [(0.055, -0.046), (0.055, -0.04)])
    assert end[2] > 0.04
    assert to_table(end, feet[0]) == pytest.approx(feet[0], abs=2e-4)


def test_a_part_that_is_pulled_by_a_small_hole_stays_with_the_tip():
    scene = scene_of({"box": (0.14, 0.1), "holes": [{"disc": 0.012, "at": (0.04, 0)}]})
    models = np.random.default_rng(0).uniform(
        (-0.02, -0.02, 0.02, 0.1), (0.02, 0.02, 0.08, 0.5), (64, 4)
    )
    for end in ((0.15, 0.0), (0.1, 0.1), (0.03, -0.12)):
        ends = rolled(scene, as_footings(models, 0.2), np.zeros(3), [(0.04, 0.0), end])
        assert np.hypot(*(to_table(ends, (0.04, 0)) - end).T).max() < 0.009


def test_strokes_in_mujoco_are_foreseen_better_as_they_are_learnt_from():
    misses = []
    for seed in range(8):
        scene = random_task(seed)
        part, robot = scene.object(), MujocoRobot(scene, seed=seed)
        random = np.random.default_rng(0)
        naive, taught = (FeetBelief(scene, handling(scene, part), random) for _ in range(2))
        for count, step in enumerate(ungrasp.push_to_pose(scene, robot).history):
            before, after = (Look(pose, (2e-4, 0.003)) for pose in (step.before, step.after))
            trials = [each.compare(before, step.stroke.path, after) for each in (naive, taught)]
            taught.learn(trials[1])
            misses += [[np.median(each.misses) for each in trials]] * (count > 1)
    unlearnt, learnt = np.median(misses, axis=0)
    assert learnt < 0.65 * unlearnt


def test_a_stroke_that_no_footing_foresaw_widens_the_doubt():
    scene, path = scene_of({"box": (0.12, 0.08)}), np.array([(0, -0.05), (0, 0.015)])
    before, roughness = Look(np.zeros(3), (2e-4, 0.003)), []
    for end in ((0, 0.06, 0), (0, 0.08, 0)):
        belief = FeetBelief(scene, handling(scene, scene.object()), np.random.default_rng(0))
        belief.learn(belief.compare(before, path, before._replace(pose=np.array(end))))
        roughness.append(belief.doubt(before).roughness)
    assert roughness[0] < 0.03 < 0.15 < roughness[1]


def test_what_another_tool_has_learnt_is_taken_in():
    scene = scene_of({"box": (0.12, 0.08)})
    part, models = scene.object(), np.tile([0.008, -0.005, 0.03, 0.3], (400, 1))
    told = ungrasp.Learned(models, part.footprint.geometry.wkb)
    learned = FeetBelief(scene, handling(scene, part), np.random.default_rng(0), told).learned
    assert learned.centre_of_friction == pytest.approx((0.008, -0.005), abs=0.002)
    assert learned.friction_length == pytest.approx(0.03, rel=0.1)
