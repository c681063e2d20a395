"""Moving one row between the table's frame, in which callers speak, and a lane."""

from math import cos, sin, sqrt
from typing import Any

from ungrasp.kernels import layout
from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.events import FACE, JOINT, motion_on, swing
from ungrasp.kernels.layout import ANGLE_LIMIT, COORDINATE_LIMIT, Batch, Records, Track
from ungrasp.laws.contact import point_velocity

_EVENTS_A_SEGMENT = 5_000_000
"""Far more than any segment needs. It only ensures that the kernel returns."""
_LEAST_FRICTION = 1e-6
"""With none, a pusher at rest on a corner would slip to and fro for ever, in tiny steps."""


@inlined
def _own(array: Any, row: int) -> int:
    return row if len(array) > 1 else 0


@inlined
def load(lanes: Records, i: int, row: int, track: Track, batch: Batch) -> bool:
    """Start `row` in lane `i`. Returns false if a number in it is not finite, or past its limit."""
    at, path, model = _own(batch.poses, row), _own(batch.paths, row), _own(batch.models, row)
    x, y, theta = batch.poses[at, 0], batch.poses[at, 1], batch.poses[at, 2]
    sound = (
        (abs(x) <= COORDINATE_LIMIT) & (abs(y) <= COORDINATE_LIMIT) & (abs(theta) <= ANGLE_LIMIT)
    )
    for point in range(batch.paths.shape[1]):
        sound &= abs(batch.paths[path, point, 0]) <= COORDINATE_LIMIT
        sound &= abs(batch.paths[path, point, 1]) <= COORDINATE_LIMIT
    if not sound:
        return False
    ux, uy = cos(theta), -sin(theta)
    dx, dy = batch.paths[path, 0, 0] - x, batch.paths[path, 0, 1] - y
    lanes.x[i] = track.origin_x + ux * dx - uy * dy
    lanes.y[i] = track.origin_y + uy * dx + ux * dy
    lanes.ux[i], lanes.uy[i], lanes.wx[i], lanes.wy[i] = ux, uy, 1.0, 0.0
    lanes.left[i], lanes.turned[i], lanes.pace[i], lanes.stalls[i] = 0.0, 0.0, 1.0, 0.0
    lanes.cx[i] = track.origin_x + batch.models[model, 0]
    lanes.cy[i] = track.origin_y + batch.models[model, 1]
    c, friction = batch.models[model, 2], max(batch.models[model, 3], _LEAST_FRICTION)
    lanes.c[i], lanes.k[i], lanes.friction[i] = c, 1.0 / (c * c), friction
    lanes.row[i], lanes.point[i], lanes.status[i], lanes.budget[i] = row, 0, 0, _EVENTS_A_SEGMENT
    return True


@inlined
def _attitude(lanes: Records, i: int) -> tuple[float, float]:
    """The cosine and sine of the part's angle, from the pusher's direction in both frames."""
    ux, uy, wx, wy = lanes.ux[i], lanes.uy[i], lanes.wx[i], lanes.wy[i]
    return ux * wx + uy * wy, ux * wy - uy * wx


@inlined
def next_segment(lanes: Records, i: int, batch: Batch) -> None:
    """Aim the pusher at its next path point."""
    path, point = _own(batch.paths, lanes.row[i]), lanes.point[i] + 1
    dx = batch.paths[path, point, 0] - batch.paths[path, point - 1, 0]
    dy = batch.paths[path, point, 1] - batch.paths[path, point - 1, 1]
    length = sqrt(dx * dx + dy * dy)
    lanes.point[i], lanes.left[i], lanes.budget[i] = point, 0.0, _EVENTS_A_SEGMENT
    if length > 1e-100:
        c, s = _attitude(lanes, i)
        wx, wy = dx / length, dy / length
        lanes.ux[i], lanes.uy[i] = c * wx + s * wy, c * wy - s * wx
        lanes.wx[i], lanes.wy[i], lanes.left[i] = wx, wy, length


@inlined
def pose_at_point(lanes: Records, i: int, track: Track, batch: Batch) -> tuple[float, float, float]:
    """The part's pose, for a pusher at its path point. Untouched, it is exactly the start."""
    row, point = lanes.row[i], lanes.point[i]
    at, path = _own(batch.poses, row), _own(batch.paths, row)
    if not lanes.status[i] & layout.TOUCHED:
        return batch.poses[at, 0], batch.poses[at, 1], batch.poses[at, 2]
    c, s = _attitude(lanes, i)
    dx, dy = track.origin_x - lanes.x[i], track.origin_y - lanes.y[i]
    return (
        batch.paths[path, point, 0] + c * dx - s * dy,
        batch.paths[path, point, 1] + s * dx + c * dy,
        batch.poses[at, 2] + lanes.turned[i],
    )


@inlined
def trace_motion(lanes: Records, i: int, place: int, track: Track, batch: Batch) -> None:
    """Write the mode, and the twist at the centre of friction for a unit speed of the pusher."""
    mode, vx, vy, omega = layout.APART, 0.0, 0.0, 0.0
    if place == FACE:
        press, side, _, vx, vy, omega = motion_on(
            lanes, i, track.pieces[lanes.piece[i]], track.radius, 0.0
        )
        if press > 0.0:
            mode = layout.STICKING if side == 0.0 else layout.SLIDING
        else:
            vx = vy = omega = 0.0
    elif place == JOINT:
        after = track.pieces[lanes.piece[i]]
        mode, omega = (
            layout.WEDGED,
            swing(lanes, i, track.pieces[after.previous], after, track.radius, 0.0),
        )
        dx, dy = lanes.cx[i] - lanes.x[i], lanes.cy[i] - lanes.y[i]
        vx, vy = point_velocity(dx, dy, lanes.ux[i], lanes.uy[i], omega)
    c, s = _attitude(lanes, i)
    row, point = lanes.row[i], lanes.point[i]
    batch.trace[row, point, 3], batch.trace[row, point, 4] = c * vx - s * vy, s * vx + c * vy
    batch.trace[row, point, 5], batch.trace[row, point, 6] = omega, mode
