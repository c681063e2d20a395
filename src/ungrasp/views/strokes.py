"""Strokes and the tool, from above."""

from collections.abc import Sequence

import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ungrasp.views.canvas import INK, MM, ORANGE, draw_shape
from ungrasp.world.cell import Pusher
from ungrasp.world.outcome import Step
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_MOST_NUMBERED = 30
_DRAG = (0, (2.5, 1.5))
ARM = to_rgba(ORANGE, 0.3)


def arm_of(pusher: Pusher) -> Shape | None:
    """A hook's arm, which passes over the part, in the tool's frame."""
    if pusher.tool.kind != "hook":
        return None
    return Shape(shapely.LineString([(0, 0), (pusher.tool.length, 0)]).buffer(pusher.radius))


def draw_strokes(axes: Axes, scene: Scene, steps: Sequence[Step]) -> list[shapely.Geometry]:
    """Each path, numbered, and the tool where it was lowered. Returns what was drawn.

    A drag is dashed, and its tool is filled in.
    """
    drawn, arm = [], arm_of(scene.pusher)
    for number, step in enumerate(steps, start=1):
        stroke, path, drags = step.stroke, step.stroke.path * MM, _drags(step)
        if stroke.height >= stroke.travel_height and not stroke.length:
            continue  # the tool only rises
        drawn.append(shapely.multipoints(stroke.path))
        line = _DRAG if drags else "-"
        axes.plot(*path.T, color=ORANGE, lw=1.8, ls=line, solid_capstyle="round", zorder=3)
        if stroke.lift:
            start = (*stroke.path[0], stroke.tool_angles[0])
            if arm:
                drawn.append(arm.placed(start))
                draw_shape(axes, drawn[-1], facecolor=ARM, linewidth=0, zorder=3)
            drawn.append(scene.pusher.footprint.placed(start))
            look = {"fc": ORANGE, "ec": INK} if drags else {"fc": "white", "ec": ORANGE}
            draw_shape(axes, drawn[-1], **look, zorder=4)
        if number <= _MOST_NUMBERED:
            middle = shapely.linestrings(path).interpolate(0.5, normalized=True).coords[0]
            axes.annotate(str(number), middle, (3, 3), textcoords="offset points", size=7, zorder=5)
    return drawn


def stroke_keys(scene: Scene, steps: Sequence[Step]) -> list[Artist]:
    """The legend's entries for `draw_strokes`."""
    kinds = {_drags(step) for step in steps if step.stroke.length}
    push = Line2D([], [], color=ORANGE, marker="o", mfc="white", label="stroke")
    drag = Line2D([], [], color=ORANGE, ls=_DRAG, marker="o", mec=INK, label="drag")
    arm = Patch(facecolor=ARM, label="hook's arm")
    shown = False in kinds, True in kinds, bool(kinds and arm_of(scene.pusher))
    return [key for key, used in zip((push, drag, arm), shown, strict=True) if used]


def _drags(step: Step) -> bool:
    return bool(step.stroke.press or step.stroke.suction)
