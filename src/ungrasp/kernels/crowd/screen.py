"""Finding, at little cost, the pushes of a round tip that surely meet one object at a time.

An object dissipates no more than the tip supplies, so its centre of friction travels no further
than the tip does. That confines it to an ellipse whose foci are its start and its end.
"""

from collections.abc import Callable
from math import cos, sin, sqrt
from typing import Any

from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import nearest, norm
from ungrasp.kernels.crowd.layout import NEAR_PART, NEAR_TIP, World
from ungrasp.kernels.crowd.rows import own
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.layout import OVERLAPPED, Records

_Line = tuple[float, float, float, float]
_CLEAR = 5e-4
"""Metres. Anything nearer than this is left to the solver."""


@inlined
def _placed(poses: Any, row: int, index: int, x: float, y: float) -> tuple[float, float]:
    c, s = cos(poses[row, index, 2]), sin(poses[row, index, 2])
    return poses[row, index, 0] + c * x - s * y, poses[row, index, 1] + s * x + c * y


@inlined
def _distance(line: _Line, x: float, y: float) -> float:
    x0, y0, dx, dy = line[0], line[1], line[2] - line[0], line[3] - line[1]
    share = min(max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    return norm(x - x0 - share * dx, y - y0 - share * dy)


@separate
def _nears(world: World, shape: Records, line: _Line, radius: float) -> bool:
    """Whether a line, in the shape's frame, comes within `radius` of it."""
    if _distance(line, shape.x, shape.y) > shape.extent + radius + _CLEAR:
        return False
    x, y, dx, dy = line[0], line[1], line[2] - line[0], line[3] - line[1]
    length, done = norm(dx, dy) + 1e-300, 0.0
    while done <= 1.0:
        gap = nearest(world.vertices, world.nodes, shape, x + done * dx, y + done * dy)[0] - radius
        if gap < _CLEAR:
            return True
        done += gap / length
    return False


@inlined
def _doubt(
    world: World, paths: Any, poses: Any, ends: Any, status: Any, models: Any, row: int, pace: float
) -> int:
    objects, tool = ends.shape[1], len(world.things) - 1
    path, at, model = own(paths, row), own(poses, row), own(models, row)
    tip, travel = world.shapes[world.things[tool].outline].radius, 0.0
    for k in range(1, paths.shape[1]):
        line = paths[path, k - 1, 0], paths[path, k - 1, 1], paths[path, k, 0], paths[path, k, 1]
        travel += pace * norm(line[2] - line[0], line[3] - line[1])
        for j in range(objects, tool):
            face = world.things[j].face
            if face >= 0 and _nears(world, world.shapes[face], line, tip):
                return NEAR_TIP
    for i in range(objects):
        if not status[row, i]:
            continue
        shape, cx, cy = (
            world.shapes[world.things[i].outline],
            models[model, i, 0],
            models[model, i, 1],
        )
        (x0, y0), (x1, y1) = _placed(poses, at, i, cx, cy), _placed(ends, row, i, cx, cy)
        way = travel + (shape.extent + tip) * (status[row, i] & OVERLAPPED > 0)
        radius = shape.extent + norm(shape.x - cx, shape.y - cy)
        radius += 0.5 * sqrt(max(way * way - (x1 - x0) ** 2 - (y1 - y0) ** 2, 0.0))
        for j in range(tool):
            other, line = world.shapes[world.things[j].outline], (x0, y0, x1, y1)
            if j == i:
                continue
            if j < objects:
                x, y = poses[at, j, 0], poses[at, j, 1]
                reach = radius + other.extent + norm(other.x, other.y) + _CLEAR
                if status[row, j]:  # it moves too, and no point of it goes further than this
                    arm = norm(models[model, j, 0], models[model, j, 1])
                    if _distance(line, x, y) < reach + 2.0 * arm + travel + other.extent + tip:
                        return NEAR_PART
                if _distance(line, x, y) > reach:
                    continue
                c, s = cos(poses[at, j, 2]), sin(poses[at, j, 2])
                ax, ay, bx, by = x0 - x, y0 - y, x1 - x, y1 - y
                line = c * ax + s * ay, c * ay - s * ax, c * bx + s * by, c * by - s * bx
            if _nears(world, other, line, radius):
                return NEAR_PART
    return 0


def _build(digest: int) -> Callable[..., None]:
    def screen(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        pace: float,
        poses: Any,
        paths: Any,
        models: Any,
        ends: Any,
        status: Any,
        suspect: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        world = World(vertices, nodes, shapes, things)
        for row in range(len(ends)):
            suspect[row] = _doubt(world, paths, poses, ends, status, models, row, pace)

    real = types.float64
    arrays = (*[read(real, 3)] * 4, read(types.uint8, 2), types.uint8[::1])
    return compiling.compile_entry(screen, types.void(*WORLD, real, *arrays), "the clearance test")


screen = _build(compiling.sources_digest("crowd"))
"""`screen(*world, pace, poses, paths, models, ends, status, suspect)` fills `suspect` (N,).

`ends` and `status` are those of each object alone. `pace` bounds its speed over the tip's.
"""
