import re
import sys
from pathlib import Path

import pytest

import ungrasp
from benchmarks.cell import random_task
from ungrasp.robots.ros.following import Follower
from ungrasp.robots.ros.names import tokens
from ungrasp.robots.timing import time_stroke


def test_every_name_gets_a_topic_of_its_own():
    names = ["blue box", "blue-box", "blue_box", "3d", "été", "箱", "盒", "a__b", "x" * 99 + " y"]
    parts = [{"name": name, "disc": 0.02, "height": 0.02, "mass": 0.1} for name in names]
    found = tokens(ungrasp.Scene(table={"friction": 0.3}, objects=parts))
    assert len(set(found.values())) == len(names)
    assert all(re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", each) for each in found.values())
    wanted = ["blue_box_2", "blue_box_3", "blue_box", "object_3d", "ete", "object", "object_2"]
    assert list(found.values())[:7] == wanted


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    ungrasp.save_scene(random_task(0), tmp_path / "scene.toml")
    return tmp_path / "scene.toml"


@pytest.mark.parametrize("more", ["", "--ros-args -p use_sim_time:=true -r __ns:=/left"])
def test_a_missing_ros_is_named(command, path, more):
    ran = command("ros", path, *more.split())
    assert ran.status == 2
    assert "this needs ROS 2, and rclpy cannot be imported" in ran.err


def test_a_stray_argument_is_refused(command, path):
    ran = command("ros", path, "use_sim_time:=true")
    assert ran.status == 2
    assert "follow --ros-args" in ran.err


def _follow(path, **changes):
    box = {"name": "box", "box": (0.08, 0.05), "height": 0.03, "mass": 0.4, "pose": (0, 0, 0)}
    scene = ungrasp.Scene(table={"friction": 0.3, "bounds": (-1, -1, 1, 1)}, objects=[box])
    keys = {"height": 0.007, "speed": 0.05, "max_force": 20, "lift": True, "travel_height": 0.05}
    start = changes.pop("start", None)
    robot, stroke = Follower(scene), ungrasp.Stroke(path=path, **keys | changes)
    timed = time_stroke(scene, stroke, start=start or robot.tool)
    motion, tips = robot.follow(stroke, timed), []
    try:
        while True:
            next(motion)
            tips.append(robot.tool[:3])
    except StopIteration as end:
        return robot, timed, tips, end.value


def test_the_robot_follows_the_trajectory_in_time():
    robot, timed, tips, ending = _follow([(-0.06, 0), (-0.02, 0)])
    assert ending == ("done", "")
    assert tips[: len(timed) - 1] == pytest.approx(timed.positions[1:], abs=3e-4)
    assert robot.poses[0, 0] == pytest.approx(0.025, abs=0.002)


@pytest.mark.parametrize(
    ("path", "changes", "result", "words"),
    [
        ([(-0.06, 0), (0, 0)], {"max_force": 0.5}, "force", "passed 0.5 N"),
        ([(0, 0), (0.1, 0)], {}, "failed", "hit something"),
        ([(-0.06, 0), (0, 0)], {"start": (0.1, 0.1, 0.1, 0)}, "failed", "mm from the tip"),
    ],
)
def test_the_robot_stops(path, changes, result, words):
    robot, _, _, ending = _follow(path, **changes)
    assert ending[0] == result
    assert words in ending[1]
    assert abs(robot.poses[0, 0]) < 0.001


@pytest.mark.parametrize("tool", ["pad", "blade"])
def test_the_robot_carries_other_tools(tool):
    class Driven(Follower):
        def push(self, stroke):
            for _ in self.follow(stroke, time_stroke(scene, stroke, start=self.tool)):
                pass
            for _ in range(20):
                self.rest()

    scene = ungrasp.load_scene(Path(__file__).parents[2] / f"examples/tools/{tool}.toml")
    assert ungrasp.push_to_pose(scene, robot := Driven(scene))
    assert robot.poses[0] == pytest.approx(scene.objects[0].goal, abs=0.044)
    assert robot.poses[0, :2] == pytest.approx(scene.objects[0].goal[:2], abs=0.0025)
