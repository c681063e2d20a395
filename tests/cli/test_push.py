import json
import sys
from pathlib import Path

import pytest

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
    ran = command("push", write(DEMO), "--robot", "my_cell:connect", "--plot", "scene.toml/a.png")
    assert ran.status == 0
    assert "simulated" not in ran.out
    assert "No picture was saved" in ran.err
    for name in ("arm", "no_such_module:connect", "my_cell:nothing"):
        ran = command("push", "scene.toml", "--robot", name)
        assert (ran.status, "--robot" in ran.err) == (2, True)
