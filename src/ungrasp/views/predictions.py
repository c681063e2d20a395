"""Predicted pushes beside measured ones."""

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ungrasp.pushing.replay import Replay
from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, PALE, draw_shape, figure, style
from ungrasp.views.sketches.motions import MOTIONS, logged_motions
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene

_DEGREES = 180 / np.pi
_MOST_DOTS = 20_000
_MOST_VIEWS = 6


def plot_predictions(scene: Scene, replays: Sequence[Replay]) -> Figure:
    """Predicted against measured motion, and the errors; with nothing measured, some pushes."""
    pushes = [len(each.log) for each in replays]
    owner = np.repeat(np.arange(len(replays)), pushes)
    rows = np.concatenate([np.arange(count) for count in pushes])
    errors = np.concatenate([each.errors for each in replays]) * (MM, _DEGREES)
    measured = np.flatnonzero(~np.isnan(errors[:, 0]))

    if not len(measured):
        count = min(len(rows), _MOST_VIEWS)
        across, down = (count, 1) if count <= 3 else ((count + 1) // 2, 2)
        picture = figure(max(4.2 * across, 5.5), 4.0 * down + 0.5)
        for index, at in enumerate(np.linspace(0, len(rows) - 1, count).astype(int)):
            axes = picture.add_subplot(down, across, index + 1)
            _draw_push(axes, scene, replays[owner[at]], rows[at], "")
        title = f"Predicted pushes: {count} of {len(rows):,}"
    else:
        picture = figure(12.6, 8.8)
        top, bottom = picture.subplots(2, 3)
        pairs = np.concatenate([logged_motions(each.log, each.poses) for each in replays])[measured]
        for index, (name, unit) in enumerate(MOTIONS):
            _draw_agreement(top[index], pairs[..., index], name, unit)
        _draw_errors(bottom[0], errors[measured, 0], "Position error", "mm")
        _draw_errors(bottom[1], errors[measured, 1], "Angle error", "°")
        at = measured[np.argsort(errors[measured, 0])[len(measured) // 2]]
        _draw_push(bottom[2], scene, replays[owner[at]], rows[at], "Median error: ")
        title = f"Predicted against measured: {len(measured):,} push{'es' * (len(measured) > 1)}"
    picture.set_layout_engine("constrained", h_pad=0.12, w_pad=0.12)
    picture.suptitle(title, x=0.01, ha="left", color=INK, fontsize=14, fontweight="bold")
    return picture


def _draw_agreement(axes: Axes, pairs: Array, title: str, unit: str) -> None:
    # A few wild readings would otherwise squeeze the rest into a corner.
    low, high = np.percentile(pairs, [0.1, 99.9] if len(pairs) > 1000 else [0, 100])
    margin = 0.08 * (high - low) + 0.5
    span = (low - margin, high + margin)
    (x, y), crowd = pairs[:: 1 + len(pairs) // _MOST_DOTS].T, np.log10(len(pairs))
    axes.plot(span, span, color=GREY, linewidth=1, zorder=3)
    size, alpha = np.interp(crowd, [1, 4], [30, 5]), np.interp(crowd, [1, 4], [0.9, 0.25])
    axes.scatter(x, y, s=size, alpha=alpha, color=BLUE, linewidths=0, rasterized=True)
    axes.set(xlim=span, ylim=span, box_aspect=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if beyond := int(((pairs < span[0]) | (pairs > span[1])).any(axis=1).sum()):
        note = f"{beyond:,} beyond the axes"
        axes.text(0.98, 0.03, note, transform=axes.transAxes, ha="right", color=GREY, fontsize=9)
    style(axes, title, f"measured ({unit})", f"predicted ({unit})")


def _draw_errors(axes: Axes, errors: Array, title: str, unit: str) -> None:
    shares = np.linspace(0, 100, 501)
    curve = np.percentile(errors, shares)
    axes.plot([0, *curve], [0, *shares], color=BLUE, linewidth=2)
    gap = "" if unit == "°" else " "
    for share, name in ((50, "median"), (90, "90%")):
        value = float(np.percentile(errors, share))
        axes.plot(value, share, "o", color=BLUE, clip_on=False)
        words = f"{name} {value:.2f}{gap}{unit}"
        axes.annotate(words, (value, share), (8, -12), textcoords="offset points", color=INK)
    widest = max(1.7 * float(np.percentile(errors, 90)), 1.05 * float(np.percentile(errors, 99)))
    axes.set(xlim=(0, max(widest, 0.1)), ylim=(0, 100), box_aspect=1)
    axes.grid(axis="y", color=PALE)
    axes.set_axisbelow(True)
    title += f": mean {errors.mean():.2f}{gap}{unit}"
    style(axes, title, f"error ({unit})", "pushes with less error (%)")


def _draw_push(axes: Axes, scene: Scene, replay: Replay, row: int, lead: str) -> None:
    log = replay.log.select([row])
    shape, path = scene.object(log.objects[0]).footprint, log.paths[0]
    draw_shape(axes, shape.placed(log.poses[0]), facecolor=PALE, edgecolor=GREY, label="start")
    look = {"fill": False, "linewidth": 1.8}
    draw_shape(axes, shape.placed(replay.poses[row]), edgecolor=BLUE, label="predicted", **look)
    if log.measured[0]:
        end = shape.placed(log.ends[0])
        draw_shape(axes, end, edgecolor=ORANGE, linestyle="--", label="measured", **look)
    axes.plot(*path.T * MM, color=INK, linewidth=1.2, label="pusher")
    draw_shape(axes, shapely.Point(path[-1]).buffer(scene.pusher.radius), color=INK)

    # A square view, with room for the legend above everything.
    box = axes.dataLim
    half = 0.68 * max(box.width, box.height)
    x, y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2 + 0.15 * half
    axes.set(xlim=(x - half, x + half), ylim=(y - half, y + half), aspect="equal")
    axes.legend(loc="upper center", ncols=2, frameon=False, fontsize=9, labelcolor=INK)
    style(axes, f"{lead}{log.objects[0]:.24}, row {log.lines[0]}", "x (mm)", "y (mm)")
