"""The manual's examples run."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ungrasp

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.fixture(autouse=True)
def _with_the_first_scene(write, tmp_path, monkeypatch):
    write(blocks("README.md", "toml")[0], "box.toml")
    monkeypatch.chdir(tmp_path)


def run(page, **names):
    for block in blocks(page, "python"):
        exec(block, names)
    return names


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/getting-started.md",
        "docs/mechanics.md",
        "docs/pushing-to-a-pose.md",
        "docs/calibrating.md",
        "docs/making-it-graspable.md",
        "docs/pulling-and-seating.md",
        "docs/toppling.md",
        "docs/throwing.md",
    ],
)
def test_a_pages_commands(page, command, write, monkeypatch):
    """The other pages' commands need files or a ROS of their own, and are run beside those."""
    shutil.copytree(ROOT / "examples", "examples")
    write("from ungrasp import SimulatedRobot as connect", "my_cell.py")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n" * 200))
    monkeypatch.delitem(sys.modules, "my_cell", raising=False)
    for block in blocks(page, "toml"):
        if name := re.match(r"# (\S+\.toml)", block):
            write(block, name[1])
    lines = re.findall(r"^(?:\$ )?ungrasp (.*)", "".join(blocks(page, "(?:sh|console)")), re.M)
    assert lines
    for arguments in (shlex.split(line, comments=True) for line in lines):
        if arguments != ["play"]:  # which serves until it is stopped
            assert (ran := command(*arguments)).status == 0, (arguments, ran)


def test_a_test_reads_each_page_that_has_a_snippet():
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/*.py"))
    for page in ROOT.glob("docs/*.md"):
        assert page.name in tests or not blocks(page, "(?:python|sh|console)"), page.name


def test_getting_started(write):
    write(blocks("docs/getting-started.md", "toml")[0], "cell.toml")
    assert run("docs/getting-started.md")["outcome"].reached


def test_the_closed_forms():
    *_, heights, heaviest, _ = blocks("docs/mechanics.md", "python")[0].splitlines()
    names = run("docs/mechanics.md")
    assert eval(heights, names) == pytest.approx([0.308, 0.143], abs=5e-4)
    assert eval(heaviest, names) == pytest.approx(17.8, abs=0.05)


def test_the_measured_pushes(command, data, write):
    (first, second), *_ = (each.splitlines() for each in blocks("docs/accuracy-and-speed.md", "sh"))
    module = shlex.split(first)[1:3]
    scene = subprocess.run([sys.executable, *module], cwd=ROOT, capture_output=True, check=True)
    write(scene.stdout.decode(), "mit.toml")
    ran = command(*shlex.split(second)[1:3], *data.glob("mit_pushes/*.csv"), "--json")
    assert len(json.loads(ran.out)["poses"]) == 8164


def test_the_readme():
    names = run("README.md")
    assert names["end"][0] > 0.05
    assert names["outcome"].reached


def test_predicting():
    names = run("docs/predicting.md")
    assert 0 < names["slipped"].mean() < 1
    assert Path("box.xml").read_text().startswith("<mujoco")


def test_planning():
    assert run("docs/planning.md")["plan"].as_dict() == ungrasp.load_plan("plan.json").as_dict()


def test_notebooks_and_reports():
    run("docs/playground.md")
    assert "reached the goal" in Path("run.html").read_text("utf-8").lower()


def test_a_robot_of_ones_own(monkeypatch):
    class Cell:
        """Both drivers, with a part that moves only if the tip is down."""

        scene, tip, part = ungrasp.load_scene("box.toml"), (0.3, 0.3, 0.2), np.zeros(3)

        def position(self):
            return self.tip

        def pose(self):
            return self.part

        def move(self, x, y, z, speed=None, force=None):
            if min(z, self.tip[2]) < 0.03:
                self.part = ungrasp.predict(self.scene, self.part, [self.tip[:2], (x, y)])
            self.tip = (x, y, z)
            return True

    monkeypatch.setattr("time.sleep", lambda _: None)
    cell = Cell()
    names = run("docs/pushing-to-a-pose.md", arm=cell, camera=cell)
    assert all((names["outcome"], names["first"], names["controller"].outcome))
    assert cell.part[:2] == pytest.approx((0.2, 0.1), abs=0.002)


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_public_name_resolves():
    assert all(getattr(ungrasp, name) is not None for name in dir(ungrasp))
