"""`ungrasp ros` and the MuJoCo robot, which talk only through ROS."""

import signal
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped

import ungrasp
from benchmarks.cell import random_task
from benchmarks.ros_client import planar, started, two_processes
from ungrasp.world.poses import separation

EXAMPLES = Path(__file__).parents[3] / "examples"
CAMERA = {"delay": 0.05, "period": 0.02}
SLACK = {"robot_timeout": 3, "max_pose_age": 3}
"""For a machine that is busy."""


@pytest.fixture
def saved(tmp_path):
    def save(scene):
        if isinstance(scene, str):
            scene = ungrasp.load_scene(EXAMPLES / scene).replace(camera=CAMERA)
        ungrasp.save_scene(scene, tmp_path / "scene.toml")
        return scene, tmp_path / "scene.toml"

    return save


def tip_of(client):
    at = client.until(lambda: client.heard["tip"])[-1].pose.position
    return np.array([at.x, at.y, at.z])


def send_goal(client, position, turn=None):
    before, goals = (
        client.status["goals"],
        client.node.create_publisher(PoseStamped, "ungrasp/goal", 1),
    )
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.orientation = "table", turn or goal.pose.orientation
    goal.pose.position.x, goal.pose.position.y, goal.pose.position.z = map(float, position)
    client.until(lambda: goals.publish(goal) or client.status["goals"] != before)


def until_moving(client):
    if not client.heard["tip"]:
        client.listen(PoseStamped, "tip")
    start = tip_of(client)
    assert client.call("push").success
    client.until(lambda: np.linalg.norm(tip_of(client) - start) > 0.005)


def assert_at_goal(client, part, number=1):
    assert client.outcome(number)["result"] == "reached", client.outcome(number)["reason"]
    distance, angle = separation(planar(client.truth(part.name)), part.goal)
    assert distance < 0.0025
    assert angle < np.radians(2.5)


def test_a_cancel_and_a_shutdown_stop_the_arm_and_a_task_between_reaches_the_goal(saved):
    scene, path = saved(random_task(3, camera=CAMERA))
    with two_processes(path, "/cancel", speed=5, **SLACK) as (client, node, _):
        until_moving(client)
        assert client.call("cancel").success
        assert client.outcome()["result"] == "cancelled"
        reply = client.until(lambda: client.heard["reply"])[-1]
        assert reply["reason"] == "stopped: cancelled on request"
        count = len(client.heard["tip"])
        client.until(lambda: len(client.heard["tip"]) > count + 10)
        rested = tip_of(client)
        client.until(lambda: len(client.heard["tip"]) > count + 30)
        assert tip_of(client) == pytest.approx(rested, abs=1e-4)
        assert client.call("push").success
        assert_at_goal(client, scene.object(), 2)

        send_goal(client, (-0.1, 0, 0))
        until_moving(client)
        node.terminate()
        client.until(
            lambda: client.heard["reply"][-1]["reason"] == "stopped: the node was shut down"
        )
        assert client.outcome(3)["result"] == "cancelled"
        assert node.wait(60) == 0


def test_a_robot_that_is_killed_in_mid_stroke_ends_the_task(saved):
    _, path = saved(random_task(4, camera=CAMERA))
    with two_processes(path, "/kill", **SLACK) as (client, node, robot):
        until_moving(client)
        robot.kill()
        outcome = client.outcome()
        assert (outcome["result"], outcome["strokes"]) == ("failed", 1)
        assert "the robot was lost in mid-stroke" in outcome["reason"]
        assert client.until(lambda: client.heard["stop"])
        assert client.call("check").success
        node.send_signal(signal.SIGINT)
        assert node.wait(20) == 0
        assert "Traceback" not in node.said()


def test_free(saved):
    scene, path = saved("free/wall.toml")
    with two_processes(path, "/free", speed=30, **SLACK) as (client, _, _):
        assert "no goal" in client.call("push").message
        assert client.call("free").success
        assert client.outcome()["details"]["grasp"]["object"] == "box"
        assert ungrasp.find_grasp(scene, {"box": scene.object().pose}) is None
        assert ungrasp.find_grasp(scene, {"box": planar(client.truth("box"))})


def test_a_part_is_toppled_and_then_pushed_as_it_lies(saved):
    _, path = saved("topple.toml")
    with two_processes(path, "/topple", speed=30, **SLACK) as (client, _, _):
        assert client.call("topple").success
        assert client.outcome()["result"] == "reached", client.outcome()["reason"]
        lies = client.truth("carton")
        at, turn = lies.position, lies.orientation
        assert turn.x**2 + turn.y**2 == pytest.approx(0.5, abs=0.02)
        send_goal(client, goal := (at.x, at.y + 0.03, at.z), turn)
        assert client.call("push").success
        assert client.outcome(2)["result"] == "reached", client.outcome(2)["reason"]
        at = client.truth("carton").position  # of the old base, 120 mm from the part's middle
        assert (at.x, at.y, at.z) == pytest.approx(goal, abs=0.007)


def test_a_bad_parameter_is_named(saved):
    with started(saved("topple.toml")[1], "/bad", robot_timeout=-1) as node:
        assert node.wait(60) == 2
        assert "robot_timeout = -1: must be a positive number" in node.said()
