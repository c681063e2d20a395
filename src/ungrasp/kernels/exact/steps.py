"""One row's steps, each repeated with the ellipsoid that its motion implies until the two agree.

That is iteratively reweighted least squares. The first guess continues the trend of the last two
steps, so most steps need one try, and how far off it was sets the next step's length.
"""

from math import cos, sin, sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.exact.drags import ellipsoid_of, wrench_of
from ungrasp.kernels.exact.layout import Footing
from ungrasp.kernels.face import turn_back
from ungrasp.kernels.layout import Records
from ungrasp.laws.contact import point_velocity

_LONGEST, _TRIES = 4.0, 60
"""In strides; and for one step."""
_EASY, _HARD = 1.0, 8.0
"""A step grows, or is cut, if its first guess is off by this many times what is allowed."""


@inlined
def begin(leg: Records, footing: Footing, pose: Any, path: Any) -> None:
    """Start with a step of no length, which moves the part off a tip that is inside it."""
    leg.x, leg.y, leg.theta = pose[0], pose[1], pose[2]
    leg.tip_x, leg.tip_y, leg.point, leg.tries = path[0, 0], path[0, 1], 0, 0
    leg.cx, leg.cy, leg.c, leg.h, leg.last_way = 0.0, 0.0, footing.length, footing.stride, 0.0


@inlined
def aim(leg: Records, footing: Footing, path: Any, c: float, s: float) -> tuple[float, float]:
    """Where the tip goes in this step. (c, s) are the cosine and sine of the part's angle."""
    dx, dy = leg.tip_x - leg.x, leg.tip_y - leg.y
    away = sqrt((c * dx + s * dy - footing.x) ** 2 + (c * dy - s * dx - footing.y) ** 2)
    x, y = path[leg.point, 0], path[leg.point, 1]
    dx, dy = x - leg.tip_x, y - leg.tip_y
    left, leg.way = sqrt(dx * dx + dy * dy), max(away - footing.extent, leg.h)
    if left <= 1.001 * leg.way:
        leg.way = left
        return x, y
    leg.way = min(leg.way, max(0.5 * left, away - footing.extent))
    return leg.tip_x + dx * (leg.way / left), leg.tip_y + dy * (leg.way / left)


@inlined
def judge(leg: Records, footing: Footing, end: Any, c: float, s: float) -> bool:
    """Whether a step that led to the pose `end` stands. Either way, choose the next ellipsoid."""
    dx, dy, turn = end[0] - leg.x, end[1] - leg.y, end[2] - leg.theta
    if leg.way == 0.0 or abs(dx) + abs(dy) + abs(turn) == 0.0:
        leg.last_way = 0.0
        return True
    # The mean twist is the origin's shift as the part sees it halfway, over the arc's chord.
    vx, vy = turn_back(c * dx + s * dy, c * dy - s * dx, 0.5 * turn)
    vx, vy = point_velocity(footing.x, footing.y, vx, vy, turn * (1.0 - turn * turn / 24.0))
    x, y, length, _ = ellipsoid_of(footing, vx, vy, turn)
    off = sqrt((x - leg.cx) ** 2 + (y - leg.cy) ** 2 + (length - leg.c) ** 2)
    off /= footing.settled * length
    leg.cx, leg.cy, leg.c, leg.tries = x, y, length, leg.tries + 1
    if leg.tries == 1 and off < _EASY:
        leg.h = min(1.5 * leg.h, _LONGEST * footing.stride)
    elif (off > _HARD or leg.tries > 3) and leg.h > footing.stride:
        leg.h = max(0.5 * leg.h, footing.stride)
        return False
    if off > 1.0 and leg.tries < _TRIES:
        return False
    if leg.last_way > 0.0:
        ahead = min((leg.way + min(leg.h, 2.0 * leg.way)) / (leg.way + leg.last_way), 1.5)
        leg.cx, leg.cy = x + ahead * (x - leg.last_x), y + ahead * (y - leg.last_y)
        leg.c = max(length + ahead * (length - leg.last_c), 0.5 * length)
    leg.last_x, leg.last_y, leg.last_c, leg.last_way = x, y, length, leg.way
    return True


@inlined
def write(sample: Any, footing: Footing, state: Any, model: Any) -> None:
    """Copy the push kernel's `state` under `model`, with the support's wrench for its twist."""
    c, s, w = cos(state[2]), sin(state[2]), state[5]
    vx, vy = c * state[3] + s * state[4], c * state[4] - s * state[3]
    vx, vy = point_velocity(footing.x - model[0], footing.y - model[1], vx, vy, w)
    fx, fy, sample[5] = wrench_of(footing, vx, vy, w)
    sample[0], sample[1], sample[2], sample[6] = state[0], state[1], state[2], state[6]
    sample[3], sample[4] = c * fx - s * fy, s * fx + c * fy
