"""A lane's pusher on one piece of the track: the contact's frame, and the laws applied in it."""

from math import sqrt

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.layout import Records
from ungrasp.laws.contact import point_velocity, push_twist, slip_side, sticking_force

Frame = tuple[float, float, float, float]

MOST_TURN = 0.8
"""Radians: the range over which `turn_back` is exact to 1e-12."""


@inlined
def turn_back(ux: float, uy: float, angle: float) -> tuple[float, float]:
    """A fixed direction, as seen from a part that has turned by a small angle.

    A series, since a call to the C library's sine would stop the loop from vectorising.
    """
    a = angle * angle
    b = a * a
    cos = (1 - a * (1 / 2)) + b * (
        (1 / 24 - a * (1 / 720)) + b * ((1 / 40320 - a * (1 / 3628800)) + b * (1 / 479001600))
    )
    sin = (1 - a * (1 / 6)) + b * (
        (1 / 120 - a * (1 / 5040)) + b * ((1 / 362880 - a * (1 / 39916800)) + b * (1 / 6227020800))
    )
    sin *= angle
    return cos * ux + sin * uy, cos * uy - sin * ux


@inlined
def face_normal(lanes: Records, i: int, x: float, y: float) -> tuple[float, float]:
    curvature = lanes.curvature[i]
    return lanes.nx[i] - curvature * (x - lanes.px[i]), lanes.ny[i] - curvature * (y - lanes.py[i])


@inlined
def press(lanes: Records, i: int) -> float:
    """The component of the pusher's direction into its face."""
    nx, ny = face_normal(lanes, i, lanes.x[i], lanes.y[i])
    return float(nx * lanes.ux[i] + ny * lanes.uy[i])


@inlined
def settle_on_piece(lanes: Records, i: int) -> None:
    """Move the pusher's centre to the nearest point of its piece's whole circle or line."""
    nx, ny = face_normal(lanes, i, lanes.x[i], lanes.y[i])
    dx, dy = lanes.x[i] - lanes.px[i], lanes.y[i] - lanes.py[i]
    gap = lanes.curvature[i] * (dx * dx + dy * dy) - 2.0 * (lanes.nx[i] * dx + lanes.ny[i] * dy)
    square = nx * nx + ny * ny
    gap /= square + sqrt(square)
    lanes.x[i] += gap * nx
    lanes.y[i] += gap * ny


@inlined
def contact_frame(
    rx: float, ry: float, ux: float, uy: float, nx: float, ny: float, radius: float
) -> Frame:
    """(rn, rt, un, ut) of `laws.contact`, for a pusher centred at r from the centre of friction."""
    return nx * rx + ny * ry + radius, nx * ry - ny * rx, nx * ux + ny * uy, nx * uy - ny * ux


@inlined
def face_motion(
    frame: Frame, k: float, friction: float, side: float, radius: float
) -> tuple[float, float, float, float]:
    """The part's twist (vn, vt, omega), and how fast the pusher's centre runs along the track.

    The pusher does not turn with the part, so even when it sticks, it rolls along the face.
    """
    rn, rt, un, ut = frame
    vn, vt, omega = push_twist(rn, rt, un, ut, k, friction, side)
    return vn, vt, omega, ut - point_velocity(rn - radius, rt, vn, vt, omega)[1]


@inlined
def face_side(frame: Frame, k: float, friction: float) -> float:
    fn, ft = sticking_force(frame[0], frame[1], frame[2], frame[3], k)
    return float(slip_side(fn, ft, friction))


@inlined
def slip_margin(frame: Frame, k: float, friction: float, side: float, band: float) -> float:
    """A smooth guard that turns positive within about `band` radians of leaving the mode `side`."""
    fn, ft = sticking_force(frame[0], frame[1], frame[2], frame[3], k)
    slack = band * (1.0 + friction * friction)
    cone = max(friction - slack, 0.0)
    sticking = ft * ft - cone * cone * fn * abs(fn)
    return float(sticking if side == 0.0 else (friction + slack) * fn - side * ft)


@inlined
def place_on_piece(lanes: Records, i: int) -> float:
    """Where the pusher is on its piece, from -half to half."""
    return float(
        lanes.nx[i] * (lanes.y[i] - lanes.py[i]) - lanes.ny[i] * (lanes.x[i] - lanes.px[i])
    )
