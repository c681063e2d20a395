"""The report of `check`."""

import numpy as np

from ungrasp.mechanics.advice import advise, headline
from ungrasp.mechanics.report import Check
from ungrasp.views.reports.document import DEGREES, MM, Report, chart, series
from ungrasp.views.sketches.side import sketch_side


def report_check(check: Check) -> Report:
    report = Report(
        f"Check of {check.part.name}",
        check.verdict.capitalize(),
        headline(check),
        "good" if check.verdict == "slides" else "bad",
        [{"kind": "side"} | sketch_side(check)],
        notes=advise(check),
    )
    if rows := check.directions:
        ways, ceiling = rows.direction * DEGREES, 6 * max(check.part.top, check.height)
        lines = [
            series(ways, np.minimum(heights, ceiling) * MM, name=name, line=True, **look)
            for name, heights, look in (
                ("tips above", rows.tips_above, {"colour": "orange"}),
                ("slides below", rows.slides_below, {"colour": "blue"}),
                ("safe height", rows.safe_height, {"colour": "blue", "dashed": True}),
                ("contact", 0 * ways + check.height, {"colour": "ink", "dashed": True}),
            )
        ]
        title = f"In each direction; heights over {ceiling * MM:.0f} mm are drawn at that"
        report.charts.append(chart(title, "direction (°)", "height (mm)", *lines))
    return report
