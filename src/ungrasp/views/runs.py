"""A closed-loop run or a plan, from above."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from ungrasp.pushing.planning.goals import Wanted, goals_of
from ungrasp.views.canvas import BLUE, GREY, INK, MM, PALE, draw_shape, figure, style
from ungrasp.views.strokes import draw_strokes, stroke_keys
from ungrasp.world.arrays import Array
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene

WALL = "#56636f"


class Course(NamedTuple):
    """What a run and a plan have in common."""

    steps: Sequence[Step]
    start: Mapping[str, Array]
    end: Mapping[str, Array]

    @classmethod
    def of(cls, run: Outcome | Plan) -> "Course":
        if isinstance(run, Plan):
            return cls(run.steps, run.start, run.end)
        if run.history and run.history[0].poses:
            return cls(run.history, run.history[0].poses, run.poses)
        start = {**run.poses, **{step.object: step.before for step in reversed(run.history)}}
        return cls(run.history, start, run.poses)


def draw_run(scene: Scene, run: Outcome | Plan, goal: Wanted | None = None) -> Figure:
    """The objects after each stroke, the strokes, and the goals. Pass any `goal` that was given."""
    picture, course = figure(8, 5), Course.of(run)
    axes = picture.subplots()
    for name, pose in course.start.items():
        look = {"facecolor": to_rgba(GREY, 0.45), "edgecolor": GREY}
        draw_shape(axes, scene.object(name).footprint.placed(pose), **look)
    for step in course.steps:
        if step.after is not None:
            last = step is _last(course, step.object)
            look = {
                "facecolor": to_rgba(BLUE, 0.8 if last else 0.1),
                "edgecolor": to_rgba(BLUE, 0.45),
            }
            draw_shape(axes, scene.object(step.object).footprint.placed(step.after), **look)

    draw_strokes(axes, scene, course.steps)
    draw_setting(axes, scene, course, goal)
    style(axes, _title(run), "x (mm)", "y (mm)")
    keys = [
        Patch(facecolor=to_rgba(GREY, 0.45), edgecolor=GREY, label="start"),
        Patch(facecolor=to_rgba(BLUE, 0.1), edgecolor=BLUE, label="between strokes"),
        Patch(facecolor=to_rgba(BLUE, 0.8), label="end"),
        Patch(facecolor="none", edgecolor=INK, linestyle="--", label="goal"),
        *stroke_keys(scene, course.steps),
    ]
    picture.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return picture


def draw_setting(axes: Axes, scene: Scene, course: Course, goal: Wanted | None) -> None:
    """The goals, the obstacles and the table. The view is set on what moves."""
    freeing = any(step.poses for step in course.steps)
    if goal is not None or (any(part.goal for part in scene.objects) and not freeing):
        for each in goals_of(scene, goal).values():
            area = each.area if each.area.area else each.area.buffer(each.tolerance[0])
            draw_shape(axes, area, facecolor="none", edgecolor=INK, linestyle="--", zorder=2.5)
    for step in course.steps:
        for pose in (step.before, step.predicted):
            outline = (step.scene or scene).object(step.object).footprint.placed(pose)
            axes.update_datalim(shapely.get_coordinates(outline) * MM)
        axes.update_datalim(step.stroke.path * MM)
    for name, pose in course.end.items() if freeing else ():
        axes.update_datalim(shapely.get_coordinates(scene.object(name).footprint.placed(pose)) * MM)
    seen, margin = axes.dataLim.frozen(), 0.07 * max(axes.dataLim.size)
    draw_fixtures(axes, scene)
    axes.dataLim.set(seen.padded(margin))
    axes.margins(0)
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale_view()


def draw_fixtures(axes: Axes, scene: Scene) -> None:
    """The obstacles, the table and the pusher's reach."""
    for obstacle in scene.obstacles:
        draw_shape(axes, obstacle.shape.geometry, facecolor=WALL, linewidth=0)
    if scene.table.bounds:
        low, high = np.reshape(scene.table.bounds, (2, 2)) * MM
        axes.add_artist(Rectangle(low, *(high - low), facecolor=PALE, edgecolor=GREY, zorder=0))
    if scene.pusher.reach:
        draw_shape(
            axes, scene.pusher.reach.shape.geometry, fill=False, edgecolor=INK, linestyle=":"
        )


def _last(course: Course, name: str) -> Step:
    return [step for step in course.steps if step.object == name and step.after is not None][-1]


def _title(run: Outcome | Plan) -> str:
    count = len(Course.of(run).steps)
    took = f"{count} stroke{'s' * (count != 1)} and {run.robot_time:.1f} s"
    if isinstance(run, Plan):
        return f"Plan: {took}"
    distance, angle = run.error
    return (
        f"{'Reached' if run else 'Not reached'}: {distance * MM:.1f} mm and"
        f" {np.degrees(angle):.1f}° from the goal, after {took}"
    )
