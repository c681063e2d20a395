"""Cutting paths into strides, each with its own corrected model, for the push kernel to run.

A stride begins where the tip touches the part. So a miss is never corrected, and neither the
way to the first touch nor how finely a path is divided changes the result.
"""

from collections.abc import Callable
from math import cos, sin, sqrt
from typing import Any

import numba
import numpy as np
from numba import types

from ungrasp.kernels import compiling, layout
from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.fit.correction import Model, Pair, corrected, describe
from ungrasp.kernels.fit.layout import GRID, PLACES, Field, Legs
from ungrasp.kernels.layout import ANGLE_LIMIT, COORDINATE_LIMIT, Batch, Track
from ungrasp.kernels.track import cast, nearest, normal_at

Pose = tuple[float, float, float]
_TABLE, _RIM = PLACES["table"], PLACES["rim"]


@inlined
def _own(array: Any, row: int) -> int:
    return row if len(array) > 1 else 0


@inlined
def _is_sound(pose: Pose, path: Any) -> bool:
    sound = (abs(pose[0]) <= COORDINATE_LIMIT) & (abs(pose[1]) <= COORDINATE_LIMIT)
    for point in range(len(path)):
        sound &= (abs(path[point, 0]) <= COORDINATE_LIMIT) & (
            abs(path[point, 1]) <= COORDINATE_LIMIT
        )
    return sound & (abs(pose[2]) <= ANGLE_LIMIT)


@inlined
def _rest(batch: Batch, row: int, first: int, last: int, pose: Pose) -> None:
    """Trace the path points that the tip reaches without a touch."""
    for point in range(first, last if len(batch.trace) else first):
        for column in range(7):
            batch.trace[row, point, column] = pose[column] if column < 3 else 0.0


@inlined
def _approach(
    track: Track, path: Any, point: int, tip: Pair, pose: Pose, model: Model, seen: Any
) -> tuple[int, Pair]:
    """Carry the tip to its next touch, and describe that. Returns the next path point, and it."""
    (x, y), c, s = tip, cos(pose[2]), sin(pose[2])
    while point < len(path):
        ahead, dx, dy, length = point, 1.0, 0.0, 0.0
        while ahead < len(path) and length <= 1e-100:
            dx, dy, ahead = path[ahead, 0] - x, path[ahead, 1] - y, ahead + 1
            length = sqrt(dx * dx + dy * dy)
        wx, wy = (dx / length, dy / length) if length > 1e-100 else (1.0, 0.0)
        ux, uy = c * wx + s * wy, c * wy - s * wx
        px = track.origin_x + c * (x - pose[0]) + s * (y - pose[1])
        py = track.origin_y + c * (y - pose[1]) - s * (x - pose[0])
        way, piece, inside = cast(track.pieces, track.nodes, px, py, ux, uy)
        if inside:
            depth, closest, _, qx, qy = nearest(track.pieces, track.nodes, px, py)
            inside = depth > -1e-15
            if inside:
                way, piece, px, py = 0.0, closest, qx, qy
        if not inside and way >= length:
            x, y, point = path[ahead - 1, 0], path[ahead - 1, 1], ahead
            continue
        px, py = px + way * ux, py + way * uy
        normal = normal_at(track.pieces[piece], px, py)
        px, py = px - track.origin_x, py - track.origin_y
        describe(seen, model, (px, py), (ux, uy), normal, (c, s), track.radius)
        seen[_TABLE] = pose[0] + c * model[0] - s * model[1]
        seen[_TABLE + 1] = pose[1] + s * model[0] + c * model[1]
        seen[_RIM], seen[_RIM + 1] = px, py
        point = point if inside else ahead - 1
        return point, (x + way * wx, y + way * wy)
    return point, (x, y)


@inlined
def _cut(leg: Any, path: Any, point: int, tip: Pair, left: float) -> tuple[int, float]:
    """Fill a leg with the path's next points, up to `left` metres. Returns what remains of both."""
    x, y = leg[0, 0], leg[0, 1] = tip
    for slot in range(1, len(leg)):
        if point < len(path):
            dx, dy = path[point, 0] - x, path[point, 1] - y
            length = sqrt(dx * dx + dy * dy)
            if length <= left + 1e-12:
                x, y, point = path[point, 0], path[point, 1], point + 1
            else:
                x, y = x + dx * (left / length), y + dy * (left / length)
            left = max(left - length, 0.0)
        leg[slot, 0], leg[slot, 1] = x, y
    return point, left


@inlined
def _advance(
    track: Track, field: Field, batch: Batch, legs: Legs, count: int, scratch: Any, changes: Any
) -> int:
    going = 0
    for slot in range(count if count else len(batch.ends)):
        row = legs.progress[slot, 0] if count else slot
        path, own = batch.paths[_own(batch.paths, row)], batch.models[_own(batch.models, row)]
        if count:
            first, point, left = legs.progress[slot, 1], legs.progress[slot, 2], legs.left[slot]
            at, tip, held = legs.ends[slot], legs.paths[slot, -1], legs.models[slot]
            fresh = layout.OVERLAPPED if batch.status[row] else 0
            batch.status[row] |= legs.status[slot] & ~fresh
            for passed in range(first, point if len(batch.trace) else first):
                for column in range(7):
                    batch.trace[row, passed, column] = legs.trace[slot, passed - first + 1, column]
        else:
            point, left, batch.status[row] = 1, 0.0, 0
            at, tip, held = batch.poses[_own(batch.poses, row)], path[0], own
        pose, start, model = (
            (at[0], at[1], at[2]),
            (tip[0], tip[1]),
            (held[0], held[1], held[2], held[3]),
        )
        if not count:
            if not _is_sound(pose, path):
                return -1
            _rest(batch, row, 0, 1, pose)
        if left <= 1e-12 and point < len(path):
            model, seen = (own[0], own[1], own[2], own[3]), legs.seen[_own(legs.seen, row)]
            first, (point, start) = point, _approach(track, path, point, start, pose, model, seen)
            _rest(batch, row, first, point, pose)
            if point < len(path):
                model, left = corrected(field, model, seen, scratch, changes), field.stride
        if point == len(path):
            batch.ends[row, 0], batch.ends[row, 1], batch.ends[row, 2] = pose
            continue
        last, legs.left[going] = _cut(legs.paths[going], path, point, start, left)
        legs.progress[going, 0], legs.progress[going, 1], legs.progress[going, 2] = row, point, last
        legs.poses[going, 0], legs.poses[going, 1], legs.poses[going, 2] = pose
        for column in range(4):
            legs.models[going, column] = model[column]
        going += 1
    return going


def _build(digest: int) -> Callable[..., int]:
    def advance(track: Any, field: Any, batch: Any, legs: Any, count: int) -> int:
        if digest < 0:  # see `compiling.sources_digest`
            return 0
        scratch, changes = np.empty(len(field[1])), np.empty(4)
        records = Track(*track), Field(*field), Batch(*batch), Legs(*legs)
        return _advance(*records, count, scratch, changes)

    def read(kind: Any, dimensions: int) -> Any:
        return types.Array(kind, dimensions, "C", readonly=True)

    real = types.float64
    pieces, nodes, grids = (read(numba.from_dtype(r), 1) for r in (layout.PIECE, layout.NODE, GRID))
    outputs = (real[:, ::1], types.uint8[::1], real[:, :, ::1])
    inputs = (real[:, ::1], real[:, :, ::1], real[:, ::1])
    groups = (
        (pieces, nodes, real, real, real),
        (grids, read(types.uint8, 2), read(real, 1), real),
        (read(real, 2), read(real, 3), read(real, 2), *outputs),
        (types.int64[:, ::1], real[::1], real[:, ::1], *inputs, *outputs),
    )
    signature = types.int64(*map(types.Tuple, groups), types.int64)
    return compiling.compile_entry(advance, signature, "the fitted predictor")


advance = _build(compiling.sources_digest("fit"))
"""`advance(track, field, batch, legs, count)` takes in the `count` legs that were just pushed, or
starts every row if that is 0, and lays out the next legs. Each argument is a plain tuple.

It returns how many legs there now are, or -1 for a number that is not finite or is past its limit.
"""
