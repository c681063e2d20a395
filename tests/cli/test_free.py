import json
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples" / "free"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("example", sorted(each.name for each in EXAMPLES.glob("*.toml")))
def test_every_example_ends_with_a_grasp(command, example):
    ran = command("free", EXAMPLES / example, "--json")
    report = json.loads(ran.out)
    assert ran.status == 0
    assert report["history"]
    assert {"object", "centre", "angle", "width"} <= report["grasp"].keys()
    assert Path(report["picture"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("example", ["pile", "card", "topple"])
def test_an_animation_shows_the_run(command, example):
    ran = command("free", EXAMPLES / f"{example}.toml", "--animation", "run.gif")
    assert "can be grasped" in ran.out
    with Image.open("run.gif") as animation:
        assert animation.n_frames > 10


def test_another_target_may_need_no_move(command):
    ran = command("free", EXAMPLES / "pile.toml", "--object", "puck", "--animation", "run.gif")
    assert ran.status == 0
    assert "'puck' can be grasped" in ran.out
    assert "Nothing was moved" in ran.out


def test_a_spent_budget_exits_1(command):
    ran = command("free", EXAMPLES / "wall.toml", "--max-strokes", 0, "--json")
    assert ran.status == 1
    assert json.loads(ran.out)["grasp"] is None


def test_a_card_with_a_bare_tip_exits_3(command, write):
    ran = command("free", write((EXAMPLES / "card.toml").read_text().replace('"pad"', '"tip"')))
    assert ran.status == 3
    assert "pad" in ran.err


@pytest.mark.parametrize(
    "arguments",
    [("--object", "nothing"), ("--plot", "run.bmp"), ("--animation", "a.mp4"), ("--robot", "?")],
)
def test_bad_input_exits_2_before_any_stroke(command, arguments):
    ran = command("free", EXAMPLES / "wall.toml", *arguments)
    assert ran.status == 2
    assert arguments[1] in ran.err
    assert "stroke" not in ran.out
