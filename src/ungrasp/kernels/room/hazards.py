"""Where a stroke first brings an object too near the table's edge, or one that must not move."""

from collections.abc import Callable
from math import cos, inf, sin
from typing import Any

from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import nearest, norm
from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.layout import Records

_STILL = 2e-5
_LEAST, _GROWTH, _MOST = 0.003, 0.12, 0.025
"""The room that a moved object needs: metres, more for each metre that it has gone, and a cap."""
_GRACE, _PARTING = 3e-4, 0.04
"""One that starts with less may lose this many metres, and must gain this share of its way."""


@inlined
def _needed(way: float, had: float) -> float:
    return min(_LEAST + _GROWTH * way, _MOST, had - _GRACE + _PARTING * way)


@separate
def _inside(bounds: Any, rim: Any, pose: Any) -> float:
    c, s, room = cos(pose[2]), sin(pose[2]), inf
    for at in range(len(rim)):
        x, y = pose[0] + c * rim[at, 0] - s * rim[at, 1], pose[1] + s * rim[at, 0] + c * rim[at, 1]
        room = min(
            room, min(x - bounds[0], bounds[2] - x, y - bounds[1], bounds[3] - y) - rim[at, 2]
        )
    return room


@separate
def _corners(world: World, own: Records, pose: Any, other: Records, place: Any) -> float:
    """How near one shape's vertices come to another."""
    c, s, least = cos(place[2]), sin(place[2]), _MOST
    dx, dy, turn = pose[0] - place[0], pose[1] - place[1], pose[2] - place[2]
    x, y, c, s = c * dx + s * dy, c * dy - s * dx, cos(turn), sin(turn)
    for index in range(own.first, own.last):
        vertex = world.vertices[index]
        px, py = x + c * vertex.x - s * vertex.y, y + s * vertex.x + c * vertex.y
        if norm(px - other.x, py - other.y) - other.extent - own.radius < least:
            gap = nearest(world.vertices, world.nodes, other, px, py)[0]
            least = min(least, gap - own.radius)
    return least


@separate
def _apart(world: World, poses: Any, first: int, second: int) -> float:
    a, b = world.shapes[world.things[first].outline], world.shapes[world.things[second].outline]
    one, two = poses[first], poses[second]
    spans = a.extent + norm(a.x, a.y) + b.extent + norm(b.x, b.y)
    if norm(one[0] - two[0], one[1] - two[1]) > spans + _MOST:
        return _MOST
    return min(_corners(world, a, one, b, two), _corners(world, b, two, a, one))


@separate
def _safe(
    world: World, start: Any, poses: Any, guarded: Any, rims: Any, firsts: Any, bounds: Any
) -> bool:
    for index in range(len(poses)):
        was, pose, shape = start[index], poses[index], world.shapes[world.things[index].outline]
        way = norm(pose[0] - was[0], pose[1] - was[1]) + abs(pose[2] - was[2]) * shape.extent
        if way < _STILL:
            continue
        if guarded[index]:
            return False
        rim = rims[firsts[index] : firsts[index + 1]]
        room = _inside(bounds, rim, pose)
        if room < _MOST and room < _needed(way, _inside(bounds, rim, was)):
            return False
        for other in range(len(poses)):
            room = _apart(world, poses, index, other) if guarded[other] else _MOST
            if room < _MOST and room < _needed(way, _apart(world, start, index, other)):
                return False
    return True


def _build(digest: int) -> Callable[..., None]:
    def hazards(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        starts: Any,
        courses: Any,
        guarded: Any,
        rims: Any,
        firsts: Any,
        bounds: Any,
        counts: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        world = World(vertices, nodes, shapes, things)
        for row in range(len(courses)):
            mark = 0
            while mark < courses.shape[1] and _safe(
                world, starts[row], courses[row, mark], guarded, rims, firsts, bounds
            ):
                mark += 1
            counts[row] = mark

    real, whole = types.float64, types.int64
    rims = read(types.boolean, 1), read(real, 2), read(whole, 1), read(real, 1)
    signature = types.void(*WORLD, read(real, 3), read(real, 4), *rims, whole[::1])
    return compiling.compile_entry(hazards, signature, "the test for hazards")


hazards = _build(compiling.sources_digest("crowd", "room"))
"""`hazards(*world, starts, courses, guarded, rims, firsts, bounds, counts)`.

Fills `counts` (N,) with how many of each course's arrangements (N, S, M, 3 or more) are safe, from
the first. The objects began at `starts` (N, M, 3). Those that are `guarded` must not be moved or
closely passed. Object i must keep the discs `rims[firsts[i]:firsts[i + 1]]`, each (x, y, radius),
on the table.
"""
