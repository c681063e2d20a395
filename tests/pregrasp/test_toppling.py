"""Toppling, judged in MuJoCo."""

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import scene_of
from ungrasp.pregrasp.toppling import options
from ungrasp.robots.mujoco import MujocoRobot


def test_a_part_lands_as_its_option_says_and_can_be_pushed_on():
    table = {"friction": (0.2, 0.4), "bounds": (-0.6, -0.6, 0.6, 0.6)}
    scene = scene_of({"box": (0.05, 0.06), "height": 0.24, "pose": (0.02, 0, 0.4)}, table=table)
    robot, expected = MujocoRobot(scene), options(scene)[0]
    outcome = ungrasp.topple(scene, robot)
    assert outcome.scene.object().box == pytest.approx((0.24, 0.06))
    assert outcome.pose == pytest.approx(expected.pose, abs=0.02)
    assert ungrasp.push_to_pose(outcome.scene, outcome.robot, goal=(0, 0.1, 0))
    assert np.hypot(*robot.data.xipos[1, :2] - (0, 0.1)) < 0.01
