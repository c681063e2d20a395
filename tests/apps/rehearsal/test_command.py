import json
import re
import shlex
from pathlib import Path

import pytest

from ungrasp.apps.rehearsal import judging, trial

ROOT = Path(__file__).parents[3]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def test_the_guide(command, write, here):
    write(blocks("README.md", "toml")[0], "box.toml")
    for line in blocks("docs/rehearsing.md", "sh")[0].splitlines():
        assert command(*shlex.split(line)[1:]).status == 0
    assert {"runs.png", "rehearsal-7.png"} <= {each.name for each in Path().iterdir()}
    exec(blocks("docs/rehearsing.md", "python")[0], names := {})
    assert names["result"].resumed == names["saved"].runs == 20
    assert names["trial"].run.time in names["result"].times
    guide = (ROOT / "docs/rehearsing.md").read_text("utf-8")
    assert all(f"`{cause}`" in guide for cause in trial.Cause)


def test_a_failure_replays_bit_for_bit(command, scene_file, here, monkeypatch):
    monkeypatch.setattr(judging, "SLACK", 0.3)
    options = "--runs", 6, "--seed", 2, "--shift", "7 mm", "--turn", "3 deg", "--surface", "abs"
    files = "--plot", "a.svg", "--report", "a.html"
    ran = command("rehearse", scene_file, *options, "--json", "--require", 0.9, *files)
    report = json.loads(ran.out)
    (failure,) = report["failures"]
    assert (ran.status, failure["cause"]) == (1, "false success")
    assert failure["count"] + report["successes"] == 6
    assert failure["replay"] in command("rehearse", scene_file, *options).out
    again = command(*shlex.split(failure["replay"])[1:], "--json", "--report", "b.html")
    replayed = json.loads(again.out)
    assert (again.status, replayed["outcome"]["reached"]) == (1, True)
    assert all(replayed[key] == failure[key] for key in ("seed", "reason", "fingerprint"))
    assert Path(replayed["picture"]).exists()
    many, one = (Path(each["report"]).read_text("utf-8") for each in (report, replayed))
    assert f'bad"><h1>{report["successes"]} of 6 runs succeeded' in many
    assert failure["replay"] in many
    assert 'bad"><h1>Failed: false success' in one


def test_a_scene_that_is_always_declined(command, scene_file, here):
    for options in (("--runs", 3), ("--replay", 0)):
        ran = command("rehearse", scene_file, "--task", "topple", *options)
        assert ran.status == 3
        assert "'box' cannot be toppled" in ran.err + ran.out


def test_an_error_in_every_run(command, scene_file, here, monkeypatch):
    monkeypatch.setattr(trial, "_attempt", lambda *_: 1 / 0)
    ran = command("rehearse", scene_file, "--runs", 2)
    assert (ran.status, "ZeroDivisionError" in ran.err) == (2, True)


def test_progress_on_a_terminal_and_ctrl_c(command, scene_file, here, monkeypatch):
    attempt = trial._attempt

    def interrupted(job, cell, seed):
        if seed == 2:
            raise KeyboardInterrupt
        return attempt(job, cell, seed)

    monkeypatch.setattr(trial, "_attempt", interrupted)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    ran = command("rehearse", scene_file, "--runs", 5, "--json")
    assert (ran.status, ran.out) == (130, "")
    assert "2/5" in ran.err
    assert "The same command resumes" in ran.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--runs 0", "runs = 0"),
        ("--runs 2000000", "1,000,000"),
        ("--workers 0", "workers = 0"),
        ("--seed -1", "seed = -1"),
        ("--shift 30", 'write "30 mm"'),
        ("--turn 45", 'write "45 deg"'),
        ("--require 95", "as in 0.95"),
        ("--workers 2 --scheduler 127.0.0.1:1", "either workers or scheduler"),
        ("--robot mujoco --surface abs", "built-in simulator"),
        ("--replay 1 --runs 2", "takes no --runs"),
        ("--journal .", "is not a file"),
        ("--journal /dev/null/j", "--no-journal"),
        ("--plot a.txt", ".png"),
        ("--report a.txt", ".html"),
        ("--report a.html --journal a.html", "a name of its own"),
    ],
)
def test_bad_input(command, scene_file, here, options, words):
    ran = command("rehearse", scene_file, *options.split())
    assert (ran.status, here) == (2, [])
    assert words in ran.err
