"""How an object was made graspable: the scene before and after, from above."""

import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch

from ungrasp.views.canvas import INK, YELLOW, draw_shape
from ungrasp.views.changes import draw_change
from ungrasp.world.grasp import Grasp
from ungrasp.world.outcome import Outcome
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_BITE, _STANDOFF = 0.015, 0.001


def draw_freeing(scene: Scene, run: Outcome) -> Figure:
    """On the left, the objects as they were, with the strokes; on the right, with the grasp."""
    target = run.grasp.object if run.grasp else scene.task.target
    fingers = _fingers(scene, run.grasp) if run.grasp else shapely.Polygon()
    key = Patch(facecolor=YELLOW, edgecolor=INK, label="grasp")
    picture = draw_change(scene, run, [target], "a grasp" if run else "no grasp", fingers, key)
    if run.grasp:
        draw_grasp(picture.axes[1], scene, run.grasp)
    return picture


def draw_grasp(axes: Axes, scene: Scene, grasp: Grasp) -> PathPatch:
    """The fingers, or the cup."""
    look = {"facecolor": to_rgba(YELLOW, 0.9), "edgecolor": INK}
    return draw_shape(axes, _fingers(scene, grasp), **look, zorder=6)


def _fingers(scene: Scene, grasp: Grasp) -> shapely.Geometry:
    (wide, thick), half = scene.gripper.finger, grasp.width / 2 + _STANDOFF
    spans = [(half, half + thick), (-half - thick, -half)]
    if grasp.kind == "overhang":
        spans = [(_BITE / 2 - scene.gripper.finger_length, _BITE / 2)]
    fingers = shapely.union_all([shapely.box(a, -wide / 2, b, wide / 2) for a, b in spans])
    if grasp.kind == "suction":
        fingers = shapely.Point(0, 0).buffer(grasp.width / 2)
    return Shape(fingers).placed((*grasp.centre, grasp.angle))
