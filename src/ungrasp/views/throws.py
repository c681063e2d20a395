"""A throw from the side, its release on a time line, and where it lands."""

from collections.abc import Mapping

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from ungrasp.throwing import Body, GripFit, Limits, Measured, Phase, Release, Target, Throw, fly
from ungrasp.throwing.aiming.unknowns import stand_in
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
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table

_COLOURS = {Phase.STICK: GREY, Phase.PIVOT: ORANGE, Phase.SLIDE: YELLOW, Phase.FLIGHT: BLUE}
_STROBE = 0.04
"""Seconds between the images of the body."""


def draw_throw(
    body: Body,
    throw: Throw,
    releases: Mapping[str, Release],
    target: Target,
    limits: Limits | None = None,
    *,
    has_bin: bool = True,
) -> Figure:
    """`body` is the usual one, and `releases` are its own, by model. The first is the one drawn."""
    picture = figure(11, 5.6)
    panels = picture.subplot_mosaic("FT;FS", width_ratios=(3, 2))
    _flight(panels["F"], body, throw, next(iter(releases.values())), target, has_bin)
    if limits:
        low, high = np.reshape(limits.workspace, (2, 2)) * MM
        panels["F"].add_patch(
            Rectangle(low, *(high - low), facecolor=PALE, zorder=0, label="workspace")
        )
    panels["F"].legend(loc="upper right", frameon=False, fontsize=9)
    _time_line(panels["T"], releases, throw.open_at)
    _spread(panels["S"], throw, target, has_bin)
    return picture


def draw_usual_flight(axes: Axes, throw: Throw) -> None:
    """Of the draw whose landing is the median, over the landings of them all."""
    row, every = int(np.argsort(throw.misses)[throw.landings.reached.sum() // 2]), throw.released
    mass, inertia, drag = (
        np.broadcast_to(each, throw.misses.shape)[row]
        for each in (every.body.mass, every.body.inertia, every.body.drag)
    )
    com = np.broadcast_to(every.body.com, (len(throw.misses), 2))[row]
    body = every.body.replace(mass=mass, inertia=inertia, com=com, drag=drag)
    _flight(axes, body, throw, every, throw.target, True, row)
    axes.plot(*throw.landings.state[:, :2].T * MM, "|", color=BLUE, alpha=0.1)
    axes.set_title(f"Throw: {throw.hit_probability:.1%} hit", loc="left", color=INK, fontsize=11)


def _flight(
    axes: Axes,
    body: Body,
    throw: Throw,
    released: Release,
    target: Target,
    has_bin: bool,
    row: int | tuple[()] = (),
) -> None:
    shape = (
        stand_in(body.com, float(body.inertia / body.mass))
        if body.outline is None
        else body.outline - body.com
    )

    def image(pose: Array, colour: str, strength: float) -> None:
        corners = to_table(pose, shape)
        look = {"facecolor": to_rgba(colour, strength), "edgecolor": colour, "linewidth": 0.6}
        draw_shape(axes, shapely.Polygon(corners), **look)

    hand, landing = throw.hand, released.land(target.z)
    until = min(float(released.slips_at[row]), float(released.time[row]))
    held = np.arange(hand.times[0], until, max(2 * _STROBE, (until - hand.times[0]) / 12))
    for pose in hand.at(held):
        image(np.append(to_table(pose, body.com), pose[2]), GREY, 0.15)
    leaves, start = (each[row] for each in released.take_off())
    flight = float(np.nan_to_num(landing.time[row] + released.time[row] - leaves))
    for state in fly(body, start, np.arange(0, flight, max(_STROBE, flight / 40))):
        image(state, BLUE, 0.15)
    if landing.reached[row]:
        image(landing.state[row], BLUE, 0.9)
        arc = fly(body, start, np.linspace(0, flight, 60))[:, :2] * MM
        axes.plot(*arc.T, color=BLUE, linewidth=0.8, label="centre of mass")
    axes.plot(*hand.poses[:, :2].T * MM, color=ORANGE, linewidth=1.8, label="pads")
    opening = hand.at(np.clip(throw.open_at, *hand.times[[0, -1]]))[:2] * MM
    axes.plot(*opening, "o", color=ORANGE, markerfacecolor="white", label="command to open")
    if has_bin:
        middle = target.x + target.speed * np.nan_to_num(throw.lands_at - hand.times[0])
        x = middle + target.half_width * np.array([-1, -1, 1, 1])
        axes.plot(x * MM, (target.z - np.array([0, 0.05, 0.05, 0])) * MM, color=INK, label="target")
    axes.axhline(target.z * MM, color=GREY, linewidth=0.6, zorder=0.5)
    axes.set_aspect("equal", adjustable="datalim")
    style(axes, f"The flight, every {max(_STROBE, flight / 40) * 1000:.0f} ms", "x (mm)", "z (mm)")


def _time_line(axes: Axes, releases: Mapping[str, Release], open_at: float) -> None:
    for row, released in enumerate(releases.values()):
        phases = released.phases()
        edges = (np.append(phases.times, released.take_off()[0]) - open_at) * 1000
        edges[-1] += 0.15 * np.ptp(edges) * (phases.kinds[-1] == Phase.FLIGHT)
        colours = [_COLOURS[Phase(kind)] for kind in phases.kinds]
        axes.barh(row, np.diff(edges), 0.6, edges[:-1], color=colours)
    axes.set_yticks(range(len(releases)), list(releases))
    axes.set_ylim(len(releases) - 0.3, -1.4)
    keys = [Patch(color=colour, label=phase.name.lower()) for phase, colour in _COLOURS.items()]
    axes.legend(handles=keys, loc="upper left", ncols=4, frameon=False, fontsize=9, columnspacing=1)
    style(axes, "The release", "after the command to open (ms)", "")


def _spread(axes: Axes, throw: Throw, target: Target, has_bin: bool) -> None:
    axes.plot(
        throw.misses * MM,
        np.degrees(throw.landings.angle),
        ".",
        color=BLUE,
        markersize=2,
        alpha=0.3,
    )
    if has_bin:
        axes.axvspan(-target.half_width * MM, target.half_width * MM, color=PALE, zorder=0)
    axes.ticklabel_format(useOffset=False)
    title = f"{len(throw.misses):,} landings" + f": {throw.hit_probability:.1%} hit" * has_bin
    style(axes, title, "from the target's middle (mm)" if has_bin else "x (mm)", "angle (°)")


def draw_fit(measured: Measured, found: GripFit) -> Figure:
    """Each landing's miss after the fit, against where it was measured."""
    picture, left_out = figure(9, 3.8), list(found.outliers)
    panels = (measured.x, MM, "x", "mm"), (measured.angle, 180 / np.pi, "angle", "°")
    for column, (axes, (seen, scale, name, unit)) in enumerate(
        zip(picture.subplots(1, 2), panels, strict=True)
    ):
        x, y = seen * scale, found.misses[:, column] * scale
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.plot(x, y, "o", color=BLUE, markersize=4)
        axes.plot(x[left_out], y[left_out], "x", color=ORANGE, markersize=9)
        style(axes, f"The landing's {name}", f"measured ({unit})", f"fitted less measured ({unit})")
    return picture
