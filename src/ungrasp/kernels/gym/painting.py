"""Pictures, painted by each pixel's distance from each shape."""

from collections.abc import Callable
from math import cos, sin
from typing import Any

import numba
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import nearest
from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.gym.layout import LAYER
from ungrasp.kernels.layout import Records

View = tuple[float, float, float, float, float]
"""The first pixel's centre, the way to the next column and to the next row, and an edge's blur."""


@inlined
def _span(middle: float, reach: float, origin: float, step: float, count: int) -> tuple[int, int]:
    middle, reach = (middle - origin) / step, reach / abs(step)
    return int(min(max(middle - reach, 0.0), count)), int(min(max(middle + reach + 1, 0.0), count))


@inlined
def _mix(under: float, rim: float, fill: float, outer: float, inner: float) -> int:
    return int(under + outer * (rim + inner * (fill - rim) - under) + 0.5)


@separate
def _paint(world: World, layer: Records, pose: Any, view: View, image: Any) -> None:
    shape, (left, top, across, down, blur) = world.shapes[layer.shape], view
    c, s, reach = cos(pose[2]), sin(pose[2]), shape.extent + layer.outset + blur
    x, y = pose[0] + c * shape.x - s * shape.y, pose[1] + s * shape.x + c * shape.y
    first, last = _span(x, reach, left, across, image.shape[1])
    lowest, highest = _span(y, reach, top, down, image.shape[0])
    for row in range(lowest, highest):
        column, y = first, top + row * down - pose[1]
        while column < last:
            x = left + column * across - pose[0]
            away = nearest(world.vertices, world.nodes, shape, c * x + s * y, c * y - s * x)[0]
            outer = min(max(0.5 + (layer.outset - away) / blur, 0.0), 1.0)
            inner = min(max(0.5 - (layer.inset + away) / blur, 0.0), 1.0)
            # Clear of the rim, a run of pixels is all the same.
            plain = max(away - layer.outset, -away - layer.inset) - 0.5 * blur
            end = min(column + 1 + int(max(plain, 0.0) / across), last)
            for at in range(column, end if outer > 0.0 else column):
                pixel = image[row, at]
                pixel[0] = _mix(pixel[0], layer.rim_red, layer.red, outer, inner)
                pixel[1] = _mix(pixel[1], layer.rim_green, layer.green, outer, inner)
                pixel[2] = _mix(pixel[2], layer.rim_blue, layer.blue, outer, inner)
            column = end


def _build(digest: int) -> Callable[..., None]:
    def paint(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        layers: Records,
        view: View,
        poses: Any,
        images: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        world = World(vertices, nodes, shapes, things)
        for row in range(len(images)):
            for index in range(len(layers)):
                _paint(world, layers[index], poses[row, index], view, images[row])

    real = types.float64
    looks = read(numba.from_dtype(LAYER), 1), types.UniTuple(real, 5)
    signature = types.void(*WORLD, *looks, read(real, 3), types.uint8[:, :, :, ::1])
    return compiling.compile_entry(paint, signature, "the environments' pictures")


paint = _build(compiling.sources_digest("gym", "crowd"))
"""`paint(*world, layers, view, poses, images)` draws L layers at (N, L, 3) on (N, H, W, 3)."""
