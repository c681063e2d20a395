"""A scene, a plan or an outcome from above, on one axis."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ungrasp.pregrasp.toppling import ToppleOutcome
from ungrasp.pushing.planning.goals import Wanted, goals_of
from ungrasp.pushing.tools.gathering import GatherOutcome
from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, draw_shape, style
from ungrasp.views.grasps import draw_grasp
from ungrasp.views.runs import Course, draw_fixtures
from ungrasp.views.strokes import draw_strokes
from ungrasp.world.outcome import Outcome
from ungrasp.world.plan import Plan
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

_MOST_NAMED = 30
_SLACK = -0.01, -0.1


def draw_scene(axes: Axes, scene: Scene) -> None:
    """The table, the obstacles, and each object with its name and its goal.

    Objects that have no pose stand in a row, from the origin.
    """
    draw_fixtures(axes, scene)
    if scene.table.bounds:
        axes.update_datalim(np.reshape(scene.table.bounds, (2, 2)) * MM)
    along = 0.0
    for part in scene.objects:
        pose = part.pose or (along, 0.0, 0.0)
        along += 0.0 if part.pose else 2.4 * part.footprint.radius_about((0, 0))
        draw_shape(axes, part.footprint.placed(pose), facecolor=to_rgba(BLUE, 0.3), edgecolor=BLUE)
        if part.goal:
            draw_shape(axes, part.footprint.placed(part.goal), fill=False, color=INK, ls="--")
        x, y = np.multiply(to_table(pose, part.centre_of_mass[:2]), MM)
        axes.plot(x, y, "o", color=INK, markersize=3)
        if len(scene.objects) <= _MOST_NAMED:
            label = axes.annotate(part.name[:24], (x, y), (0, 4), textcoords="offset points")
            label.set(ha="center", color=INK, size=8, parse_math=False)
    axes.set_aspect("equal", adjustable="datalim")
    count = len(scene.objects)
    style(axes, f"Scene: {count} object{'s' * (count != 1)}", "x (mm)", "y (mm)")


def draw_course(
    axes: Axes, run: Outcome | Plan, scene: Scene | None = None, goal: Wanted | None = None
) -> None:
    """Where things began and ended, and the strokes between. Outlines need a scene."""
    course, scene = Course.of(run), scene or run.scene
    if scene is None:
        for step in course.steps:
            axes.plot(*step.stroke.path.T * MM, color=ORANGE)
        for poses, colour in ((course.start, GREY), (course.end, BLUE)):
            axes.plot(*np.reshape(list(poses.values()), (-1, 3))[:, :2].T * MM, "o", color=colour)
    else:
        _draw_objects(axes, run, course, scene)
        _draw_goals(axes, run, course, scene, goal)
        draw_strokes(axes, scene, course.steps)
        if isinstance(run, Outcome) and run.grasp:
            draw_grasp(axes, scene, run.grasp)
        moving = axes.dataLim.frozen()
        draw_fixtures(axes, scene)
        axes.dataLim.set(moving)
    axes.margins(0.07)
    axes.set_aspect("equal", adjustable="datalim")
    verdict = "Plan" if isinstance(run, Plan) else "Reached" if run else "Not reached"
    took = f"{len(course.steps)} stroke{'s' * (len(course.steps) != 1)} and {run.robot_time:.1f} s"
    style(axes, f"{verdict}: {took}", "x (mm)", "y (mm)")


def _draw_objects(axes: Axes, run: Outcome | Plan, course: Course, scene: Scene) -> None:
    first = next((step.scene for step in course.steps[:1]), None) or scene
    standing = {part.name: part for part in first.objects}
    if isinstance(run, ToppleOutcome):
        standing[run.attempts[0].fall.part.name] = run.attempts[0].fall.part
    for name, pose in course.start.items():
        draw_shape(axes, standing[name].footprint.placed(pose), fc=to_rgba(GREY, 0.35), ec=GREY)
    for step in course.steps[:-1]:
        if step.after is not None and not step.poses:
            outline = standing[step.object].footprint.placed(step.after)
            draw_shape(axes, outline, fc=to_rgba(BLUE, 0.08), ec=to_rgba(BLUE, 0.4))
    for name, pose in course.end.items():
        outline = (run.scene or scene).object(name).footprint.placed(pose)
        draw_shape(axes, outline, fc=to_rgba(BLUE, 0.6), ec=BLUE)


def _draw_goals(
    axes: Axes, run: Outcome | Plan, course: Course, scene: Scene, goal: Wanted | None
) -> None:
    if isinstance(run, GatherOutcome):
        draw_shape(axes, run.region.shape.geometry, fill=False, ec=INK, ls="--", zorder=2.5)
        return
    if goal is None and not any(part.goal for part in scene.objects):
        return
    for name, each in goals_of(scene, goal).items():
        # A task that succeeded somewhere else was given another goal than the scene's.
        if goal is None and run and name in course.end and not each.holds(course.end[name], _SLACK):
            continue
        area = each.area if each.area.area else each.area.buffer(each.tolerance[0])
        draw_shape(axes, area, fill=False, ec=INK, ls="--", zorder=2.5)
