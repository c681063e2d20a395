import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import ungrasp
from benchmarks.datasets import mit_logs, mit_scene_text

TABLE = "[table]\nfriction = 0.3\n"
BOX = '[[objects]]\nname = "box"\nbox = [0.08, 0.05]\nheight = 0.03\nmass = 0.4\n'
LID = '[[objects]]\nname = "lid"\ndisc = 0.02\nheight = 0.03\nmass = 0.1\n'
HEADER = "x0,y0,theta0,pusher_x0,pusher_y0,pusher_x1,pusher_y1"
# Through the centre to x = 0, so each object ends a pusher's radius ahead of that.
PUSH, BOX_END, LID_END = "0,0,0,-0.06,0,0,0", [0.045, 0, 0], [0.025, 0, 0]
ONE = f"{HEADER}\n{PUSH}\n"
MEASURED = f"""\
{HEADER},x1,y1,theta1
{PUSH},0.048,0.004,{2 * np.pi - np.radians(2)}
0,0,0,-0.06,0.1,0,0.1,0.001,0,0

0,0,0,-0.044,0,0,0,0.045,0,{np.radians(10)}
0,0,0,-0.06,0.01,0,0.01,,,
"""


@pytest.fixture
def predict(command, write):
    def run(scene, logs, *options):
        logs = logs if isinstance(logs, dict) else {"log.csv": logs}
        files = [write(text, name) for name, text in logs.items()]
        return command("predict", write(TABLE + scene), *files, *options)

    return run


def poses(ran):
    assert ran.status == 0, ran.err
    return json.loads(ran.out)["poses"]


def test_json_has_the_librarys_poses_and_the_errors(predict, tmp_path):
    report = json.loads(predict(BOX, MEASURED, "--json").out)
    scene, log = ungrasp.load_scene(tmp_path / "scene.toml"), ungrasp.load_log(tmp_path / "log.csv")
    assert_array_equal(report["poses"], ungrasp.predict(scene, log.poses, log.paths))
    rows, overall = report["rows"], report["overall"]
    assert rows["row"] == [2, 3, 5, 6]
    assert rows["error_mm"] == pytest.approx([5, 1, 0, None], abs=0.01)
    assert rows["error_deg"] == pytest.approx([2, 0, 10, None], abs=0.01)
    assert rows["missed"] == [False, True, False, False]
    assert rows["overlapped"] == [False, False, True, False]
    assert [overall[key] for key in ("pushes", "measured", "overlapped", "missed")] == [4, 3, 1, 1]
    assert overall["error_mm"] == pytest.approx({"mean": 2, "median": 1, "p90": 4.2}, abs=0.01)


def test_text_has_each_row_and_ends_with_the_errors(predict):
    status, out, _ = predict(BOX, MEASURED)
    assert status == 0
    assert re.search(r"\n +3 +box +0\.000000 +0\.000000 +0\.000000 +1\.00 +0\.00 +missed\n", out)
    assert "4 pushes: 1 started overlapping the object, 1 missed it." in out
    assert out.splitlines()[-1].split() == ["angle", "[deg]", "4.00", "2.00", "8.40"]


def test_a_log_without_ends_gets_no_errors(predict):
    assert "error" not in predict(BOX, ONE).out.split("\n", 1)[1].lower()
    assert json.loads(predict(BOX, ONE, "--json").out)["overall"]["error_mm"] is None


def test_a_terminal_gets_a_glimpse_of_many_rows_and_a_pipe_gets_all(predict, monkeypatch):
    log = HEADER + f"\n{PUSH}" * 300
    assert predict(BOX, log).out.count("  box  ") == 300
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = predict(BOX, log).out
    assert out.count("  box  ") == 10
    assert "290 more" in out


def test_a_curved_path_is_followed(predict, tmp_path):
    curve = [[-0.06, 0], [-0.02, 0.005], [0, 0.02]]
    ran = predict(BOX, f'{HEADER},path\n0,0,0,,,,,"{curve}"\n{PUSH},', "--json")
    expected = ungrasp.predict(ungrasp.load_scene(tmp_path / "scene.toml"), [0, 0, 0], curve)
    assert_allclose(poses(ran), [expected, BOX_END], atol=1e-5)


def test_the_object_column_picks_for_each_row_and_the_option_filters(predict):
    log = f"{HEADER},object\n{PUSH},lid\n{PUSH},box\n{PUSH},lid"
    scene = BOX + LID + '[task]\ntarget = "box"'
    assert_allclose(poses(predict(scene, log, "--json")), [LID_END, BOX_END, LID_END], atol=1e-5)
    assert_allclose(poses(predict(scene, log, "--object", "box", "--json")), [BOX_END], atol=1e-5)
    assert "push another object: 2" in predict(scene, log, "--object", "box").out


def test_the_files_name_picks_the_object_unless_the_option_does(predict):
    logs = {"abs_lid.csv": ONE, "Box-2 boxed.csv": ONE}
    assert_allclose(poses(predict(BOX + LID, logs, "--json")), [LID_END, BOX_END], atol=1e-5)
    assert "taken from the file's name" in predict(BOX + LID, logs).out
    ran = predict(BOX + LID, logs, "--object", "lid", "--json")
    assert_allclose(poses(ran), [LID_END, LID_END], atol=1e-5)


@pytest.mark.parametrize(
    ("logs", "options", "words"),
    [
        ({"boxes.csv": ONE}, [], r"boxes\.csv: row 2.*none of 'box', 'lid'.*--object"),
        ({"box_lid.csv": ONE}, [], "more than one"),
        (ONE, ["--object", "cup"], "'cup': must name one of 'box', 'lid'"),
        (f"{HEADER},object\n{PUSH},box\n{PUSH},cup", [], "row 3, column object = 'cup'"),
        (f"{HEADER},object\n{PUSH},box", ["--object", "lid"], "no row for 'lid'"),
        (ONE.replace("-0.06", "-60"), [], r"log\.csv: row 2.*millimetres"),
        (ONE, ["--plot", "picture.txt"], r"\.png"),
        (ONE, ["--output", "results.xlsx"], r"\.csv"),
    ],
)
def test_a_mistake_gets_status_2_and_no_output(logs, options, words, predict):
    status, out, err = predict(BOX + LID, logs, *options)
    assert (status, out) == (2, "")
    assert re.search(words, err)


def test_a_jam_against_an_obstacle_is_reported(predict):
    wall = "[[obstacles]]\nbox = [0.01, 0.1]\nat = [0.07, 0]\nheight = 0.1\n"
    status, out, _ = predict(BOX + wall, f"{HEADER}\n0,0,0,-0.06,0,-0.04,0\n\n{PUSH}")
    assert status == 0
    assert re.search(r"4  box +0\.025000 .* jammed", out)
    assert "1 jammed." in out


def test_leaving_the_table_is_reported(predict):
    assert "1 left the table" in predict("bounds = [-0.1, -0.1, 0.04, 0.1]\n" + BOX, ONE).out


def test_each_rows_height_cuts_a_mesh(predict, tmp_path):
    tiers = [[[-0.04, -0.04, 0], [0.04, 0.04, 0.02]], [[-0.02, -0.02, 0], [0.02, 0.02, 0.04]]]
    cake = trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in tiers])
    cake.export(tmp_path / "cake.stl")
    scene = '[[objects]]\nname = "cake"\nmesh = "cake.stl"\nmass = 1\n'
    log = f"{HEADER},height\n{PUSH},0.03\n{PUSH},\n"
    assert_allclose(poses(predict(scene, log, "--json")), [LID_END, BOX_END], atol=1e-5)
    status, _, err = predict(scene, log + f"{PUSH},0.05")
    assert status == 2
    assert re.search(r"row 4: height = 0\.05: passes over", err)


def test_a_mesh_under_the_lowest_contact_is_predicted_as_a_box_is(predict, tmp_path):
    trimesh.creation.box([0.08, 0.08, 0.004]).export(tmp_path / "sheet.stl")
    scene = '[[objects]]\nname = "sheet"\nmesh = "sheet.stl"\nmass = 1\n'
    assert_allclose(poses(predict(scene, f"{HEADER}\n{PUSH}", "--json")), [BOX_END], atol=1e-5)


@pytest.mark.parametrize("name", ["=1+1", " @A1", "-[red]$x^$[/]"])
def test_a_name_stays_text(name, predict, tmp_path):
    files = "--output", tmp_path / "new" / "out.csv", "--plot", tmp_path / "plot.svg"
    ran = predict(BOX.replace('"box"', f'"{name}"'), {"\x1b[2J.csv": ONE}, *files)
    assert name in ran.out
    assert "\x1b" not in ran.out
    with files[1].open(encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert (row["object"], row["measured_x1"], row["error_mm"]) == (f"'{name}", "", "")
    assert float(row["predicted_x1"]) == pytest.approx(0.045, abs=1e-5)
    assert name in files[3].read_text(encoding="utf-8")


def test_a_name_that_the_output_cannot_encode_is_escaped(predict):
    sys.stdout.reconfigure(encoding="ascii")
    assert r"b\xf6x" in predict(BOX.replace('"box"', '"böx"'), ONE).out


def test_an_input_is_never_overwritten(predict, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    status, _, err = predict(BOX, MEASURED, "--output", tmp_path / "link" / "log.csv")
    assert (status, (tmp_path / "log.csv").read_text()) == (2, MEASURED)
    assert "one of the inputs" in err


def test_the_plot_shows_the_errors(predict, tmp_path):
    predict(BOX, MEASURED, "--plot", tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert "Predicted against measured: 3 pushes" in drawn
    assert "Position error: mean 2.00 mm" in drawn


def test_the_manuals_example_prints_what_it_shows(command, write, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "logs.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))
    monkeypatch.chdir(write(blocks["csv"], "pushes.csv").parent)
    write(TABLE + BOX.replace('"box"', '"part"'))
    typed, shown = blocks["console"].split("\n", 1)
    out = command(*typed.split()[2:]).out
    number = r"-?\d+\.\d+"
    assert re.sub(number, "", out).split() == re.sub(number, "", shown).split()
    assert_allclose(*(np.array(re.findall(number, text), float) for text in (out, shown)), atol=0.2)
    exec(blocks["python"], {})


def test_help_loads_no_numpy():
    code = "import sys, ungrasp.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_all_the_measured_pushes_in_one_command(data, command, write):
    report = json.loads(command("predict", write(mit_scene_text()), *mit_logs(), "--json").out)
    assert all(log["log"].endswith(f"_{log['object_from_name']}.csv") for log in report["logs"])
    assert report["overall"]["measured"] == 8164
    assert report["overall"]["error_mm"]["mean"] < 4.15
    assert report["overall"]["error_deg"]["mean"] < 5.25
