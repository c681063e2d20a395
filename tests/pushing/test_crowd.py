"""The many-contact solver, against MuJoCo and against the one-contact kernel."""

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.crowd import Replayer, boxes, pile
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp.pushing.crowd import crowd_of
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import heading, separation
from ungrasp.world.shape import Shape

BOX = SHAPES["box"]


@pytest.mark.parametrize("name", ["box", "T", "U", "star", "frame"])
def test_with_one_contact_it_agrees_with_the_other_kernel(name):
    scene = scene_of(SHAPES[name])
    poses, paths = random_pushes(scene, 200, seed=5, points=3)
    ends = crowd_of(scene).run(poses[:, None], paths).poses[:, 0]
    distance, angle = separation(ends, ungrasp.predict(scene, poses, paths))
    assert np.percentile(distance, 90) < 2e-4
    assert np.percentile(angle, 90) < np.radians(0.2)


def test_threads_and_batches_do_not_change_a_result():
    scene = pile(8, 0)
    paths = heading(np.linspace(0, 6, 40))[:, None] * np.array([[-0.15], [0.0]])
    ends = ungrasp.predict(scene, scene.start_poses(), paths, workers=1)
    assert np.array_equal(ends, ungrasp.predict(scene, scene.start_poses(), paths, workers=3))
    assert np.array_equal(ends[17], ungrasp.predict(scene, scene.start_poses(), paths[17]))


@pytest.mark.parametrize("tool", ["tip", "fingers"])
def test_sharp_corners_in_a_noisy_pile_do_not_pass_through_each_other(tool):
    scene, random = pile(15, 2).replace(pusher={"tool": tool}), np.random.default_rng(0)
    poses = scene.start_poses() + random.normal(0, (5e-4, 5e-4, 0.01), (150, 15, 3))
    paths = heading(random.uniform(0, 7, (150, 1))) * np.array([[-0.22], [0.0]])
    ends = ungrasp.predict(scene, poses, paths)
    cores = [Shape(part.shape.geometry.buffer(-0.002)) for part in scene.objects]
    shapes = np.stack([core.placed(ends[:, index]) for index, core in enumerate(cores)])
    first, second = np.triu_indices(15, 1)
    assert not shapely.intersects(shapes[first], shapes[second]).any()


def test_a_row_stops_at_its_own_force_limit():
    scene = scene_of(BOX)
    scene = scene.replace(objects=[scene.object(), scene.object().replace(name="other")])
    poses, path = np.array([[(0, 0, 0), (0.1, 0, 0)]]), np.array([[(-0.045, 0), (0.005, 0)]])
    swept = crowd_of(scene).run(poses, path, max_force=[1.0, 2.0, 3.0])
    assert swept.reached == pytest.approx((0, 0.4, 1), abs=2e-3)
    assert swept.peak_force == pytest.approx((1, 2, 2 * 0.3 * 0.4 * 9.81), rel=0.02)


def test_a_swept_heap_ends_near_mujocos():
    errors = []
    for seed in (200, 201):
        scene, path = boxes(3, 3, seed)
        ends = ungrasp.predict(scene, scene.start_poses(), path)
        errors += list(separation(ends, Replayer(scene, steady=True)(path))[0])
    assert np.median(errors) < 0.003


def test_a_part_turns_and_slides_along_a_wall_as_in_mujoco():
    wall = {"outline": [(0.0, -0.07), (0.3, 0.03), (0.3, -0.07)], "height": 0.05}
    scene, path = scene_of(BOX, obstacles=[wall]), np.array([(-0.046, 0.0), (0.09, 0.012)])
    run = ungrasp.simulate(scene, (0, 0, 0), path)
    distance, angle = separation(run.poses, Replayer(scene)(path)[0])
    assert run.status == ungrasp.Status.TOUCHED | ungrasp.Status.CROWDED
    assert distance < 0.003
    assert angle < np.radians(3)


@pytest.mark.parametrize("tool", ["blade", "fingers"])
def test_a_flat_tool_steers_as_in_mujoco(tool):
    scene, turns = (
        scene_of(BOX | {"pose": (0, 0, 0.1)}, pusher={"tool": tool}),
        np.linspace(0, 0.6, 9),
    )
    path = (-0.055, 0.35) + 0.35 * heading(turns - np.pi / 2)
    end = ungrasp.predict(scene, (0, 0, 0.1), path, angles=turns)
    distance, angle = separation(end, Replayer(scene, steady=True)(path, turns)[0])
    assert distance < 0.003
    assert angle < np.radians(1)


def test_a_hook_pulls_as_in_mujoco():
    part = BOX | {"holes": [{"box": (0.016, 0.016), "at": (0.025, 0)}]}
    scene = scene_of(part, pusher={"tool": "hook", "radius": 0.003})
    path = np.array([(0.025, 0), (0.15, 0.08)])
    distance, angle = separation(ungrasp.predict(scene, (0, 0, 0), path), Replayer(scene)(path)[0])
    assert distance < 0.003
    assert angle < np.radians(5)


@pytest.mark.parametrize(
    ("tool", "press", "suction"), [("pad", 8, 0), ("pad", 1, 0), ("suction", 0, 15)]
)
def test_a_pad_or_a_cup_drags_as_in_mujoco(tool, press, suction):
    scene = scene_of(BOX | {"height": 0.01}, pusher={"tool": tool, "radius": 0.012})
    robot, path, hold = (
        MujocoRobot(scene, exact=True),
        [(0.005, 0), (-0.025, 0)],
        {"press": press, "suction": suction},
    )
    pace = {"speed": 0.05, "max_force": 50}  # MuJoCo lets a loaded part creep, by 0.5 mm a second
    robot.push(
        ungrasp.Stroke(path=path, height=0.01, lift=True, travel_height=0.05, **pace, **hold)
    )
    end = ungrasp.predict(scene, (0, 0, 0), path, **hold)
    assert end[:2] == pytest.approx(robot.poses[0, :2], abs=0.002)
    assert (end[0] < -0.025) == (press != 1)
