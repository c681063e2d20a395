"""Each command's report, opened from its file in Chromium."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import ungrasp
from benchmarks.throwing import fitting
from tests.apps.driving import shown
from ungrasp.files.results import write_log
from ungrasp.throwing import save_hand

NAME = "</script><!--<img src=x onerror=alert(1)>"
EXAMPLES = Path(__file__).parents[2] / "examples"
SCENE = f"""
table = {{ friction = [0.3, 0.45], bounds = [-0.6, -0.6, 0.6, 0.6] }}
[[objects]]
name = "{NAME}"
box = [0.06, 0.09]
height = 0.24
mass = 0.5
pose = [0, 0, 0]
goal = [0.2, 0.1, 1.0]
"""


@pytest.fixture
def report(command, visit, tmp_path, monkeypatch):
    """Runs a command with --report and --json. Gives the page, and what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        ran = command(*arguments, "--report", "r.html", "--json")
        assert ran.status == status, ran.err
        driver = visit((tmp_path / "r.html").as_uri())
        expect(driver.page.locator("canvas").first).to_be_visible()
        assert driver.page.locator("img").count() == 0
        driver.verdict = driver.page.locator(".verdict").inner_text()
        return driver, json.loads(ran.out or "{}")

    return run


def replays(driver, picture):
    pictures = set()
    for time in (0, 450, 1000):
        driver.slider("Time").first.fill(str(time))
        pictures.add(driver.picture(picture))
    return len(pictures) == 3


@pytest.fixture
def log(write, tmp_path):
    scene = ungrasp.load_scene(write(SCENE))
    paths, poses = ungrasp.suggest(scene, 24), np.zeros((24, 3))
    ends = ungrasp.sample(scene, poses, paths, count=1)[:, 0]
    write_log(tmp_path / "log.csv", ungrasp.Log.of(poses, paths, ends))
    return tmp_path / "log.csv"


def test_check(report, write):
    page, facts = report("check", write(SCENE), "--height", 0.17)
    assert page.verdict.startswith("Tips")
    assert NAME in page.verdict
    assert NAME in page.page.title()
    page.shows("Slides below", shown(1000 * facts["slides_below"], " mm"))
    assert replays(page, "from the side")


def test_push(report, write):
    page, facts = report("push", write(SCENE))
    assert page.verdict.startswith("Reached")
    assert facts["report"] == "r.html"
    page.shows("Robot time", shown(facts["robot_time"], " s"))
    assert page.numbers("From the goal")[0] == round(1000 * facts["error"][0], 1)
    expect(page.page.get_by_role("cell", name=NAME)).to_have_count(len(facts["history"]))
    expect(page.page.get_by_role("img", name="Motion along the stroke")).to_be_visible()
    assert replays(page, "The run from above")
    assert report("push", write(SCENE), "--plan-only")[0].verdict.startswith("Planned")


def test_fifty_strokes_are_small_and_say_why_they_stopped(report, write):
    far = write(SCENE.replace("[0, 0, 0]", "[-0.5, -0.5, 0]").replace("0.2, 0.1,", "0.5, 0.5,"))
    page, _ = report("push", far, "--method", "textbook", "--max-strokes", 50, status=1)
    assert re.match(r"Not reached\s+The budget of 50 strokes", page.verdict)
    assert Path("r.html").stat().st_size < 250_000


def test_a_declined_task(report, write):
    page, _ = report("push", write(SCENE.replace("[0.3, 0.45]", "9")), status=3)
    assert page.verdict.startswith("Declined")


def test_predict(report, write, log):
    page, facts = report("predict", write(SCENE), log)
    assert page.numbers("Mean error")[0] == round(facts["overall"]["error_mm"]["mean"], 2)
    assert replays(page, "A logged push")


def test_calibrate(report, write, log):
    page, facts = report("calibrate", write(SCENE), log)
    assert NAME in page.verdict
    error = facts["fits"][0]["errors"]["after"]["error_mm"]
    assert page.numbers("With the whole fit")[0] == round(error, 2)
    assert report("calibrate", write(SCENE), "--suggest", 5)[0].verdict.startswith("Suggested")


def test_throw(report):
    page, facts = report("throw", EXAMPLES / "throw.toml", "--compare")
    assert page.verdict.startswith("Hits")
    page.shows("Release spin", shown(facts["release"]["omega"], " rad/s", 2))
    assert replays(page, "The throw")


def test_the_fit_of_a_gripper(report, write):
    for number, hand in enumerate(fitting.HANDS):
        save_hand(f"hand{number}.csv", hand, open_at=0.0)
    rows = [f"hand{n % 6}.csv,{x},-1" for n, x in enumerate(fitting.measure(12, 1).x)]
    landings = write("\n".join(["hand,x,z", *rows]), "landings.csv")
    page, facts = report("throw", EXAMPLES / "throw.toml", "--fit", landings)
    assert page.numbers("Delay")[0] == pytest.approx(1000 * facts["delay"]["value"], rel=0.005)


def test_free(report):
    page, facts = report("free", EXAMPLES / "free/pile.toml")
    assert page.verdict.startswith("Graspable")
    page.shows("Its width", shown(1000 * facts["grasp"]["width"], " mm"))
    assert replays(page, "The run from above")


def test_gather(report):
    page, _ = report("gather", EXAMPLES / "tools/strewn.toml", "--into", "0.15,0,0.11")
    assert page.verdict.startswith("Gathered")
    assert page.page.title().startswith("Gather: part 1, part 2, part 3 and more")
    assert replays(page, "The run from above")


def test_topple(report, write):
    page, facts = report("topple", write(SCENE))
    assert page.verdict.startswith("Toppled")
    page.shows("Balance angle", shown(np.degrees(facts["angle"]), "°"))
    expect(page.page.locator("output").first).to_contain_text(shown(facts["robot_time"], " s"))
    assert replays(page, "The run from above")
    assert report("topple", write(SCENE), "--plan-only")[0].verdict.startswith("Planned")
    fragile = write(SCENE + "fragile = true")
    assert "fragile" in report("topple", fragile, status=3)[0].verdict


def test_a_report_never_replaces_an_input(command, write):
    scene = write(SCENE, "scene.html")
    for name, words in ((scene, "one of the inputs"), (scene.with_suffix(".txt"), ".html")):
        ran = command("push", scene, "--report", name)
        assert (ran.status, ran.out) == (2, "")
        assert words in ran.err
    assert scene.read_text() == SCENE
