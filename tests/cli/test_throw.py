import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.throwing import fitting
from ungrasp.throwing import MODELS, load_hand, load_throw, save_hand
from ungrasp.throwing.records import read_hand

EXAMPLE = (Path(__file__).parents[2] / "examples" / "throw.toml").read_text("utf-8")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_aim_and_then_predict_the_saved_path(command, write):
    room = '[plane]\norigin = [1, 2, 0]\nheading = "90 deg"\n'
    ran = command("throw", write(EXAMPLE + room), "--json", "--output", "hand.csv")
    aimed = json.loads(ran.out)
    assert aimed["hit_probability"] > 0.99
    assert aimed["landing"]["room"] == pytest.approx([1, 2.9, 0], abs=0.002)
    assert abs(aimed["landing"]["angle"]) == pytest.approx(np.pi, abs=0.02)
    assert Path("throw.png").read_bytes().startswith(b"\x89PNG")
    assert load_hand("hand.csv").poses.tolist() == aimed["hand"]["poses"]

    alone = EXAMPLE[: EXAMPLE.index("[limits]")] + '[hand]\npath = "hand.csv"\n'
    predicted = json.loads(command("throw", write(alone), "--json", "--compare").out)
    assert predicted["landing"]["x"] == pytest.approx(aimed["landing"]["x"])
    assert predicted["hit_probability"] is None
    assert list(predicted["models"]) == list(MODELS)
    assert predicted["saved"] == ["throw-2.png"]
    assert command("throw", write(alone), "--output", "hand.csv").status == 2


def test_a_grip_that_never_lets_go_is_reported(command, write):
    write("time,x,z,angle\n0,0,0.5,0\n1,0,0.5,0\n", "hand.csv")
    text = EXAMPLE.replace('"80 N", 0', "80, 70") + '[hand]\npath = "hand.csv"\nopen_at = 0.2\n'
    ran = command("throw", write(text), "--compare")
    assert ran.status == 0
    assert "In 100.0% of the draws, the grip never lets go" in ran.out
    assert "hits the target in 0.0%" in ran.out


def test_fit(command, write):
    measured = fitting.measure(18, 1)
    for n, hand in enumerate(fitting.HANDS):
        save_hand(f"hand{n}.csv", hand, open_at=0.0)
    rows = zip(measured.x * 1000, np.degrees(measured.angle), strict=True)
    rows = "".join(f"hand{n % 6}.csv,{x:.1f},-1,{angle:.1f}\n" for n, (x, angle) in enumerate(rows))
    file = write(EXAMPLE.replace('["30 mm", "50 mm"]', "0.06"))
    ran = command(
        "throw", file, "--fit", write("hand,x (mm),z,angle (deg)\n" + rows, "l.csv"), "--json"
    )
    found = json.loads(ran.out)
    assert found["delay"]["low"] < fitting.TRUTH["delay"] < found["delay"]["high"]
    assert "cannot separate" in command("throw", file, "--fit", "l.csv").out
    unclear = command("throw", file, "--fit", write("hand,x (mm),z,angle\n" + rows, "l.csv"))
    assert "angle (deg)" in unclear.err


@pytest.mark.parametrize("spelt", ['"20 m/s^2"', '"20 m/s²"', '"20000 mm/s2"', "20", '"20"'])
def test_units(write, spelt):
    text = EXAMPLE.replace('"20 m/s^2"', spelt).replace('"6 rad/s"', '"180 deg/s"')
    text = text.replace("[limits]", '[limits]\njerk = "500 m/s³"')
    setup = load_throw(write(text.replace("[body]", '[body]\ninertia = "13000 g cm^2"')))
    assert (setup.limits.acceleration, setup.limits.turn_rate) == pytest.approx((20, np.pi))
    assert setup.limits.jerk == 500
    assert setup.body.inertia == pytest.approx(1.3e-3)


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("jitter", "jiter", 2, "Did you mean 'jitter'"),
        ('"260 mm"', "260", 2, 'write "260 mm"'),
        ('"240 g"', "240", 2, "body.mass"),
        ('"20 m/s^2"', '"20 m/s"', 2, "limits.acceleration"),
        ('length = "260 mm"', "", 2, "needs a length"),
        ('length = "260 mm"', 'length = 0.26\nmesh = "a.stl"', 2, "both length and mesh"),
        ('forces = ["80 N", 0]', "", 2, "times and forces"),
        ("-0.6, 0.1, 0.3", "0.6, 0.1, 0.3", 2, "[limits] workspace"),
        ("[target]", '[hand]\npath = "none.csv"\n[target]', 2, "none.csv"),
        ('"50 ms"]', "50]", 2, "Is that in ms"),
        ('["30 mm", "50 mm"]', "[-0.1, 0.2]", 2, "outside the body"),
        ('offset = ["30 mm", "50 mm"]', "com = [0.04, 0.3]", 2, "outside the body"),
        ("[target]", "[hand]\ngap = 0.01\n[target]", 2, "gap is only for"),
        ("[target]", '[hand]\npath = "a.csv"\nplace = true\n[target]', 2, "both path and place"),
        ("[body]", "[body", 2, "not valid TOML"),
        pytest.param("x = 0.9", "x = " + "9" * 5000, 2, "not valid TOML", id="huge"),
        ("x = 0.9", "x = 4", 3, "as far as x = "),
    ],
)
def test_mistakes(command, write, old, new, status, words):
    ran = command("throw", write(EXAMPLE.replace(old, new)))
    assert (ran.status, ran.out) == (status, "")
    assert words in ran.err
    assert not list(Path().glob("*.png"))


def test_a_slip_on_the_way_is_predicted(command, write):
    write("time,x,z,angle\n0,0,0.5,0\n1,0,0.5,0\n", "hand.csv")
    text = EXAMPLE.replace('"80 N", 0', "8, 0") + '[hand]\npath = "hand.csv"\nopen_at = 0.5\n'
    found = json.loads(command("throw", write(text), "--json").out)
    assert found["phases"][0] == {"phase": "pivot", "time": pytest.approx(0, abs=1e-6)}
    assert "slips before the gripper opens" in found["notes"][0]


def test_placing_on_a_belt(command, write):
    belt = '[target]\nx = -0.3\nz = 0.12\nhalf_width = 0.02\nspeed = "0.3 m/s"\n'
    text = EXAMPLE[: EXAMPLE.index("[target]")] + belt + '[hand]\nplace = true\ngap = "5 mm"\n'
    found = json.loads(command("throw", write(text), "--json").out)
    assert (found["task"], found["hit_probability"]) == ("place", 1)
    assert found["impact"] == pytest.approx((2 * 9.81 * 0.005) ** 0.5, abs=0.02)


def test_an_unlikely_throw_is_not_reached(command, write):
    ran = command("throw", write(EXAMPLE.replace('"25 mm"', '"0.3 mm"')), "--output", "hand.csv")
    assert ran.status == 1
    assert "hits only" in ran.out
    assert Path("hand.csv").exists()


def test_a_saved_path_opens_whole():
    hand, open_at = read_hand(Path(__file__).parents[1] / "throwing" / "saved" / "hand.csv")
    assert open_at == 0.01
    assert hand.times == pytest.approx(np.arange(9) / 100)
    assert hand.at(0.045, 1) == pytest.approx((1.5, 1.0 - 9.81 * 0.045, 2.0))
