"""The manual's examples run."""

import re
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
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_public_name_resolves():
    assert all(getattr(ungrasp, name) is not None for name in dir(ungrasp))
