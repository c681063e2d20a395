"""What happens to one lane between steps: free flight, touching down, joints and notches."""

from math import sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.face import (
    Frame,
    contact_frame,
    face_motion,
    face_side,
    settle_on_piece,
    slip_margin,
    turn_back,
)
from ungrasp.kernels.layout import LEAVING, OVERLAPPED, TOUCHED, Records, Track
from ungrasp.kernels.parabolas import integral
from ungrasp.kernels.track import cast, nearest, normal_at
from ungrasp.laws.contact import notch_spin

# Where a lane's pusher is. At a joint, the lane's piece is the one that starts there.
FREE, FACE, JOINT = 0, 1, 2

_HELD, _AWAY, _ONWARDS, _BACKWARDS = range(4)

_LIFT_OFF = 1e-7
"""Metres that a leaving pusher goes before it looks ahead, so that it does not see its own face."""
_SLIGHT = 0.1
"""Radians. A pusher usually slides on over a kink that is smaller."""
_OVERLAP = 1e-5
"""Metres. A start that is no deeper than this is merely touching."""


@inlined
def _glide(lanes: Records, i: int, distance: float) -> None:
    distance = min(distance, lanes.left[i])
    lanes.x[i] += distance * lanes.ux[i]
    lanes.y[i] += distance * lanes.uy[i]
    lanes.left[i] -= distance


@inlined
def lift_off(lanes: Records, i: int, pieces: Records, tolerance: float) -> int:
    # Leaving a facet, it may still graze the arc that stands for it, and would at once be back.
    on_facet = 0 <= pieces[lanes.piece[i]].twin < lanes.piece[i]
    _glide(lanes, i, max(0.25 * tolerance * on_facet, _LIFT_OFF))
    return FREE


@inlined
def _touch(lanes: Records, i: int, pieces: Records, index: int) -> int:
    piece = pieces[index]
    lanes.piece[i], lanes.curvature[i], lanes.half[i] = index, piece.curvature, piece.half
    lanes.px[i], lanes.py[i], lanes.nx[i], lanes.ny[i] = piece.x, piece.y, piece.nx, piece.ny
    lanes.band[i] = piece.band
    return FACE


@inlined
def _frame_on(lanes: Records, i: int, piece: Records, radius: float, ahead: float) -> Frame:
    """The contact with `piece`, once the part has turned by `ahead` more."""
    x, y = lanes.x[i], lanes.y[i]
    nx, ny = normal_at(piece, x, y)
    ux, uy = turn_back(lanes.ux[i], lanes.uy[i], ahead)
    return contact_frame(x - lanes.cx[i], y - lanes.cy[i], ux, uy, nx, ny, radius)


@separate
def _near_slipping(lanes: Records, i: int, piece: Records, radius: float, bands: float) -> bool:
    frame, k, friction = _frame_on(lanes, i, piece, radius, 0.0), lanes.k[i], lanes.friction[i]
    return slip_margin(frame, k, friction, face_side(frame, k, friction), bands * piece.band) >= 0.0


@inlined
def refine(lanes: Records, i: int, track: Track) -> None:
    """If the facets under the pusher's arc matter now, put it on the one that it is over."""
    arc = track.pieces[lanes.piece[i]]
    if _near_slipping(lanes, i, arc, track.radius, 1.1):
        low, high = arc.twin, arc.twin + arc.count
        while high - low > 1:
            middle = (low + high) >> 1
            facet = track.pieces[middle]
            dx, dy = lanes.x[i] - facet.start_x, lanes.y[i] - facet.start_y
            low, high = (middle, high) if facet.nx * dy >= facet.ny * dx else (low, middle)
        _touch(lanes, i, track.pieces, low)
        settle_on_piece(lanes, i)


@inlined
def fly(lanes: Records, i: int, track: Track) -> int:
    """Carry a free pusher to its next path point or its next touch. Returns where it then is.

    If it is inside the part, the part first moves out by the shortest way.
    """
    x, y = lanes.x[i], lanes.y[i]
    distance, piece, suspect = cast(track.pieces, track.nodes, x, y, lanes.ux[i], lanes.uy[i])
    if suspect:
        depth, closest, joint, x, y = nearest(track.pieces, track.nodes, x, y)
        if depth > -1e-15:
            lanes.x[i], lanes.y[i] = x, y
            if depth > 1e-9 and not lanes.status[i] & TOUCHED:
                lanes.status[i] |= TOUCHED | OVERLAPPED * (depth > _OVERLAP)
            _touch(lanes, i, track.pieces, closest)
            return JOINT if joint else FACE
    misses = distance >= lanes.left[i]
    _glide(lanes, i, distance)
    return FREE if misses else _touch(lanes, i, track.pieces, piece)


@inlined
def run_off(lanes: Records, i: int, track: Track, forwards: bool) -> int:
    """Put a pusher that has reached an end of its piece on the joint, or past a smooth one."""
    pieces = track.pieces
    index = pieces[lanes.piece[i]].next if forwards else lanes.piece[i]
    piece = pieces[index]
    lanes.x[i], lanes.y[i], lanes.piece[i] = piece.start_x, piece.start_y, index
    index = index if forwards else piece.previous
    arc = pieces[index].twin
    smooth = 0 <= arc < index and abs(piece.kink) <= pieces[arc].band
    if smooth and not _near_slipping(lanes, i, pieces[arc], track.radius, 1.3):
        # Clear of the threshold: back from the facets to the arc that stands for them.
        _touch(lanes, i, pieces, arc)
        settle_on_piece(lanes, i)
        return FACE
    # Most slight kinks are simply crossed. If this one is not, the next step will go nowhere.
    nx, ny = normal_at(pieces[index], piece.start_x, piece.start_y)
    slight = min(nx * lanes.ux[i] + ny * lanes.uy[i], _SLIGHT)
    if abs(piece.kink) > max(slight, 1e-6) or lanes.stalls[i] > 0.0:
        return JOINT
    return _touch(lanes, i, pieces, index)


@separate
def motion_on(
    lanes: Records, i: int, piece: Records, radius: float, ahead: float
) -> tuple[float, float, float, float, float, float]:
    """If the pusher met `piece` alone: its press, slip side and run, and the part's twist."""
    frame, k, friction = _frame_on(lanes, i, piece, radius, ahead), lanes.k[i], lanes.friction[i]
    nx, ny = normal_at(piece, lanes.x[i], lanes.y[i])
    side = face_side(frame, k, friction)
    vn, vt, omega, run = face_motion(frame, k, friction, side, radius)
    return frame[2], side, run, vn * nx - vt * ny, vn * ny + vt * nx, omega


@separate
def swing(
    lanes: Records, i: int, before: Records, after: Records, radius: float, ahead: float
) -> float:
    """The part's turning rate about a pusher held between two pieces, after turning `ahead`."""
    x, y = lanes.x[i], lanes.y[i]
    (ax, ay), (bx, by) = normal_at(before, x, y), normal_at(after, x, y)
    spread = 1.0 / max(1.0 + ax * bx + ay * by, 1e-12)
    ux, uy = turn_back(lanes.ux[i], lanes.uy[i], ahead)
    x, y, bx, by = x - lanes.cx[i], y - lanes.cy[i], (ax + bx) * spread, (ay + by) * spread
    omega = notch_spin(x, y, ux, uy, bx, by, lanes.k[i], lanes.friction[i], radius)
    # Friction cannot make it swing faster than a pin would.
    free = abs(notch_spin(x, y, ux, uy, bx, by, lanes.k[i], 0.0, radius))
    return float(min(max(omega, -free), free))


@separate
def _way_out(
    lanes: Records, i: int, before: Records, after: Records, radius: float, ahead: float
) -> int:
    """How a pusher leaves the joint of two pieces, once the part has turned by `ahead` more."""
    press_after, _, run_after, _, _, _ = motion_on(lanes, i, after, radius, ahead)
    press_before, _, run_before, _, _, _ = motion_on(lanes, i, before, radius, ahead)
    onwards = run_after if press_after > 0.0 else 0.0
    backwards = -run_before if press_before > 0.0 else 0.0
    # A pusher that was sent along a piece and came straight back is held instead.
    if max(onwards, backwards) > 0.0 and lanes.stalls[i] < 3.0:
        return _ONWARDS if onwards > backwards else _BACKWARDS
    press = max(press_after, press_before) if after.kink > 0.0 else min(press_after, press_before)
    return _AWAY if press < LEAVING else _HELD


@inlined
def at_joint(lanes: Records, i: int, track: Track, tolerance: float) -> int:
    """Send a pusher at a joint along either piece, or off both, or hold it there for one step."""
    index, radius = lanes.piece[i], track.radius
    after = track.pieces[index]
    before = track.pieces[after.previous]
    way = _way_out(lanes, i, before, after, radius, 0.0)
    if way == _AWAY:
        return lift_off(lanes, i, track.pieces, tolerance)
    if way != _HELD:
        return _touch(lanes, i, track.pieces, index if way == _ONWARDS else after.previous)

    _hold(lanes, i, before, after, radius, tolerance)
    return JOINT


@inlined
def _hold(
    lanes: Records, i: int, before: Records, after: Records, radius: float, tolerance: float
) -> None:
    """Swing the part about a held pusher for one step, which ends just past any escape."""
    # The swing changes over no less than 2 c, and this is a fourth-order Runge-Kutta step.
    reach = sqrt(min(sqrt(1000.0 * tolerance), 0.2))
    h = min(lanes.left[i], 1.7 * reach * lanes.c[i])
    start = swing(lanes, i, before, after, radius, 0.0)
    early = swing(lanes, i, before, after, radius, 0.5 * h * start)
    late = swing(lanes, i, before, after, radius, 0.5 * h * early)
    middle, end = 0.5 * (early + late), swing(lanes, i, before, after, radius, h * late)
    lanes.stalls[i] = 0.0
    held, share, trial = 0.0, 1.0, 1.0
    while True:
        turn = h * integral(start, middle, end, trial)
        if _way_out(lanes, i, before, after, radius, turn) == _HELD:
            held = trial
        else:
            share = trial
        if (share - held) * h <= 0.04 * reach * reach * lanes.c[i]:
            break
        trial = 0.5 * (held + share)
    turn = h * integral(start, middle, end, share)
    lanes.ux[i], lanes.uy[i] = turn_back(lanes.ux[i], lanes.uy[i], turn)
    lanes.turned[i] += turn
    lanes.left[i] -= share * h
    lanes.status[i] |= TOUCHED
