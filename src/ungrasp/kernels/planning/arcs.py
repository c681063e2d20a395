"""Arcs in closed form.

While a contact sticks, a force that is fixed in the part gives a constant twist. So a contact, a
force's angle and a length give the next pose; and two poses give the twist between them, hence
the force's line, hence the contact at which that line enters the part.
"""

from math import atan2, cos, floor, pi, sin, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.fields import placed
from ungrasp.kernels.planning.layout import FOUL, World
from ungrasp.laws.contact import point_velocity, spin

MOST_TURN = 3.0


@inlined
def uniform(world: World) -> float:
    """The next number in [0, 1) from a linear congruential generator."""
    setup = world.setup[0]
    setup.random = setup.random * 6364136223846793005 + 1442695040888963407
    return float(((setup.random >> 33) & 0x3FFFFFFF) * (1.0 / 0x40000000))


@inlined
def either_way(world: World) -> float:
    return 2.0 * uniform(world) - 1.0


@inlined
def wrapped(angle: float) -> float:
    return angle - 2 * pi * floor(angle * (0.5 / pi) + 0.5)


@inlined
def shifted(sites: Records, site: float, by: float) -> float:
    """The site that is `by` sites further round the same loop."""
    own = sites[int(site)]
    place = site + by - own.first
    place -= own.count * floor(place / own.count)
    return float(own.first + (place if 0.0 <= place < own.count - 1e-9 else 0.0))


@inlined
def contact(sites: Records, site: float) -> tuple[float, float, float, float, float]:
    """The point, the normal and the room at a fractional site."""
    i = int(site)
    a, share = sites[i], site - i
    b = sites[i + 1 if i + 1 < a.first + a.count else a.first]
    if a.nx * b.nx + a.ny * b.ny < 0.9:  # across a notch
        return a.px, a.py, a.nx, a.ny, 0.0
    return (
        a.px + share * (b.px - a.px),
        a.py + share * (b.py - a.py),
        a.nx + share * (b.nx - a.nx),
        a.ny + share * (b.ny - a.ny),
        a.room + share * (b.room - a.room),
    )


@separate
def along(start: Records, arc: Records, share: float) -> tuple[float, float, float]:
    """The pose after that share of an arc's twist. A negative share runs backwards."""
    half = 0.5 * share * arc.turn
    chord = share * (sin(half) / half if abs(half) > 1e-9 else 1.0)
    c, s = cos(start.theta + half), sin(start.theta + half)
    x, y = placed(start.x, start.y, c, s, chord * arc.vx, chord * arc.vy)
    return x, y, start.theta + 2 * half


@inlined
def _price(world: World, arc: Records, fx: float, fy: float) -> None:
    """Set an arc's way, strain and cost, given its force's direction."""
    setup = world.setup[0]
    px, py, nx, ny, room = contact(world.sites, arc.site)
    tx, ty = px - setup.radius * nx, py - setup.radius * ny
    ux, uy = point_velocity(tx, ty, arc.vx, arc.vy, arc.turn)
    arc.way = way = sqrt(ux * ux + uy * uy) + 1e-9
    angle = arc.angle - world.sites[int(arc.site)].skew
    slant, cramp = angle / max(setup.cone, 0.03), setup.need / max(room, 1e-9)
    arc.strain = min(1.5 * slant * slant + cramp * cramp, 9.0)
    # Mason's vote is unanimous if the centre of friction is clear of the whole friction cone.
    rx, ry = px - setup.cx, py - setup.cy
    clear = abs(rx * ny - ry * nx) - setup.cone * abs(rx * nx + ry * ny)
    split = min(max(1.0 - clear / (setup.spread + 1e-4), 0.0), 1.0)
    looks = 0.8 + 0.7 * way * sqrt(setup.k)
    arc.cost = (way + looks * setup.stop) * (1.0 + 0.18 * arc.strain) + setup.gap
    arc.cost += 0.02 * setup.fix * split * abs(arc.turn)
    # Outside the friction cone the tip slips, and the part strays from the arc.
    excess = max(abs(angle) - setup.cone, 0.0)
    strays = arc.length * excess / setup.tolerance
    arc.cost += setup.fix * (0.5 * strays + 2.0 * excess)
    if excess > 0.3 or (excess > 0.05 and strays > 1.0) or cramp > 3.0:
        arc.cost += FOUL * (1.0 + excess + min(cramp, 9.0))


@separate
def aim(world: World, site: float, angle: float, way: float, arc: Records) -> None:
    """Set all of an arc but its end, for a tip that pushes about `way` at that site and angle."""
    setup = world.setup[0]
    px, py, nx, ny, _ = contact(world.sites, site)
    fx, fy = placed(0.0, 0.0, cos(angle), sin(angle), nx, ny)
    rx, ry = px - setup.cx, py - setup.cy
    omega = spin(rx, ry, fx, fy, setup.k)
    ux, uy = point_velocity(rx - setup.radius * nx, ry - setup.radius * ny, fx, fy, omega)
    length = min(way / sqrt(ux * ux + uy * uy), MOST_TURN / (abs(omega) + 1e-9))
    arc.site, arc.angle, arc.length, arc.turn = site, angle, length, length * omega
    arc.vx, arc.vy = point_velocity(-setup.cx, -setup.cy, length * fx, length * fy, arc.turn)
    _price(world, arc, fx, fy)


@inlined
def shoot(
    world: World, start: Records, site: float, angle: float, way: float, arc: Records
) -> None:
    aim(world, site, angle, way, arc)
    arc.x, arc.y, arc.theta = along(start, arc, 1.0)


@separate
def join(world: World, start: Records, x: float, y: float, theta: float, arc: Records) -> None:
    """Make `arc` the one push from `start` to a pose. If there is none, its cost is foul."""
    setup, turn = world.setup[0], wrapped(theta - start.theta)
    half = 0.5 * turn
    stretch = half / sin(half) if abs(half) > 1e-9 else 1.0
    c, s = cos(start.theta + half), -sin(start.theta + half)
    arc.vx, arc.vy = placed(0.0, 0.0, c, s, stretch * (x - start.x), stretch * (y - start.y))
    arc.x, arc.y, arc.theta, arc.turn = x, y, start.theta + turn, turn
    fx, fy = point_velocity(setup.cx, setup.cy, arc.vx, arc.vy, turn)
    arc.length = length = sqrt(fx * fx + fy * fy) + 1e-12
    fx, fy = fx / length, fy / length
    offset = turn / (setup.k * length) + (setup.cx - setup.mid_x) * fy
    offset -= (setup.cy - setup.mid_y) * fx
    directions, offsets = world.lookup.shape
    index = -1
    if abs(offset) < setup.extent:
        row = int((atan2(fy, fx) * (0.5 / pi) + 1.0) * directions + 0.5) & (directions - 1)
        index = world.lookup[row, int((0.5 + 0.5 * offset / setup.extent) * offsets)]
    if index < 0:
        arc.site, arc.angle, arc.way, arc.strain, arc.cost = 0.0, 0.0, length, 9.0, 20 * FOUL
        return
    # One step of Newton's method along the outline puts the contact on the force's line.
    near = world.sites[index]
    miss = (near.px - setup.mid_x) * fy - (near.py - setup.mid_y) * fx - offset
    by = miss / (max(near.nx * fx + near.ny * fy, 0.3) * setup.spacing)
    arc.site = shifted(world.sites, index + 0.0, -by)
    _, _, nx, ny, _ = contact(world.sites, arc.site)
    arc.angle = atan2(nx * fy - ny * fx, nx * fx + ny * fy)
    _price(world, arc, fx, fy)
