"""`push_to_pose` with cameras as they really are."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import ungrasp
from ungrasp import Reading, SimulatedRobot, push_to_pose
from ungrasp.world.poses import separation, wrap


class Filtered(SimulatedRobot):
    """Passes each reading through `change(reading, robot)`; None leaves the part out."""

    def __init__(self, scene, change):
        super().__init__(scene)
        self.change, self.calls, self.strokes = change, 0, 0

    def observe(self):
        self.calls += 1
        pose = self.change(super().observe()["part"], self)
        return {} if pose is None else {"part": pose}

    def push(self, stroke):
        self.strokes += 1
        return super().push(stroke)


def matrix(pose, lean=0.0, z=0.0):
    result = np.eye(4)
    result[:3, :3] = Rotation.from_euler("xz", [lean, pose[2]]).as_matrix()
    result[:3, 3] = (*pose[:2], z)
    return result


def altered(reading, change):
    return Reading(reading.pose + np.asarray(change), time=reading.time)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda r, _: tuple(r.pose), id="bare and 300 ms old"),
        pytest.param(lambda r, _: matrix(r.pose), id="a matrix"),
        pytest.param(lambda r, _: Reading(matrix(r.pose), time=r.time), id="a timed matrix"),
        pytest.param(lambda r, _: (*r.pose[:2], wrap(r.pose[2] + 1) - 1), id="wrapped"),
        pytest.param(lambda r, robot: None if robot.calls % 3 else r, id="often missing"),
        pytest.param(lambda r, robot: r if robot.calls % 4 else [np.nan] * 3, id="sometimes NaN"),
        pytest.param(
            lambda r, _: altered(r, (0.1, 0, 1) if round(r.time * 10) % 7 == 0 else 0), id="wild"
        ),
        pytest.param(lambda r, robot: r if robot.calls % 4 else np.zeros((4, 4)), id="empty"),
        pytest.param(lambda r, robot: matrix(r.pose, 1.5 * (robot.calls % 9 == 0)), id="wild tilt"),
    ],
)
def test_it_plans_only_from_true_fresh_poses(task, change):
    scene = task()
    robot, truths = Filtered(scene, change), []
    outcome = push_to_pose(scene, robot, on_step=lambda _: truths.append(robot.poses[0]))
    assert outcome.reached
    distance, angle = separation([step.after for step in outcome.history], truths)
    assert distance.max() < 0.001
    assert angle.max() < 0.015


def test_flips_of_a_symmetric_part_cost_nothing(task):
    scene = task({"symmetry": 2})
    steady = push_to_pose(scene, Filtered(scene, lambda r, _: r))
    flipping = Filtered(scene, lambda r, _: altered(r, (0, 0, np.pi * (round(r.time * 10) % 2))))
    outcome = push_to_pose(scene, flipping)
    assert outcome.reached
    assert len(outcome.history) <= len(steady.history) + 2


@pytest.mark.parametrize("holes", [[], [{"disc": 0.02}]])
def test_a_discs_angle_may_be_anything(task, holes):
    scene, random = task({"box": None, "disc": 0.04, "holes": holes}), np.random.default_rng(0)
    robot = Filtered(scene, lambda r, _: altered(r, (0, 0, random.uniform(-3, 3))))
    assert push_to_pose(scene, robot).reached


def test_one_reading_at_the_goal_is_no_success(task):
    scene = task()
    robot = Filtered(scene, lambda r, robot: scene.object().goal if robot.calls < 3 else r.pose)
    assert push_to_pose(scene, robot).history


FAULTS = [
    (lambda r, _: None, ungrasp.Declined, "missing"),
    (lambda r, _: (0, np.inf, 0), ungrasp.Declined, "not finite"),
    (lambda r, _: Reading(r.pose, time=-1.0), ungrasp.Declined, "stale"),
    (lambda r, _: Reading(r.pose, time=1.7e9), ungrasp.Declined, "ahead of the robot's clock"),
    (lambda r, _: matrix(r.pose, lean=1.5), ungrasp.Declined, "has fallen"),
    (lambda r, _: matrix(r.pose, z=-0.7), ungrasp.Declined, "under the table"),
    (lambda r, robot: altered(r, (0.01 * robot.calls, 0, 0)), ungrasp.Declined, "disagree"),
    (lambda r, _: (0, 0, 0), ungrasp.Declined, "exactly zero"),
    (lambda r, _: np.eye(4), ungrasp.Declined, "exactly zero"),
    (lambda r, _: matrix(r.pose, z=0.2), ungrasp.Declined, "above the table"),
    (lambda r, _: Reading(r.pose, frame="base_link"), ungrasp.InvalidInput, "'base_link'.*'table'"),
    (lambda r, _: r.pose[:2], ungrasp.InvalidInput, "4 x 4"),
    (lambda r, _: matrix(r.pose).T, ungrasp.InvalidInput, "last column"),
]


@pytest.mark.parametrize(("change", "error", "words"), FAULTS)
def test_nothing_moves_on_a_bad_pose(task, change, error, words):
    robot = Filtered(task(), change)
    with pytest.raises(error, match=words):
        push_to_pose(task(), robot)
    assert robot.strokes == 0
    assert robot.calls < 500


@pytest.mark.parametrize(("change", "error", "words"), FAULTS)
def test_a_later_fault_is_an_outcome(task, change, error, words):
    robot = Filtered(task(), lambda r, robot: change(r, robot) if robot.strokes == 2 else r)
    outcome = push_to_pose(task(), robot)
    assert (outcome.reached, robot.strokes, outcome.history[-1].after) == (False, 2, None)
    assert re.search(words, outcome.reason)


def test_a_frozen_image_stops_it_after_one_stroke(task):
    robot = Filtered(task(), lambda r, _: task().object().pose)
    assert "camera is live" in push_to_pose(task(), robot).reason
    assert robot.strokes == 1


def test_it_waits_on_the_wall_clock_for_a_robot_that_has_none(task, monkeypatch):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)

    class Plain:
        def observe(self):
            return {"part": task().object().goal}

        def push(self, stroke):
            pytest.fail("it is there already")

    assert push_to_pose(task(), Plain()).reached
    assert slept == pytest.approx([0.3] + [0.1] * 5)


def test_a_tracker_that_is_wrong_for_half_a_second_moves_nothing(task):
    def glitch(reading, robot):
        if robot.strokes != 2:
            return reading
        robot.since = getattr(robot, "since", robot.now())
        return altered(reading, (0.04, 0.03, 0.5) if robot.now() < robot.since + 0.7 else 0)

    robot, truths = Filtered(task(), glitch), []
    outcome = push_to_pose(task(), robot, on_step=lambda _: truths.append(robot.poses[0]))
    assert outcome.reached
    assert separation(outcome.history[1].after, truths[1])[0] < 0.001


def test_an_image_frozen_near_the_goal_is_noticed(task):
    robot = Filtered(
        task({"pose": (0.104, 0.05, np.pi / 2)}), lambda r, _: (0.104, 0.05, np.pi / 2)
    )
    assert "camera is live" in push_to_pose(task(), robot).reason
    assert robot.strokes <= 3


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("told", "true"), [((0, 0), (3e-4, 0.005)), ((3e-4, 0.005), (1e-3, 0.02))])
def test_a_camera_worse_than_declared_is_allowed_for(task, seed, told, true):
    robot = SimulatedRobot(task(camera={"noise": true}), seed=seed)
    assert push_to_pose(task(camera={"noise": told}), robot, seed=seed).reached
    assert separation(robot.poses[0], task().object().goal)[0] < 0.0025


def test_zeros_are_a_pose_where_the_scene_has_the_part_at_the_origin(task):
    scene = task({"pose": (0, 0, 0)}, camera={"noise": (0, 0)})
    assert push_to_pose(scene, SimulatedRobot(scene)).reached


def test_a_slender_part_is_left_to_settle_after_each_stroke(task):
    class Timed(SimulatedRobot):
        paused = 0.0

        def wait(self, seconds):
            self.paused += seconds * (seconds > 0.1)  # the rest is for the camera's next frame
            super().wait(seconds)

    waits = []
    for height in (0.03, 0.3):
        scene = task({"height": height}, camera={"delay": 0, "period": 0})
        outcome = push_to_pose(scene, robot := Timed(scene))
        waits.append(robot.paused / len(outcome.history))
    assert waits == pytest.approx([0, 0.5], abs=0.1)
