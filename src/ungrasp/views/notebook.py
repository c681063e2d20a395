"""Drawing a result on a user's axis, or as the picture that Jupyter shows."""

import io
from typing import Any

from matplotlib.axes import Axes

from ungrasp.views.canvas import figure
from ungrasp.views.scenes import draw_course, draw_scene
from ungrasp.world.errors import BadValue
from ungrasp.world.outcome import Outcome
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene

_INCHES, _PIXELS = (7.0, 4.4), 680


def plot(thing: Any, axes: Axes | None, **options: Any) -> Axes:
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.gca()
    if not isinstance(axes, Axes):
        raise BadValue("ax", axes, "must be one Matplotlib axis")
    if isinstance(thing, Scene):
        draw_scene(axes, thing, **options)
    elif isinstance(thing, Plan | Outcome):
        draw_course(axes, thing, **options)
    else:
        from ungrasp.views.throws import draw_usual_flight

        draw_usual_flight(axes, thing, **options)
    return axes


def as_png(thing: Any) -> tuple[bytes, dict[str, int]]:
    """With twice the pixels that it is shown at, for dense screens."""
    picture, content = figure(*_INCHES), io.BytesIO()
    plot(thing, picture.add_subplot())
    picture.savefig(content, format="png", dpi=2 * _PIXELS / _INCHES[0])
    return content.getvalue(), {"width": _PIXELS}
