"""How objects were gathered: the scene before and after, from above."""

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ungrasp.pushing.tools.gathering import GatherOutcome
from ungrasp.views.canvas import INK, draw_shape
from ungrasp.views.changes import draw_change
from ungrasp.world.scene import Scene


def draw_gathering(scene: Scene, run: GatherOutcome) -> Figure:
    """On the left, the objects as they were, with the sweeps; on the right, as they ended."""
    area, key = run.region.shape.geometry, Patch(fc="none", ec=INK, ls="--", label="region")
    picture = draw_change(scene, run, run.objects, "gathered" if run else "not gathered", area, key)
    for axes in picture.axes:
        draw_shape(axes, area, fill=False, ec=INK, ls="--", zorder=2.5)
    return picture
