"""What `free`, `gather` and `topple` do alike, before and after the robot moves."""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from ungrasp.cli.common import print_json
from ungrasp.cli.reporting import check_report
from ungrasp.cli.running import stroke_line

if TYPE_CHECKING:
    from ungrasp.pregrasp.toppling import Option
    from ungrasp.world.outcome import Outcome, Step


def check_outputs(
    task: str, scene_file: Path, plot: Path | None, animation: Path | None, report: Path | None
) -> Path:
    """Refuse a bad name before anything moves. Returns the picture's, which has a default."""
    from ungrasp.files.access import check_not_input, free_name
    from ungrasp.views.canvas import check_picture_name

    plot = plot or free_name(Path(f"{task}.png"))
    check_picture_name(plot)
    if animation:
        from ungrasp.views.animation import check_animation_name

        check_animation_name(animation)
    for output in filter(None, (plot, animation)):
        check_not_input(output, [scene_file])
    check_report(report, [scene_file])
    return plot


def teller(as_json: bool, words: Callable[["Step"], str]) -> Callable[["Step"], None]:
    """An `on_step` that prints each stroke, followed by `words` about it."""
    numbers = itertools.count(1)
    return lambda step: typer.echo(
        stroke_line(next(numbers), step.stroke) + words(step), err=as_json
    )


def verdict(run: "Outcome") -> str:
    return f"{'Done' if run else 'Not reached'}: {run.reason}."


def effort(run: "Outcome") -> str:
    if not (count := len(run.history)):
        return "Nothing was moved."
    return f"It took {count} stroke{'s' * (count != 1)} and {run.robot_time:.1f} s."


def conclude(
    run: "Outcome | Option",
    robot: str | None,
    saved: Mapping[str, Path | None],
    as_json: bool,
    summary: Callable[[Any], list[str]],
) -> NoReturn:
    """Print how it ended, in JSON or as the lines of its `summary`, and exit."""
    if as_json:
        files = {key: path and str(path) for key, path in saved.items()}
        print_json(run.as_dict() | {"robot": robot} | files)
    else:
        lines = summary(run) + ["This run was simulated."] * (robot in ("sim", "mujoco"))
        print(*lines, *(f"Saved {path}" for path in saved.values() if path), sep="\n")
    raise typer.Exit(0 if run else 1)
