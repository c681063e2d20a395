"""Fitting frames, against the frames from which the points were made."""

import json
import shlex
from pathlib import Path

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.perception import touches
from examples.depth import CELL
from tests.test_manual import blocks, run
from ungrasp.perception import Touches, fit_frames, load_touches, save_frames
from ungrasp.robots.mujoco import MujocoRobot

EXACT, TRUE = touches(0, noise=0)
MARKS = EXACT.table[4:]
TIPS = (EXACT.flange @ (*TRUE.tip, 1))[4:, :3]
SEEN = TRUE.camera.from_table(MARKS)
BARE = CELL.replace(frames={})
PLAIN = "# My cell\n[table]\nfriction = 0.3  # measured\n"


def assert_true(frames, *keys, within=2e-6):
    for key in keys:
        ours, theirs = getattr(frames, key), getattr(TRUE, key)
        ours, theirs = (ours, theirs) if key == "tip" else (ours.matrix, theirs.matrix)
        assert ours == pytest.approx(theirs, abs=within), key


def table_of(header, *columns, separator=","):
    rows = [["" if np.isnan(x) else f"{x:.9f}" for x in row] for row in np.column_stack(columns)]
    return "\n".join(separator.join(row) for row in [header.split(","), *rows]) + "\n"


POINTS = table_of("table_x,table_y,tip_x,tip_y,tip_z", MARKS[:, :2], TIPS)


def test_exact_points_give_the_true_frames_with_the_tip_a_radius_up():
    fit = fit_frames(BARE, EXACT)
    assert_true(fit.frames, "tip", "base", "camera")
    assert max(each.distances.max() for each in fit.residuals.values()) < 2e-6
    fatter = fit_frames(BARE.replace(pusher={"radius": 0.008}), EXACT).frames.base
    assert fatter.position[2] == pytest.approx(TRUE.base.position[2] + 0.003, abs=2e-6)


@pytest.mark.parametrize("tool", ["tip", "fingers", "hook", "blade", "pad", "suction"])
def test_every_tool_rests_on_the_table_at_the_height_that_the_fit_gives_it(tool):
    """MuJoCo says how far the tool reaches under its centre. A cup's radius is no guide to that."""
    cell = BARE.replace(pusher={"tool": tool, "radius": 0.015})
    robot = MujocoRobot(
        cell.with_object(name="a", disc=0.02, height=0.02, mass=1, pose=(0.3, 0, 0))
    )
    model, data = robot.model, robot.data
    mujoco.mj_forward(model, data)
    own = np.flatnonzero(model.geom_bodyid == model.geom("tip").bodyid)
    table = int(np.flatnonzero(model.geom_bodyid == 0)[0])
    gap = min(mujoco.mj_geomDistance(model, data, each, table, 1.0, None) for each in own)
    rest = data.joint("pusher_z").qpos[0] - gap
    tips = TRUE.base.from_table(MARKS + np.array([0, 0, rest]))
    assert_true(fit_frames(cell, Touches(MARKS, tip=tips)).frames, "base", within=1e-5)
    if tool not in ("tip", "hook"):
        with pytest.raises(ungrasp.InvalidInput, match="centre of one ball"):
            fit_frames(cell, EXACT)


def test_each_frame_can_be_fitted_alone_and_the_others_stay():
    tip = fit_frames(BARE, Touches(flange=EXACT.flange[:5]))
    assert (list(tip.residuals), tip.frames.base) == (["tip"], None)
    cell = BARE.replace(frames=tip.frames)
    cell = cell.replace(frames=fit_frames(cell, Touches(MARKS, flange=EXACT.flange[4:])).frames)
    fit = fit_frames(cell, Touches(tip=TIPS, camera=SEEN), camera_frame="eye")
    assert_true(fit.frames, "tip", "base", "camera")
    assert fit.frames.camera.name == "eye"


def test_a_residual_is_where_the_error_is():
    fit = fit_frames(BARE, Touches(MARKS + np.outer([1, 0, 0, 0, 0], (0.001, 0, 0)), tip=TIPS))
    assert fit.residuals["base"].vectors[0] == pytest.approx((-0.0008, 0, 0), abs=1e-6)


def _slipped(points, row, by):
    return points + np.outer(np.arange(len(points)) == row, by)


def _pivot_slipped():
    flange = EXACT.flange[[0, 1, 2, 3, 4, 0]]
    flange[2, 0, 3] += 0.012
    return flange


LINE = np.outer(np.arange(4), (0.1, 0.05, 0)) + np.outer([0, 1, 0, 1], (0, 0.002, 0))
RAISED = _slipped(MARKS, 0, (0, 0, 0.1))
SWAPPED = EXACT.flange.copy()
SWAPPED[:, :3, :3] = Rotation.from_quat(
    Rotation.from_matrix(EXACT.flange[:, :3, :3].copy()).as_quat(), scalar_first=True
).as_matrix()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"table": LINE, "tip": TRUE.base.from_table(LINE)}, "in one line"),
        ({"table": MARKS[:2], "tip": TIPS[:2]}, "three different marks"),
        ({"table": MARKS[:, [1, 0]], "tip": TIPS}, "upside down.*--hanging"),
        ({"table": EXACT.table * (1, -1, 1), "flange": EXACT.flange}, "flange would be under"),
        ({"table": MARKS, "camera": SEEN * (1, -1, 1)}, "camera would be 0.70 m under"),
        ({"table": RAISED * (-1, 1, 1), "tip": TRUE.base.from_table(RAISED)}, "mirror image"),
        ({"table": MARKS * 1000, "tip": TIPS * 1000}, "in millimetres"),
        ({"table": MARKS, "tip": TIPS / 1000}, "1000 times"),
        ({"table": MARKS / 0.0254, "tip": TIPS}, "inches"),
        ({"table": MARKS, "camera": SEEN * 1.04}, "1.040 times"),
        ({"table": _slipped(MARKS, 3, (0.01, 0, 0)), "tip": TIPS}, "row 3 is 10.0 mm"),
        ({"table": _slipped(MARKS, 1, (0.3, 0.1, 0)), "tip": TIPS}, "row 1 is 316.2 mm"),
        (
            {"table": _slipped(MARKS, 4, (0, 0, 0.006)), "tip": TIPS},
            "one of row 1, row 4 is about 6.0",
        ),
        ({"table": _slipped(MARKS, 4, (0, 0, 0.02))[1:], "tip": TIPS[1:]}, "row 3 is 20.0 mm"),
        ({"table": MARKS[[0, 2, 1, 3, 4]], "tip": TIPS}, "no one point"),
        (
            {
                "table": EXACT.table + np.outer(np.arange(9) < 5, (0.02, 0, 0)),
                "flange": EXACT.flange,
            },
            "the mark of row 0 is 20.0 mm",
        ),
        ({"flange": _pivot_slipped()}, "tip: row 2 is 12.0 mm"),
        ({"flange": EXACT.flange[[0, 1, 3]]}, "two different axes"),
        ({"flange": SWAPPED[:5]}, "rotation's order"),
        ({"table": MARKS, "flange": EXACT.flange[4:]}, "give frames.tip"),
        ({"camera": SEEN}, "needs its table coordinates"),
        ({"tip": TIPS}, "nothing can be fitted"),
        ({"table": MARKS[:4], "tip": TIPS}, "has shape"),
    ],
)
def test_what_is_open_or_wrong_is_refused(keys, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        fit_frames(BARE, Touches(**keys))


def test_a_robot_may_hang_from_above():
    above = ungrasp.Transform(name="base", position=(0, 0.1, 1), roll_pitch_yaw=(np.pi, 0, 0.3))
    tips = above.from_table(MARKS + np.array([0, 0, 0.005]))
    flange = np.linalg.inv(above.matrix) @ TRUE.base.matrix @ EXACT.flange
    for fit in (
        fit_frames(BARE, Touches(MARKS, tip=tips), hanging=True),
        fit_frames(BARE, Touches(EXACT.table, flange=flange)),
    ):
        assert fit.frames.base.matrix == pytest.approx(above.matrix, abs=2e-6)


def test_a_spreadsheets_table_with_any_spelling_of_a_rotation(write):
    turns, at = Rotation.from_matrix(EXACT.flange[:, :3, :3].copy()), EXACT.flange[:, :3, 3]
    for names, numbers in [
        ("qw,qx,qy,qz", turns.as_quat(scalar_first=True)),
        ("Roll (deg),Pitch (deg),Yaw (deg)", turns.as_euler("xyz", degrees=True)),
        ("rotvec_x,rotvec_y,rotvec_z", turns.as_rotvec()),
    ]:
        header = f"Table X [mm],Table Y [mm],flange_x_mm,flange_y_mm,flange_z_mm,{names}"
        text = table_of(header, 1000 * EXACT.table[:, :2], 1000 * at, numbers, separator=";")
        text = "\ufeffCell 2, 4 May\n\n" + text.replace(".", ",")
        path = write(text.replace("\n", "\r\n"), "points.csv")
        assert_true(fit_frames(BARE, path).frames, "tip", "base")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y,z\n1,2,3\n", "needs a header"),
        ("table_x,table_y,tip_x,tip_y\n0,0,0,0\n", "lacks tip_z"),
        ("table_x,table_y,tip_x,tip_y,tip_z\n0,0,0,,0\n", "row 2, column tip_y"),
        ("table_x,table_y,tip_x,tip_y,tip_z\n0,0,450,0,0\n", r"row 2: .*tip_x \[mm\]"),
        ("flange_x,flange_y,flange_z\n0,0,0\n", "one rotation"),
        ("flange_x,flange_y,flange_z,roll,pitch,yaw\n0,0,0,180,0,0\n", r"roll \[deg\]"),
        ("flange_x,flange_y,flange_z,qx,qy,qz,qw\n0,0,0,0,0,0,0\n", "length of 1"),
    ],
)
def test_a_bad_table_is_named(write, text, words):
    with pytest.raises(ungrasp.InvalidInput, match=f"points.csv: .*{words}"):
        load_touches(write(text, "points.csv"))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.rstrip(),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "frames = { tip = [0, 0, 0.1] }  # a guess\n" + PLAIN,
        "frames.tip = [0, 0, 0.1]  # a guess\n" + PLAIN,
        '[frames.camera]  # old\nname = "optical"\nposition = [0, 0, 1]\n\n# Next\n' + PLAIN,
        '[frames]\nbase = { name = "b", position = [1, 0, 0] }  # old\n' + PLAIN,
        "[frames.base]\nname = 'base'  # UR\nposition = [\n  \"1 m\",  # x\n  0,\n  0,  # z\n]\n"
        f"roll_pitch_yaw = [0, 0, 0]  # level\n{PLAIN}[frames]\ntip = [0, 0, 0]  # later\n",
        f'[frames.base]\nname = "b"\nposition = [1, 0, 0]\n{PLAIN}'
        '[frames.camera]  # apart\nname = "c"\nposition = [0, 0, 1]\n',
    ],
)
def test_writing_loses_nothing(write, text):
    path = write(text)
    path.chmod(0o640)
    (link := path.with_name("link.toml")).symlink_to(path)
    save_frames(TRUE, link)
    after = path.read_bytes().decode()
    assert_true(ungrasp.load_scene(path, objects=False).frames, "tip", "base", "camera")
    assert all(line[line.index("#") :] in after for line in text.splitlines() if "#" in line)
    assert PLAIN.rstrip() in after.replace("\r\n", "\n")
    assert after.count("\r\n") == (after.count("\n") if "\r" in text else 0)
    assert after.startswith("\ufeff") == text.startswith("\ufeff")
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_scene_in_utf_16_stays_so(tmp_path, encoding):
    (path := tmp_path / "cell.toml").write_bytes(before := f"\ufeff{PLAIN}".encode(encoding))
    save_frames(TRUE, path)
    assert path.read_bytes().startswith(before)
    assert_true(ungrasp.load_scene(path, objects=False).frames, "tip", "base", "camera")


def test_the_command_writes_only_when_told_and_only_a_good_fit(command, write):
    scene, points = write(PLAIN), write(POINTS, "points.csv")
    assert "is unchanged" in command("frames", scene, points).out
    bad = table_of(
        "table_x,table_y,tip_x,tip_y,tip_z", _slipped(MARKS, 2, (0.02, 0, 0))[:, :2], TIPS
    )
    ran = command("frames", scene, write(bad, "bad.csv"), "--write")
    assert (ran.status, scene.read_text()) == (2, PLAIN)
    assert "bad.csv: base: row 4 is 20.0 mm" in ran.err
    ran = command("frames", scene, points, "--write", "--json", "--base-frame", "base_link")
    report = json.loads(ran.out)
    assert np.array(report["base"]["matrix"]) == pytest.approx(TRUE.base.matrix, abs=2e-6)
    assert len(report["residuals"]["base"]["points"]) == 5
    assert ungrasp.load_scene(scene, objects=False).frames.base.name == "base_link"


def test_the_guide(command, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(PLAIN, "cell.toml")
    write(blocks("docs/frames.md", "csv")[0], "points.csv")
    typed, shown = blocks("docs/frames.md", "console")[0].split("\n", 1)
    assert command(*shlex.split(typed)[2:]).out == shown
    assert blocks("docs/frames.md", "toml")[0] in Path("cell.toml").read_text()
    assert run("docs/frames.md")["start"].shape == (3,)
    assert command("frames", "cell.toml", "points.csv", "--plot", "fit.png").status == 0
    assert Path("fit.png").stat().st_size > 10_000
