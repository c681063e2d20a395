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
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    result: Rehearsal, scene_file: Path, as_json: bool, plot: Path | None, require: float | None
) -> None:
    settings, (low, high) = result.settings, result.interval
    commands = [replay_command(scene_file, settings, each.seed) for each in result.failures]
    headline = f"{result.successes:,} of {result.runs:,} run{'s' * (result.runs > 1)} succeeded"
    span = f"{math.floor(low * 1e3) / 10:.1f}% to {math.ceil(high * 1e3) / 10:.1f}%"
    if plot:
        from ungrasp.views.rehearsals import draw_rehearsal

        counts = {str(each.cause): each.count for each in result.failures}
        title = f"{headline}, simulated ({span})"
        plot = save_picture(draw_rehearsal(title, result.times, counts), plot)
    if as_json:
        report = result.as_dict()
        for failure, command in zip(report["failures"], commands, strict=True):
            failure["replay"] = command
        files = {"journal": result.journal, "picture": plot}
        kept = {key: path and str(path) for key, path in files.items()}
        print_json(report | {"resumed": result.resumed} | kept)
        return
    rate = math.floor(result.successes * 1000 / result.runs) / 10
    print(f"{headline}: {rate:.1f}%, with a 95% Wilson interval of {span}.")
    if require is not None:
        print(f"That {'shows' if low >= require else 'does not show'} {require * 100:g}% or more.")
    if times := result.cycle_time:
        words = "Cycle time: median {median:.1f} s, 5% to 95% {p5:.1f} to {p95:.1f} s,"
        print(f"{words} longest {{max:.1f}} s.".format(**times))
    for failure, command in zip(result.failures, commands, strict=True):
        print(f"\n{failure.count:,} {failure.cause}, such as: {failure.reason}\n  {command}")
    where = "MuJoCo" if settings["robot"] == "mujoco" else "the built-in simulator"
    if settings["surface"] != "even":
        where += f", with friction that varies as on {settings['surface']}"
    print(f"\nThese runs were simulated in {where}.")
    print(f"A success is safe and reported, and on the true state {_RULES[settings['task']]}.")
    if result.resumed:
        print(f"{result.resumed:,} of them came from {result.journal}")
    if plot:
        print(f"Saved {plot}")
