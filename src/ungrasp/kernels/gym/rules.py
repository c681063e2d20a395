"""A scene's rules: where an action sends the tool, what a step earned, and what is observed."""

from collections.abc import Callable
from math import cos, floor, inf, sin
from typing import Any

import numba
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import norm
from ungrasp.kernels.crowd.signatures import read
from ungrasp.kernels.gym.layout import AIM, DISTURBED, FELL, SUCCEEDED
from ungrasp.kernels.layout import Records

Box = tuple[float, float, float, float]


@inlined
def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@separate
def _error(aim: Records, pose: Any, goal: Any) -> tuple[float, float]:
    """The distance and the angle from the nearest pose that counts as the goal."""
    apart = goal[2] - pose[2]
    apart = apart - aim.period * floor(apart / aim.period + 0.5) if aim.period else 0.0
    c, s = cos(goal[2]) - cos(pose[2] + apart), sin(goal[2]) - sin(pose[2] + apart)
    dx, dy = goal[0] + c * aim.x - s * aim.y - pose[0], goal[1] + s * aim.x + c * aim.y - pose[1]
    return norm(dx, dy), abs(apart)


@inlined
def _fell(pose: Any, centre: Any, table: Box) -> bool:
    x, y, arm = pose[0], pose[1], abs(centre[0]) + abs(centre[1])
    if min(x - table[0], y - table[1], table[2] - x, table[3] - y) > arm:
        return False
    c, s = cos(pose[2]), sin(pose[2])
    x, y = x + c * centre[0] - s * centre[1], y + s * centre[0] + c * centre[1]
    return not (table[0] < x < table[2] and table[1] < y < table[3])


@inlined
def _write(seen: Any, at: int, pose: Any) -> None:
    seen[at], seen[at + 1], seen[at + 2], seen[at + 3] = (
        pose[0],
        pose[1],
        cos(pose[2]),
        sin(pose[2]),
    )


def _build(digest: int) -> tuple[Callable[..., Any], ...]:
    def steer(
        stride: float, turn: float, box: Box, actions: Any, tools: Any, paths: Any, angles: Any
    ) -> bool:
        sound = digest >= 0  # see `compiling.sources_digest`
        for row in range(len(tools)):
            dx, dy, spin = actions[row, 0], actions[row, 1], actions[row, -1]
            sound &= (abs(dx) < inf) & (abs(dy) < inf) & (abs(spin) < inf)
            dx, dy = _clamp(dx, -1.0, 1.0), _clamp(dy, -1.0, 1.0)
            x, y, scale = tools[row, 0], tools[row, 1], stride / max(norm(dx, dy), 1.0)
            paths[row, 0, 0], paths[row, 1, 0] = x, _clamp(x + scale * dx, box[0], box[2])
            paths[row, 0, 1], paths[row, 1, 1] = y, _clamp(y + scale * dy, box[1], box[3])
            angles[row, 0] = tools[row, 2]
            angles[row, 1] = tools[row, 2] + turn * _clamp(spin, -1.0, 1.0)
        return sound

    def follow(paths: Any, angles: Any, stops: Any, tools: Any) -> None:
        for row in range(len(tools) * (digest >= 0)):
            share = stops[row, 0]
            for axis in range(2):
                tools[row, axis] += share * (paths[row, 1, axis] - paths[row, 0, axis])
            tools[row, 2] += share * (angles[row, 1] - angles[row, 0])

    def judge(
        aims: Records, centres: Any, table: Box, poses: Any, goals: Any, away: Any, verdicts: Any
    ) -> None:
        for row in range(len(poses) * (digest >= 0)):
            total, arrived, verdict = 0.0, True, 0
            for index in range(len(aims)):
                aim = aims[index]
                position, angle = _error(aim, poses[row, aim.object], goals[row, index])
                within = position <= aim.position and angle <= aim.angle
                if aim.still:
                    verdict |= 0 if within else DISTURBED
                else:
                    total, arrived = total + norm(position, angle * aim.radius), arrived and within
            for index in range(len(centres)):
                verdict |= FELL if _fell(poses[row, index], centres[index], table) else 0
            away[row], verdicts[row] = total, SUCCEEDED if arrived and not verdict else verdict

    def observe(tools: Any, poses: Any, goals: Any, shown: int, seen: Any) -> None:
        objects = poses.shape[1]
        first = seen.shape[1] - 4 * (objects + shown)
        for row in range(len(seen) * (digest >= 0)):
            _write(seen[row], 0, tools[row])  # the first object overwrites a round tool's angle
            for index in range(objects):
                _write(seen[row], first + 4 * index, poses[row, index])
            for index in range(shown):
                _write(seen[row], first + 4 * (objects + index), goals[row, index])

    real, void = types.float64, types.void
    box, flat, deep = types.UniTuple(real, 4), real[:, ::1], real[:, :, ::1]
    aims = read(numba.from_dtype(AIM), 1)
    entries: tuple[tuple[Callable[..., Any], Any], ...] = (
        (steer, types.boolean(real, real, box, read(real, 2), flat, deep, flat)),
        (follow, void(deep, flat, flat, flat)),
        (judge, void(aims, flat, box, deep, deep, real[::1], types.uint8[::1])),
        (observe, void(flat, deep, deep, types.int64, flat)),
    )
    return tuple(compiling.compile_entry(*entry, "a scene's environment") for entry in entries)


steer, follow, judge, observe = _build(compiling.sources_digest("gym", "crowd"))
"""For `tools` (N, 3), `poses` (N, M, 3), and `goals` (N, G, 3), one for each of the `aims`.

`steer` writes the tools' `paths` and `angles`, and returns false if an action is not finite.
`follow` moves the tools as far along those as `stops` say.
`judge` writes how far each row is from its goals, and its verdict.
`observe` writes the tool, the objects and the first `shown` goals.
"""
