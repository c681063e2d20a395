"""What happens to one lane between steps: free flight, touching down, joints and notches."""

from math import sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import LEAVING, OVERLAPPED, TOUCHED, Records, Track
from ungrasp.kernels.stepper import contact_frame, face_motion, face_side, turn_back
from ungrasp.kernels.track import cast, nearest, normal_at
from ungrasp.laws.contact import notch_spin

# Where a lane's pusher is. At a joint, the lane's piece is the one that starts there.
FREE, FACE, JOINT = 0, 1, 2

_LIFT_OFF = 1e-7
"""Metres that a leaving pusher goes before it looks ahead, so that it does not see its own face."""
_OVERLAP = 1e-5
"""Metres. A start that is no deeper than this is merely touching."""


@inlined
def _glide(lanes: Records, i: int, distance: float) -> None:
    distance = min(distance, lanes.left[i])
    lanes.x[i] += distance * lanes.ux[i]
    lanes.y[i] += distance * lanes.uy[i]
    lanes.left[i] -= distance


@inlined
def lift_off(lanes: Records, i: int) -> int:
    _glide(lanes, i, _LIFT_OFF)
    return FREE


@inlined
def _touch(lanes: Records, i: int, pieces: Records, index: int) -> int:
    piece = pieces[index]
    lanes.piece[i], lanes.curvature[i], lanes.half[i] = index, piece.curvature, piece.half
    lanes.px[i], lanes.py[i], lanes.nx[i], lanes.ny[i] = piece.x, piece.y, piece.nx, piece.ny
    return FACE


@inlined
def fly(lanes: Records, i: int, track: Track) -> int:
    """Carry a free pusher to its next path point or its next touch. Returns where it then is.

    If it is inside the part, the part first moves out by the shortest way.
    """
    x, y = lanes.x[i], lanes.y[i]
    distance, piece, suspect = cast(track.pieces, track.nodes, x, y, lanes.ux[i], lanes.uy[i])
    if suspect:
        depth, closest, x, y = nearest(track.pieces, track.nodes, x, y)
        if depth > -1e-15:
            lanes.x[i], lanes.y[i] = x, y
            lanes.status[i] |= TOUCHED * (depth > 1e-9) | OVERLAPPED * (depth > _OVERLAP)
            return _touch(lanes, i, track.pieces, closest)
    misses = distance >= lanes.left[i]
    _glide(lanes, i, distance)
    return FREE if misses else _touch(lanes, i, track.pieces, piece)


@inlined
def run_off(lanes: Records, i: int, pieces: Records, forwards: bool) -> int:
    """Put a pusher that has reached an end of its piece on the joint, or past a smooth one."""
    index = pieces[lanes.piece[i]].next if forwards else lanes.piece[i]
    piece = pieces[index]
    lanes.x[i], lanes.y[i], lanes.piece[i] = piece.start_x, piece.start_y, index
    if abs(piece.kink) > 1e-6 or lanes.stalls[i] > 0.0:
        return JOINT
    return _touch(lanes, i, pieces, index if forwards else piece.previous)


@separate
def motion_on(
    lanes: Records, i: int, piece: Records, radius: float
) -> tuple[float, float, float, float, float, float]:
    """If the pusher met `piece` alone: its press, slip side and run, and the part's twist."""
    x, y, k, friction = lanes.x[i], lanes.y[i], lanes.k[i], lanes.friction[i]
    nx, ny = normal_at(piece, x, y)
    frame = contact_frame(
        x - lanes.cx[i], y - lanes.cy[i], lanes.ux[i], lanes.uy[i], nx, ny, radius
    )
    side = face_side(frame, k, friction)
    vn, vt, omega, run = face_motion(frame, k, friction, side, radius)
    return frame[2], side, run, vn * nx - vt * ny, vn * ny + vt * nx, omega


@separate
def swing(
    lanes: Records, i: int, before: Records, after: Records, radius: float, ahead: float
) -> float:
    """The part's turning rate about a pusher held between two pieces, once it has turned `ahead`."""
    x, y = lanes.x[i], lanes.y[i]
    (ax, ay), (bx, by) = normal_at(before, x, y), normal_at(after, x, y)
    spread = 1.0 / max(1.0 + ax * bx + ay * by, 1e-12)
    ux, uy = turn_back(lanes.ux[i], lanes.uy[i], ahead)
    x, y, bx, by = x - lanes.cx[i], y - lanes.cy[i], (ax + bx) * spread, (ay + by) * spread
    omega = notch_spin(x, y, ux, uy, bx, by, lanes.k[i], lanes.friction[i], radius)
    # Friction cannot make it swing faster than a pin would.
    free = abs(notch_spin(x, y, ux, uy, bx, by, lanes.k[i], 0.0, radius))
    return min(max(omega, -free), free)  # type: ignore[no-any-return]


@inlined
def at_joint(lanes: Records, i: int, track: Track, tolerance: float) -> int:
    """Send a pusher at a joint along either piece, or off both, or hold it there for one step."""
    index = lanes.piece[i]
    after = track.pieces[index]
    before = track.pieces[after.previous]
    press_after, _, run_after, _, _, _ = motion_on(lanes, i, after, track.radius)
    press_before, _, run_before, _, _, _ = motion_on(lanes, i, before, track.radius)
    if lanes.stalls[i] < 3.0:
        onwards = run_after if press_after > 0.0 else 0.0
        backwards = -run_before if press_before > 0.0 else 0.0
        if max(onwards, backwards) > 0.0:
            return _touch(lanes, i, track.pieces, index if onwards > backwards else after.previous)
    press = max(press_after, press_before) if after.kink > 0.0 else min(press_after, press_before)
    if press < LEAVING:
        return lift_off(lanes, i)

    # A midpoint step, short because the moment of leaving is found no more finely than this.
    h = lanes.left[i]
    omega = swing(lanes, i, before, after, track.radius, 0.0)
    if omega != 0.0 or lanes.stalls[i] >= 3.0:
        h = min(h, lanes.c[i] * min(sqrt(100.0 * tolerance), 0.2))
        omega = swing(lanes, i, before, after, track.radius, 0.5 * h * omega)
    lanes.ux[i], lanes.uy[i] = turn_back(lanes.ux[i], lanes.uy[i], h * omega)
    lanes.turned[i] += h * omega
    lanes.left[i] -= h
    lanes.stalls[i] = 0.0
    lanes.status[i] |= TOUCHED
    return JOINT
