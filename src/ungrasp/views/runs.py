"""A closed-loop run, from above."""

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Rectangle

from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, PALE, draw_shape, figure, style
from ungrasp.world.outcome import Outcome
from ungrasp.world.scene import Scene

_MOST_NUMBERED = 20


def draw_run(scene: Scene, outcome: Outcome) -> Figure:
    """The object as measured after each stroke, the strokes, and the goal."""
    picture, part = figure(8, 5), scene.object()
    axes, steps = picture.subplots(), outcome.history
    for index, step in enumerate(steps):
        fill = to_rgba(BLUE, 0.1) if index else to_rgba(GREY, 0.45)
        edge = to_rgba(BLUE, 0.45) if index else GREY
        draw_shape(axes, part.footprint.placed(step.before), facecolor=fill, edgecolor=edge)
    draw_shape(axes, part.footprint.placed(outcome.pose), facecolor=to_rgba(BLUE, 0.8), linewidth=0)
    goal = {"facecolor": "none", "edgecolor": INK, "linestyle": "--", "linewidth": 1.2}
    draw_shape(axes, part.footprint.placed(part.goal or ()), **goal)

    radius = scene.pusher.radius * MM
    for number, step in enumerate(steps, start=1):
        path = step.stroke.path * MM
        axes.plot(*path.T, color=ORANGE, linewidth=1.8, solid_capstyle="round", zorder=3)
        axes.add_patch(Circle(path[0], radius, facecolor="white", edgecolor=ORANGE, zorder=4))
        if number <= _MOST_NUMBERED:
            x, y = path[0]
            axes.text(x, y, str(number), ha="center", va="center_baseline", size=7, zorder=5)

    axes.margins(0.06)
    axes.autoscale_view()
    if scene.table.bounds:  # `add_artist`, so that the view stays on the run
        low, high = np.reshape(scene.table.bounds, (2, 2)) * MM
        axes.add_artist(Rectangle(low, *(high - low), facecolor=PALE, edgecolor=GREY, zorder=0))
    axes.set_aspect("equal", adjustable="datalim")
    distance, angle = outcome.error
    title = (
        f"{part.name}: {'reached' if outcome else 'not reached'}, {distance * MM:.1f} mm and"
        f" {np.degrees(angle):.1f}° from the goal after {len(steps)} stroke"
    ) + "s" * (len(steps) != 1)
    style(axes, title, "x (mm)", "y (mm)")
    keys = [
        Patch(facecolor=to_rgba(GREY, 0.45), edgecolor=GREY, label="start"),
        Patch(facecolor=to_rgba(BLUE, 0.1), edgecolor=BLUE, label="between strokes"),
        Patch(facecolor=to_rgba(BLUE, 0.8), label="end"),
        Patch(facecolor="none", edgecolor=INK, linestyle="--", label="goal"),
        Line2D([], [], color=ORANGE, marker="o", markerfacecolor="white", label="stroke"),
    ]
    picture.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return picture
