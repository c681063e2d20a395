"""The reports of `throw`."""

from collections.abc import Mapping, Sequence

from ungrasp.throwing import Body, GripFit, Limits, Measured, Release, Target, Throw
from ungrasp.throwing.scatter import LIKELY
from ungrasp.views.reports.document import DEGREES, MM, Report, chart, series, table
from ungrasp.views.sketches.flight import sketch_throw


def report_throw(
    body: Body,
    throw: Throw,
    releases: Mapping[str, Release],
    target: Target,
    limits: Limits | None = None,
    *,
    has_bin: bool = True,
    notes: Sequence[str] = (),
) -> Report:
    """The arguments are as for `draw_throw`."""
    sketch = sketch_throw(body, throw, releases, target, limits, has_bin=has_bin)
    why = f"Command the gripper to open at {throw.open_at:.4f} s."
    report = Report("Throw", "Predicted", why, "plain", [sketch | {"kind": "throw"}], notes=notes)
    if has_bin:
        share = throw.hit_probability
        report.verdict = "Hits" if share >= LIKELY else "May miss" if share > 0 else "Misses"
        report.tone = "good" if share >= LIKELY else "bad"
        report.why = f"It hits in {share:.1%} of {len(throw.misses):,} simulated throws. {why}"
    if len(releases) > 1:
        rows = [
            [each["name"], f"{each['spin']:.3f} rad/s", *_landing(each["landing"])]
            for each in sketch["models"]
        ]
        report.tables.append(table("Each model", ("Model", "Spin", "Lands at", "Angle"), rows))
    return report


def _landing(pose: Sequence[float] | None) -> tuple[str, str]:
    return ("", "") if pose is None else (f"{pose[0] * MM:.1f} mm", f"{pose[2] * DEGREES:.1f}°")


def report_grip_fit(measured: Measured, found: GripFit, why: str) -> Report:
    facts = {}
    for name, estimate, scale, unit in (
        ("Friction", found.friction, 1, ""),
        ("Patch radius", found.patch_radius, MM, " mm"),
        ("Delay", found.delay, 1000, " ms"),
    ):
        value, low, high = (scale * each for each in estimate)
        facts[name] = f"{value:.3g}{unit} ({low:.3g} to {high:.3g})"
    facts["Jitter"] = f"{found.jitter * 1000:.2g} ms"
    charts = [
        chart(
            f"The landing's {name}",
            f"measured ({unit})",
            f"predicted ({unit})",
            series(seen * scale, (seen + misses) * scale),
            diagonal=True,
        )
        for name, unit, scale, seen, misses in (
            ("x", "mm", MM, measured.x, found.misses[:, 0]),
            ("angle", "°", DEGREES, measured.angle, found.misses[:, 1]),
        )
    ]
    notes = ["Each range holds the true value with a chance of 95%.", *found.notes]
    return Report("Fit of a gripper", "Fitted", why, "good", [], facts, notes, charts)
