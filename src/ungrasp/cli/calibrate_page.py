"""What `ungrasp calibrate --report` saves."""

from pathlib import Path

import numpy as np

from ungrasp.cli.calibrate_report import STAGES, Report, distrusted, parameters
from ungrasp.pushing.calibration.fitting import Calibration
from ungrasp.views.reports import document
from ungrasp.views.reports.agreement import agreement, error_curves
from ungrasp.views.reports.document import MM, apart, sentence, table
from ungrasp.views.reports.predictions import sketch_pushes
from ungrasp.views.sketches.motions import logged_motions
from ungrasp.world.log import Log
from ungrasp.world.scene import Scene


def page_of(scene: Scene, done: Report) -> document.Report:
    """`scene` has the new fits."""
    names = [result.fit.object for result, _ in done.fits]
    page = document.Report("Calibration" + f": {', '.join(names[:3])}" * bool(names), "Fitted", "")
    page.notes = ["The robot's pushes were simulated."] * done.simulated
    for result, _ in done.fits:
        _add_fit(page, result, f"{result.fit.object}: " * (len(names) > 1))
    logs = [result.selection.log for result, _ in done.fits]
    if done.suggested:
        name, paths, _ = done.suggested
        rows = ([str(n), *(f"{v:z.1f} mm" for v in p.ravel() * MM)] for n, p in enumerate(paths, 1))
        head = "Push", "From x", "From y", "To x", "To y"
        page.tables.append(table(f"Pushes to log, in the frame of {name}", head, rows))
        if not logs:
            page.verdict, page.why = "Suggested", f"The best {len(paths)} pushes to log."
            logs = [Log.of(np.zeros((len(paths), 3)), paths, objects=[name] * len(paths))]
            scene = scene.replace(obstacles=[])
    if logs:
        page.figures.append(sketch_pushes(scene, Log.join(logs)))
    if done.stopped:
        page.verdict, page.why, page.tone = "Stopped early", sentence(done.stopped), "bad"
    return page


def _add_fit(page: document.Report, result: Calibration, lead: str) -> None:
    fit = result.fit
    page.tone, page.why = "good", f"{page.why} {fit.object!r} is fitted to {fit.pushes:,} pushes."
    facts = {f"{lead}Pushes": f"{fit.pushes:,}"}
    charts = agreement(logged_motions(result.selection.log, result.ends))
    if fit.errors:
        before, *_, after = (apart(pair, 2) for _, pair in fit.errors)
        page.why += f" On pushes left out, the mean error goes from {before} to {after}."
        facts |= {f"{lead}With {STAGES[stage]}": apart(pair, 2) for stage, pair in fit.errors}
        charts += error_curves(
            dict(zip(reversed(STAGES.values()), result.errors[::-1], strict=True))
        )
    page.facts = {**page.facts, **facts}
    page.charts += [each | {"title": lead + each["title"]} for each in charts]

    rows = [
        [label, f"{value:z.2f} {unit}", f"{low:z.2f} to {high:z.2f} {unit}", note]
        for label, unit, (value, low, high), note in parameters(fit)
    ]
    if load := fit.load:
        rows.append(["μ m g", f"{load.force:.2f} N", f"{load.low:.2f} to {load.high:.2f} N", ""])
    page.tables.append(table(f"{lead}Parameters", ("Name", "Value", "90% interval", "Note"), rows))
    if wild := distrusted(result):
        rows = [
            [
                Path(each["log"]).name,
                str(each["row"]),
                f"{each['error_mm']:.1f} mm, {each['error_deg']:.1f}°",
            ]
            for each in wild
        ]
        page.tables.append(table(f"{lead}Distrusted rows", ("Log", "Row", "Error"), rows))
