"""A task that moves many objects: the scene before and after, side by side."""

from collections.abc import Collection, Mapping

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ungrasp.views.canvas import BLUE, GREY, INK, MM, draw_shape, figure, style
from ungrasp.views.runs import WALL, Course, draw_fixtures
from ungrasp.views.strokes import draw_strokes, stroke_keys
from ungrasp.world.arrays import Array
from ungrasp.world.outcome import Outcome
from ungrasp.world.scene import Scene

_MARGIN = 0.035


def draw_change(
    scene: Scene,
    run: Outcome,
    targets: Collection[str | None],
    verdict: str,
    extra: shapely.Geometry,
    key: Patch,
) -> Figure:
    """The view takes in `extra`, which the caller draws. `key` is its entry in the legend."""
    picture, course = figure(9, 5.2), Course.of(run)
    before, after = picture.subplots(1, 2, sharex=True, sharey=True)
    shown = _draw_objects(before, scene, course.start, targets)
    shown += _draw_objects(after, run.scene or scene, course.end, targets)
    shown += draw_strokes(before, scene, run.history)

    count = len(run.history)
    took = f"After {count} stroke{'s' * (count != 1)} and {run.robot_time:.1f} s"
    shown = [*shown, extra] if shown else [shapely.box(*scene.table.bounds or (0, 0, 1, 1))]
    low, high = np.reshape(shapely.total_bounds(shown), (2, 2))
    middle, half = (low + high) / 2 * MM, ((high - low).max() / 2 + _MARGIN) * MM
    for axes, title, y in ((before, "Before", "y (mm)"), (after, f"{took}: {verdict}", "")):
        draw_fixtures(axes, scene)
        style(axes, title, "x (mm)", y)
        axes.set(xlim=middle[0] + (-half, half), ylim=middle[1] + (-half, half), aspect="equal")
    others = [part for part in scene.objects if part.name not in targets]
    keys = [
        *[Patch(facecolor=to_rgba(BLUE, 0.8), label="target")] * any(targets),
        *[Patch(facecolor=to_rgba(GREY, 0.45), edgecolor=GREY, label="others")] * bool(others),
        *stroke_keys(scene, run.history),
        key,
    ]
    if any(part.keep_still for part in scene.objects):
        keys.append(Patch(facecolor="none", edgecolor=WALL, hatch="///", label="keep still"))
    if scene.pusher.reach:
        keys.append(Line2D([], [], color=INK, linestyle=":", label="reach"))
    picture.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return picture


def _draw_objects(
    axes: Axes, scene: Scene, poses: Mapping[str, Array], targets: Collection[str | None]
) -> list[shapely.Geometry]:
    shapes = []
    for name, pose in poses.items():
        part = scene.object(name)
        look: dict[str, object] = {"facecolor": to_rgba(GREY, 0.45), "edgecolor": GREY}
        if name in targets:
            look = {"facecolor": to_rgba(BLUE, 0.8), "edgecolor": BLUE}
        if part.keep_still:
            look |= {"hatch": "///", "edgecolor": WALL}
        shapes.append(part.footprint.placed(pose))
        draw_shape(axes, shapes[-1], **look)
    return shapes
