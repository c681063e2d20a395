"""A closer look at a lone object that passes near obstacles, given samples of its course."""

from collections.abc import Callable
from math import cos, inf, sin
from typing import Any

from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.crowd.bodies import nearest, norm
from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.crowd.rows import own
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.layout import Records

_SPARE = 5e-4
"""Metres, for the error in the samples."""


@inlined
def _clearance(world: World, x: float, y: float, theta: float) -> float:
    """A lower bound on the distance from the object's outline to the obstacles'."""
    vertices, nodes, shape = world.vertices, world.nodes, world.shapes[world.things[0].outline]
    c, s, least = cos(theta), sin(theta), inf
    bx, by = x + c * shape.x - s * shape.y, y + s * shape.x + c * shape.y
    for index in range(1, len(world.things) - 1):
        other = world.shapes[world.things[index].outline]
        gap = nearest(vertices, nodes, other, bx, by)[0] - shape.extent
        if gap > 0.25 * shape.extent or shape.radius > 0.0:
            least = min(least, gap)
            continue
        for at in range(shape.first, shape.last):
            px, py = vertices[at].x, vertices[at].y
            gap = nearest(vertices, nodes, other, x + c * px - s * py, y + s * px + c * py)[0]
            least = min(least, gap)
        for at in range(other.first, other.last):
            px, py = vertices[at].x - x, vertices[at].y - y
            if norm(px + x - bx, py + y - by) - shape.extent - other.radius < least:
                gap = nearest(vertices, nodes, shape, c * px + s * py, c * py - s * px)[0]
                least = min(least, gap - other.radius)
    return least


@inlined
def _skirts(world: World, paths: Any, trace: Any, row: int, speed: float) -> bool:
    """Whether no point, at `speed` times the tip's, could cross the gaps between two samples."""
    gap = 0.0
    for k in range(paths.shape[1]):
        if k:
            dx, dy = (
                paths[row, k, 0] - paths[row, k - 1, 0],
                paths[row, k, 1] - paths[row, k - 1, 1],
            )
            gap -= speed * norm(dx, dy)
        if gap <= 0.0:
            ahead = _clearance(world, trace[row, k, 0], trace[row, k, 1], trace[row, k, 2]) - _SPARE
            if min(ahead, ahead + gap) <= 0.0:
                return False
            gap = ahead
    return True


def _build(digest: int) -> Callable[..., None]:
    def skirt(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        paths: Any,
        trace: Any,
        models: Any,
        clear: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        world, shape = World(vertices, nodes, shapes, things), shapes[things[0].outline]
        for row in range(len(clear)):
            at = own(models, row)
            arm = shape.extent + norm(shape.x - models[at, 0], shape.y - models[at, 1])
            clear[row] = _skirts(world, paths, trace, row, norm(1.0, arm / models[at, 2]))

    real = types.float64
    signature = types.void(*WORLD, read(real, 3), read(real, 3), read(real, 2), types.boolean[::1])
    return compiling.compile_entry(skirt, signature, "the close clearance test")


skirt = _build(compiling.sources_digest("crowd"))
"""`skirt(*world, paths, trace, models, clear)` says in `clear` (N,) which rows surely miss all."""
