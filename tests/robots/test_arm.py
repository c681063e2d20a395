"""The UR5 in MuJoCo, watched at every step."""

import re
import runpy
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ungrasp
from benchmarks.arm import WatchedArm
from benchmarks.cell import random_task
from benchmarks.parts import scene_of
from ungrasp.robots.arm import ArmRobot
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.robots.timing import MotionLimits, time_stroke
from ungrasp.world.poses import separation

ROOT = Path(__file__).parents[2]
WALL = {"box": (0.02, 0.3), "at": (0.1, 0), "height": 0.05}
PUSH = ungrasp.Stroke(
    path=[(-0.05, 0), (0.1, 0)],
    height=0.007,
    speed=0.05,
    max_force=30,
    lift=True,
    travel_height=0.1,
)


def box(**tables):
    return scene_of({"box": (0.08, 0.05)}, **tables)


def check_within_limits(arm):
    room, speed, torque = arm.extremes()
    assert room > 0
    assert speed < 1
    assert 0.05 < torque < 1  # it carries its own weight


@pytest.mark.parametrize(("seed", "kind"), [(0, "open"), (3, "open"), (2, "no lift"), (4, "tall")])
def test_it_reaches_goals_within_its_limits(seed, kind):
    scene = random_task(seed, kind)
    arm = WatchedArm(scene, seed=seed)
    assert ungrasp.push_to_pose(scene, arm).reached
    assert not arm.faults
    assert all(np.less(separation(arm.poses[0], scene.object().goal), (0.0025, 0.044)))
    assert 0 < max(arm.strays) < 2e-4
    check_within_limits(arm)
    assert arm.speed_limits.tolist() == [3.15] * 3 + [3.2] * 3


@pytest.mark.parametrize("name", ["fingers", "hook", "suction"])
def test_it_carries_other_tools(name):
    scene = ungrasp.load_scene(ROOT / "examples" / "tools" / f"{name}.toml")
    arm = WatchedArm(scene)
    assert ungrasp.push_to_pose(scene, arm).reached
    assert not arm.faults
    assert separation(arm.poses[0], scene.object().goal)[0] < 0.0025
    check_within_limits(arm)


def test_it_has_the_same_hidden_conditions_and_much_the_same_push_as_the_bare_tip():
    arm, bare = ArmRobot(box(), seed=5), MujocoRobot(box(), seed=5)
    assert arm.truth == bare.truth != box()
    short = replace(PUSH, path=[(-0.05, 0.01), (-0.02, 0.01)])
    seconds = time_stroke(box(), short, start=arm.tip).duration
    assert (arm.push(short), bare.push(short)) == (None, None)
    assert all(np.less(separation(arm.poses[0], bare.poses[0]), (0.001, 0.02)))
    assert arm.poses[0, 0] > 0.015
    assert arm.now() == pytest.approx(seconds + 0.3, abs=0.005)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ([(0, 0), (0.01, 0)], "came down on"),
        ([(0.06, 0.1), (0.2, 0.1)], "hit an obstacle"),
        (PUSH.path, "the force passed 30 N"),
    ],
)
def test_it_stops_and_says_why(path, words):
    arm = ArmRobot(box(obstacles=[WALL]), exact=True)
    assert words in arm.push(replace(PUSH, path=path)).reason
    assert words in arm.faults[0]
    assert np.abs(arm.joint_speeds).max() < 1e-3


def test_a_stroke_that_seeks_a_force_is_no_fault_and_can_be_backed_out_of():
    arm = ArmRobot(box(obstacles=[WALL]), exact=True)
    at = arm.push(replace(PUSH, until_force=True, max_force=8, speed=0.02)).at
    assert at[0] == pytest.approx(0.005, abs=0.001)
    assert arm.push(replace(PUSH, path=[at, at - (0.005, 0)], lift=False)) is None
    assert not arm.faults


def test_what_it_cannot_do_is_refused_before_it_moves():
    post = {"box": (0.1, 0.1), "at": (-0.3, 0.3), "height": 0.5}
    frames = {"base": {"name": "base_link", "position": (-0.57, 0, 0)}, "tip": (0, 0, 0.1)}
    fast = MotionLimits(speed=3, acceleration=40, jerk=5000)
    for arm, path, words in (
        (ArmRobot(box()), [(0.3, 0), (0.45, 0)], "cannot reach"),
        (ArmRobot(box(), limits=fast), [(-0.25, 0.4), (-0.2, 0.4)], "speed limit"),
        (ArmRobot(box(obstacles=[post], frames=frames)), [(-0.1, 0.4), (0, 0.4)], "would hit"),
        (ArmRobot(box()), [(-0.56, 0.2), (-0.56, -0.2)], "cannot reach|would hit"),
    ):
        before, stroke = arm.joints.copy(), replace(PUSH, path=path)
        assert not arm.can_execute(stroke)
        assert re.search(words, arm.push(stroke).reason)
        np.testing.assert_array_equal(arm.joints, before)


def test_the_wrist_unwinds_after_a_stroke_that_ends_past_half_a_turn():
    arm = ArmRobot(box(pusher={"tool": "blade"}), limits=MotionLimits(turn_rate=2))
    for angles in ([3.1, 3.2], [0, 0]):
        assert arm.push(replace(PUSH, path=[(0, 0.1), (0.002, 0.1)], angles=angles)) is None
    assert abs(arm.joints[5]) < np.pi


def test_a_joint_that_passes_its_limit_is_a_fault():
    arm = ArmRobot(box())
    arm.speed_limits = np.full(6, 0.05)  # which its planning does not know of
    assert arm.push(PUSH).reason == "a joint passed its limit"


def test_it_stands_where_the_scene_says():
    base = {"name": "base_link", "position": (0.2, 0.5, 0.1), "roll_pitch_yaw": (0, 0, 1)}
    arm = ArmRobot(box(frames={"base": base, "tip": (0.02, 0, 0.2)}), exact=True)
    assert arm.push(PUSH) is None
    assert arm.tip[:3] == pytest.approx((0.1, 0, 0.007), abs=1e-4)
    assert arm.data.body("ur5/base_link").xpos == pytest.approx(base["position"])
    assert arm.data.body("ur5/tool0").xpos == pytest.approx((0.08, 0, 0.207), abs=1e-4)


def test_the_example_and_the_guide_run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["arm.py"])
    assert runpy.run_path(str(ROOT / "examples" / "arm.py"))["outcome"].reached
    readme, guide = ((ROOT / n).read_text("utf-8") for n in ("README.md", "docs/a-whole-arm.md"))
    Path("box.toml").write_text(re.findall(r"```toml\n(.*?)```", readme, re.S)[0])
    exec(re.findall(r"```python\n(.*?)```", guide, re.S)[0], names := {})
    assert names["outcome"].reached
    (line,) = re.findall(r"^ungrasp (.*)", guide, re.M)
    assert command(*shlex.split(line, comments=True)).status == 0
