import json
import re
from pathlib import Path

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import random_pushes
from ungrasp.files.results import write_log

SCENE = """
[table]
friction = 0.3
bounds = [-0.4, -0.4, 0.4, 0.4]
[[objects]]
name = "../=box"
box = [0.08, 0.05]
height = 0.03
mass = 0.4
"""


@pytest.fixture(autouse=True)
def _files(write, tmp_path, monkeypatch):
    """A scene, and simulated pushes of which the one on line 5 is wrong."""
    monkeypatch.chdir(tmp_path)
    scene = ungrasp.load_scene(write(SCENE))
    truth = scene.replace(objects=[scene.object().replace(com=(0.005, -0.003))])
    poses, paths = random_pushes(scene, 25, length=0.05)
    ends = ungrasp.predict(truth, poses, paths)
    ends[3], ends[9] = ends[3] + 0.1, np.nan
    write_log("pushes.csv", ungrasp.Log.of(poses, paths, ends))


def test_it_reports_and_saves_a_fit_that_the_scene_can_name(command, write):
    status, out, _ = command("calibrate", "scene.toml", "pushes.csv")
    assert status == 0
    for words in ("to 24 pushes", "no measured end: 1", "pushes.csv, row 5:", "90% interval"):
        assert words in out
    assert Path("box.fit.png").stat().st_size > 10_000
    line = next(each for each in out.splitlines() if "fit = " in each)
    fit = ungrasp.load_scene(write(SCENE + line)).fit()
    assert fit.physics.centre == pytest.approx((0.005, -0.003), abs=3e-4)


def test_predict_says_what_the_fit_gains_and_when_it_is_stale(command, write):
    bare, log = ungrasp.load_scene("scene.toml"), ungrasp.load_log("pushes.csv")
    ungrasp.save_fit(ungrasp.calibrate(bare, log), "box.fit.json")
    write(SCENE + 'fit = "box.fit.json"')
    report = json.loads(command("predict", "scene.toml", "pushes.csv", "--json").out)
    before = 1000 * np.nanmean(ungrasp.replay(bare, log).errors[:, 0])
    assert report["without_fit"]["error_mm"]["mean"] == pytest.approx(before)
    assert "calibrate again" not in command("predict", "scene.toml", "pushes.csv").out
    write_log("later.csv", log.replace(ends=ungrasp.predict(bare, log.poses, log.paths) + 1e-4))
    assert "calibrate again" in command("predict", "scene.toml", "later.csv").out


def test_the_line_to_add_is_relative_to_the_scene_file(command):
    Path("cell").mkdir()
    scene = Path("scene.toml").rename("cell/scene.toml")
    out = command("calibrate", scene, "pushes.csv").out
    scene.write_text(SCENE + next(each for each in out.splitlines() if "fit = " in each))
    assert ungrasp.load_scene(scene).fit().pushes == 24


def test_objects_with_like_names_keep_their_own_fits(command, write):
    write(SCENE + SCENE[SCENE.index("[[objects]]") :].replace("../=box", "box"))
    log = ungrasp.load_log("pushes.csv").select(slice(10, 20))
    write_log("both.csv", log.replace(objects=np.array(["../=box", "box"] * 5, object)))
    fits = json.loads(command("calibrate", "scene.toml", "both.csv", "--overwrite", "--json").out)
    assert [ungrasp.load_fit(each["file"]).object for each in fits["fits"]] == ["../=box", "box"]


def test_a_fit_that_cannot_be_saved_is_refused_before_the_robot_moves(command):
    options = "--suggest", 2, "--robot", "sim", "--output", "scene.toml/fit.json"
    status, _, err = command("calibrate", "scene.toml", *options)
    assert (status, Path("box.csv").exists()) == (2, False)
    assert "cannot be saved" in err


def test_no_file_is_replaced_unasked(command, write):
    mine = write("mine", "box.fit.json")
    write(SCENE + 'fit = "box.fit.json"')
    report = json.loads(command("calibrate", "scene.toml", "pushes.csv", "--json").out)
    (fit,) = report["fits"]
    assert fit["file"] != mine.name
    assert fit["errors"]["after"]["error_mm"] < fit["errors"]["before"]["error_mm"]
    assert fit["distrusted"][0]["row"] == 5
    status, _, err = command("calibrate", "scene.toml", "pushes.csv", "--output", mine.name)
    assert (status, mine.read_text()) == (2, "mine")
    assert "--overwrite" in err


def test_overwriting_spares_a_picture_of_the_users(command, write):
    mine = write("mine", "box.fit.png")
    status, out, _ = command("calibrate", "scene.toml", "pushes.csv", "--overwrite")
    assert (status, mine.read_text()) == (0, "mine")
    assert "box.fit-2.png" in out


def test_the_pushes_that_were_read_can_be_saved_with_their_object(command):
    assert command("calibrate", "scene.toml", "pushes.csv", "--log", "copy.csv").status == 0
    assert ungrasp.load_log("copy.csv").objects.tolist() == ["../=box"] * 25


def test_suggestions(command):
    pushes = json.loads(command("calibrate", "scene.toml", "--suggest", 4, "--json").out)[
        "suggested"
    ]
    assert np.shape(pushes["paths"]) == (4, 2, 2)
    assert pushes["height"] == pytest.approx(0.007)


def test_a_robot_makes_pushes_that_are_logged_and_fitted(command):
    status, out, err = command("calibrate", "scene.toml", "--suggest", 8, "--robot", "sim")
    assert status == 0
    assert "box.csv" in err  # said first, so that it is known even if the fit is declined
    assert "simulated" in out
    assert ungrasp.load_fit("box.fit.json").pushes == len(ungrasp.load_log("box.csv")) >= 8


def test_a_robot_that_stops_keeps_its_log(command, write):
    write(
        "import ungrasp\n"
        "class Tired(ungrasp.SimulatedRobot):\n"
        "    made = 0\n"
        "    def push(self, stroke):\n"
        "        self.made += 1\n"
        "        tired = ungrasp.Stopped((0, 0), 'tired')\n"
        "        return tired if self.made > 2 else super().push(stroke)\n",
        "tired_cell.py",
    )
    status, out, _ = command(
        "calibrate", "scene.toml", "--suggest", 8, "--robot", "tired_cell:Tired"
    )
    assert status == 1
    assert "stopped early: tired" in out
    assert len(ungrasp.load_log("box.csv")) == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "give one or more logs"),
        (("pushes.csv", "--robot", "sim"), "needs --suggest"),
        (("pushes.csv", "--output", "fit.pkl"), "ends in .json"),
        (("pushes.csv", "--log", "pushes.csv", "--overwrite"), "one of the inputs"),
        (("pushes.csv", "--object", "lid"), "must name one of"),
        (("--suggest", 3, "--output", "a.json"), "nothing to save"),
        (("absent.h5",), "No such file"),
    ],
)
def test_a_mistake_is_named(command, arguments, words):
    status, _, err = command("calibrate", "scene.toml", *arguments)
    assert status == 2
    assert words in err


def test_the_guide(write):
    def blocks(page, language):
        text = (Path(__file__).parents[2] / page).read_text("utf-8")
        return re.findall(rf"```{language}\n(.*?)```", text, re.S)

    write(blocks("README.md", "toml")[0], "box.toml")
    exec("".join(blocks("docs/calibrating.md", "python")), names := {})
    end = ungrasp.predict(names["fitted"], (0, 0, 0), names["push"])
    assert (names["low"] < end).all()
    assert (end < names["high"]).all()


def test_an_interrupted_robot_keeps_its_log_and_names_its_stroke(command, write):
    driver = """import ungrasp
class Arm(ungrasp.SimulatedRobot):
    left = 3
    def push(self, stroke):
        self.left -= 1
        if self.left < 0:
            raise KeyboardInterrupt
        return super().push(stroke)
"""
    write(driver, "tiring_arm.py")
    options = "--suggest", 10, "--robot", "tiring_arm:Arm", "--log", "kept.csv"
    status, _, err = command("calibrate", "scene.toml", *options)
    assert status == 130
    assert re.search("Stroke 4, .* was under way", err)
    assert len(ungrasp.load_log("kept.csv").poses) == 3
