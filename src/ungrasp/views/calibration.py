"""What a fit has learnt, and how well it predicts pushes that it has not seen."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ungrasp.pushing.calibration.fitting import Calibration
from ungrasp.pushing.calibration.summary import WILD
from ungrasp.pushing.fitted import shares
from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, PALE, draw_shape, figure, style
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_object, to_table

_MOST_DOTS = 3000
_STAGES = (("no fit", GREY), ("physics", ORANGE), ("whole fit", BLUE))


def plot_calibration(result: Calibration) -> Figure:
    """The errors before and after, the pushes round the part, and the table's effect."""
    picture = figure(11.4, 9.2)
    (position, angle), (part, table) = picture.subplots(2, 2, height_ratios=(2, 3))
    units = MM, 180 / np.pi
    errors, means = result.errors * units, np.multiply([pair for _, pair in result.means], units)
    _draw_errors(position, errors[..., 0], means[:, 0], "Position error", "mm")
    _draw_errors(angle, errors[..., 1], means[:, 1], "Angle error", "°")
    _draw_part(part, result)
    _draw_table(table, result)
    count = result.fit.pushes
    title = f"The fit of {result.fit.object:.40}, from {count:,} push{'es' * (count != 1)}"
    picture.suptitle(
        title, x=0.01, ha="left", color=INK, fontsize=14, weight="bold", parse_math=False
    )
    return picture


def plot_suggestions(part: Object, paths: Array) -> Figure:
    """Numbered pushes, in the object's own frame."""
    picture = figure(7, 7)
    axes = picture.add_subplot()
    draw_shape(axes, part.footprint.geometry, facecolor=PALE, edgecolor=GREY)
    _draw_arrows(axes, paths[:, 0], 0.4 * (paths[:, 1] - paths[:, 0]), BLUE)
    labels = paths[:, 0] - 0.07 * (paths[:, 1] - paths[:, 0])
    for number, (x, y) in enumerate(labels[:60] * MM, start=1):
        axes.text(x, y, str(number), ha="center", va="center", color=INK, fontsize=9)
    axes.update_datalim(labels * MM)
    axes.autoscale_view()
    axes.set(aspect="equal")
    style(axes, f"Where {len(paths)} pushes of {part.name:.30} start", "x (mm)", "y (mm)")
    return picture


def _draw_errors(axes: Axes, errors: Array, means: Array, title: str, unit: str) -> None:
    percents, gap = np.linspace(0, 100, 401), "" if unit == "°" else " "
    for each, mean, (name, colour) in zip(errors, means, _STAGES, strict=True):
        label = f"{name}: mean {mean:.2f}{gap}{unit}"
        axes.plot(np.percentile(each, percents), percents, color=colour, linewidth=2, label=label)
    axes.set(
        xlim=(0, max(min(1.1 * np.percentile(errors, 97, axis=1).max(), 8 * means.max()), 0.1)),
        ylim=(0, 100),
    )
    axes.grid(axis="y", color=PALE)
    axes.legend(loc="lower right", frameon=False, labelcolor=INK)
    style(axes, f"{title}, on pushes left out", f"error ({unit})", "pushes with less error (%)")


def _draw_arrows(axes: Axes, starts: Array, ways: Array, colour: str, label: str = "") -> None:
    scaled: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.003}
    axes.quiver(*starts.T * MM, *ways.T * MM, color=colour, label=label, **scaled)
    axes.update_datalim(np.concatenate([starts, starts + ways]) * MM)


def _draw_part(axes: Axes, result: Calibration) -> None:
    part, log, physics = result.selection.part, result.selection.log, result.fit.physics
    draw_shape(axes, part.footprint.geometry, facecolor=PALE, edgecolor=GREY)
    starts, ends = to_object(log.poses[:, None], log.tips).swapaxes(0, 1)
    ways = (ends - starts) / (np.linalg.norm(ends - starts, axis=1, keepdims=True) + 1e-12)
    near = np.linalg.norm(starts - physics.centre, axis=1) < 3 * part.shape.size
    wild, shown = result.surprises > WILD, np.arange(len(log)) % (1 + len(log) // _MOST_DOTS) == 0
    for rows, colour, label in ((shown & ~wild, BLUE, "pushes"), (wild, ORANGE, "distrusted")):
        if (rows := rows & near).any():
            _draw_arrows(axes, starts[rows], 0.25 * physics.length * ways[rows], colour, label)
    axes.plot(*part.centre_of_mass[:2] * MM, "+", color=GREY, ms=10, label="centre of mass")
    axes.plot(*np.multiply(physics.centre, MM), "o", color=INK, ms=5, label="centre of friction")
    axes.margins(0.16)
    axes.set_aspect("equal", "datalim")
    axes.legend(loc="upper center", ncols=2, frameon=False, fontsize=9, labelcolor=INK)
    style(axes, "Where the pushes began, in the object's frame", "x (mm)", "y (mm)")


def _draw_table(axes: Axes, result: Calibration) -> None:
    assert result.fit.correction
    layer = next(each for each in result.fit.correction.layers if each.over == "table")
    reach = np.linspace(-1.5, np.max(layer.knots, axis=0) + 1.5, 120) * layer.spacing + layer.origin
    grid = np.stack(np.meshgrid(*reach.T), axis=-1)
    change = 100 * np.expm1(
        shares(layer, grid) @ np.array(layer.weights)[:, layer.terms.index("length")]
    )
    most, colours = max(np.abs(change).max(), 5), [BLUE, "white", ORANGE]
    shades = LinearSegmentedColormap.from_list("", colours)
    image = axes.pcolormesh(
        *reach.T * MM, change, cmap=shades, vmin=-most, vmax=most, rasterized=True
    )
    axes.figure.colorbar(image, ax=axes, shrink=0.8, label="change of c (%)").outline.set(
        visible=False
    )
    poses = result.selection.log.poses
    places = to_table(poses[:: 1 + len(poses) // _MOST_DOTS], result.fit.physics.centre)
    axes.scatter(places[:, 0] * MM, places[:, 1] * MM, s=4, color=INK, linewidths=0)
    axes.set(xlim=reach[[0, -1], 0] * MM, ylim=reach[[0, -1], 1] * MM, aspect="equal")
    style(axes, "Where the object was, and how the table changes c", "x (mm)", "y (mm)")
