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
from ungrasp.kernels.fit.correction import ROWS, WIDTH, Model, Pair, correct, corrected, enter
from ungrasp.kernels.fit.layout import GRID, SEEN, Field, Legs
from ungrasp.kernels.layout import ANGLE_LIMIT, COORDINATE_LIMIT, Batch, Track
from ungrasp.kernels.track import cast, nearest, normal_at

Pose = tuple[float, float, float]
Place = tuple[int, Pair, int]
"""Of a tip: its next path point, where it is, and the piece of the track that it last touched."""
_TOUCHING = 1e-10
"""Metres. A tip that is this near to a piece of the track is on it."""
_END = 1e-6
"""Metres. This near to a piece's end it may be in a notch, where rounding must not pick a face."""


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
def _presses(piece: Any, x: float, y: float, ux: float, uy: float) -> bool:
    """Whether a tip is on that piece, and moves into it."""
    dx, dy, (nx, ny) = x - piece.x, y - piece.y, normal_at(piece, x, y)
    depth = piece.nx * dx + piece.ny * dy
    on = abs(0.5 * piece.curvature * (dx * dx + dy * dy) - depth) < _TOUCHING
    along = abs(piece.nx * dy - piece.ny * dx)
    within = (along < piece.half - _END) & (piece.curvature * depth < 1.0)
    return bool(on & within & (nx * ux + ny * uy > 0.0))


@inlined
def _approach(
    track: Track, path: Any, at: Place, pose: Pose, model: Model, lanes: Any, lane: int
) -> Place:
    """Carry the tip to its next touch, and enter that in a lane; or else to the path's end."""
    (point, (x, y), last), c, s = at, cos(pose[2]), sin(pose[2])
    while point < len(path):
        ahead, dx, dy, length = point, 1.0, 0.0, 0.0
        while ahead < len(path) and length <= 1e-100:
            dx, dy, ahead = path[ahead, 0] - x, path[ahead, 1] - y, ahead + 1
            length = sqrt(dx * dx + dy * dy)
        wx, wy = (dx / length, dy / length) if length > 1e-100 else (1.0, 0.0)
        ux, uy = c * wx + s * wy, c * wy - s * wx
        px = track.origin_x + c * (x - pose[0]) + s * (y - pose[1])
        py = track.origin_y + c * (y - pose[1]) - s * (x - pose[0])
        way, piece, inside = 0.0, last, False
        if not _presses(track.pieces[last], px, py, ux, uy):  # as it mostly does, with no search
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
        enter(lanes, lane, model, (pose[0], pose[1]), (c, s), (px, py), (ux, uy), normal)
        return point if inside else ahead - 1, (x + way * wx, y + way * wy), piece
    return point, (x, y), last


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
def _hand_over(legs: Legs, lanes: Any, owners: Any, count: int) -> None:
    """Give each lane's corrected model to its leg."""
    for lane in range(count):
        leg, model = np.uint64(owners[lane]), corrected(lanes, lane)
        legs.models[leg, 0], legs.models[leg, 1], legs.models[leg, 2], legs.models[leg, 3] = model
        for feature in range(SEEN if len(legs.seen) else 0):
            legs.seen[legs.progress[leg, 0], feature] = lanes[feature * WIDTH + lane]


@inlined
def _advance(track: Track, field: Field, batch: Batch, legs: Legs, count: int, room: Any) -> int:
    (lanes, blended, owners), going, waiting = room, 0, 0
    for slot in range(count if count else len(batch.ends)):
        if waiting == WIDTH:
            correct(field, lanes, waiting, track.radius, blended)
            _hand_over(legs, lanes, owners, waiting)
            waiting = 0
        row = legs.progress[slot, 0] if count else slot
        path, own = batch.paths[_own(batch.paths, row)], batch.models[_own(batch.models, row)]
        if count:
            first, point, left = legs.progress[slot, 1], legs.progress[slot, 2], legs.left[slot]
            at, tip, held = legs.ends[slot], legs.paths[slot, -1], legs.models[slot]
            piece = legs.progress[slot, 3]
            fresh = layout.OVERLAPPED if batch.status[row] else 0
            batch.status[row] |= legs.status[slot] & ~fresh
            for passed in range(first, point if len(batch.trace) else first):
                for column in range(7):
                    batch.trace[row, passed, column] = legs.trace[slot, passed - first + 1, column]
        else:
            point, left, piece, batch.status[row] = 1, 0.0, 0, 0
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
            model, first, place = (own[0], own[1], own[2], own[3]), point, (point, start, piece)
            point, start, piece = _approach(track, path, place, pose, model, lanes, waiting)
            _rest(batch, row, first, point, pose)
            if point < len(path):
                owners[waiting], waiting, left = going, waiting + 1, field.stride
        if point == len(path):
            batch.ends[row, 0], batch.ends[row, 1], batch.ends[row, 2] = pose
            continue
        last, legs.left[going] = _cut(legs.paths[going], path, point, start, left)
        legs.progress[going, 0], legs.progress[going, 1], legs.progress[going, 2] = row, point, last
        legs.progress[going, 3] = piece
        legs.poses[going, 0], legs.poses[going, 1], legs.poses[going, 2] = pose
        for column in range(4):
            legs.models[going, column] = model[column]
        going += 1
    correct(field, lanes, waiting, track.radius, blended)
    _hand_over(legs, lanes, owners, waiting)
    return going


def _build(digest: int) -> Callable[..., int]:
    def advance(track: Any, field: Any, batch: Any, legs: Any, count: int) -> int:
        if digest < 0:  # see `compiling.sources_digest`
            return 0
        room = np.empty(ROWS * WIDTH), np.empty(len(field[1]) * WIDTH), np.empty(WIDTH, np.int64)
        records = Track(*track), Field(*field), Batch(*batch), Legs(*legs)
        return _advance(*records, count, room)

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
