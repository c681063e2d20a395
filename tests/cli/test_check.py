import json
import math
import subprocess
import sys

import pytest
import trimesh
from matplotlib.image import imread

SCENE = """
[table]
friction = [0.2, 0.4]

[[objects]]
name = "carton"
box = ["80 mm", "50 mm"]
height = 0.3
mass = 0.4
com = [0.01, 0]
"""
OTHERS = """
[[objects]]
name = "$stool^"
disc = 0.1
feet = [[0.04, 0], [-0.02, 0.035], [-0.02, -0.035]]
height = 0.2
mass = 1

[[objects]]
name = "cone"
mesh = "cone.stl"
mass = 0.2
"""


@pytest.fixture
def report(command, write):
    def run(*options):
        ran = command("check", write(SCENE), "--json", *options)
        assert (ran.status, ran.err) == (0, "")
        return json.loads(ran.out, parse_constant=pytest.fail)

    return run


@pytest.fixture
def several(write, tmp_path):
    trimesh.creation.cone(0.03, 0.2).export(tmp_path / "cone.stl")
    return write(SCENE + OTHERS)


def test_the_heights_for_one_force(report):
    answer = report("--direction", 0, "--height", 0.05)
    expected = {
        "verdict": "slides",
        "slides_below": pytest.approx(0.03 / 0.4),
        "tips_above": pytest.approx(0.03 / 0.2),
        "safe_height": pytest.approx(0.03 / 0.4 / 1.5),
        "topple_above": pytest.approx(0.03 / 0.2 + 0.05 * 0.3),
    }
    assert {key: answer[key] for key in expected} == expected
    assert "directions" not in answer


@pytest.mark.parametrize(
    ("height", "pitch", "verdict"),
    [
        (0.05, 0, "slides"),
        (0.1, 0, "undecided"),
        (0.2, 0, "tips"),
        (0.9, 0, "tips"),
        (0.05, 1.5, "jams"),
    ],
)
def test_every_verdict_exits_with_0(report, height, pitch, verdict):
    assert report("--direction", 0, "--height", height, "--pitch", pitch)["verdict"] == verdict


def test_what_is_infinite_is_null(report):
    answer = report("--direction", 0, "--pitch", 1.5)
    assert (answer["topple_above"], answer["force"]) == (None, [None, None])


def test_options_take_negative_numbers_and_units(report):
    spelt = report("--direction", "-180 deg", "--height", "20 mm", "--pitch", "-30deg")
    bare = report("--direction", -math.pi, "--height", "2e-2", "--pitch", math.radians(-30))
    assert spelt == bare
    assert bare["slides_below"] == pytest.approx(0.05 / 0.4 - 0.03 * math.tan(math.pi / 6))


def test_with_no_direction_it_answers_for_the_worst_and_lists_each(report):
    answer = report()
    assert (answer["direction"], answer["height"]) == pytest.approx((math.pi / 2, 0.007))
    assert answer["slides_below"] == pytest.approx(0.025 / 0.4)
    assert len(answer["directions"]) == 360
    assert answer["directions"][180]["slides_below"] == pytest.approx(0.05 / 0.4)
    assert answer["directions"][90].items() <= answer.items()


def test_the_words(command, write):
    ran = command("check", write(SCENE))
    assert ran.status == 0
    assert ran.out.startswith("'carton' slides in every direction")
    assert "Go ahead: push at 7 mm" in ran.out


def test_several_objects_need_a_name(command, several):
    ran = command("check", several)
    assert ran.status == 2
    assert "'carton', '$stool^', 'cone'" in ran.err
    assert (
        json.loads(command("check", several, "--object", "cone", "--json").out)["object"] == "cone"
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--height", "nan"], "--height = 'nan'"),
        (["--height", "-0.01"], "height = -0.01: must be 0 or more"),
        (["--height", "30"], "height = 30.0: must be in metres"),
        (["--direction", "3 mm"], "use one such as rad or deg"),
        (["--pitch", "30"], "pitch = 30.0: must be in radians"),
        (["--plot", "picture.doc"], "must end in .png"),
    ],
)
def test_a_mistake_exits_with_2(command, write, options, words):
    ran = command("check", write(SCENE), *options)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err


@pytest.mark.parametrize(
    "options",
    [
        ["carton"],
        ["carton", "--pitch", 1.5],
        ["carton", "--direction", 0, "--pitch", 1.3],
        ["$stool^", "--direction", 0, "--pitch", 1],
        ["cone", "--direction", 1, "--height", 0.1],
    ],
)
def test_a_picture_leaves_the_json_alone(command, several, tmp_path, options):
    plain = command("check", several, "--json", "--object", *options)
    drawn = command("check", several, "--json", "--object", *options, "--plot", tmp_path / "a.png")
    assert drawn == plain
    assert imread(tmp_path / "a.png")[..., :3].std() > 0.05


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy"}),
        (["check", "scene.toml"], {"numba", "scipy", "matplotlib", "trimesh"}),
    ],
)
def test_it_loads_only_what_it_needs(write, tmp_path, arguments, unwanted):
    write(SCENE)
    command = [sys.executable, "-X", "importtime", "-m", "ungrasp", *arguments]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & unwanted


@pytest.mark.parametrize("aim", [[], ["--direction", "0", "--pitch", "-0.2"]])
@pytest.mark.parametrize(("friction", "slides_below"), [("0", None), ("[0, 0.4]", 0.1)])
def test_with_no_friction_heights_are_infinite(command, write, aim, friction, slides_below):
    part = 'name = "a"\nbox = [0.08, 0.08]\nheight = 0.3\nmass = 1\nmay_topple = true'
    scene = write(f"[table]\nfriction = {friction}\n[[objects]]\n{part}")
    report = json.loads(command("check", scene, *aim, "--json").out)
    assert (report["verdict"], report["tips_above"]) == ("slides", None)
    assert report["slides_below"] == pytest.approx(slides_below, abs=0.01)
    ran = command("check", scene, *aim, "--plot", scene.with_suffix(".png"))
    assert ran.status == 0
    assert "inf" not in ran.out.replace(str(scene.parent), "")
