"""What every picture shares: its colours, its axes and how it is saved."""

import os

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from ungrasp.files.access import replacing
from ungrasp.files.outputs import PICTURE, SIGNATURE
from ungrasp.world.shape import Shape

# Blue and orange stay apart under every common colour blindness.
INK = "#22303c"
GREY = "#8b97a3"
PALE = "#eef1f4"
BLUE = "#2a6fb0"
ORANGE = "#d9730d"
YELLOW = "#e8c547"
MM = 1000.0
"""Pictures are drawn in millimetres."""


def figure(width: float, height: float) -> Figure:
    """A figure of that size in inches, which needs no screen and no pyplot state."""
    return Figure(figsize=(width, height), dpi=140, layout="constrained")


def style(axes: Axes, title: str, x: str, y: str) -> None:
    """Label the axes. The title may hold a user's text, so it is never read as mathematics."""
    axes.set_title(title, loc="left", color=INK, fontsize=11, parse_math=False)
    axes.set_xlabel(x, color=INK)
    axes.set_ylabel(y, color=INK)
    axes.tick_params(colors=GREY, labelcolor=INK, labelsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)


def draw_shape(axes: Axes, geometry: shapely.Geometry, **look: object) -> PathPatch:
    """Draw polygons, given in metres, with their holes open."""
    rings = [Outline(np.vstack([r, r[0]]) * MM, closed=True) for r in Shape(geometry).rings]
    patch = PathPatch(Outline.make_compound_path(*rings))
    patch.set(**look)
    axes.add_patch(patch)
    axes.autoscale_view()
    return patch


def check_picture_name(path: str | os.PathLike[str]) -> None:
    PICTURE.check(path)


def save(picture: Figure, path: str | os.PathLike[str]) -> None:
    check_picture_name(path)
    with replacing(path) as scratch:
        picture.savefig(scratch, metadata={"Creator": SIGNATURE})
