"""Throws, the base's frame, files, the commands and the guide."""

import csv
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.arm import peaks
from benchmarks.cell import random_task
from ungrasp.robots.timing import (
    MotionLimits,
    load_trajectory,
    save_trajectory,
    time_stroke,
    time_throw,
)
from ungrasp.throwing import HandPath, Plane, aim, load_throw

ROOT = Path(__file__).parents[2]
BASE = {"name": "base", "position": (-0.5, 0.1, 0.2), "roll_pitch_yaw": (0.3, -0.2, 2.5)}
SCENE = random_task(0, frames={"base": BASE, "tip": (0.03, -0.01, 0.15)})
STROKE = ungrasp.Stroke(
    path=[(0, 0), (0.02, 0), (0.019, 0)],
    angles=[0, 0.3, 0.3],
    height=0.007,
    speed=0.05,
    max_force=20,
    lift=True,
    travel_height=0.055,
)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def setup():
    return load_throw(ROOT / "examples" / "throw.toml")


@pytest.fixture(scope="module")
def throw(setup):
    return aim(setup.body, setup.grip, setup.target, setup.limits, setup.delay)


@pytest.fixture
def timed():
    return time_stroke(SCENE, STROKE, start=(0.05, 0, 0.007, 1))


def matrices(timed):
    poses = np.tile(np.eye(4), (len(timed), 1, 1))
    poses[:, :3, :3] = Rotation.from_quat(timed.quaternions_xyzw.copy()).as_matrix()
    poses[:, :3, 3] = timed.positions
    return poses


def check_derivatives(timed, jerk):
    step, turns = timed.times[1], Rotation.from_quat(timed.quaternions_xyzw.copy())
    for values, rates, tolerance in (
        (timed.positions, timed.velocities, jerk * step**2),
        (timed.velocities, timed.accelerations, jerk * step),
    ):
        np.testing.assert_allclose(np.gradient(values, step, axis=0), rates, atol=tolerance)
    spins = (turns[2:] * turns[:-2].inv()).as_rotvec() / (2 * step)
    np.testing.assert_allclose(spins, timed.angular_velocities[1:-1], atol=30 * jerk * step**2)


def test_a_throw_is_placed_and_not_changed(setup, throw):
    plane, limits = Plane((1, 2, 0.5), 2.0), setup.limits
    timed = time_throw(throw, plane=plane, limits=limits)
    np.testing.assert_allclose(matrices(timed), plane.matrices(throw.hand.poses), atol=1e-12)
    assert all(
        peaks(timed.positions, 0.001) <= (limits.speed, limits.acceleration, limits.most_jerk)
    )
    check_derivatives(timed, limits.most_jerk)
    (swing, _), (release, during), (brake, _) = timed.spans
    assert (swing, release, brake) == ("swing", "release", "brake")
    assert timed.open_at == throw.open_at == pytest.approx(timed.times[during.start], abs=0.001)
    assert timed.times[during.stop] >= throw.released.time.max()


def test_a_throw_that_an_arm_cannot_make_is_declined(setup, throw):
    with pytest.raises(ungrasp.Declined, match=r"jerk reaches .* aim it again"):
        time_throw(throw, limits=replace(setup.limits, jerk=50))
    with pytest.raises(ungrasp.Declined, match="speed reaches"):
        time_throw(throw, limits=MotionLimits())
    cut = slice(round(1000 * throw.open_at) - 20, None)
    flying = HandPath(throw.hand.times[cut], throw.hand.poses[cut])
    with pytest.raises(ungrasp.Declined, match="rest to rest"):
        time_throw(replace(throw, hand=flying))


def test_the_flange_carries_the_tip_along_its_path():
    timed = time_stroke(SCENE, STROKE, start=(0.05, 0, 0.007, 1), period=2e-4)
    flange, tip = timed.in_base(SCENE), np.eye(4)
    tip[:3, 3] = SCENE.frames.tip
    back = SCENE.frames.base.matrix @ matrices(flange) @ tip
    np.testing.assert_allclose(back, matrices(timed), atol=1e-12)
    np.testing.assert_allclose(back[:, 2, 2], -1)
    assert (flange.frame, flange.point) == ("base", "flange")
    check_derivatives(flange, 20)


def test_a_throws_flange_needs_its_mount(throw):
    timed, mount = time_throw(throw), np.eye(4)
    mount[:3, :3], mount[:3, 3] = Rotation.from_rotvec((2, 1, 0)).as_matrix(), (0, 0.02, 0.2)
    flange = timed.in_base(SCENE, mount=mount)
    back = SCENE.frames.base.matrix @ matrices(flange) @ mount
    np.testing.assert_allclose(back, matrices(timed), atol=1e-12)
    check_derivatives(flange, 8000)
    with pytest.raises(ungrasp.InvalidInput, match="mount"):
        timed.in_base(SCENE)


def test_no_frame_is_guessed(timed):
    for frames, words in (({}, "frames.base"), ({"base": BASE}, "frames.tip")):
        with pytest.raises(ungrasp.InvalidInput, match=words):
            timed.in_base(SCENE.replace(frames=frames))
    with pytest.raises(ungrasp.InvalidInput, match="flange in 'base'"):
        timed.in_base(SCENE).in_base(SCENE)


@pytest.mark.parametrize("name", ["motion.csv", "motion.JSON"])
def test_files_lose_nothing(name, timed, throw):
    for saved in (timed.in_base(SCENE), time_throw(throw, frame="=cell, 2")):
        save_trajectory(name, saved)
        np.testing.assert_equal(vars(load_trajectory(name)), vars(saved))


@pytest.mark.parametrize("kind", ["stroke", "throw"])
def test_files_of_version_1_open_whole(kind):
    saved = ROOT / "tests" / "files" / f"{kind}.trajectory.json"
    content = json.loads(saved.read_text())
    for timed in map(load_trajectory, (saved, saved.with_suffix(".csv"))):
        np.testing.assert_equal(vars(timed), {key: content[key] for key in vars(timed)})
        assert len(timed.spans) > 2


def test_files_name_their_frame_units_and_order(timed):
    save_trajectory("a.csv", replace(timed, frame="=A1"))
    row = next(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert (row["frame"], row["point"], row["x (m)"]) == ("'=A1", "tip", "0.05")
    assert (float(row["qx"]), float(row["qw"])) == (pytest.approx(np.cos(0.5)), 0)
    save_trajectory("a.json", timed)
    content = json.loads(Path("a.json").read_text())
    assert (content["frame"], content["quaternion_order"]) == ("table", "xyzw")
    assert content["units"]["accelerations"] == "m/s^2"


def test_a_spreadsheets_copy_opens(timed):
    save_trajectory("a.csv", timed)
    text = Path("a.csv").read_text().replace(",", ";").replace(".", ",")
    Path("b.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_equal(vars(load_trajectory("b.csv")), vars(timed))


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("a.json", '"version": 1', '"version": 2', "upgrade"),
        ("a.json", '"xyzw"', '"wxyz"', "quaternion_order"),
        ("a.json", '"phases"', '"stages"', "'phases' is missing"),
        ("a.json", "]]}", "", "not a trajectory"),
        ("a.csv", "tip,1", "tip,2", "upgrade"),
        ("a.csv", "x (m),", "x (mm),", r"lacks x \(m\)"),
        ("a.csv", ",frame,", ",other,", "lacks frame"),
        ("a.csv", "0.01,lift", "0.5,lift", "after the one before"),
    ],
)
def test_a_damaged_file_is_refused(timed, name, old, new, words):
    save_trajectory(name, timed)
    Path(name).write_text(Path(name).read_text().replace(old, new))
    with pytest.raises(ungrasp.InvalidInput, match=words):
        load_trajectory(name)


def test_the_guide_runs(command):
    text = (ROOT / "docs" / "trajectories.md").read_text("utf-8")
    Path("examples").mkdir()
    Path("examples/throw.toml").write_bytes((ROOT / "examples" / "throw.toml").read_bytes())
    box = re.findall(r"```toml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0]
    Path("box.toml").write_text(box + re.findall(r"```toml\n(.*?)```", text, re.S)[0])
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {})
    for line in re.findall(r"^ungrasp (.*)", text, re.M):
        assert command(*shlex.split(line, comments=True)).status == 0
    assert load_trajectory("plan.csv").point == "flange"
    assert load_trajectory("throw.json").open_at > 0


def test_the_command(command):
    ungrasp.save_scene(SCENE, "scene.toml")
    ungrasp.save_plan(plan := ungrasp.plan_push(SCENE), "plan.json")
    slow = "--speed", "100 mm/s", "--period", "4 ms", "--json"
    facts = json.loads(
        command("trajectory", "scene.toml", "plan.json", "--output", "a.csv", *slow).out
    )
    timed = load_trajectory("a.csv")
    assert facts["duration"] == timed.duration > plan.robot_time
    assert 0.09 < peaks(timed.positions, 0.004)[0] <= 0.1
    assert command("trajectory", "scene.toml", "--output", "a.csv").status == 0
    for name in ("plan.json", "a.txt"):
        assert command("trajectory", "scene.toml", "--output", name).status == 2
    assert ungrasp.load_plan("plan.json").as_dict() == plan.as_dict()
