"""The distance from points to the nearest thing, for many arrangements."""

from collections.abc import Callable
from math import cos, sin
from typing import Any

from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.crowd.bodies import nearest, norm
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.layout import Records


def _build(digest: int) -> Callable[..., None]:
    def gaps(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        poses: Any,
        points: Any,
        grown: Any,
        least: Any,
    ) -> None:
        if digest < 0:  # see `compiling.sources_digest`
            return
        for row in range(len(points)):
            for index in range(len(grown)):
                if grown[index] < -1.0:
                    continue
                x, y, c, s, shape = 0.0, 0.0, 1.0, 0.0, shapes[things[index].outline]
                if index < poses.shape[1]:
                    x, y, turn = poses[row, index, 0], poses[row, index, 1], poses[row, index, 2]
                    c, s = cos(turn), sin(turn)
                for at in range(points.shape[1]):
                    dx, dy = points[row, at, 0] - x, points[row, at, 1] - y
                    px, py, most = c * dx + s * dy, c * dy - s * dx, least[row, at] + grown[index]
                    if norm(px - shape.x, py - shape.y) - shape.extent < most:
                        gap = nearest(vertices, nodes, shape, px, py)[0]
                        least[row, at] = min(gap, most) - grown[index]

    real = types.float64
    signature = types.void(*WORLD, read(real, 3), read(real, 3), read(real, 1), real[:, ::1])
    return compiling.compile_entry(gaps, signature, "the clearance test")


gaps = _build(compiling.sources_digest("crowd", "room"))
"""`gaps(*world, poses, points, grown, least)`, for poses (N, M, 3) and points (N, P, 2).

Lowers `least` (N, P) to each point's distance from the nearest thing, which is grown by its
`grown`. Where that is minus infinity, the thing does not count.
"""
