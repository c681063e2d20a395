"""Pictures of many rows at once: a fixed background, with shapes that move over it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ungrasp.kernels.gym.layout import LAYER
from ungrasp.kernels.layout import Records
from ungrasp.pushing.crowd.geometry import Shapes
from ungrasp.robots.gym.simulation import Images
from ungrasp.world.arrays import Array
from ungrasp.world.shape import Shape

Colour = tuple[int, ...]


class Layer(NamedTuple):
    """A filled shape, whose rim runs from `inset` inside its outline to `outset` outside."""

    shape: Shape
    fill: Colour
    rim: Colour
    inset: float = 0.0
    outset: float = 0.0


class Easel:
    """Paints one view at one size.

    Args:
        corners: The x and y of the picture's top left corner, and of its bottom right.
        size: The width and the height, in pixels.
        blur: The width of an edge, in the shapes' units.
    """

    def __init__(
        self,
        fixed: Sequence[Layer],
        moving: Sequence[Layer],
        corners: tuple[float, float, float, float],
        size: tuple[int, int],
        blur: float,
    ) -> None:
        (left, top, right, bottom), (width, height) = corners, size
        across, down = (right - left) / width, (bottom - top) / height
        self._view = (left + across / 2, top + down / 2, across, down, blur)
        shapes = Shapes(blur / 8)
        behind, self._layers = (
            np.array(
                [(*a.fill, *a.rim, a.inset, a.outset, shapes.add(a.shape)) for a in each], LAYER
            )
            for each in (fixed, moving)
        )
        self._world = shapes.world([])
        self._background = np.full((1, height, width, 3), 255, np.uint8)
        self._paint(behind, np.zeros((1, len(fixed), 3)), self._background)

    def paint(self, poses: Array) -> Images:
        """(N, H, W, 3), with the moving layers at `poses` (N, L, 3)."""
        return self._paint(self._layers, poses, np.repeat(self._background, len(poses), axis=0))

    def _paint(self, layers: Records, poses: Array, images: Images) -> Images:
        from ungrasp.kernels.gym.painting import paint

        paint(*self._world, layers, self._view, np.ascontiguousarray(poses), images)
        return images
