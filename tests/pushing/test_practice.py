"""Suggested pushes, and a robot that makes them."""

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import TEE, YOU, random_pushes, scene_of
from ungrasp.pushing.calibration import practise
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import to_table

TABLE = {"friction": (0.2, 0.4), "bounds": (-0.2, -0.2, 0.2, 0.2)}
SCENE = scene_of({"outline": TEE}, table=TABLE, camera={"delay": 0, "period": 0})


def test_suggestions_start_clear_and_move_the_part():
    scene = scene_of({"outline": YOU})
    paths = ungrasp.suggest(scene, 25)
    assert paths.shape == (25, 2, 2)
    assert len(np.unique(paths[:, 0], axis=0)) == 25
    gaps = shapely.distance(scene.object().shape.geometry, shapely.points(paths[:, 0]))
    assert gaps.min() > scene.pusher.radius + 0.004
    assert (np.abs(ungrasp.predict(scene, (0, 0, 0), paths)).max(axis=1) > 0.003).all()


def test_a_few_suggested_pushes_determine_how_the_part_slides():
    truth = scene_of({"outline": TEE, "com": (0.005, -0.02), "friction_length": 0.05}, 0.2)
    poses = random_pushes(SCENE, 10)[0]
    paths = to_table(poses[:, None], ungrasp.suggest(SCENE, 10))
    log = ungrasp.Log.of(poses, paths, ungrasp.predict(truth, poses, paths))
    physics = ungrasp.calibrate(SCENE, log).fit().physics
    assert (*physics.centre, physics.length) == pytest.approx((0.005, -0.02, 0.05), abs=0.001)
    assert physics.friction == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("lifts", [True, False])
def test_the_part_stays_on_a_small_table_and_clear_of_all_else(lifts):
    cup = {"name": "cup", "disc": 0.02, "height": 0.05, "mass": 0.1, "pose": (-0.1, 0.12, 0)}
    scene = SCENE.replace(
        objects=[SCENE.object().replace(pose=(0.1, 0, 0.3)), cup],
        obstacles=[{"box": (0.1, 0.02), "at": (0.05, -0.16), "height": 0.05}],
        pusher={"can_lift": lifts},
    )
    robot = MujocoRobot(scene, seed=1)
    outcome = practise(scene, robot, 20, object="part")
    assert outcome.reached, outcome.reason
    assert not robot.faults
    assert robot.poses[1, :2] == pytest.approx((-0.1, 0.12), abs=2e-4)
    log, part = ungrasp.Log.of_steps(outcome.history), scene.object("part")
    assert min(edge_room(scene, part, pose) for pose in log.ends) > 0.005
    assert shapely.distance(part.shape.placed(log.ends), scene.obstacles[0].shape.geometry).all()
    errors = ungrasp.calibrate(scene, log).fit("part").errors
    assert errors.after[0] < errors.before[0]


def test_a_camera_in_another_frame_ends_it_after_one_short_push():
    class Turned(ungrasp.SimulatedRobot):
        def observe(self):
            return {
                name: np.multiply(at.pose, (-1, -1, 1)) for name, at in super().observe().items()
            }

    outcome = practise(SCENE, Turned(SCENE), 10)
    assert not outcome.reached
    assert [step.stroke.lift for step in outcome.history].count(True) == 1
    assert outcome.history[0].stroke.length < 0.045


def test_what_is_unsafe_is_declined_before_any_motion():
    cramped = SCENE.replace(table=TABLE | {"bounds": (-0.062, -0.092, 0.062, 0.032)})
    for scene, kind, words in [
        (cramped, ungrasp.Declined, "no push of 'part' is safe"),
        (scene_of({"outline": TEE}), ungrasp.InvalidInput, "table.bounds"),
        (scene_of({"outline": TEE, "keep_still": True}, table=TABLE), ungrasp.Declined, "still"),
    ]:
        robot = ungrasp.SimulatedRobot(scene)
        robot.push = lambda _: pytest.fail("it moved")
        with pytest.raises(kind, match=words):
            practise(scene, robot, 5)
