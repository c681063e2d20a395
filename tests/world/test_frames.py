"""The scene's `[frames]`, and readings that are given in them."""

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import scene_of
from ungrasp import Frames, InvalidInput, Reading, SimulatedRobot, Transform
from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.pushing.control.readings import sight, sight_tip
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation

BASE = Transform(name="base_link", position=(-0.5, 0.1, 0.02), roll_pitch_yaw=(0, 0, "90 deg"))
CAMERA = Transform(name="optical", position=(0.1, -0.5, 0.7), roll_pitch_yaw=(-2.5, 0.1, 0.2))
TABLE = {"friction": (0.2, 0.4), "bounds": (-0.6, -0.6, 0.6, 0.6)}
FRAMES = Frames(base=BASE, camera=CAMERA, tip=(0, 0.01, 0.15))


def cell(part=None, **tables):
    keys = {"box": (0.08, 0.05), "pose": (-0.1, 0, 0.2), "goal": (0.1, 0.05, 1.0)} | (part or {})
    return scene_of(keys, **{"table": TABLE, "frames": FRAMES} | tables)


class Elsewhere:
    """A robot that gives its readings as matrices in another frame."""

    def __init__(self, robot, frame):
        self.robot, self.frame = robot, frame
        self.push, self.now, self.wait = robot.push, robot.now, robot.wait

    def observe(self):
        back, seen = np.linalg.inv(self.frame.matrix), {}
        for name, each in self.robot.observe().items():
            pose = each.pose if np.ndim(each.pose) == 2 else matrix_of(each.pose)
            seen[name] = Reading(back @ pose, time=each.time, frame=self.frame.name)
        return seen


def test_each_spelling_of_a_rotation_gives_the_same_matrix():
    half = np.sqrt(0.5)
    expected = [[0, -1, 0, -0.5], [1, 0, 0, 0.1], [0, 0, 1, 0.02], [0, 0, 0, 1]]
    for keys in ({"quaternion_xyzw": (0, 0, half, half)}, {"quaternion_wxyz": (half, 0, 0, half)}):
        spelt = Transform(name="a", position=BASE.position, **keys)
        assert spelt.matrix == pytest.approx(np.array(expected))
    assert BASE.matrix == pytest.approx(np.array(expected))
    assert BASE.to_table([0.1, 0, 0]) == pytest.approx([-0.5, 0.2, 0.02])
    assert BASE.from_table([-0.5, 0.2, 0.02]) == pytest.approx([0.1, 0, 0])
    rolled = Transform(name="a", position=(0, 0, 0), roll_pitch_yaw=("90 deg", 0, "90 deg"))
    assert rolled.to_table([0, 1, 0]) == pytest.approx([0, 0, 1])  # roll comes first
    again = Transform.from_matrix("a", CAMERA.matrix)
    assert again.matrix == pytest.approx(CAMERA.matrix, abs=1e-8)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"quaternion_xyzw": (0, 0, 0, 0)}, "length of 1"),
        ({"quaternion": (0, 0, 0, 1)}, "Did you mean 'quaternion_"),
        ({"quaternion_xyzw": (0, 0, 0, 1), "roll_pitch_yaw": (0, 0, 0)}, "one rotation"),
        ({"roll_pitch_yaw": (0, 0, 90)}, '"90 deg"'),
        ({"position": (450, 0, 0)}, '"450 mm"'),
        ({"name": "table"}, "table.frame too"),
        ({"name": "optical"}, "must differ"),
    ],
)
def test_a_bad_frame_is_refused(keys, words):
    with pytest.raises(InvalidInput, match=words):
        cell(frames={"base": {"name": "b", "position": (1, 0, 0)} | keys, "camera": CAMERA})


@pytest.mark.parametrize("frames", [FRAMES, Frames(camera=CAMERA), Frames(tip=(0, 0, 0)), Frames()])
def test_frames_are_saved_and_read_again(frames, tmp_path):
    ungrasp.save_scene(scene := cell(frames=frames), tmp_path / "scene.toml")
    assert ungrasp.load_scene(tmp_path / "scene.toml") == scene


def test_a_planar_pose_is_taken_only_in_a_level_frame():
    def seen(pose, frame, scene=None):
        return sight({"part": Reading(pose, frame=frame)}, "part", scene or cell()).pose

    assert seen((0.1, -0.6, 0.3), "base_link") == pytest.approx((0.1, 0.2, 0.3 + np.pi / 2))
    above = cell(frames={"camera": CAMERA.replace(roll_pitch_yaw=(np.pi, 0, 0))})
    assert seen((0.1, 0.2, 0.3), "optical", above) == pytest.approx((0.2, -0.7, -0.3))
    with pytest.raises(InvalidInput, match=r"from the vertical.*4 x 4"):
        seen((0.1, 0.2, 0.3), "optical")
    with pytest.raises(InvalidInput, match=r"'map'.*'table', or 'base_link', or 'optical'"):
        seen((0.1, 0.2, 0.3), "map")
    tip = {"pusher": Reading((0.1, -0.6), frame="base_link")}
    assert sight_tip(tip, cell()) == pytest.approx((0.1, 0.2))
    for empty in (np.zeros(3), np.eye(4), np.zeros((4, 4)), np.full((4, 4), np.nan), None):
        assert seen(empty, "base_link") is None


@pytest.mark.parametrize("frame", [BASE, CAMERA])
def test_a_push_reaches_its_goal_on_readings_in_another_frame(frame):
    robot = SimulatedRobot(scene := cell())
    assert ungrasp.push_to_pose(scene, Elsewhere(robot, frame)).reached
    assert separation(robot.observe()["part"].pose, scene.object().goal)[0] < 0.003


def test_a_topple_is_followed_in_the_cameras_frame():
    scene = cell({"box": (0.05, 0.06), "height": 0.24, "symmetry": 2, "goal": None})
    plain = ungrasp.topple(scene, MujocoRobot(scene))
    outcome = ungrasp.topple(scene, Elsewhere(MujocoRobot(scene), CAMERA))
    assert outcome.reached
    assert outcome.pose == pytest.approx(plain.pose, abs=0.003)
    later = sight(outcome.robot.observe(), "part", outcome.scene)
    assert not later.fallen
    assert later.pose == pytest.approx(outcome.pose, abs=0.03)
