"""A topple, from above and from the side."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Rectangle

from ungrasp.pregrasp.toppling import Option, ToppleOutcome
from ungrasp.pregrasp.toppling.tilting import TILTS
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
from ungrasp.views.runs import WALL
from ungrasp.world.poses import to_object
from ungrasp.world.scene import Scene

_Look = dict[str, Any]
_STANDING: _Look = {"facecolor": to_rgba(GREY, 0.45), "edgecolor": GREY}
_SWEPT: _Look = {"facecolor": to_rgba(YELLOW, 0.35), "edgecolor": YELLOW}
_ROLLED: _Look = {"facecolor": to_rgba(YELLOW, 0.12), "edgecolor": YELLOW, "linestyle": ":"}
_EXPECTED: _Look = {"facecolor": "none", "edgecolor": INK, "linestyle": "--"}
_SEEN: _Look = {"facecolor": to_rgba(BLUE, 0.8), "edgecolor": BLUE}
_BALANCED: _Look = {"facecolor": to_rgba(BLUE, 0.12), "edgecolor": BLUE}


def draw_topple(scene: Scene, run: ToppleOutcome | Option) -> Figure:
    """A run, or an option for a part among objects that stand at the scene's poses."""
    picture, attempts = figure(10, 4.8), (run,) if isinstance(run, Option) else run.attempts
    above, beside = picture.subplots(1, 2)
    _from_above(above, scene, attempts, None if isinstance(run, Option) else run)
    _from_the_side(beside, scene, attempts[-1])
    looks = {"standing": _STANDING, "at balance": _BALANCED, "kept clear": _SWEPT}
    looks |= {"may roll": _ROLLED} if attempts[-1].fall.roll else {}
    looks |= {"expected": _EXPECTED} | ({} if isinstance(run, Option) else {"seen": _SEEN})
    keys = [Patch(label=label, **look) for label, look in looks.items()]
    stroke = Line2D([], [], color=ORANGE, label="stroke")
    picture.legend(handles=[*keys, stroke], loc="outside lower center", ncols=7, frameon=False)
    return picture


def _from_above(
    axes: Axes, scene: Scene, attempts: tuple[Option, ...], run: ToppleOutcome | None
) -> None:
    part, last = attempts[0].fall.part, attempts[-1]
    for option in attempts:
        if not option.roll.is_empty:
            roll = shapely.clip_by_rect(option.roll, *scene.table.bounds or option.roll.bounds)
            draw_shape(axes, roll, **_ROLLED)
        draw_shape(axes, option.region, **_SWEPT)
        draw_shape(axes, part.footprint.placed(option.start), **_STANDING)
        path = option.stroke.path * MM
        axes.plot(*path.T, color=ORANGE, linewidth=1.8, zorder=3)
        tip = Circle(path[0], scene.pusher.radius * MM, fc="white", ec=ORANGE, zorder=4)
        axes.add_patch(tip)
    draw_shape(axes, last.object.footprint.placed(last.pose), **_EXPECTED, zorder=2.5)
    if run is not None and run.scene is not None:
        draw_shape(axes, run.scene.object(part.name).footprint.placed(run.pose), **_SEEN)
    view = axes.dataLim.frozen().padded(0.25 * max(axes.dataLim.size))
    for other in scene.objects:
        pose = other.pose if run is None else run.poses.get(other.name)
        if other.name != part.name and pose is not None:
            shape = other.footprint.placed(pose)
            draw_shape(axes, shape, **_STANDING)
            x, y = shapely.get_coordinates(shape.centroid)[0] * MM
            axes.text(x, y, other.name, size=8, ha="center", clip_on=True, parse_math=False)
    for obstacle in scene.obstacles:
        draw_shape(axes, obstacle.shape.geometry, facecolor=WALL, linewidth=0)
    if scene.table.bounds:
        low, high = np.reshape(scene.table.bounds, (2, 2)) * MM
        axes.add_artist(Rectangle(low, *(high - low), facecolor=PALE, edgecolor=GREY, zorder=0))
    axes.dataLim.set(view)
    axes.margins(0)
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale_view()
    verdict = "Plan" if run is None else "Toppled" if run else "Not reached"
    style(axes, f"{verdict}: {part.name}", "x (mm)", "y (mm)")


def _from_the_side(axes: Axes, scene: Scene, option: Option) -> None:
    profile, up = option.fall.profile, option.rests[0].up
    hulls, coms = profile.tilted(profile.hull), profile.tilted(profile.com[None])[:, 0]
    lying = np.pi / 2 if up is None else np.arccos(up[2])
    for angle, look in ((0.0, _STANDING), (option.angle, _BALANCED), (lying, _EXPECTED)):
        step = np.abs(TILTS - angle).argmin()
        draw_shape(axes, shapely.Polygon(hulls[step]), **look)
        axes.plot(*coms[step] * MM, marker="+", color=INK)
    along = to_object(option.start, option.stroke.path) @ profile.ahead * MM
    height = option.stroke.height * MM
    axes.plot(along, (height, height), color=ORANGE, linewidth=1.8)
    tip = Circle((along[0], height), scene.pusher.radius * MM, fc="white", ec=ORANGE, zorder=4)
    axes.add_patch(tip)
    axes.axhline(0, color=GREY, linewidth=1)
    axes.set_aspect("equal", adjustable="datalim")
    title = f"Balances at {np.degrees(option.angle):.0f}°, after {option.energy * 1000:.3g} mJ"
    style(axes, title, "along the push (mm)", "z (mm)")
