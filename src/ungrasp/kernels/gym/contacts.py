"""PushT's contacts in one tick: the pusher with each box of the T, and the T with the walls.

Under an ellipsoidal limit surface a twist is proportional to its wrench, so the contacts' twists
add. Each is solved exactly by the pushing law, given the others, and sweeps repeat that. No loop
here branches on a lane's data, so each compiles to vector instructions.
"""

from math import copysign, inf, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.face import contact_frame, face_side
from ungrasp.kernels.gym.tee import HULL, MENDING, RADIUS, SLOP, TICK, WALLS
from ungrasp.kernels.layout import Records
from ungrasp.laws.contact import point_velocity, push_twist, spin

Point = tuple[float, float]

_MIDDLE, _HALF_WAY = (WALLS[0] + WALLS[1]) / 2, (WALLS[1] - WALLS[0]) / 2


@inlined
def _room(gap: float) -> float:
    """How far a contact may close in this tick. An overlap must open, but only by degrees."""
    return gap if gap > 0.0 else MENDING * min(gap + SLOP, 0.0)


@inlined
def _give(rt: float, k: float) -> float:
    return float(push_twist(0.0, rt, 1.0, 0.0, k, 0.0, 1.0)[0])


@separate
def meet_box(
    lanes: Records, tip: Records, count: int, box: tuple[float, float, float], centre: Point
) -> None:
    """Take the contact halfway along the expected motion, which makes a tick second order."""
    half_x, half_y, middle = box[0], 0.5 * (box[2] - box[1]), 0.5 * (box[2] + box[1])
    for i in range(count):
        c, s, rx, ry = lanes.mid_cos[i], lanes.mid_sin[i], lanes.rx[i], lanes.ry[i]
        x, y = c * rx + s * ry + centre[0], c * ry - s * rx + (centre[1] - middle)
        past_x, past_y = abs(x) - half_x, abs(y) - half_y
        deepest = max(past_x, past_y)
        outside = deepest > 1e-9
        out_x = max(past_x, 0.0) if outside else 1.0 * (past_x > past_y)
        out_y = max(past_y, 0.0) if outside else 1.0 - out_x
        size = sqrt(out_x * out_x + out_y * out_y)
        distance, scale = size if outside else deepest, -1.0 / size
        out_x, out_y = scale * copysign(out_x, x), scale * copysign(out_y, y)
        nx, ny = c * out_x - s * out_y, s * out_x + c * out_y
        dx, dy = TICK * lanes.tip_vx[i], TICK * lanes.tip_vy[i]
        rn, rt, un, ut = contact_frame(rx, ry, dx, dy, nx, ny, distance)
        expected = nx * lanes.last_vx[i] + ny * lanes.last_vy[i] - lanes.last_w[i] * rt
        gap = distance - RADIUS + 0.5 * (un - expected)
        tip.nx[i], tip.ny[i], tip.rn[i], tip.rt[i] = nx, ny, rn, rt
        tip.un[i], tip.ut[i], tip.fn[i], tip.ft[i] = un - _room(gap), ut, 0.0, 0.0
        tip.give[i] = _give(rt, lanes.k[i])
        lanes.touch[i] = max(lanes.touch[i], 1.0 * (gap < max(un - expected, 0.0)))


@separate
def rub(lanes: Records, tip: Records, count: int) -> None:
    """Give the pusher's contact with one box the force that Coulomb's law asks."""
    for i in range(count):
        nx, ny, rn, rt, k = tip.nx[i], tip.ny[i], tip.rn[i], tip.rt[i], lanes.k[i]
        fn, ft, vx, vy, friction = tip.fn[i], tip.ft[i], lanes.vx[i], lanes.vy[i], lanes.friction[i]
        others = lanes.w[i] - spin(rn, rt, fn, ft, k)
        vn, vt = point_velocity(rn, rt, nx * vx + ny * vy - fn, nx * vy - ny * vx - ft, others)
        un, ut = tip.un[i] - vn, tip.ut[i] - vt
        side = face_side((rn, rt, un, ut), k, friction)
        new_n, new_t, _ = push_twist(rn, rt, un, ut, k, friction, side)
        dn = lanes.open[i] * ((new_n if un > 0.0 else 0.0) - fn)
        dt = lanes.open[i] * ((new_t if un > 0.0 else 0.0) - ft)
        tip.fn[i], tip.ft[i] = fn + dn, ft + dt
        lanes.vx[i], lanes.vy[i] = vx + (dn * nx - dt * ny), vy + (dn * ny + dt * nx)
        lanes.w[i] += spin(rn, rt, dn, dt, k)
        lanes.change[i] += abs(dn) + abs(dt)


@separate
def press(lanes: Records, contact: Records, count: int) -> None:
    """Give a contact that has no friction its force. It costs a fifth as much as `rub`."""
    for i in range(count):
        nx, ny, rt, vx, vy = contact.nx[i], contact.ny[i], contact.rt[i], lanes.vx[i], lanes.vy[i]
        short = contact.un[i] - nx * vx - ny * vy + rt * lanes.w[i]
        dn = lanes.open[i] * max(contact.give[i] * short, -contact.fn[i])
        contact.fn[i] += dn
        lanes.vx[i], lanes.vy[i] = vx + dn * nx, vy + dn * ny
        lanes.w[i] -= dn * (lanes.k[i] * rt)
        lanes.change[i] += abs(dn)


@inlined
def _corner(index: int, nx: float, ny: float, centre: Point) -> Point:
    """(rn, rt) of one corner, for a normal in the block's frame."""
    x, y = HULL[index][0] - centre[0], HULL[index][1] - centre[1]
    return nx * x + ny * y, nx * y - ny * x


@separate
def meet_wall(
    lanes: Records, first: Records, second: Records, count: int, axis: Point, centre: Point
) -> None:
    for i in range(count):
        place = axis[0] * lanes.x[i] + axis[1] * lanes.y[i] - _MIDDLE
        sense = -1.0 if place > 0.0 else 1.0
        nx, ny, c, s = sense * axis[0], sense * axis[1], lanes.cos[i], lanes.sin[i]
        rn0, rn1, rt0, rt1 = inf, inf, 0.0, 0.0
        for index in range(len(HULL)):
            rn, rt = _corner(index, c * nx + s * ny, c * ny - s * nx, centre)
            rt1 = rt0 if rn < rn0 else rt if rn < rn1 else rt1
            rt0 = rt if rn < rn0 else rt0
            rn0, rn1 = min(rn0, rn), min(rn1, max(rn0, rn))
        first.nx[i], first.ny[i], second.nx[i], second.ny[i] = nx, ny, nx, ny
        first.rt[i], first.gap[i] = rt0, _HALF_WAY - abs(place) + rn0
        second.rt[i], second.gap[i] = rt1, _HALF_WAY - abs(place) + rn1
    for contact in (first, second):
        for i in range(count):
            contact.un[i], contact.fn[i] = -_room(contact.gap[i]), 0.0
            contact.give[i] = _give(contact.rt[i], lanes.k[i])
            lanes.touch[i] = max(lanes.touch[i], 1.0 * (contact.gap[i] < 1e-9))


@separate
def hold_inside(lanes: Records, wall: Records, count: int, centre: Point) -> None:
    """Take back what a tick moved into a wall. So at a jam it is the pusher that sinks in."""
    for i in range(count):
        nx, ny, c, s, nearest = wall.nx[i], wall.ny[i], lanes.cos[i], lanes.sin[i], inf
        for index in range(len(HULL)):
            nearest = min(nearest, _corner(index, c * nx + s * ny, c * ny - s * nx, centre)[0])
        gap = _HALF_WAY + nx * (lanes.x[i] - _MIDDLE) + ny * (lanes.y[i] - _MIDDLE) + nearest
        shift = max(wall.gap[i] + wall.un[i] - gap - 1e-10, 0.0)
        lanes.x[i] += shift * nx
        lanes.y[i] += shift * ny


@inlined
def clearance(lanes: Records, i: int, centre: Point) -> float:
    """No point of the block can reach a wall until its centre has moved this far."""
    farthest = 0.0
    for x, y in HULL:
        farthest = max(farthest, (x - centre[0]) ** 2 + (y - centre[1]) ** 2)
    off = max(abs(lanes.x[i] - _MIDDLE), abs(lanes.y[i] - _MIDDLE))
    return float(_HALF_WAY - off - sqrt(farthest))
