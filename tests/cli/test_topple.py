import json
from pathlib import Path

import pytest

SCENE = (Path(__file__).parents[2] / "examples" / "topple.toml").read_text()


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_example_is_laid_down_and_drawn(command, write):
    ran = command("topple", write(SCENE))
    assert ran.status == 0
    assert "'carton' lies with its -x face up" in ran.out
    assert "240 x 70 mm and 55 mm high" in ran.out
    assert Path("topple.png").read_bytes().startswith(b"\x89PNG")


def test_json_is_alone_on_standard_output(command, write):
    scene = write(SCENE.replace('"carton"', '"$x^$"').replace('"jar"', '"$y^$"'))
    ran = command("topple", scene, "--json", "--robot", "mujoco", "--plot", "run.svg")
    report = json.loads(ran.out)
    assert report["reached"]
    assert report["lying"]["height"] == pytest.approx(0.055)
    assert report["rests"][0]["up"] == pytest.approx(report["lying"]["up"])
    assert "<svg" in Path(report["picture"]).read_text()


def test_a_plan_needs_no_robot(command, write):
    ran = command("topple", write(SCENE), "--plan-only", "--json", "--robot", "no_such:thing")
    assert json.loads(ran.out)["stroke"]["height"] > 0.2


def test_a_part_that_slides_exits_1(command, write):
    write(
        "from ungrasp import SimulatedRobot\n"
        "def icy(scene):\n"
        "    return SimulatedRobot(scene.replace(table=scene.table.replace(friction=0.03)))\n",
        "rink.py",
    )
    ran = command("topple", write(SCENE), "--robot", "rink:icy")
    assert ran.status == 1
    assert "slid" in ran.out


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--object", "jar"], 3, "keep_still"),
        (["--face", "+y"], 3, "'carton' cannot be toppled"),
        (["--face", "up"], 2, "face"),
        (["--object", "tin"], 2, "must name one of"),
        (["--plot", "run.bmp"], 2, ".png"),
        (["--plan-only", "--step"], 2, "--step"),
    ],
)
def test_what_is_refused_leaves_no_picture(command, write, arguments, status, words):
    ran = command("topple", write(SCENE), *arguments)
    assert ran.status == status
    assert words in ran.err
    assert not Path("topple.png").exists()
