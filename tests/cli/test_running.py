"""How the commands that move a robot end when something goes wrong round them."""

import json
import os
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import ungrasp
from ungrasp.cli.common import writing_output
from ungrasp.robots import naming

EXAMPLES = Path(__file__).parents[2] / "examples"
DEMO = Path(ungrasp.__file__).with_name("cli") / "demo.toml"
LINES = [
    ("push", DEMO),
    ("free", EXAMPLES / "free" / "wall.toml"),
    ("topple", EXAMPLES / "topple.toml"),
    ("gather", EXAMPLES / "tools" / "strewn.toml", "--into", "0.05,-0.1,0.25,0.1"),
]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def trouble(monkeypatch):
    """Makes the simulator call `fault` in the middle of a stroke."""

    def arrange(fault, number):
        push, strokes = ungrasp.SimulatedRobot.push, []

        def faulty(self, stroke):
            strokes.append(stroke)
            print("the driver's chatter")
            return fault() if len(strokes) == number else push(self, stroke)

        monkeypatch.setattr(ungrasp.SimulatedRobot, "push", faulty)
        return strokes

    return arrange


@pytest.mark.parametrize("line", LINES, ids=lambda line: line[0])
def test_ctrl_c_says_which_stroke_was_under_way(line, command, trouble):
    strokes = trouble(lambda: signal.default_int_handler(signal.SIGINT, None), 1)
    ran = command(*line)
    assert (ran.status, len(strokes)) == (130, 1)
    assert "Stroke 1, to (" in ran.err


def test_termination_keeps_the_log_and_gives_json(command, trouble):
    strokes = trouble(lambda: signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None), 3)
    ran = command("push", DEMO, "--json", "--log", "a.csv")
    report = json.loads(ran.out)
    assert (ran.status, report["reached"], report["strokes_ended"]) == (130, False, 2)
    assert report["unfinished"] == strokes[2].as_dict()
    assert len(ungrasp.load_log("a.csv").poses) == len(report["history"]) == 2
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return writing


def full_disk():
    return os.open("/dev/full", os.O_WRONLY)


def test_a_broken_link_to_the_arm_is_not_taken_for_a_closed_pipe(command, trouble):
    with os.fdopen(closed_pipe(), "wb", buffering=0) as link:
        trouble(lambda: link.write(b"move"), 2)
        ran = command("push", DEMO)
    assert ran.status == 1
    assert "Not reached: BrokenPipeError" in ran.err
    assert "Stroke 2, to (" in ran.err


@pytest.mark.parametrize("broken", [closed_pipe, full_disk])
def test_a_run_outlives_its_output(broken, monkeypatch):
    with (
        os.fdopen(broken(), "w") as out,
        Path("err").open("a") as err,
        monkeypatch.context() as now,
    ):
        now.setattr(sys, "stdout", out)
        now.setattr(sys, "stderr", err)
        with pytest.raises(SystemExit) as stop:
            ungrasp.cli.main(["push", str(DEMO)])
    words = Path("err").read_text()
    assert (stop.value.code, words.count("stroke   1 ")) == (0, 1)
    assert "reached the goal" in words


@pytest.mark.parametrize(
    ("broken", "ending"), [(closed_pipe, SystemExit), (full_disk, ungrasp.InvalidInput)]
)
def test_other_output_that_is_lost_is_never_a_success(broken, ending):
    with os.fdopen(broken(), "w") as out, redirect_stdout(out):
        with pytest.raises(ending, match=r"^1$|No space"), writing_output():
            print("a result")
        out.flush()  # as Python does at exit


def test_every_simulator_is_labelled_as_one(command, monkeypatch):
    monkeypatch.setitem(naming.SIMULATORS, "arm", ungrasp.SimulatedRobot)
    ran = command(*LINES[2], "--robot", "arm", "--report", "a.html")
    assert "was simulated" in ran.out
    assert "simulated" in Path("a.html").read_text("utf-8").split('id="report">')[1]


def test_a_picture_that_cannot_be_saved_does_not_hide_the_outcome(command, trouble):
    trouble(lambda: Path("a.png").write_text("mine"), 1)
    ran = command("push", DEMO, "--plot", "a.png", "--max-strokes", 1)
    assert (ran.status, Path("a.png").read_text()) == (1, "mine")
    assert "Not reached" in ran.out
    assert "No picture was saved" in ran.err
