import json
from pathlib import Path

import pytest
import shapely
from PIL import Image

import ungrasp

STREWN = Path(__file__).parents[2] / "examples" / "tools" / "strewn.toml"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_gathers_and_shows_the_run(command):
    files = "--animation", "run.gif", "--report", "run.html"
    ran = command("gather", STREWN, "--into", "50mm,-100mm,250mm,100mm", "--json", *files)
    report = json.loads(ran.out)
    assert ran.status == 0
    for part in ungrasp.load_scene(STREWN).objects:
        outline = part.footprint.placed(report["poses"][part.name])
        assert shapely.box(0.05, -0.1, 0.25, 0.1).covers(outline)
    assert Path("gather.png").read_bytes().startswith(b"\x89PNG")
    assert Path("run.html").exists()
    with Image.open("run.gif") as animation:
        assert animation.n_frames > 10


@pytest.mark.parametrize("into", ["0.09,0,0.05", "[14 cm, 5 cm, 40 mm, -0.05]", "90 mm 0 50 mm"])
def test_a_region_may_be_typed_in_several_ways(command, into):
    ran = command("gather", STREWN, "--into", into, "--object", "part 1")
    assert ran.status == 0
    assert "Nothing was moved" in ran.out


@pytest.mark.parametrize("into", ["0,0", "0,0,0", "a,b,c", "0,0,0,1", "0,0,1 kg"])
def test_a_bad_region_names_its_option(command, into):
    ran = command("gather", STREWN, "--into", into)
    assert ran.status == 2
    assert "--into" in ran.err


def test_a_region_that_is_too_small_is_declined(command):
    assert command("gather", STREWN, "--into", "0,0,0.02").status == 3
