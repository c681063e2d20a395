"""One tick of PushT's world, for a block of lanes."""

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.face import MOST_TURN, turn_back
from ungrasp.kernels.gym.contacts import Point, hold_inside, meet_box, meet_wall, press, rub
from ungrasp.kernels.gym.layout import CONTACTS, TIPS
from ungrasp.kernels.gym.tee import BOXES, RADIUS, TICK, TICKS, servo
from ungrasp.kernels.layout import Records

_SWEEPS, _SETTLED = 6, 0.01
"""A lane's sweeps end after this many, or once one moves the block by fewer pixels than this."""
_MOST_SHIFT = 60.0
"""Pixels a tick: more than any allowed action gives, and too few to reach the further wall."""
_MENDED = 1e-4
"""Pixels a tick. A block that a wall would push out more slowly than this is left there."""


inlined(servo)


@separate
def drive(lanes: Records, count: int) -> None:
    for i in range(count):
        lanes.tip_x[i], lanes.tip_vx[i] = servo(lanes.tip_x[i], lanes.tip_vx[i], lanes.aim_x[i])
        lanes.tip_y[i], lanes.tip_vy[i] = servo(lanes.tip_y[i], lanes.tip_vy[i], lanes.aim_y[i])


@separate
def fly(lanes: Records, contacts: Records, count: int, centre: Point) -> None:
    """Drive the pusher through a whole step, and mark as `near` each block that may move in it."""
    meet_walls(lanes, contacts, count, centre)
    along, across = contacts[TIPS], contacts[TIPS + 2]
    for i in range(count):
        lanes.near[i], lanes.travel[i] = 1.0 * (max(along.un[i], across.un[i]) > _MENDED), 0.0
    for _ in range(TICKS):
        drive(lanes, count)
        for i in range(count):
            way = TICK * (abs(lanes.tip_vx[i]) + abs(lanes.tip_vy[i]))
            dx, dy = lanes.tip_x[i] - lanes.x[i], lanes.tip_y[i] - lanes.y[i]
            x = abs(lanes.cos[i] * dx + lanes.sin[i] * dy + centre[0])
            y = lanes.cos[i] * dy - lanes.sin[i] * dx + centre[1]
            apart = min(_apart(x, y, BOXES[0]), _apart(x, y, BOXES[1]))
            lanes.near[i] = max(lanes.near[i], 1.0 * (apart < RADIUS + way))
            lanes.travel[i] += way


@inlined
def _apart(x: float, y: float, box: tuple[float, float, float]) -> float:
    """A lower bound on the distance to a box."""
    return max(x - box[0], max(box[1] - y, y - box[2]))


@separate
def meet_walls(lanes: Records, contacts: Records, count: int, centre: Point) -> None:
    meet_wall(lanes, contacts[TIPS], contacts[TIPS + 1], count, (1.0, 0.0), centre)
    meet_wall(lanes, contacts[TIPS + 2], contacts[TIPS + 3], count, (0.0, 1.0), centre)


@separate
def meet_tip(lanes: Records, contacts: Records, count: int, centre: Point) -> None:
    """Find the contacts of a pusher that has just been driven. The block is expected to go on."""
    for i in range(count):
        vx, vy, w = lanes.vx[i], lanes.vy[i], lanes.w[i]
        lanes.rx[i] = lanes.tip_x[i] - lanes.x[i] - 0.5 * (TICK * lanes.tip_vx[i] + vx)
        lanes.ry[i] = lanes.tip_y[i] - lanes.y[i] - 0.5 * (TICK * lanes.tip_vy[i] + vy)
        lanes.mid_cos[i], lanes.mid_sin[i] = turn_back(lanes.cos[i], lanes.sin[i], -0.5 * w)
        lanes.last_vx[i], lanes.last_vy[i], lanes.last_w[i] = vx, vy, w
        lanes.vx[i], lanes.vy[i], lanes.w[i], lanes.change[i], lanes.open[i] = 0, 0, 0, 0, 1
    for box in range(TIPS):
        meet_box(lanes, contacts[box], count, BOXES[box], centre)


@separate
def _solve(lanes: Records, contacts: Records, count: int, heeded: int, rubs: bool) -> None:
    """Sweep over the first `heeded` contacts. No lane's result depends on the others."""
    for _ in range(_SWEEPS):
        for index in range(heeded):
            if rubs and index < TIPS:
                rub(lanes, contacts[index], count)
            else:
                press(lanes, contacts[index], count)
        unsettled = 0
        for i in range(count):
            goes_on = lanes.change[i] > _SETTLED
            lanes.open[i], lanes.change[i] = 1.0 * goes_on, 0.0
            unsettled += goes_on
        if not unsettled:
            break


@separate
def tick(
    lanes: Records, contacts: Records, count: int, centre: Point, walled: bool, rubs: bool
) -> None:
    drive(lanes, count)
    meet_tip(lanes, contacts, count, centre)
    if walled:
        meet_walls(lanes, contacts, count, centre)
    _solve(lanes, contacts, count, CONTACTS if walled else TIPS, rubs)
    for i in range(count):
        w = min(max(lanes.w[i], -MOST_TURN), MOST_TURN)
        lanes.vx[i] = min(max(lanes.vx[i], -_MOST_SHIFT), _MOST_SHIFT)
        lanes.vy[i] = min(max(lanes.vy[i], -_MOST_SHIFT), _MOST_SHIFT)
        lanes.x[i] += lanes.vx[i]
        lanes.y[i] += lanes.vy[i]
        lanes.w[i], lanes.theta[i] = w, lanes.theta[i] + w
        lanes.cos[i], lanes.sin[i] = turn_back(lanes.cos[i], lanes.sin[i], -w)
    if walled:
        hold_inside(lanes, contacts[TIPS], count, centre)
        hold_inside(lanes, contacts[TIPS + 2], count, centre)
