import errno
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import pytest

from ungrasp import InvalidInput
from ungrasp.files import outputs
from ungrasp.files.access import replacing

ROOT = Path(__file__).parents[2]
SCENE = 'table = {friction = 0.3}\nobjects = [{name = "a", disc = 0.03, height = 0.02, mass = 1}]'


def put(path, text):
    with replacing(path) as scratch:
        scratch.write_text(text)


def test_threads_each_save_a_whole_file(tmp_path):
    texts = [letter * 100_000 for letter in "abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, [tmp_path / "a.txt"] * 8, texts))
    assert [each.read_text() in texts for each in tmp_path.iterdir()] == [True]


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path, write):
    real, link = write("old", "real.txt"), tmp_path / "link.txt"
    real.chmod(0o600)
    link.symlink_to(real)
    put(link, "new")
    assert (link.is_symlink(), real.read_text()) == (True, "new")
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_new_file_with_the_longest_name_has_the_usual_permissions(tmp_path, write):
    put(path := tmp_path / "new" / ("n" * 251 + ".txt"), "text")
    assert path.stat().st_mode == write("", "usual.txt").stat().st_mode


@pytest.mark.parametrize("name", ["n" * 300, "a\0b", "", "scene.toml/a.txt"])
def test_a_name_that_cannot_be_written_is_refused(name, tmp_path, write):
    write("mine")
    with pytest.raises(InvalidInput):
        put(tmp_path / name, "text")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_a_disk_that_fills_as_it_is_flushed_loses_nothing(tmp_path, write, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InvalidInput, match=r"a\.txt: No space"):
        put(write("old", "a.txt"), "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_standard_output_is_written_and_not_replaced(tmp_path):
    code = (
        "from ungrasp.files.access import replacing\nprint(1, flush=True)\n"
        "with replacing('/dev/stdout') as scratch: scratch.write_text('2')\nprint(3)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n23\n"
    with (tmp_path / "out").open("w") as file:
        subprocess.check_call([sys.executable, "-c", code], stdout=file)
    assert (tmp_path / "out").read_text() == "1\n23\n"


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf", "a.html"])
def test_a_result_replaces_only_its_like(name, command, write):
    path = write("mine", name)
    line = "check", write(SCENE), "--direction", 0, "--report" if "html" in name else "--plot", path
    assert "that ungrasp saved" in command(*line).err
    assert path.read_text() == "mine"
    path.write_text("")
    assert [command(*line).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        (outputs.ANIMATION, "demo --animation a.gif"),
        (outputs.TRAJECTORY, "trajectory demo.toml --output a.csv"),
        (outputs.PREDICTIONS, "predict scene.toml log.csv --output a.csv"),
        (outputs.HAND, "throw throw.toml --output a.csv"),
        (outputs.TRAJECTORY, "throw throw.toml --trajectory a.json"),
    ],
)
def test_so_does_every_other_commands(kind, line, command, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "throw.toml", tmp_path)
    shutil.copy(ROOT / "src" / "ungrasp" / "cli" / "demo.toml", tmp_path)
    write(SCENE)
    header = "x0,y0,theta0,pusher_x0,pusher_y0,pusher_x1,pusher_y1,x1,y1,theta1"
    write(f"{header}\n0,0,0,-.04,0,0,0,.035,0,0\n", "log.csv")
    path = write("mine", line.split()[-1])
    assert "that ungrasp saved" in command(*line.split()).err
    assert path.read_text() == "mine"
    path.unlink()
    assert command(*line.split()).status == 0
    kind.check(path)


def test_the_version_and_the_whole_summaries_are_printed(command):
    assert command("--version").out == f"ungrasp {version('ungrasp')}\n"
    assert "..." not in command("--help").out.partition("Commands:")[2]
