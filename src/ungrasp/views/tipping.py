"""A picture of a `Check`: the support from above, and the heights at which the part slides."""

import math
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

from ungrasp.mechanics.advice import headline
from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.report import Check
from ungrasp.mechanics.verdicts import Verdicts
from ungrasp.views.canvas import (
    BLUE,
    GREY,
    INK,
    MM,
    ORANGE,
    PALE,
    YELLOW,
    draw_shape,
    figure,
    style,
)
from ungrasp.views.sketches.side import profile
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading

_BANDS = {
    "tips": to_rgba(ORANGE, 0.35),
    "undecided": to_rgba(YELLOW, 0.35),
    "slides": to_rgba(BLUE, 0.14),
    "safe": to_rgba(BLUE, 0.36),
    "may tip back": to_rgba(ORANGE, 0.18),
    "jams": to_rgba(GREY, 0.4),
}


def draw_check(check: Check) -> Figure:
    """The top view, beside a side view or, for all directions, a chart of height against each."""
    picture = figure(9.6, 4.6)
    above, beside = picture.subplots(1, 2, width_ratios=(1, 1.45))
    title = textwrap.fill(headline(check), 110)
    picture.suptitle(title, x=0.008, ha="left", color=INK, fontsize=11.5, parse_math=False)
    _from_above(above, check)
    if check.directions is None:
        _from_the_side(beside, check)
    else:
        _all_round(beside, check, check.directions)
    for axes, columns in ((above, 2), (beside, 4)):
        axes.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, -0.15),
            ncols=columns,
            frameon=False,
            fontsize=8.5,
            labelcolor=INK,
            columnspacing=1.2,
        )
    return picture


def _from_above(axes: Axes, check: Check) -> None:
    part, way = check.part, heading(check.direction)
    centre = part.centre_of_mass[:2] * MM
    style(axes, "From above", "x (mm)", "y (mm)")
    draw_shape(axes, part.footprint.geometry, facecolor=PALE, edgecolor=GREY)
    hull = Polygon(part.support_hull * MM, fill=False, color=BLUE, ls="--", label="support's hull")
    axes.add_patch(hull)
    if part.feet:
        axes.plot(*np.transpose(part.feet) * MM, "o", color=BLUE, markersize=4)
    elif part.base_shape is not part.shape:
        draw_shape(axes, part.base_shape.geometry, facecolor=_BANDS["slides"], edgecolor="none")
    if part.com_spread:
        doubt = f"may be {mm(part.com_spread)} off"
        axes.add_patch(Circle(tuple(centre), part.com_spread * MM, fc=(INK, 0.15), label=doubt))
    edge = centre + way * check.ahead * MM
    axes.plot(*np.transpose([centre, edge]), color=ORANGE, lw=2, label=f"d = {mm(check.ahead)}")
    axes.plot(*centre, "o", color=INK, markersize=5, label="centre of mass")
    contact = centre - way * np.nan_to_num(check.behind) * MM
    _arrow(axes, contact, way * 0.28 * part.footprint.size * MM)
    axes.margins(0.1)
    axes.set_aspect("equal", adjustable="datalim")


def _from_the_side(axes: Axes, check: Check) -> None:
    part = check.part
    style(axes, "From the side", "along the push, from the centre of mass (mm)", "height (mm)")
    faces = profile(check) * MM
    back, front, ceiling = faces[..., 0].min(), faces[..., 0].max(), _ceiling(check, check) * MM
    half = max(0.85 * (front - back), 0.8 * ceiling)
    span = (back + front) / 2 + np.array([-half, half])
    _bands(axes, check, span, check, ceiling)
    body = "#fbfcfd"
    for colour, width in ((INK, 3.2), (body, 1.2)):  # The wider copy leaves an outline showing.
        axes.add_collection(PolyCollection(list(faces), fc=body, ec=colour, lw=width))
    for level, name in (
        (check.safe_height, "safe up to"),
        (check.slides_below, "slides below"),
        (check.tips_above, "tips above"),
    ):
        if 0 < level * MM < ceiling and check.verdict != "jams":
            axes.axhline(level * MM, color=INK, lw=0.6, ls=":", zorder=0.9)
            # One label hangs under its line, so that all three fit when the lines coincide.
            side, end = (-3, "top") if name != "tips above" else (2, "bottom")
            x, align = (0.99, "right") if name != "safe up to" else (0.01, "left")
            axes.annotate(
                f"{name} {mm(level, down=level is check.safe_height)}",
                (x, level * MM),
                (0, side),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                ha=align,
                va=end if level * MM > 0.06 * ceiling else "bottom",
                fontsize=8.5,
                color=INK,
            )
    axes.plot(0, part.centre_of_mass[2] * MM, "o", color=INK, markersize=5)
    axes.plot([0, check.ahead * MM], [0, 0], color=ORANGE, lw=3, clip_on=False, zorder=5)
    contact = np.array([-np.nan_to_num(check.behind), check.height]) * MM
    _arrow(axes, contact, heading(-check.pitch) * 0.3 * half)
    axes.set(xlim=span, ylim=(0, max(ceiling, 1.25 * half)))
    axes.set_aspect("equal")


def _all_round(axes: Axes, check: Check, rows: Verdicts) -> None:
    style(axes, "In each direction", "direction of the push (degrees)", "height (mm)")
    closed = Verdicts(*(np.append(column, column[0]) for column in rows))
    degrees = np.append(np.degrees(rows.direction), 360)
    ceiling = _ceiling(check, rows) * MM
    _bands(axes, check, degrees, closed, ceiling)
    axes.axhline(check.height * MM, color=INK, lw=1.5, label=f"contact, {mm(check.height)}")
    top = f"part's top, {mm(check.part.top)}"
    axes.axhline(check.part.top * MM, color=INK, lw=0.9, ls="--", label=top)
    worst = math.degrees(check.direction), check.height * MM
    axes.plot(*worst, "v", color=ORANGE, mec=INK, clip_on=False, zorder=5, label="worst direction")
    axes.set(xlim=(0, 360), ylim=(0, ceiling), xticks=range(0, 361, 45))


def _ceiling(check: Check, rows: Check | Verdicts) -> float:
    """High enough for the part and the contact, and for the bands unless they would dwarf both."""
    needed = max(check.part.top, check.height)
    tips = 0.0 if check.verdict == "jams" else float(np.median(rows.tips_above))
    bands = min(tips, max(6 * needed, float(np.min(rows.safe_height))))
    return 1.2 * max(needed, bands if math.isfinite(bands) else 0.0)


def _bands(axes: Axes, check: Check, x: Array, rows: Check | Verdicts, ceiling: float) -> None:
    def fill(name: str, low: Array | float, high: Array | float) -> None:
        if np.any(np.greater(high, low) & np.less(low, ceiling)):
            axes.fill_between(x, low, high, color=_BANDS[name], lw=0, label=name, zorder=0.5)

    sky = 10 * ceiling
    if check.verdict == "jams":
        fill("jams", 0.0, sky)
        return
    rear, safe, slides, tips = (
        np.minimum(np.maximum(level, rows.tips_back_below) * MM, sky)
        for level in (rows.tips_back_below, rows.safe_height, rows.slides_below, rows.tips_above)
    )
    if math.isinf(check.force[1]):  # It may jam, so no height is sure to slide.
        rear = safe = slides = 0 * tips
    fill("safe", rear, safe)
    fill("slides", safe, slides)
    fill("undecided", slides, tips)
    fill("tips", tips, np.maximum(tips, sky))
    fill("may tip back", 0.0, rear)


def _arrow(axes: Axes, tip: Array, length: Array) -> None:
    """The force. Its tail counts toward the axes' limits."""
    look = {"arrowstyle": "-|>", "color": INK, "lw": 2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(tip), tuple(tip - length), arrowprops=look | {"clip_box": axes.bbox})
    axes.update_datalim([tip - length])
