"""How much of PushT's goal the block covers, exactly.

By Green's theorem, an outline's area inside a box is the integral of x dy round it, with x and y
both clamped to the box. That has no special cases, even where edges coincide.
"""

from math import cos, sin

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.gym.tee import BOXES, GOAL, OUTLINE
from ungrasp.kernels.layout import Records

_COS, _SIN = cos(GOAL[2]), sin(GOAL[2])


@inlined
def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def _swept(x: float, y: float, dx: float, dy: float, box: tuple[float, float, float]) -> float:
    """The integral along one edge, which leaves (x, y) by d."""
    half, low, high = box
    first, last = _clamp(y, low, high), _clamp(y + dy, low, high)
    slope = dx / (dy if abs(dy) > 1e-100 else 1.0)
    one, other = x + slope * (first - y), x + slope * (last - y)
    left, right = min(one, other), max(one, other)
    start, end = _clamp(left, -half, half), _clamp(right, -half, half)
    # The mean of the clamped x, from the stretches before the box, in it and after it.
    before, after = max(min(right, -half) - left, 0.0), max(right - max(left, half), 0.0)
    within = end - start + 1e-100
    mean = (0.5 * within * (start + end) + half * (after - before)) / (before + within + after)
    return mean * (last - first)


@separate
def cover(lanes: Records, count: int, centre: tuple[float, float]) -> None:
    """Set each lane's `area`."""
    for i in range(count):
        lanes.area[i] = 0.0
    for edge in range(len(OUTLINE)):
        (px, py), (qx, qy) = OUTLINE[edge], OUTLINE[(edge + 1) % len(OUTLINE)]
        px, py, qx, qy = px - centre[0], py - centre[1], qx - px, qy - py
        for i in range(count):  # in the goal's frame
            c = _COS * lanes.cos[i] + _SIN * lanes.sin[i]
            s = _COS * lanes.sin[i] - _SIN * lanes.cos[i]
            x, y = lanes.x[i] - GOAL[0], lanes.y[i] - GOAL[1]
            x, y = _COS * x + _SIN * y + c * px - s * py, _COS * y - _SIN * x + s * px + c * py
            dx, dy = c * qx - s * qy, s * qx + c * qy
            lanes.area[i] += _swept(x, y, dx, dy, BOXES[0]) + _swept(x, y, dx, dy, BOXES[1])
