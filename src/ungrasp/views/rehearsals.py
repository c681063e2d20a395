"""A rehearsal's result, and one of its runs as it truly went."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import shapely
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, draw_shape, figure, style
from ungrasp.views.grasps import draw_grasp
from ungrasp.views.runs import draw_fixtures
from ungrasp.views.strokes import draw_strokes
from ungrasp.world.arrays import Array
from ungrasp.world.grasp import Grasp
from ungrasp.world.outcome import Step
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_START = {"facecolor": to_rgba(GREY, 0.45), "edgecolor": GREY}
_END = {"facecolor": to_rgba(BLUE, 0.8), "edgecolor": BLUE}
_GOAL = {"facecolor": "none", "edgecolor": INK, "linestyle": "--"}


def draw_rehearsal(title: str, times: Array, failures: Mapping[str, int]) -> Figure:
    """The successes' cycle times, and the number of failures for each cause."""
    picture = figure(9, 3.6)
    left = picture.add_subplot(1, 5, (1, 3 if failures else 5))
    left.hist(times, bins=int(np.clip(np.sqrt(len(times)) * 1.5, 5, 50)), color=BLUE, ec="white")
    style(left, title, "cycle time of a success (s)", "runs")
    left.yaxis.set_major_locator(MaxNLocator(integer=True))
    if not failures:
        return picture
    right = picture.add_subplot(1, 5, (4, 5))
    right.bar_label(right.barh(list(failures), list(failures.values()), color=ORANGE), padding=3)
    right.set_ylim(max(len(failures), 4) - 0.5, -0.5)
    style(right, "Failures by cause", "runs", "")
    right.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return picture


def draw_trial(
    scene: Scene,
    starts: Array,
    ends: Sequence[shapely.Geometry],
    strokes: Sequence[Stroke],
    *,
    title: str,
    goals: bool,
    grasp: Grasp | None,
    friction: Callable[[Array], Array] | None,
) -> Figure:
    """The true start poses and end outlines. `friction` gives the table's factors at points."""
    picture = figure(8, 5.4)
    axes = picture.subplots()
    for part, start in zip(scene.objects, starts, strict=True):
        draw_shape(axes, part.footprint.placed(start), **_START)
        if goals and part.goal:
            draw_shape(axes, part.footprint.placed(part.goal), **_GOAL, zorder=2.5)
    for outline in ends:
        draw_shape(axes, outline, **_END)
    draw_strokes(axes, scene, [Step(each, starts, starts, None, "") for each in strokes])
    if grasp:
        draw_grasp(axes, scene, grasp)
    (x0, y0), (x1, y1) = axes.dataLim.padded(0.1 * max(axes.dataLim.size)).get_points()
    picture.set_figheight(float(np.clip(1.2 + 6.3 * (y1 - y0) / (x1 - x0), 3.6, 7.0)))
    draw_fixtures(axes, scene)
    if friction and scene.table.bounds:
        low, high = np.reshape(scene.table.bounds, (2, 2)) * MM
        x, y = np.linspace(np.maximum(low, (x0, y0)), np.minimum(high, (x1, y1)), 120).T
        factors = friction(np.dstack(np.meshgrid(x, y)).reshape(-1, 2) / MM).reshape(120, 120)
        look = {"cmap": "Greens", "alpha": 0.35, "zorder": 0.5, "origin": "lower"}
        image = axes.imshow(factors, extent=(x[0], x[-1], y[0], y[-1]), **look)  # type: ignore[arg-type]
        picture.colorbar(image, label="relative friction", shrink=0.6)
    axes.set(xlim=(x0, x1), ylim=(y0, y1), aspect="equal")
    style(axes, title, "x (mm)", "y (mm)")
    looks = {"start": _START, "true end": _END} | ({"goal": _GOAL} if goals else {})
    keys = [Patch(label=label, **look) for label, look in looks.items()]
    stroke = Line2D([], [], color=ORANGE, marker="o", mfc="white", label="stroke")
    picture.legend(handles=[*keys, stroke], loc="outside lower center", ncols=4, frameon=False)
    return picture
