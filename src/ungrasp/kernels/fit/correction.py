"""The model for one stride: a row's own, changed by what was learnt about such a contact."""

from math import exp, floor, sqrt
from typing import Any

import numpy as np

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.face import contact_frame
from ungrasp.kernels.fit.layout import HARMONICS, HEADING, LIMITS, WAVES, Field, spline
from ungrasp.laws.contact import push_twist, slip_side, sticking_force

inlined(spline)

Pair = tuple[float, float]
Model = tuple[float, float, float, float]


@inlined
def _waves(seen: Any, angle: int, cos: float, sin: float) -> None:
    x, y = cos, sin
    for order in range(HARMONICS):
        at = WAVES + 2 * (HARMONICS * angle + order)
        seen[at], seen[at + 1] = x, y
        x, y = x * cos - y * sin, x * sin + y * cos


@inlined
def describe(
    seen: Any, model: Model, tip: Pair, u: Pair, n: Pair, attitude: Pair, radius: float
) -> None:
    """Write the features of a contact. The tip, its direction and the normal are in the part's
    frame, and `attitude` is the cosine and sine of the part's angle."""
    (cx, cy, c, friction), (nx, ny), (cos, sin) = model, n, attitude
    rn, rt, un, ut = contact_frame(tip[0] - cx, tip[1] - cy, u[0], u[1], nx, ny, radius)
    un, k = max(un, 1e-6), 1.0 / (c * c)
    fn, ft = sticking_force(rn, rt, un, ut, k)
    vn, vt, omega = push_twist(rn, rt, un, ut, k, friction, slip_side(fn, ft, friction))
    square = vn * vn + vt * vt + 1e-60
    inverse = 1.0 / sqrt(square)
    hx, hy = (vn * nx - vt * ny) * inverse, (vn * ny + vt * nx) * inverse
    seen[0], seen[1] = 1.0, c * omega / sqrt(square + c * c * omega * omega)
    seen[2] = ft / max(friction * fn, abs(ft), 1e-60)
    seen[3], seen[4], seen[5] = ut, rt / c, rn / c
    _waves(seen, 0, cos * hx - sin * hy, sin * hx + cos * hy)
    _waves(seen, 1, hx, hy)
    _waves(seen, 2, cos, sin)
    _waves(seen, 3, cos * nx - sin * ny, sin * nx + cos * ny)


@inlined
def _blend(field: Field, grid: Any, seen: Any, weights: Any) -> bool:
    """Interpolate a grid's weights. Returns false if the place is beyond its knots."""
    count = np.uint64(grid.count)
    x = (seen[grid.place] - grid.x) / grid.spacing
    y = (seen[grid.place + 1] - grid.y) / grid.spacing
    if not (0.5 <= x < grid.columns - 1.5 and 0.5 <= y < grid.rows - 1.5):
        return False
    i, j = floor(x + 0.5), floor(y + 0.5)
    (a, b, c), (d, e, f), w = spline(x - i), spline(y - j), field.weights
    p0 = np.uint64(grid.start + ((i - 1) * grid.rows + j - 1) * grid.count)
    p1 = p0 + np.uint64(grid.rows) * count
    p2, two = p1 + np.uint64(grid.rows) * count, count + count
    for q in range(count):
        weights[q] = (
            a * (d * w[p0 + q] + e * w[p0 + count + q] + f * w[p0 + two + q])
            + b * (d * w[p1 + q] + e * w[p1 + count + q] + f * w[p1 + two + q])
            + c * (d * w[p2 + q] + e * w[p2 + count + q] + f * w[p2 + two + q])
        )
    return True


@inlined
def _add(field: Field, grid: Any, seen: Any, weights: Any, start: int, changes: Any) -> None:
    first, terms = np.uint64(grid.first), field.terms
    channel, total = terms[first, 0], 0.0
    for q in range(np.uint64(grid.count)):
        at = first + q
        if terms[at, 0] != channel:
            changes[channel] += total
            channel, total = terms[at, 0], 0.0
        product = seen[terms[at, 1]] * seen[terms[at, 2]] * seen[terms[at, 3]]
        total += weights[np.uint64(start) + q] * product
    changes[channel] += total


@inlined
def corrected(field: Field, model: Model, seen: Any, scratch: Any, changes: Any) -> Model:
    """`model`, changed for what is `seen`. `scratch` has room for every term."""
    for channel in range(4):
        changes[channel] = 0.0
    for index in range(len(field.grids)):
        grid = field.grids[index]
        if grid.place == 0:
            _add(field, grid, seen, field.weights, grid.start, changes)
        elif _blend(field, grid, seen, scratch):
            _add(field, grid, seen, scratch, 0, changes)
    for channel in range(4):
        changes[channel] = min(max(changes[channel], -LIMITS[channel]), LIMITS[channel])
    (cx, cy, c, friction), hx, hy = model, seen[HEADING], seen[HEADING + 1]
    return (
        cx + c * (changes[0] * hx - changes[1] * hy),
        cy + c * (changes[0] * hy + changes[1] * hx),
        c * exp(changes[2]),
        friction * exp(changes[3]),
    )
