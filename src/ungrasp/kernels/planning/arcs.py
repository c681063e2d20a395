"""Arcs in closed form.

While a contact sticks, a force that is fixed in the part gives a constant twist. So a contact, a
force's angle and a length give the next pose; and two poses give the twist between them, hence
the force's line, hence the contact at which that line enters the part.
"""

from math import cos, floor, pi, sin, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.footing import chance
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.fields import placed
from ungrasp.kernels.planning.layout import FOUL, World
from ungrasp.kernels.planning.lines import bearing, force_line, turned
from ungrasp.laws.contact import point_velocity, spin

MOST_TURN = 3.0


@inlined
def uniform(world: World) -> float:
    return chance.uniform(world.setup[0])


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
def _price(world: World, arc: Records) -> None:
    """Set an arc's way, strain and cost."""
    setup = world.setup[0]
    px, py, nx, ny, room = contact(world.sites, arc.site)
    tx, ty = px - setup.radius * nx, py - setup.radius * ny
    ux, uy = point_velocity(tx, ty, arc.vx, arc.vy, arc.turn)
    arc.way = way = sqrt(ux * ux + uy * uy) + 1e-9
    slant, cramp = arc.angle / max(setup.cone, 0.03), setup.need / max(room, 1e-9)
    arc.strain = min(1.2 * slant * slant + cramp * cramp, 9.0)
    # Mason's vote is unanimous if the centre of friction is clear of the whole friction cone.
    rx, ry = px - setup.cx, py - setup.cy
    clear = abs(rx * ny - ry * nx) - setup.cone * abs(rx * nx + ry * ny)
    split = min(max(1.0 - clear / (setup.spread + 1e-4), 0.0), 1.0)
    looks = 0.6 + 0.9 * way * sqrt(setup.k)
    arc.cost = (way + looks * setup.stop) * (1.0 + 0.13 * arc.strain) + 1.3 * setup.gap
    arc.cost += 0.02 * setup.fix * split * abs(arc.turn)
    # Outside the friction cone the tip slips, and the part strays from the arc.
    excess = max(abs(arc.angle) - setup.cone, 0.0)
    strays = arc.length * excess / setup.tolerance
    arc.cost += setup.fix * (0.5 * strays + 2.0 * excess)
    if excess > 0.3 or (excess > 0.05 and strays > 1.0) or cramp > 3.0:
        arc.cost += FOUL * (1.0 + excess + min(cramp, 9.0))


@separate
def _locate(world: World, arc: Records) -> None:
    """Find the push that gives an arc's twist, and price it. If there is none, its cost is foul."""
    setup = world.setup[0]
    vx, vy = point_velocity(setup.cx, setup.cy, arc.vx, arc.vy, arc.turn)
    arc.length = length = sqrt(vx * vx + vy * vy) + 1e-12
    heading, fx, fy, offset = force_line(world, vx / length, vy / length, arc.turn / length)
    offset += (setup.cx - setup.mid_x) * fy - (setup.cy - setup.mid_y) * fx
    directions, offsets = world.lookup.shape
    index = -1
    if abs(offset) < setup.extent:
        row = int((heading * (0.5 / pi) + 2.0) * directions + 0.5) & (directions - 1)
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
    arc.angle = bearing(nx * fx + ny * fy, nx * fy - ny * fx)
    _price(world, arc)


@separate
def _twist(world: World, site: float, angle: float) -> tuple[float, float, float]:
    """The ellipsoid's twist for each metre of the tip's way, under a force at a site and angle."""
    setup = world.setup[0]
    px, py, nx, ny, _ = contact(world.sites, site)
    fx, fy = turned(nx, ny, angle)
    rx, ry = px - setup.cx, py - setup.cy
    omega = spin(rx, ry, fx, fy, setup.k)
    ux, uy = point_velocity(rx - setup.radius * nx, ry - setup.radius * ny, fx, fy, omega)
    vx, vy = point_velocity(-setup.cx, -setup.cy, fx, fy, omega)
    scale = 1.0 / sqrt(ux * ux + uy * uy)
    return scale * vx, scale * vy, scale * omega


@inlined
def _stretch(arc: Records, vx: float, vy: float, omega: float, way: float) -> None:
    way = min(way, MOST_TURN / (abs(omega) + 1e-9))
    arc.vx, arc.vy, arc.turn = way * vx, way * vy, way * omega


@separate
def aim(world: World, site: float, angle: float, way: float, arc: Records) -> None:
    """Set all of an arc but its end, for a tip that pushes about `way` at that site and angle.

    That gives the ellipsoid's twist. With `world.lines`, it takes a slightly different push.
    """
    setup, (vx, vy, omega) = world.setup[0], _twist(world, site, angle)
    _stretch(arc, vx, vy, omega, way)
    if len(world.lines):
        _locate(world, arc)
    else:
        vx, vy = point_velocity(setup.cx, setup.cy, arc.vx, arc.vy, arc.turn)
        arc.site, arc.angle, arc.length = site, angle, sqrt(vx * vx + vy * vy)
        _price(world, arc)


@separate
def aim_like(
    world: World, like: Records, site: float, angle: float, way: float, arc: Records
) -> None:
    """`aim`, for a site and an angle near another arc's. The nearer, the more alike they are."""
    if len(world.lines) == 0 or like.cost >= 20 * FOUL:
        aim(world, site, angle, way, arc)
        return
    old, new, unit = _twist(world, like.site, like.angle), _twist(world, site, angle), 1 / like.way
    vx, vy = unit * like.vx + new[0] - old[0], unit * like.vy + new[1] - old[1]
    _stretch(arc, vx, vy, unit * like.turn + new[2] - old[2], way)
    _locate(world, arc)


@separate
def join(world: World, start: Records, x: float, y: float, theta: float, arc: Records) -> None:
    """Make `arc` the one push from `start` to a pose. If there is none, its cost is foul."""
    turn = wrapped(theta - start.theta)
    half = 0.5 * turn
    stretch = half / sin(half) if abs(half) > 1e-9 else 1.0
    c, s = cos(start.theta + half), -sin(start.theta + half)
    arc.vx, arc.vy = placed(0.0, 0.0, c, s, stretch * (x - start.x), stretch * (y - start.y))
    arc.x, arc.y, arc.theta, arc.turn = x, y, start.theta + turn, turn
    _locate(world, arc)
