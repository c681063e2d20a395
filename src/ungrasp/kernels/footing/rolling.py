"""Following a tip's path: forwards under footings, or backwards from what a part was seen to do."""

from math import cos, inf, sin, sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.footing.twists import (
    LANES,
    NX,
    NY,
    PX,
    PY,
    SLANT,
    SLIDE,
    TURN,
    load,
    settle,
)
from ungrasp.kernels.layout import Records

STATE = 9
"""Numbers for each lane: x, y, theta, its cosine and sine, the way, the edge, and the tip."""
_STEEPEST = 20.0


@separate
def _nearest(edges: Records, x: float, y: float) -> int:
    least, best = inf, 0
    for index in range(len(edges)):
        edge = edges[index]
        dx, dy = x - edge.x, y - edge.y
        along = min(max(dx * edge.tx + dy * edge.ty, 0.0), edge.length)
        apart = (dx - along * edge.tx) ** 2 + (dy - along * edge.ty) ** 2
        if apart < least:
            least, best = apart, index
    return best


@inlined
def _walk(edges: Records, index: int, x: float, y: float) -> int:
    """From one edge, go round to the one that is beside a point."""
    sense = 0
    for _ in range(len(edges)):
        edge = edges[index]
        along = (x - edge.x) * edge.tx + (y - edge.y) * edge.ty
        if along > edge.length and sense >= 0:
            index, sense = edge.next, 1
        elif along < 0.0 and sense <= 0:
            index, sense = edge.previous, -1
        else:
            break
    return index


@inlined
def _slant(normal: float, sideways: float) -> float:
    return min(max(sideways / max(normal, 1e-9), -_STEEPEST), _STEEPEST)


@inlined
def _meet(
    edges: Records, radius: float, block: Any, i: int, own: Any, dx: float, dy: float
) -> None:
    """Set a lane's contact and way for a step of the tip, as they will be halfway through it."""
    x, y = own[7] + 0.5 * dx - own[0], own[8] + 0.5 * dy - own[1]
    c, s, half = own[3], own[4], 0.5 * own[5]
    x, y, ux, uy = c * x + s * y, c * y - s * x, c * dx + s * dy, c * dy - s * dx
    if half > 0.0:  # the part goes on as it did in the last step
        turn, slide, nx, ny = half * block[TURN + i], block[SLIDE + i], block[NX + i], block[NY + i]
        x, y = (
            x - half * (nx - slide * ny) + turn * (y - block[PY + i]),
            y - half * (ny + slide * nx) - turn * (x - block[PX + i]),
        )
        ux, uy = ux + turn * uy, uy - turn * ux
    own[6] = index = _walk(edges, int(own[6]), x, y)
    edge = edges[index]
    nx, ny = -edge.ty, edge.tx
    gap, normal = (edge.x - x) * nx + (edge.y - y) * ny, ux * nx + uy * ny
    # In a tight hollow the wrong edge may be met, whose overlap would grow from step to step.
    most = 1.5 * (abs(dx) + abs(dy)) if normal > 0.0 else 0.0
    own[5] = way = min(max(0.5 * normal + half - gap, 0.0), most)
    block[PX + i], block[PY + i] = x + (gap + radius) * nx, y + (gap + radius) * ny
    block[NX + i], block[NY + i] = nx, ny
    block[SLANT + i] = _slant(normal, uy * nx - ux * ny) if way > 0.0 else 0.0
    own[7], own[8] = own[7] + dx, own[8] + dy


@inlined
def _give_way(block: Any, i: int, own: Any) -> None:
    block[SLIDE + i] = slide = min(max(block[SLIDE + i], -4.0), 4.0)
    way, nx, ny = own[5], block[NX + i], block[NY + i]
    turn = min(max(way * block[TURN + i], -0.6), 0.6)
    vx = way * (nx - slide * ny) + turn * block[PY + i]
    vy = way * (ny + slide * nx) - turn * block[PX + i]
    half = 0.5 * turn
    hc, hs = 1.0 - half * half * (0.5 - half * half / 24), half * (1.0 - half * half / 6)
    c, s = own[3] * hc - own[4] * hs, own[4] * hc + own[3] * hs
    own[0], own[1], own[2] = own[0] + c * vx - s * vy, own[1] + s * vx + c * vy, own[2] + turn
    own[3], own[4] = c * hc - s * hs, s * hc + c * hs


@separate
def roll(
    edges: Records, sizes: Any, footings: Any, starts: Any, paths: Any, out: Any, scratch: Any
) -> None:
    """Write the poses (P, M, K, 3) along paths (P, K, 2), for M footings and their starts.

    `sizes` are the tip's radius and the longest step.
    """
    (block, state), (radius, stride), members = scratch, sizes, len(footings)
    c, s = cos(starts[0, 2]), sin(starts[0, 2])
    x, y = paths[0, 0, 0] - starts[0, 0], paths[0, 0, 1] - starts[0, 1]
    beside, total = _nearest(edges, c * x + s * y, c * y - s * x), len(paths) * members
    for first in range(0, total, LANES):
        lanes = min(LANES, total - first)
        for i in range(lanes):
            (path, member), own = divmod(first + i, members), state[i]
            load(block, i, footings[member])
            for axis in range(3):
                own[axis] = out[path, member, 0, axis] = starts[member, axis]
            own[3], own[4], own[5], own[6] = cos(own[2]), sin(own[2]), 0.0, beside
            own[7], own[8] = paths[path, 0, 0], paths[path, 0, 1]
            block[SLIDE + i] = block[TURN + i] = 0.0
        for k in range(1, paths.shape[1]):
            dx, dy = paths[0, k, 0] - paths[0, k - 1, 0], paths[0, k, 1] - paths[0, k - 1, 1]
            for left in range(1 + int(sqrt(dx * dx + dy * dy) / stride), 0, -1):
                path, member, share = first // members, first % members, 1.0 / left
                for i in range(lanes):
                    own = state[i]
                    dx, dy = paths[path, k, 0] - own[7], paths[path, k, 1] - own[8]
                    _meet(edges, radius, block, i, own, share * dx, share * dy)
                    path, member = (path, member + 1) if member + 1 < members else (path + 1, 0)
                settle(block, 8 if k <= 2 else 4)
                for i in range(lanes):
                    _give_way(block, i, state[i])
            path, member = first // members, first % members
            for i in range(lanes):
                for axis in range(3):
                    out[path, member, k, axis] = state[i, axis]
                path, member = (path, member + 1) if member + 1 < members else (path + 1, 0)


@separate
def retrace(edges: Records, radius: float, path: Any, course: Any, touches: Records) -> None:
    """Write a touch for each leg of a path (K, 2), along which a part had the poses (K, 3)."""
    for k in range(len(touches)):
        a, b, touch = course[k], course[k + 1], touches[k]
        c, s = cos(0.5 * (a[2] + b[2])), sin(0.5 * (a[2] + b[2]))
        x = 0.5 * (path[k, 0] + path[k + 1, 0] - a[0] - b[0])
        y = 0.5 * (path[k, 1] + path[k + 1, 1] - a[1] - b[1])
        x, y = c * x + s * y, c * y - s * x
        edge = edges[_nearest(edges, x, y)]
        touch.nx, touch.ny = nx, ny = -edge.ty, edge.tx
        reach = (edge.x - x) * nx + (edge.y - y) * ny + radius
        touch.px, touch.py, touch.turn = x + reach * nx, y + reach * ny, b[2] - a[2]
        dx, dy = path[k + 1, 0] - path[k, 0], path[k + 1, 1] - path[k, 1]
        ux, uy = c * dx + s * dy, c * dy - s * dx
        touch.slant = _slant(ux * nx + uy * ny, uy * nx - ux * ny)
        dx, dy = b[0] - a[0], b[1] - a[1]
        vx, vy = c * dx + s * dy - touch.turn * touch.py, c * dy - s * dx + touch.turn * touch.px
        touch.way, touch.slide = vx * nx + vy * ny, vy * nx - vx * ny
