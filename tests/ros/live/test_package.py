"""The colcon package. ROS's `launch`, MoveIt and tf2 have no wheels, so they are not run."""

import ast
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from shutil import copytree
from types import SimpleNamespace as Bag
from unittest.mock import Mock

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped, Vector3, Wrench, WrenchStamped
from rclpy.task import Future
from std_msgs.msg import String

from benchmarks.ros_client import Client

ROOT = Path(__file__).parents[3]
PACKAGE = ROOT / "ros/ungrasp_ros"


def test_colcon_builds_it_and_its_node_runs(tmp_path):
    copytree(PACKAGE, tmp_path / "src/ungrasp_ros")
    subprocess.run([sys.executable, "-m", "colcon", "build"], cwd=tmp_path, check=True)
    built = tmp_path / "install/ungrasp_ros"
    assert (built / "share/ament_index/resource_index/packages/ungrasp_ros").exists()
    assert ast.parse((built / "share/ungrasp_ros/launch/ungrasp.launch.py").read_text())
    view = yaml.safe_load((built / "share/ungrasp_ros/rviz/ungrasp.rviz").read_text())
    (markers,) = view["Visualization Manager"]["Displays"]
    script = built / "lib/ungrasp_ros/node"
    assert script.read_text().startswith("#!/usr/bin/env python3\n")
    assert os.access(script.with_name("moveit_robot"), os.X_OK)

    shell = ["sh", "-c", '. install/setup.sh && exec "$@"', "sh"]
    client = Client("/")
    usual = built / "share/ungrasp_ros/config/ungrasp.yaml"
    added = ["--ros-args", "--params-file", usual, "-r", "__ns:=/"]  # as launch_ros does
    command = [*shell, script, ROOT / "examples/topple.toml", *added]
    with subprocess.Popen(command, cwd=tmp_path) as node:
        try:
            client.until(lambda: client.status or node.poll() is not None)
            assert "'carton'" in client.call("check").message
            assert client.node.count_publishers(markers["Topic"]["Value"]) == 1
        finally:
            node.send_signal(signal.SIGINT)
            client.close()
    assert node.returncode == 0


def ready(value):
    future = Future()
    future.set_result(value)
    return future


@pytest.fixture
def moveit(rig, monkeypatch):
    """The example, on stand-ins: for a gantry, whose joints are x, y and z."""

    def solve(request):
        assert request.ik_request.robot_state.is_diff  # or MoveIt drops what is attached
        at = request.ik_request.pose_stamped.pose.position
        state = Bag(name=["finger", "z", "y", "x"], position=[0.0, at.z, at.y, at.x])
        return ready(Bag(error_code=Bag(val=1), solution=Bag(joint_state=state)))

    cell, ended, goals = rig({"robot_timeout": 60}), Future(), []
    handle = Bag(accepted=True, get_result_async=lambda: ended)
    mover = Mock(send_goal_async=lambda goal: goals.append(goal) or ready(handle))
    stubs = Mock(
        MoveItErrorCodes=Bag(SUCCESS=1), Buffer=lambda: Bag(can_transform=lambda *_: False)
    )
    stubs.GetPositionIK.Request = lambda: Bag(
        ik_request=Bag(pose_stamped=PoseStamped(), robot_state=Bag())
    )
    for name in ("moveit_msgs", *(f"moveit_msgs.{each}" for each in ("action", "msg", "srv"))):
        monkeypatch.setitem(sys.modules, name, stubs)
    monkeypatch.setitem(sys.modules, "tf2_ros", stubs)
    monkeypatch.setattr("rclpy.action.ActionClient", lambda *_: mover)
    monkeypatch.setattr(cell.own, "create_client", lambda *_: Mock(call_async=solve))
    monkeypatch.setattr("ungrasp.robots.ros.driver._OLDEST", 60)
    robot = runpy.run_path(str(PACKAGE / "ungrasp_ros/moveit_robot.py"))["MoveItRobot"](cell.own)
    robot.joints, robot.link_is, events = ["x", "y", "z"], "tip", []
    cell.node.create_subscription(String, "trajectory_execution_event", events.append, 10)

    def end(code):
        ended.set_result(Bag(result=Bag(error_code=Bag(val=code))))
        return cell.until(lambda: cell.heard["reply"])[-1]

    return Bag(cell=cell, robot=robot, goals=goals, events=events, end=end)


def test_the_moveit_example_keeps_the_strokes_times(moveit):
    moveit.robot.felt = np.inf
    moveit.cell.start()
    wanted = moveit.cell.stroke()[0].points
    points = moveit.cell.until(lambda: moveit.goals)[0].trajectory.joint_trajectory.points
    for point, given in zip(points, wanted, strict=True):
        at, speed = given.transforms[0].translation, given.velocities[0].linear
        assert list(point.positions) == [at.x, at.y, at.z]
        assert list(point.velocities) == pytest.approx([speed.x, speed.y, speed.z], abs=0.01)
        assert point.time_from_start.sec * 1e9 + point.time_from_start.nanosec == pytest.approx(
            given.time_from_start.sec * 1e9 + given.time_from_start.nanosec, abs=2
        )
    assert moveit.end(1)["result"] == "done"


def test_the_moveit_example_stops_at_the_force_limit(moveit):
    moveit.robot.felt = np.inf
    moveit.cell.start()
    moveit.cell.until(lambda: moveit.goals)
    moveit.robot.feel(WrenchStamped(wrench=Wrench(force=Vector3(x=60.0))))
    assert moveit.cell.until(lambda: moveit.events)[0].data == "stop"
    assert moveit.end(-7)["result"] == "force"
    moveit.cell.outcome()
    moveit.cell.start()
    moveit.cell.stroke(2)
    moveit.cell.until(lambda: moveit.cell.heard["reply"][1:])
    assert not moveit.robot.bias.any()  # the 60 N that it still feels are not the new zero


def test_the_moveit_example_does_not_put_the_flange_where_the_tip_should_be(moveit):
    moveit.robot.felt, moveit.robot.link_is = np.inf, "flange"
    moveit.cell.start()
    moveit.cell.ends("failed", "the stroke is for the tip, and tool0 is the flange")
    assert not moveit.goals


def test_the_moveit_example_moves_nothing_without_a_force_sensor(moveit):
    broken = WrenchStamped(wrench=Wrench(force=Vector3(x=np.nan)))
    moveit.cell.own.create_timer(0.01, lambda: moveit.robot.feel(broken))
    moveit.cell.start()
    moveit.cell.ends("failed", "no force is being measured")
    assert not moveit.goals
