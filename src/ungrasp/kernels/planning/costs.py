"""What a route costs beyond its pushes: nearness to things, the tip's travel, and its ending."""

from math import cos, inf, sin, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.arcs import along, contact, shifted, wrapped
from ungrasp.kernels.planning.fields import distance, placed, table_room, wall_room
from ungrasp.kernels.planning.layout import FOUL, World
from ungrasp.laws.contact import point_velocity


@inlined
def _tip_at(world: World, site: float, gap: float) -> tuple[float, float]:
    px, py, nx, ny, _ = contact(world.sites, site)
    off = world.setup[0].radius + gap
    return px - off * nx, py - off * ny


@separate
def hazard(world: World, start: Records, arc: Records, limit: float) -> float:
    """The cost of an arc's clearances. It stops counting at `limit`.

    Near anything, strokes are short and errors costly, so the way there counts several times.
    """
    setup, total = world.setup[0], 0.0
    tx, ty = _tip_at(world, arc.site, setup.gap)
    x, y = placed(start.x, start.y, cos(start.theta), sin(start.theta), tx, ty)
    if distance(world.barred, x, y) < setup.tip_floor:
        total += FOUL
    for i in range(len(world.refusals)):
        dx, dy = x - world.refusals[i, 0], y - world.refusals[i, 1]
        if dx * dx + dy * dy < world.refusals[i, 2] * world.refusals[i, 2]:
            total += world.refusals[i, 3]

    tx, ty = _tip_at(world, arc.site, 0.5 * setup.gap)
    ux, uy = point_velocity(setup.mid_x, setup.mid_y, arc.vx, arc.vy, arc.turn)
    sweep = max(sqrt(ux * ux + uy * uy) + abs(arc.turn) * setup.extent, arc.way) + 1e-9
    share, step, comfort = 0.0, 0.0, setup.comfort
    while total < limit:
        x, y, theta = along(start, arc, share)
        c, s = cos(theta), sin(theta)
        slack = table_room(world, x, y, c, s, setup.edge_floor + 2.0 * comfort) - setup.edge_floor
        enough = setup.wall_floor + min(slack, comfort)
        slack = min(slack, wall_room(world, x, y, c, s, enough) - setup.wall_floor)
        x, y = placed(x, y, c, s, tx, ty)
        tip = distance(world.barred, x, y) - setup.tip_floor
        if min(slack, tip) < 0.0:
            total += FOUL * (0.1 * (total >= FOUL) + (total < FOUL) - 10.0 * min(slack, tip))
        tight = max(1.0 - min(slack, 2.0 * tip) / comfort, 0.0)
        total += 3.0 * min(tight * tight, 1.0) * step * (arc.way + 0.3 * setup.fix)
        if share >= 1.0:
            break
        step = min(max(min(slack, tip) - 0.3 * comfort, 0.25 * comfort) / sweep, 1.0 - share)
        share += step + 1e-12
    return total


@inlined
def _way_is_clear(world: World, pose: Records, site: float, sites: float) -> bool:
    """Whether the tip can go round the part, from `site`, past that many sites either way."""
    setup, c, s = world.setup[0], cos(pose.theta), sin(pose.theta)
    gone, sense = 0.0, 1.0 if sites > 0.0 else -1.0
    while gone < abs(sites):
        tx, ty = _tip_at(world, shifted(world.sites, site, sense * gone), setup.gap)
        x, y = placed(pose.x, pose.y, c, s, tx, ty)
        slack = distance(world.barred, x, y) - setup.tip_floor
        if slack < 0.0 and gone > 0.0:
            return False
        gone += max(slack / setup.spacing, 3.0)
    return True


@separate
def move(world: World, before: Records, arc: Records, first: bool) -> float:
    """The cost of taking the tip from one arc to the next: round the part, or over it."""
    setup = world.setup[0]
    site, away = (setup.tip_site, setup.tip_away) if first else (before.site, 0.0)
    over = min(setup.lift, FOUL)
    a, b = world.sites[int(max(site, 0.0))], world.sites[int(arc.site)]
    if site < 0.0 or a.first != b.first:
        return float(over)
    ahead = arc.site - site + a.count * (arc.site < site)
    near = ahead if 2.0 * ahead < a.count else ahead - a.count
    far = near - a.count if near > 0.0 else near + a.count
    # Across a hollow, the way is out to the convex hull, along it and in again.
    rim = abs(a.rim - b.rim)
    taut = a.depth + b.depth + min(rim, setup.perimeter - rim) if a.first == 0 else inf
    way = away + min(abs(near) * setup.spacing, max(taut, 0.4 * abs(near) * setup.spacing))
    if a.nx * b.nx + a.ny * b.ny > 0.85:  # a push can slide there as it goes
        way = sqrt(way * way + (0.3 * arc.way) ** 2) - 0.3 * arc.way
    if way >= over or len(world.barred.edges) == 0 or away > 4.0 * setup.gap:
        return float(min(way, over))
    if _way_is_clear(world, before, site, near):
        return float(way)
    way = away + abs(far) * setup.spacing
    return float(way if way < over and _way_is_clear(world, before, site, far) else over)


@separate
def ending(world: World, last: Records, target: int, alone: bool) -> float:
    """The likely cost of the corrections that will follow a route's last arc."""
    setup, goal = world.setup[0], world.targets[target]
    dx, dy = (last.x - goal[0]) / goal[3], (last.y - goal[1]) / goal[3]
    turn = wrapped(last.theta - goal[2]) / goal[4]
    miss = dx * dx + dy * dy + turn * turn
    # A long last push needs steering in reserve, and the more it turns, the less sure it is.
    # A short one cannot make up for the errors of those before it.
    way, length = last.way / goal[3], last.length / goal[3]
    turning = last.turn * last.turn / (setup.k * last.length * last.length + 1e-12)
    risk = (0.45 * min(last.strain, 3.0) + 0.65 * turning / (1.0 + turning)) * way / (way + 10.0)
    risk += 0.0 if alone else 0.36 / (1.0 + (length / 7.5) ** 2)
    foul = FOUL * (0.1 * sqrt(miss) + 1.0) if miss > 0.8 else 0.0
    return float(setup.fix * ((0.65 + 1.7 * miss) * miss + risk) + foul)
