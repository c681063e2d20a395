"""What `ungrasp rehearse` shows, while it runs and at its end."""

import math
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ungrasp.apps.rehearsal import Rehearsal
from ungrasp.cli.common import print_json
from ungrasp.cli.reporting import save_report
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLACES = {"sim": "in the built-in simulator", "mujoco": "in MuJoCo", "arm": "on a UR5 in MuJoCo"}
_RULES = {
    "push": "every object is within 1.25 times the tolerance of its goal",
    "free": "the object passes the grasp test",
    "topple": "the object lies on another face",
}


@contextmanager
def progress(runs: int) -> Iterator[Callable[[int, int], None] | None]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    failed = bars.TextColumn("{task.fields[failed]} failed")
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), failed, bars.TimeRemainingColumn()
    console, lines = Console(stderr=True), list[bars.TaskID]()
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:

        def show(done: int, failed: int) -> None:
            if not lines:  # runs from the journal must not count towards the pace
                lines.append(bar.add_task("", total=runs, completed=done, failed=failed))
            bar.update(lines[0], completed=done, failed=failed)

        yield show


def replay_command(scene_file: Path, settings: Mapping[str, Any], seed: int) -> str:
    name = str(scene_file)
    words = ["ungrasp", "rehearse", f"./{name}" if name.startswith("-") else name]
    for key, value in ({"replay": seed} | dict(settings)).items():
        words += [f"--{key}", str(value)] if value != 0 or key == "replay" else []
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def save_picture(picture: "Figure", path: Path) -> Path | None:
    from ungrasp.views.canvas import save

    try:
        save(picture, path)
    except InvalidInput as error:  # the result still comes first
        typer.echo(f"No picture was saved. {error}", err=True)
        return None
    return path


def tell(
    result: Rehearsal,
    scene_file: Path,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    require: float | None,
) -> None:
    settings, (low, high) = result.settings, result.interval
    commands = [replay_command(scene_file, settings, each.seed) for each in result.failures]
    headline = f"{result.successes:,} of {result.runs:,} run{'s' * (result.runs > 1)} succeeded"
    span = f"{math.floor(low * 1e3) / 10:.1f}% to {math.ceil(high * 1e3) / 10:.1f}%"
    rate = math.floor(result.successes * 1000 / result.runs) / 10
    odds = [f"{rate:.1f}%, with a 95% Wilson interval of {span}."]
    if require is not None:
        odds += [
            f"That {'shows' if low >= require else 'does not show'} {require * 100:g}% or more."
        ]
    where = _PLACES[settings["robot"]]
    if settings["surface"] != "even":
        where += f", with friction that varies as on {settings['surface']}"
    notes = [
        f"These runs were simulated {where}.",
        f"A success is safe and reported, and on the true state {_RULES[settings['task']]}.",
    ]
    if plot:
        from ungrasp.views.rehearsals import draw_rehearsal

        counts = {str(each.cause): each.count for each in result.failures}
        title = f"{headline}, simulated ({span})"
        plot = save_picture(draw_rehearsal(title, result.times, counts), plot)
    if report:
        from ungrasp.cli.rehearse_page import rehearsal_page

        page = rehearsal_page(result, headline, " ".join(odds), notes, commands)
        if require is not None:
            page.tone = "good" if low >= require else "bad"
        report = save_report(page, report)
    if as_json:
        facts = result.as_dict()
        for failure, command in zip(facts["failures"], commands, strict=True):
            failure["replay"] = command
        files = {"journal": result.journal, "picture": plot, "report": report}
        kept = {key: path and str(path) for key, path in files.items()}
        print_json(facts | {"resumed": result.resumed} | kept)
        return
    print(f"{headline}:", "\n".join(odds))
    if times := result.cycle_time:
        words = "Cycle time: median {median:.1f} s, 5% to 95% {p5:.1f} to {p95:.1f} s,"
        print(f"{words} longest {{max:.1f}} s.".format(**times))
    for failure, command in zip(result.failures, commands, strict=True):
        print(f"\n{failure.count:,} {failure.cause}, such as: {failure.reason}\n  {command}")
    print("", *notes, sep="\n")
    if result.resumed:
        print(f"{result.resumed:,} of them came from {result.journal}")
    for path in filter(None, (plot, report)):
        print(f"Saved {path}")
