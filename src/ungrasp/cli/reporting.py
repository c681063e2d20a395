"""The `--report` option, which saves a command's result as one HTML page."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.world.errors import Declined, InvalidInput

if TYPE_CHECKING:
    from ungrasp.pregrasp.toppling import Option
    from ungrasp.views.reports.document import Report
    from ungrasp.world.outcome import Outcome
    from ungrasp.world.plan import Plan
    from ungrasp.world.scene import Scene

ReportFile = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Save a self-contained page.")
]


def check_report(path: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse a bad name before any time is spent or anything moves."""
    if path:
        from ungrasp.files.access import check_not_input
        from ungrasp.files.outputs import REPORT

        check_not_input(path, filter(None, inputs))
        REPORT.check(path)


def report_task(
    scene: "Scene", run: "Outcome | Plan | Option", task: str, simulated: bool
) -> "Report":
    from ungrasp.pregrasp.toppling import Option, ToppleOutcome
    from ungrasp.views.reports.runs import report_run
    from ungrasp.views.reports.topples import report_topple

    if isinstance(run, Option | ToppleOutcome):
        return report_topple(scene, run, simulated=simulated)
    return report_run(scene, run, task, simulated=simulated)


@contextmanager
def reporting_refusal(path: Path | None, scene: "Scene", task: str) -> Iterator[None]:
    """A task that is declined gets a report too, so that no older one is taken for it."""
    try:
        yield
    except Declined as error:
        if path:
            from ungrasp.views.reports.runs import report_declined

            save_report(report_declined(scene, task, str(error)), path)
        raise


def save_report(report: "Report", path: Path) -> Path | None:
    try:
        report.save(path)
    except InvalidInput as error:  # how the task ended still comes first
        typer.echo(f"No report was saved. {error}", err=True)
        return None
    return path
