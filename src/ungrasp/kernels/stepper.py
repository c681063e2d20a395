"""One error-controlled step of every lane whose pusher is on a face. This is the hot loop.

The state is the pusher's centre and direction as the part sees them. On one piece and in one
mode, sticking or sliding, its motion is smooth. So a step holds both fixed and takes a long
fourth-order Runge-Kutta stride. Two more slopes, at its end and its middle, give Simpson's
rule, which both corrects the stride and measures its error, and give a polynomial for the
state and for each guard. The step is then cut back to the first guard that trips.

No loop here branches on a lane's data, so each compiles to vector instructions. The loops are many
and short, because the processor can overlap successive lanes only in a short one.
"""

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.face import (
    MOST_TURN,
    Frame,
    contact_frame,
    face_motion,
    face_normal,
    face_side,
    place_on_piece,
    press,
    settle_on_piece,
    slip_margin,
    turn_back,
)
from ungrasp.kernels.layout import LEAVING, Records
from ungrasp.kernels.parabolas import integral, rises, trips, value

# What a step leaves in `event`. Running off either end of the piece is -1 or +1.
NOTHING, ATTENTION, VACANT = 0.0, 2.0, 3.0

_OVERSHOOT = 0.004
"""A step ends this share past a change of mode, which costs little: the velocity is continuous."""
_ARM = 0.057
"""Metres. An error of 0.2° counts as much as one of 0.2 mm."""

# A stage's trial point is the start plus h times: so much of the latest slope, of the weighted
# sum and of the first slope. The last column is the new slope's weight in the sum.
_STAGES = (
    (0.5, 0.0, 0.0, 1 / 3),
    (0.5, 0.0, 0.0, 1 / 3),
    (1.0, 0.0, 0.0, 1 / 6),
    (0.0, 1.0, 0.0, 0.0),  # the end
    (-0.125, 0.5, 0.125, 0.0),  # the middle of the cubic through both ends
)


@inlined
def _try(lanes: Records, i: int, x: float, y: float, ux: float, uy: float, radius: float) -> Frame:
    """Set the trial point at which the next slope is taken."""
    nx, ny = face_normal(lanes, i, x, y)
    frame = contact_frame(x - lanes.cx[i], y - lanes.cy[i], ux, uy, nx, ny, radius)
    lanes.rn[i], lanes.rt[i], lanes.un[i], lanes.ut[i] = frame
    lanes.tx[i], lanes.ty[i] = -ny, nx
    return frame


@separate
def _try_start(lanes: Records, count: int, radius: float) -> None:
    for i in range(count):
        frame = _try(lanes, i, lanes.x[i], lanes.y[i], lanes.ux[i], lanes.uy[i], radius)
        lanes.side[i] = face_side(frame, lanes.k[i], lanes.friction[i])


@separate
def _try_stage(
    lanes: Records, count: int, radius: float, latest: float, summed: float, first: float
) -> None:
    for i in range(count):
        h = lanes.h[i]
        x = lanes.x[i] + h * (latest * lanes.x2[i] + summed * lanes.sum_x[i] + first * lanes.x0[i])
        y = lanes.y[i] + h * (latest * lanes.y2[i] + summed * lanes.sum_y[i] + first * lanes.y0[i])
        turn = h * (latest * lanes.w2[i] + summed * lanes.sum_w[i] + first * lanes.w0[i])
        ux, uy = turn_back(lanes.ux[i], lanes.uy[i], turn)
        _try(lanes, i, x, y, ux, uy, radius)


@separate
def _take_slope(lanes: Records, count: int, radius: float, weight: float) -> None:
    """Take the slope and the guards at the trial point, and keep the ones before them."""
    for i in range(count):
        side, k, friction = lanes.side[i], lanes.k[i], lanes.friction[i]
        frame = lanes.rn[i], lanes.rt[i], lanes.un[i], lanes.ut[i]
        _, _, omega, run = face_motion(frame, k, friction, side, radius)
        dx, dy = run * lanes.tx[i], run * lanes.ty[i]
        lanes.x1[i], lanes.y1[i], lanes.w1[i] = lanes.x2[i], lanes.y2[i], lanes.w2[i]
        lanes.press1[i], lanes.margin1[i] = lanes.press2[i], lanes.margin2[i]
        lanes.x2[i], lanes.y2[i], lanes.w2[i], lanes.press2[i] = dx, dy, omega, frame[2]
        lanes.margin2[i] = slip_margin(frame, k, friction, side, lanes.band[i])
        lanes.sum_x[i] += weight * dx
        lanes.sum_y[i] += weight * dy
        lanes.sum_w[i] += weight * omega


@separate
def _choose_length(lanes: Records, count: int) -> None:
    """Keep the first slope, and choose the step's length by it."""
    for i in range(count):
        dx, dy, omega = lanes.x2[i], lanes.y2[i], lanes.w2[i]
        lanes.x0[i], lanes.y0[i], lanes.w0[i] = dx, dy, omega
        lanes.sum_x[i], lanes.sum_y[i], lanes.sum_w[i] = dx * (1 / 6), dy * (1 / 6), omega * (1 / 6)
        lanes.press0[i], lanes.margin0[i] = lanes.press2[i], lanes.margin2[i]
        # A step is short beside the distances over which the contact's arm and normal change,
        run = dx * lanes.tx[i] + dy * lanes.ty[i]
        bending = abs(lanes.curvature[i]) * (2.0 * abs(run) + 1.1 * abs(lanes.side[i]))
        h = lanes.pace[i] / (
            lanes.k[i] * lanes.c[i] * (0.55 + 1.2 * abs(run)) + 2.0 * abs(omega) + bending
        )
        # and it aims only a little past the end of the piece.
        room = lanes.half[i] - (1.0 if run > 0.0 else -1.0) * place_on_piece(lanes, i)
        lanes.h[i] = min(min(h, lanes.left[i]), (1.2 * max(room, 0.0) + 1e-6) / abs(run))


@separate
def _judge(lanes: Records, count: int, tolerance: float) -> None:
    """Set each lane's pace by its error, and choose the share of the step to take."""
    for i in range(count):
        h, c = lanes.h[i], lanes.c[i]
        off_x = integral(lanes.x0[i], lanes.x2[i], lanes.x1[i], 1.0) - lanes.sum_x[i]
        off_y = integral(lanes.y0[i], lanes.y2[i], lanes.y1[i], 1.0) - lanes.sum_y[i]
        off_w = integral(lanes.w0[i], lanes.w2[i], lanes.w1[i], 1.0) - lanes.sum_w[i]
        # On a small part a slip turns into an angle; on a large one an angle turns into a shift.
        off_w *= max(c, _ARM)
        slip = (off_x * off_x + off_y * off_y) * max(lanes.k[i] * (_ARM * _ARM), 1.0)
        error = h * h * (slip + off_w * off_w)
        # Both are squared. Short steps are many, so each is allowed less.
        allowed = tolerance * tolerance * min(h * lanes.k[i] * c + 0.01, 1.0)
        good = (error <= allowed) & (abs(h * lanes.sum_w[i]) <= MOST_TURN)
        growth = 1.5 if error < 0.005 * allowed else 1.0
        lanes.pace[i] = min(lanes.pace[i] * (growth if good else 0.5), 1.0)

        switches = trips(lanes.margin0[i], lanes.margin2[i], lanes.margin1[i])
        leaves = trips(
            LEAVING - lanes.press0[i], LEAVING - lanes.press2[i], LEAVING - lanes.press1[i]
        )
        share = min(min(switches, leaves) + _OVERSHOOT, 1.0)
        lanes.share[i] = share if good else 0.0
        lanes.event[i] = ATTENTION if (lanes.band[i] > 0.0) & (switches < 1.0) else NOTHING


@separate
def _cut_at_ends(lanes: Records, count: int, tolerance: float) -> None:
    """Cut the step again where the pusher would run off its piece."""
    for i in range(count):
        nx, ny, share, place = lanes.nx[i], lanes.ny[i], lanes.share[i], place_on_piece(lanes, i)
        start = lanes.h[i] * (nx * lanes.y0[i] - ny * lanes.x0[i])
        middle = lanes.h[i] * (nx * lanes.y2[i] - ny * lanes.x2[i])
        end = lanes.h[i] * (nx * lanes.y1[i] - ny * lanes.x1[i])
        wholly = integral(start, middle, end, share)
        way = 1.0 if place + wholly > 0.0 else -1.0
        past = min(way * place - lanes.half[i], 0.0)
        # The place is a cubic. Solve a parabola with its ends and first slope, then refine once.
        cut = share * rises(past, way * start * share, way * (wholly - start * share))
        lanes.cut[i], lanes.way[i], lanes.past[i] = cut, way, past
        lanes.run0[i], lanes.run2[i], lanes.run1[i] = way * start, way * middle, way * end
    for i in range(count):
        start, middle, end = lanes.run0[i], lanes.run2[i], lanes.run1[i]
        cut, past, share = lanes.cut[i], lanes.past[i], lanes.share[i]
        runs_off = cut < share
        excess = past + integral(start, middle, end, cut)
        cut = min(max(cut - excess / max(value(start, middle, end, cut), 1e-30), 0.5 * cut), share)
        excess = past + integral(start, middle, end, cut)
        cut = 0.5 * cut if excess > 0.1 * tolerance else cut
        lanes.share[i] = cut if runs_off else share
        arrives = runs_off & (abs(excess) <= 0.1 * tolerance)
        lanes.event[i] = lanes.way[i] if arrives else lanes.event[i]


@separate
def _advance(lanes: Records, count: int) -> None:
    """Take each lane's share of its step, and mark the lanes that need attention."""
    for i in range(count):
        h, share = lanes.h[i], lanes.share[i]
        dx = h * integral(lanes.x0[i], lanes.x2[i], lanes.x1[i], share)
        dy = h * integral(lanes.y0[i], lanes.y2[i], lanes.y1[i], share)
        turn = h * integral(lanes.w0[i], lanes.w2[i], lanes.w1[i], share)
        # A rejected step's slopes may not be finite.
        dx, dy, turn = (dx, dy, turn) if share > 0.0 else (0.0, 0.0, 0.0)
        lanes.x[i] += dx
        lanes.y[i] += dy
        lanes.ux[i], lanes.uy[i] = turn_back(lanes.ux[i], lanes.uy[i], turn)
        lanes.turned[i] += turn
        lanes.left[i] -= share * h
        lanes.stalls[i] = 0.0 if share * h > 1e-12 else lanes.stalls[i] + 1.0
    for i in range(count):
        settle_on_piece(lanes, i)
    for i in range(count):
        lanes.budget[i] -= 1
        due = (lanes.left[i] <= 0.0) | (press(lanes, i) < LEAVING) | (lanes.budget[i] < 0)
        lanes.event[i] = ATTENTION if due & (lanes.event[i] == NOTHING) else lanes.event[i]


@inlined
def step(lanes: Records, count: int, radius: float, tolerance: float) -> None:
    """Step the first `count` lanes, each with a local error under `tolerance` metres."""
    _try_start(lanes, count, radius)
    _take_slope(lanes, count, radius, 0.0)
    _choose_length(lanes, count)
    for latest, summed, first, weight in _STAGES:
        _try_stage(lanes, count, radius, latest, summed, first)
        _take_slope(lanes, count, radius, weight)
    _judge(lanes, count, tolerance)
    _cut_at_ends(lanes, count, tolerance)
    _advance(lanes, count)
