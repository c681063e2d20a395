"""A picture of how well touched points fit their frames."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, figure, style

if TYPE_CHECKING:
    from ungrasp.perception.frames.result import FramesFit


def draw_residuals(fit: "FramesFit") -> Figure:
    """The marks from above, with their errors magnified; and the tip's error at each pose."""
    picture = figure(4.4 * len(fit.residuals), 4.2)
    panels = picture.subplots(1, len(fit.residuals), squeeze=False)[0]
    for axes, (key, each) in zip(panels, fit.residuals.items(), strict=True):
        title = f"{key.capitalize()}: {each.rms * MM:.2f} mm rms"
        if key == "tip":
            rows = [label.split()[1] for label in each.labels]
            axes.bar(rows, each.distances * MM, color=BLUE, width=0.6)
            style(axes, title, "row", "distance from the pivot [mm]")
            continue
        points, errors = each.points[:, :2] * MM, each.vectors * MM
        wanted = 0.15 * np.ptp(points, axis=0).max() / max(np.abs(errors[:, :2]).max(), 0.05)
        times = float(f"{wanted:.0e}")
        ends = points + times * errors[:, :2]
        axes.plot(*np.stack([points, ends]).transpose(2, 0, 1), color=ORANGE)
        axes.plot(*points.T, "o", color=BLUE, markersize=5)
        _, firsts = np.unique(points.round(), axis=0, return_index=True)
        for row in firsts:
            words = f"{each.labels[row]}\nz {errors[row, 2]:+z.2f}"
            look = {"fontsize": 8, "color": INK, "ha": "center", "va": "top", "parse_math": False}
            axes.annotate(words, points[row], (0, -6), textcoords="offset points", **look)
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.18)
        axes.grid(color=GREY, alpha=0.2)
        style(axes, f"{title}, drawn ×{times:g}", "table x [mm]", "table y [mm]")
    return picture
