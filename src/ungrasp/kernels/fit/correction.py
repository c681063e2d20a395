"""The models for strides: each row's own, changed by what was learnt about such a contact.

Contacts wait in a block of lanes, a row of `WIDTH` numbers for each quantity, so that the features
and the terms are worked out in vector loops.
"""

from math import exp, floor, sqrt
from typing import Any

import numpy as np

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.face import contact_frame
from ungrasp.kernels.fit.layout import (
    HARMONICS,
    HEADING,
    LIMITS,
    PLACES,
    SEEN,
    WAVES,
    Field,
    spline,
)
from ungrasp.laws.contact import push_twist, slip_side, sticking_force

inlined(spline)

Pair = tuple[float, float]
Model = tuple[float, float, float, float]

WIDTH = 32
_TABLE, _RIM = PLACES["table"], PLACES["rim"]
_WAY, _ANGLE, _NORMAL = (WAVES + 2 * HARMONICS * angle for angle in (0, 2, 3))
# After what is seen come the tip's direction and the normal, the model, and its four changes.
_U, _N, _MODEL, _CHANGES, ROWS = SEEN, SEEN + 2, SEEN + 4, SEEN + 8, SEEN + 12


@inlined
def _at(row: int, lane: int) -> Any:
    """Unsigned, so that no negative index is looked for."""
    return np.uint64(row * WIDTH + lane)


@inlined
def _get(lanes: Any, row: int, lane: int) -> Pair:
    return lanes[_at(row, lane)], lanes[_at(row + 1, lane)]


@inlined
def _put(lanes: Any, row: int, lane: int, pair: Pair) -> None:
    lanes[_at(row, lane)], lanes[_at(row + 1, lane)] = pair


@inlined
def enter(
    lanes: Any, lane: int, model: Model, place: Pair, attitude: Pair, tip: Pair, u: Pair, n: Pair
) -> None:
    """Note a contact. The tip, its direction and the normal are in the part's frame, and
    `attitude` is the cosine and sine of the part's angle."""
    (cx, cy, c, friction), (cos, sin) = model, attitude
    _put(lanes, _TABLE, lane, (place[0] + cos * cx - sin * cy, place[1] + sin * cx + cos * cy))
    _put(lanes, _RIM, lane, tip)
    _put(lanes, _ANGLE, lane, attitude)
    _put(lanes, _U, lane, u)
    _put(lanes, _N, lane, n)
    _put(lanes, _MODEL, lane, (cx, cy))
    _put(lanes, _MODEL + 2, lane, (c, friction))


@separate
def _describe(lanes: Any, count: int, radius: float) -> None:
    """Work out each contact's features."""
    for i in range(count):
        (cx, cy), (c, friction) = _get(lanes, _MODEL, i), _get(lanes, _MODEL + 2, i)
        (x, y), (ux, uy), (nx, ny) = _get(lanes, _RIM, i), _get(lanes, _U, i), _get(lanes, _N, i)
        rn, rt, un, ut = contact_frame(x - cx, y - cy, ux, uy, nx, ny, radius)
        un, over_c = max(un, 1e-6), 1.0 / c
        k = over_c * over_c
        fn, ft = sticking_force(rn, rt, un, ut, k)
        vn, vt, omega = push_twist(rn, rt, un, ut, k, friction, slip_side(fn, ft, friction))
        square = vn * vn + vt * vt + 1e-60
        inverse = 1.0 / sqrt(square)
        hx, hy = (vn * nx - vt * ny) * inverse, (vn * ny + vt * nx) * inverse
        _put(lanes, 0, i, (1.0, c * omega / sqrt(square + c * c * omega * omega)))
        _put(lanes, 2, i, (ft / max(friction * fn, abs(ft), 1e-60), ut))
        _put(lanes, 4, i, (rt * over_c, rn * over_c))
        cos, sin = _get(lanes, _ANGLE, i)
        _put(lanes, _WAY, i, (cos * hx - sin * hy, sin * hx + cos * hy))
        _put(lanes, HEADING, i, (hx, hy))
        _put(lanes, _NORMAL, i, (cos * nx - sin * ny, sin * nx + cos * ny))
    for first in (_WAY, HEADING, _ANGLE, _NORMAL):
        for i in range(count):
            x, y = cos, sin = _get(lanes, first, i)
            for order in range(1, HARMONICS):
                x, y = x * cos - y * sin, x * sin + y * cos
                _put(lanes, first + 2 * order, i, (x, y))


@separate
def _blend(w: Any, grid: Any, lanes: Any, lanes_used: int, blended: Any) -> None:
    """Interpolate a grid's weights `w` at each lane's place: a lane's, then the next one's."""
    count, over = np.uint64(grid.count), 1.0 / grid.spacing
    for lane in range(lanes_used):
        x, y = _get(lanes, grid.place, lane)
        x, y, first = (x - grid.x) * over, (y - grid.y) * over, np.uint64(lane) * count
        if not (0.5 <= x < grid.columns - 1.5 and 0.5 <= y < grid.rows - 1.5):
            for q in range(count):
                blended[first + q] = 0.0
            continue
        i, j = floor(x + 0.5), floor(y + 0.5)
        (a, b, c), (d, e, f) = spline(x - i), spline(y - j)
        p0 = np.uint64(grid.start + ((i - 1) * grid.rows + j - 1) * grid.count)
        p1 = p0 + np.uint64(grid.rows) * count
        p2, two = p1 + np.uint64(grid.rows) * count, count + count
        for q in range(count):
            blended[first + q] = (
                a * (d * w[p0 + q] + e * w[p0 + count + q] + f * w[p0 + two + q])
                + b * (d * w[p1 + q] + e * w[p1 + count + q] + f * w[p1 + two + q])
                + c * (d * w[p2 + q] + e * w[p2 + count + q] + f * w[p2 + two + q])
            )


@separate
def _add(field: Field, grid: Any, lanes: Any, count: int, blended: Any) -> None:
    """Add a grid's terms to the changes."""
    terms, size = field.terms, grid.count
    for q in range(size):
        at = np.uint64(grid.first + q)
        to, a, b, c = _CHANGES + terms[at, 0], terms[at, 1], terms[at, 2], terms[at, 3]
        if grid.place == 0:
            weight = field.weights[grid.start + q]
            for i in range(count):
                product = lanes[_at(a, i)] * lanes[_at(b, i)] * lanes[_at(c, i)]
                lanes[_at(to, i)] += weight * product
        else:
            for i in range(count):
                product = lanes[_at(a, i)] * lanes[_at(b, i)] * lanes[_at(c, i)]
                lanes[_at(to, i)] += blended[np.uint64(i * size + q)] * product


@separate
def correct(field: Field, lanes: Any, count: int, radius: float, blended: Any) -> None:
    """Find the changes for the first `count` lanes. `blended` has room for every term in each."""
    _describe(lanes, count, radius)
    for at in range(4 * WIDTH):
        lanes[_at(_CHANGES, at)] = 0.0
    for index in range(len(field.grids)):
        grid = field.grids[index]
        if grid.place != 0:
            _blend(field.weights, grid, lanes, count, blended)
        _add(field, grid, lanes, count, blended)


@inlined
def _change(lanes: Any, channel: int, lane: int) -> Any:
    return min(max(lanes[_at(_CHANGES + channel, lane)], -LIMITS[channel]), LIMITS[channel])


@inlined
def corrected(lanes: Any, lane: int) -> Model:
    """A lane's model, once `correct` has found its changes."""
    (cx, cy), (c, friction) = _get(lanes, _MODEL, lane), _get(lanes, _MODEL + 2, lane)
    along, across = _change(lanes, 0, lane), _change(lanes, 1, lane)
    hx, hy = _get(lanes, HEADING, lane)
    return (
        cx + c * (along * hx - across * hy),
        cy + c * (along * hy + across * hx),
        c * exp(_change(lanes, 2, lane)),
        friction * exp(_change(lanes, 3, lane)),
    )
