import io
import json
import sys
from pathlib import Path

import pytest
from PIL import Image

import ungrasp.cli

DEMO = Path(ungrasp.cli.__file__).with_name("demo.toml").read_text()


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_demo_reaches_its_goal_and_saves_a_picture_over_nothing(command):
    Path("push.png").write_text("mine")
    ran = command("demo")
    assert ran.status == 0
    assert "stroke   1" in ran.out
    assert "reached the goal" in ran.out
    assert Path("push.png").read_text() == "mine"
    assert Path("push-2.png").read_bytes().startswith(b"\x89PNG")


def test_json_is_alone_on_standard_output(command, write):
    ran = command("push", write(DEMO.replace('"tee"', '"$x^$"')), "--json", "--plot", "run.svg")
    report = json.loads(ran.out)
    assert report["reached"]
    assert report["pose"] == pytest.approx((0.25, -0.04, 0), abs=0.035)
    assert len(report["history"]) == ran.err.count("stroke ")
    assert "<svg" in Path(report["picture"]).read_text()


def test_a_spent_budget_exits_1(command, write):
    ran = command("push", write(DEMO), "--max-strokes", 1)
    assert ran.status == 1
    assert "Not reached: the budget" in ran.out


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ('"400 g"', '"40 kg"', 3, "max_force"),
        ("bounds =", "# bounds =", 2, "scene.toml: table.bounds"),
    ],
)
def test_refusals_have_their_own_status(command, write, old, new, status, words):
    ran = command("push", write(DEMO.replace(old, new)))
    assert ran.status == status
    assert words in ran.err
    assert not Path("push.png").exists()


def test_a_robot_of_ones_own(command, write, monkeypatch):
    monkeypatch.setattr("sys.path", sys.path.copy())
    write("import ungrasp\nconnect = lambda scene: ungrasp.SimulatedRobot(scene)", "my_cell.py")
    ran = command("push", write(DEMO), "--robot", "my_cell:connect")
    assert ran.status == 0
    assert "simulated" not in ran.out
    for name in ("ur5", "no_such_module:connect", "my_cell:nothing", "os:getcwd"):
        ran = command("push", "scene.toml", "--robot", name)
        assert (ran.status, "--robot" in ran.err) == (2, True)


def test_a_plan_is_printed_drawn_and_saved_with_no_robot(command, write):
    ran = command("push", write(DEMO), "--plan-only", "--save", "plan.json", "--robot", "a:b")
    plan = ungrasp.load_plan("plan.json")
    assert ran.status == 0
    assert f"Planned {len(plan.strokes)} strokes" in ran.out
    assert Path("push.png").exists()
    report = json.loads(command("push", "scene.toml", "--plan-only", "--json").out)
    assert report["steps"] == plan.as_dict()["steps"]


def test_a_plan_is_saved_over_no_other_file(command, write):
    write('{"mine": 1}', "part.fit.json")
    assert command("push", write(DEMO), "--plan-only", "--save", "part.fit.json").status == 2
    assert Path("part.fit.json").read_text() == '{"mine": 1}'


def test_a_run_in_mujoco_is_logged_and_animated(command, write):
    ran = command(
        "push", write(DEMO), "--robot", "mujoco", "--log", "a.csv", "--animation", "a.gif"
    )
    assert ran.status == 0
    assert len(ungrasp.load_log("a.csv").poses) == ran.out.count("\nstroke ") + 1
    with Image.open("a.gif") as animation:
        assert animation.n_frames > 50


def test_hovering_asks_before_each_stroke(command, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\ny\nn\n"))
    ran = command("push", write(DEMO), "--hover", "--step", "--json")
    report = json.loads(ran.out)
    assert (ran.status, report["reason"]) == (1, "a stroke was not confirmed")
    assert [step["stroke"]["height"] > 0.065 for step in report["history"]] == [True, True]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--plan-only", "--hover"], "moves no robot"),
        (["--save", "a.json"], "--plan-only"),
        (["--plan-only", "--save", "log.csv"], ".json"),
        (["--hover", "--max-strokes", "3"], "is for a run"),
        (["--animation", "a.mp4"], ".gif"),
        (["--plot", "scene.toml/a.png"], "cannot be saved"),
        (["--plot", "a.png", "--log", "a.png"], "of its own"),
        (["--log", "scene.toml"], "one of the inputs"),
    ],
)
def test_options_that_cannot_work_are_refused_at_once(command, write, options, words):
    ran = command("push", write(DEMO), *options)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err
