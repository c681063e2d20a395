"""Putting shapes down at random, clear of one another."""

from collections.abc import Callable
from math import cos, pi, sin
from typing import Any

import numpy as np
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import nearest, norm
from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.crowd.signatures import WORLD
from ungrasp.kernels.layout import Records

_CLEAR = 1e-3
"""Metres between a shape that is put down and any other."""
_TRIES, _ROUNDS = 2000, 20
"""For one shape; and for a whole row, since the first shapes may leave no room for the last."""
_GOLDEN, _FIRST, _SECOND = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], "u8"
)


@inlined
def _uniform(seeds: Any, row: int, low: float, high: float) -> float:
    """The next number of the row's own SplitMix64 stream."""
    seeds[row] += _GOLDEN
    word = seeds[row]
    word = (word ^ (word >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return float(low + (high - low) * ((word ^ (word >> np.uint64(31))) >> np.uint64(11)) / 2.0**53)


@separate
def _pokes(world: World, own: Records, pose: Any, other: Records, at: Any, count: int) -> bool:
    """Whether the first `count` edges or discs of one placed shape come near to another."""
    c, s, dx, dy = cos(at[2]), sin(at[2]), pose[0] - at[0], pose[1] - at[1]
    ox, oy, c, s = c * dx + s * dy, c * dy - s * dx, cos(pose[2] - at[2]), sin(pose[2] - at[2])
    x, y = ox + c * own.x - s * own.y, oy + s * own.x + c * own.y
    if nearest(world.vertices, world.nodes, other, x, y)[0] > own.extent + _CLEAR:
        return False
    for index in range(own.first, own.first + count):
        edge, done = world.vertices[index], 0.0
        while done <= edge.length:
            x, y = edge.x + done * edge.tx, edge.y + done * edge.ty
            x, y = ox + c * x - s * y, oy + s * x + c * y
            gap = nearest(world.vertices, world.nodes, other, x, y)[0] - own.radius
            if gap < _CLEAR:
                return True
            done += gap
    return False


@inlined
def _clashes(world: World, kinds: Any, drawn: Any, poses: Any, index: int) -> bool:
    own, pose = world.shapes[kinds[index]], poses[index]
    for rival in range(len(kinds)):
        other, at = world.shapes[kinds[rival]], poses[rival]
        reach = own.extent + norm(own.x, own.y) + other.extent + norm(other.x, other.y) + _CLEAR
        if (rival >= index and drawn[rival]) or norm(pose[0] - at[0], pose[1] - at[1]) > reach:
            continue
        edges = own.last - own.first
        if _pokes(world, own, pose, other, at, edges) or _pokes(world, other, at, own, pose, 1):
            return True
    return False


@separate
def _put(
    world: World, kinds: Any, drawn: Any, area: Records, poses: Any, seeds: Any, row: int
) -> int:
    """Returns the index of the first shape that found no room, or -1."""
    for index in range(len(kinds)):
        own, pose, tries = world.shapes[kinds[index]], poses[row, index], 0
        while drawn[index]:
            if (tries := tries + 1) > _TRIES:
                return index
            x = _uniform(seeds, row, area.x - area.extent, area.x + area.extent)
            y = _uniform(seeds, row, area.y - area.extent, area.y + area.extent)
            pose[2] = _uniform(seeds, row, -pi, pi)
            c, s = cos(pose[2]), sin(pose[2])
            pose[0], pose[1] = x - c * own.x + s * own.y, y - s * own.x - c * own.y
            inside = nearest(world.vertices, world.nodes, area, x, y)[0] < -_CLEAR
            if inside and not _clashes(world, kinds, drawn, poses[row], index):
                break
    return -1


def _build(digest: int) -> Callable[..., int]:
    def scatter(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        area: int,
        kinds: Any,
        drawn: Any,
        poses: Any,
        seeds: Any,
    ) -> int:
        world, left_over = World(vertices, nodes, shapes, things), -1
        for row in range(len(poses) * (digest >= 0)):  # see `compiling.sources_digest`
            for _ in range(_ROUNDS):
                left_over = _put(world, kinds, drawn, shapes[area], poses, seeds, row)
                if left_over < 0:
                    break
            if left_over >= 0:
                break
        return left_over

    whole = types.int64
    arrays = whole[::1], types.boolean[::1], types.float64[:, :, ::1], types.uint64[::1]
    return compiling.compile_entry(scatter, whole(*WORLD, whole, *arrays), "a scene's environment")


scatter = _build(compiling.sources_digest("gym", "crowd"))
"""`scatter(*world, area, kinds, drawn, poses, seeds)` fills in `poses` (N, K, 3) where `drawn`.

`kinds` (K,) are shapes. Each drawn one has its middle in the shape `area`. `seeds` (N,) advance.
It returns the index of a shape that found no room, or -1.
"""
