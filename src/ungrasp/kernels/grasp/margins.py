"""The grasp kernel: for each arrangement, one object's best hold and its margin."""

from collections.abc import Callable
from math import cos, inf, sin
from typing import Any

import numba
import numpy as np
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import nearest, norm
from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.grasp import layout
from ungrasp.kernels.grasp.layout import OVERHANG
from ungrasp.kernels.layout import Records

_Frame = tuple[float, float, float, float]
"""(x, y, cos, sin)."""


@separate
def _gap(world: World, shape: Records, frame: _Frame, box: Records, most: float) -> float:
    """How far a box, placed in a shape's frame, is from it: at most `most`; negative if within."""
    (x, y, c, s), hx, hy = frame, box.half_length, box.half_width
    outside, size = nearest(world.vertices, world.nodes, shape, x, y)[0], norm(hx, hy)
    most = min(most, outside - min(hx, hy))
    if outside - size >= most:
        return most
    for index in range(shape.first, shape.last):
        edge = world.vertices[index]
        px, py = c * (edge.x - x) + s * (edge.y - y), c * (edge.y - y) - s * (edge.x - x)
        if shape.radius > 0.0:
            ex, ey = abs(px) - hx, abs(py) - hy
            gap = norm(max(ex, 0.0), max(ey, 0.0)) + min(max(ex, ey), 0.0) - shape.radius
        else:  # the widest of the gaps along the box's axes and the edge's normal
            tx, ty = c * edge.tx + s * edge.ty, c * edge.ty - s * edge.tx
            dx, dy = 0.5 * edge.length * tx, 0.5 * edge.length * ty
            gap = max(abs(px + dx) - abs(dx) - hx, abs(py + dy) - abs(dy) - hy)
            gap = max(gap, abs(px * ty - py * tx) - hx * abs(ty) - hy * abs(tx))
        most = min(most, gap)
    return most


@inlined
def _overhang(bounds: Any, frame: _Frame, hx: float, hy: float) -> float:
    """How far all of a box is past an edge of the table."""
    x, y, c, s = frame
    wide, deep = abs(c) * hx + abs(s) * hy, abs(s) * hx + abs(c) * hy
    return float(
        max(max(bounds[0] - x, x - bounds[2]) - wide, max(bounds[1] - y, y - bounds[3]) - deep)
    )


@inlined
def _room(
    world: World, places: Any, near: Any, frame: _Frame, box: Records, most: float, least: float
) -> float:
    """The box's distance from the `near` things, if it is between `least` and `most`."""
    (x, y, c, s), size = frame, norm(box.half_length, box.half_width)
    for index in near:
        thing, (ox, oy, oc, os) = world.things[index], places[index]
        shape = world.shapes[thing.outline]
        px, py = oc * (x - ox) + os * (y - oy), oc * (y - oy) - os * (x - ox)
        if thing.top > box.floor and norm(px - shape.x, py - shape.y) - shape.extent - size < most:
            most = _gap(world, shape, (px, py, oc * c + os * s, oc * s - os * c), box, most)
            if most <= least:
                break
    return most


def _build(digest: int) -> Callable[..., None]:
    def margins(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        holds: Records,
        boxes: Records,
        bounds: Any,
        reach: int,
        target: int,
        span: float,
        poses: Any,
        best: Any,
        chosen: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        world = World(vertices, nodes, shapes, things)
        places, near = np.empty((len(things), 4)), np.empty(len(things), np.int64)
        for row in range(len(poses)):
            x0, y0, theta = poses[row, target, 0], poses[row, target, 1], poses[row, target, 2]
            count = 0
            for index in range(len(things)):
                x, y, turn, shape = 0.0, 0.0, 0.0, shapes[things[index].outline]
                if index < poses.shape[1]:
                    x, y, turn = poses[row, index, 0], poses[row, index, 1], poses[row, index, 2]
                far = span + shape.extent + norm(shape.x, shape.y)
                if index != target and norm(x - x0, y - y0) < far:
                    places[index, 0], places[index, 1] = x, y
                    places[index, 2], places[index, 3] = cos(turn), sin(turn)
                    near[count], count = index, count + 1
            c0, s0, close = cos(theta), sin(theta), near[:count]
            best[row], chosen[row] = -inf, -1
            for at in range(len(holds)):
                hold = holds[at]
                if hold.best <= best[row]:
                    continue
                x, y = x0 + c0 * hold.x - s0 * hold.y, y0 + s0 * hold.x + c0 * hold.y
                c, s = cos(theta + hold.angle), sin(theta + hold.angle)
                room = hold.best + hold.doubt
                if reach >= 0:
                    room = min(room, -nearest(vertices, nodes, shapes[reach], x, y)[0])
                if hold.kind == OVERHANG:
                    pad = boxes[hold.first]
                    room = min(
                        room, _overhang(bounds, (x, y, c, s), pad.half_length, pad.half_width)
                    )
                for index in range(hold.first, hold.last):
                    box, least = boxes[index], best[row] + hold.doubt
                    if room > least:
                        frame = x + c * box.along, y + s * box.along, c, s
                        room = _room(world, places, close, frame, box, room, least)
                if room - hold.doubt > best[row] + 1e-12:
                    best[row], chosen[row] = room - hold.doubt, at

    real, whole = types.float64, types.int64
    records = (read(numba.from_dtype(record), 1) for record in (layout.HOLD, layout.BOX))
    signature = types.void(
        *WORLD, *records, read(real, 1), whole, whole, real, read(real, 3), real[::1], whole[::1]
    )
    return compiling.compile_entry(margins, signature, "the grasp test")


margins = _build(compiling.sources_digest("crowd", "grasp"))
"""`margins(*world, holds, boxes, bounds, reach, target, span, poses, best, chosen)`.

Fills `best` and `chosen` (N,) for poses (N, M, 3). `reach` is a shape's index, or -1. No box
goes further than `span` from the target's origin. Of equal holds, the first is chosen.
"""
