"""The ur_rtde example, on a mock in this process. It opens no connection."""

import runpy
from collections import deque
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.arm import peaks
from benchmarks.parts import scene_of

URRobot = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "ur_rtde_arm.py"))["URRobot"]
BASE = {"name": "base", "position": (-0.5, 0, 0.02), "roll_pitch_yaw": (0, 0, np.pi)}
PART = {"box": (0.08, 0.05), "pose": (0, 0, 0), "goal": (0.05, 0.03, 0.5)}
CELL = {"table": {"friction": 0.3, "bounds": (-0.4, -0.4, 0.4, 0.4)}, "camera": {"delay": 0}}
SCENE = scene_of(PART, frames={"base": BASE, "tip": (0, 0, 0.15)}, **CELL)
PUSH = ungrasp.Stroke(
    path=[(-0.06, 0), (-0.03, 0)],
    height=0.007,
    speed=0.05,
    max_force=30,
    lift=True,
    travel_height=0.06,
)


class Controller:
    """Both of ur_rtde's interfaces, with their signatures. It is `lag` commands behind."""

    def __init__(self, lag=15, lean=0.0, wall=np.inf, halt=np.inf):
        turn = Rotation.from_rotvec((np.pi + lean, 0, 0)).as_rotvec()
        self.poses, self.sent = deque([[-0.4, 0.1, 0.2, *turn]], lag), []
        self.wall, self.halt, self.servoing, self.zeroed = wall, halt, False, []
        self.part, self.trail = np.zeros(3), []

    def tip(self):
        x, y, z = self.poses[0][:3]
        return np.array([-0.5 - x, -y, z + 0.02 - 0.15])

    def setTcp(self, offset, /):
        return offset == [0.0] * 6

    def zeroFtSensor(self):
        assert not self.servoing
        self.zeroed.append(self.tip()[2])
        return True

    def isPoseWithinSafetyLimits(self, pose, /):
        return np.linalg.norm(pose[:3]) < 0.85

    def initPeriod(self):
        return timedelta()

    def waitPeriod(self, began, /):
        assert isinstance(began, timedelta)

    def servoL(self, pose, speed, acceleration, time, lookahead, gain, /):
        assert (type(pose), len(pose), time) == (list, 6, 0.002)
        assert 0.03 <= lookahead <= 0.2
        assert 100 <= gain <= 2000
        self.servoing = True
        self.sent.append(pose)
        self.poses.append(pose)
        self.trail += [self.tip()[:2]] * bool(self.tip()[2] < 0.03)
        self.trail = self.trail if self.tip()[2] < 0.03 else []
        return not self.isProtectiveStopped()

    def servoStop(self, a=10.0):
        if len(self.trail) > 20:
            self.part = ungrasp.predict(SCENE, self.part, self.trail[::5] + self.trail[-1:])
        self.servoing, self.trail = False, []
        self.poses.extend([self.poses[0]] * self.poses.maxlen)
        return True

    def getActualTCPPose(self):
        return list(self.poses[0])

    def getActualQ(self):
        """Only the last joint turns the tool, and its axis points down."""
        ahead = Rotation.from_rotvec([[0, 0, 0], *np.reshape(self.sent, (-1, 6))[:, 3:]])
        x, y, _ = ahead.apply((1, 0, 0)).T
        return [0.0] * 5 + [-np.unwrap(np.arctan2(y, x))[-1]]

    def getActualTCPForce(self):
        return [2e4 * max(self.tip()[0] - self.wall, 0), 0, 0, 0, 0, 0]

    def isProtectiveStopped(self):
        return len(self.sent) > self.halt

    def isEmergencyStopped(self):
        return False


def cell(scene=SCENE, **options):
    mock = Controller(**options)
    return URRobot(scene, mock, mock, lambda: {"part": mock.part}), mock


def test_it_pushes_a_part_to_its_goal(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    robot, mock = cell()
    assert ungrasp.push_to_pose(SCENE, robot).reached
    assert mock.part[:2] == pytest.approx((0.05, 0.03), abs=0.002)
    assert all(peaks(np.array(mock.sent)[:, :3], 0.002) <= (0.25, 1, 20))
    assert not mock.servoing


def test_it_stops_at_the_force_and_does_not_zero_a_loaded_sensor():
    robot, mock = cell(wall=-0.05)
    stopped = robot.push(PUSH)
    assert stopped.reason == "the force passed 30 N"
    assert stopped.at == pytest.approx((-0.0485, 0), abs=2e-4)
    assert not mock.servoing
    robot.push(replace(PUSH, path=[stopped.at, (-0.06, 0)], lift=False, max_force=50))
    robot.push(replace(PUSH, path=[(-0.06, 0), (-0.0495, 0)], lift=False))  # it ends loaded
    robot.push(PUSH)
    assert mock.zeroed == pytest.approx([0.07, 0.06, 0.06])


def test_the_wrist_does_not_wind_up():
    robot, mock = cell(SCENE.replace(pusher={"tool": "blade"}))
    for angles in ([2.9, 3.3], [1, 1]) * 2:
        assert robot.push(replace(PUSH, path=[(-0.2, 0), (-0.199, 0)], angles=angles)) is None
        assert abs(mock.getActualQ()[5]) < 2 * np.pi
    assert mock.getActualQ()[5] == pytest.approx(np.pi - 1)


def test_a_stroke_that_cannot_be_timed_is_one_that_it_cannot_execute():
    robot, _ = cell(SCENE.replace(pusher={"reach": {"disc": 0.05}}))
    assert not robot.can_execute(PUSH)


@pytest.mark.parametrize(
    ("options", "words"), [({"halt": 100}, "has stopped"), ({"lag": 400}, "not keeping up")]
)
def test_a_fault_is_never_mistaken_for_a_force_that_was_sought(options, words):
    robot, mock = cell(**options)
    with pytest.raises(RuntimeError, match=words):
        robot.push(replace(PUSH, until_force=True))
    assert not mock.servoing


@pytest.mark.parametrize(
    ("options", "changes", "words"),
    [
        ({"lean": 0.1}, {}, "leans by 5.7°"),
        ({}, {"path": [(0.3, 0), (0.39, 0)]}, "cannot execute"),
        ({}, {"press": 3}, "cannot execute"),
        ({}, {"lift": False}, "from its start"),
    ],
)
def test_it_sends_nothing_that_is_unsafe(options, changes, words):
    robot, mock = cell(**options)
    assert words in robot.push(replace(PUSH, **changes)).reason
    assert not mock.sent


@pytest.mark.parametrize("frames", [{}, {"base": BASE | {"name": "base_link"}, "tip": (0, 0, 0.1)}])
def test_it_needs_the_controllers_own_frame(frames):
    with pytest.raises(ungrasp.InvalidInput, match=r"frames\.base"):
        cell(SCENE.replace(frames=frames))
