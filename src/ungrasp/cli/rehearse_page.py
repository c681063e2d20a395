"""The pages that `ungrasp rehearse --report` saves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ungrasp.apps.rehearsal import Rehearsal
from ungrasp.views.reports.document import DEGREES, MM, Report, chart, sentence, series, table

if TYPE_CHECKING:
    from ungrasp.apps.rehearsal.trial import Trial


def rehearsal_page(
    result: Rehearsal, verdict: str, why: str, notes: Sequence[str], commands: Sequence[str]
) -> Report:
    """`commands` replay the first run of each of its failures."""
    settings = result.settings
    facts = {
        "Starts vary by": f"{settings['shift'] * MM:.3g} mm, {settings['turn'] * DEGREES:.3g}°"
    }
    page = Report(f"Rehearsal: {settings['task']}", verdict, why, facts=facts, notes=notes)
    if times := result.cycle_time:
        facts["Median cycle time"] = f"{times['median']:.1f} s"
        facts["5% to 95%"] = f"{times['p5']:.1f} to {times['p95']:.1f} s"
        facts["Longest"] = f"{times['max']:.1f} s"
        places = np.unique(np.linspace(0, result.successes - 1, 500).round().astype(int))
        done = series(np.sort(result.times)[places], 100 * (places + 1) / result.runs, line=True)
        page.charts.append(chart("Runs that succeed within a time", "s", "% of all runs", done))
    if result.failures:
        pairs = zip(result.failures, commands, strict=True)
        rows = ((each.cause, f"{each.count:,}", each.reason, replay) for each, replay in pairs)
        page.tables.append(table("Failures", ("Cause", "Runs", "The first", "To replay it"), rows))
    return page


def trial_page(trial: "Trial") -> Report:
    """The task's own report, under the verdict on the true state."""
    from ungrasp.pregrasp.toppling import ToppleOutcome
    from ungrasp.views.reports.runs import report_run
    from ungrasp.views.reports.topples import report_topple

    job, run = trial.job, trial.run
    if trial.outcome is None:
        page = Report("", "", "", notes=["This run was simulated."])
    elif isinstance(trial.outcome, ToppleOutcome):
        page = report_topple(job.scene, trial.outcome, simulated=True)
    else:
        page = report_run(job.scene, trial.outcome, job.task, simulated=True)
    page.title, page.verdict = f"Rehearsal: {job.task}, seed {run.seed}", "Succeeded"
    if run.cause:
        page.verdict, page.why, page.tone = f"Failed: {run.cause}", sentence(run.reason), "bad"
    return page
