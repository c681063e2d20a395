"""The line of the force that a twist takes. The search asks so often that angles are by series."""

from math import copysign, pi, sqrt

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.planning.layout import CURVATURES, HEADINGS, World


@inlined
def bearing(x: float, y: float) -> float:
    """`atan2(y, x)`, to 0.0003 rad."""
    t = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-300)
    square = t * t
    angle = t * (105.0 + 55.0 * square) / (105.0 + square * (90.0 + 8.72 * square))
    angle = 0.5 * pi - angle if abs(y) > abs(x) else angle
    return copysign(pi - angle if x < 0.0 else angle, y)


@inlined
def turned(x: float, y: float, angle: float) -> tuple[float, float]:
    """A vector turned by an angle: to 0.00001 rad up to 0.5, and to 0.002 up to a quarter turn."""
    quarter = 0.25 * angle * angle
    t = 0.5 * angle * (15.0 - quarter) / (15.0 - 6.0 * min(quarter, 2.0))
    scale = 1.0 / (1.0 + t * t)
    c, s = (1.0 - t * t) * scale, 2.0 * t * scale
    return c * x - s * y, s * x + c * y


@inlined
def force_line(
    world: World, vx: float, vy: float, bend: float
) -> tuple[float, float, float, float]:
    """The force's heading, its direction and its arm about the centre of friction.

    That centre goes along the unit vector v, and turns by `bend` for each metre.
    """
    heading = bearing(vx, vy)
    if len(world.lines) == 0:
        return heading, vx, vy, bend / world.setup[0].k
    row = (0.5 + heading * (0.5 / pi)) * (HEADINGS - 1 - 1e-9)
    column = (0.5 + 0.5 * bend / (sqrt(world.setup[0].k) + abs(bend))) * (CURVATURES - 1 - 1e-9)
    i, j, drift, arm = int(row), int(column), 0.0, 0.0
    for a in range(2):
        for b in range(2):
            share = (1.0 - abs(row - i - a)) * (1.0 - abs(column - j - b))
            drift += share * world.lines[i + a, j + b, 0]
            arm += share * world.lines[i + a, j + b, 1]
    fx, fy = turned(vx, vy, drift)
    return heading + drift, fx, fy, arm
