"""How an object was made graspable: the scene before and after, from above."""

from collections.abc import Mapping

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch

from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, YELLOW, draw_shape, figure, style
from ungrasp.views.runs import WALL, Course, draw_fixtures, draw_strokes
from ungrasp.world.arrays import Array
from ungrasp.world.grasp import Grasp
from ungrasp.world.outcome import Outcome
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_MARGIN, _BITE, _STANDOFF = 0.035, 0.015, 0.001


def draw_freeing(scene: Scene, run: Outcome) -> Figure:
    """On the left, the objects as they were, with the strokes; on the right, with the grasp."""
    picture, course = figure(9, 5.2), Course.of(run)
    before, after = picture.subplots(1, 2, sharex=True, sharey=True)
    target = run.grasp.object if run.grasp else scene.task.target
    shown = _draw_objects(before, scene, course.start, target)
    shown += _draw_objects(after, run.scene or scene, course.end, target)
    shown += [shapely.multipoints(step.stroke.path) for step in run.history]
    draw_strokes(before, scene, run.history)
    if run.grasp:
        fingers = draw_grasp(after, scene, run.grasp).get_path()
        shown.append(shapely.multipoints(np.asarray(fingers.vertices) / MM))

    count = len(run.history)
    took = f"After {count} stroke{'s' * (count != 1)} and {run.robot_time:.1f} s"
    verdict = f"{took}: {'a grasp' if run else 'no grasp'}"
    bounds = shapely.total_bounds(shown or [shapely.box(*scene.table.bounds or (0, 0, 1, 1))])
    low, high = np.reshape(bounds, (2, 2))
    middle, half = (low + high) / 2 * MM, ((high - low).max() / 2 + _MARGIN) * MM
    for axes, title, y in ((before, "Before", "y (mm)"), (after, verdict, "")):
        draw_fixtures(axes, scene)
        style(axes, title, "x (mm)", y)
        axes.set(xlim=middle[0] + (-half, half), ylim=middle[1] + (-half, half), aspect="equal")
    keys = [
        Patch(facecolor=to_rgba(BLUE, 0.8), label="target"),
        Patch(facecolor=to_rgba(GREY, 0.45), edgecolor=GREY, label="others"),
        Line2D([], [], color=ORANGE, marker="o", mfc="white", label="stroke"),
        Patch(facecolor=YELLOW, edgecolor=INK, label="grasp"),
    ]
    if any(part.keep_still for part in scene.objects):
        keys.append(Patch(facecolor="none", edgecolor=WALL, hatch="///", label="keep still"))
    if scene.pusher.reach:
        keys.append(Line2D([], [], color=INK, linestyle=":", label="reach"))
    picture.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return picture


def draw_grasp(axes: Axes, scene: Scene, grasp: Grasp) -> PathPatch:
    """The fingers, or the cup."""
    (wide, thick), half = scene.gripper.finger, grasp.width / 2 + _STANDOFF
    spans = [(half, half + thick), (-half - thick, -half)]
    if grasp.kind == "overhang":
        spans = [(_BITE / 2 - scene.gripper.finger_length, _BITE / 2)]
    fingers = shapely.union_all([shapely.box(a, -wide / 2, b, wide / 2) for a, b in spans])
    if grasp.kind == "suction":
        fingers = shapely.Point(0, 0).buffer(grasp.width / 2)
    outline = Shape(fingers).placed((*grasp.centre, grasp.angle))
    return draw_shape(axes, outline, facecolor=to_rgba(YELLOW, 0.9), edgecolor=INK, zorder=6)


def _draw_objects(
    axes: Axes, scene: Scene, poses: Mapping[str, Array], target: str | None
) -> list[shapely.Geometry]:
    shapes = []
    for name, pose in poses.items():
        part = scene.object(name)
        look: dict[str, object] = {"facecolor": to_rgba(GREY, 0.45), "edgecolor": GREY}
        if name == target:
            look = {"facecolor": to_rgba(BLUE, 0.8), "edgecolor": BLUE}
        if part.keep_still:
            look |= {"hatch": "///", "edgecolor": WALL}
        shapes.append(part.footprint.placed(pose))
        draw_shape(axes, shapes[-1], **look)
    return shapes
