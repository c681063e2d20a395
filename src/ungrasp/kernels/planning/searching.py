"""Finding routes from nothing: a best-first search over random arcs.

Each pose that it reaches is tried against a pool of last arcs, which were shot backwards from the
targets. One closed-form arc joins the two, so a route ends exactly on its target.
"""

from math import exp, floor, inf, log, sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning import queue
from ungrasp.kernels.planning.arcs import aim, along, either_way, join, uniform, wrapped
from ungrasp.kernels.planning.charting import cell_of
from ungrasp.kernels.planning.costs import ending, hazard, move
from ungrasp.kernels.planning.layout import FOUL, MOST_ARCS, Scratch, World

_BRANCHES, _FIRST_BRANCHES, _SHOTS = 20, 40, 24
_GREED = 2.5


@separate
def remaining(world: World, pose: Records) -> tuple[float, float]:
    """How far a pose is from the goal: directly, and by the chart."""
    setup, least = world.setup[0], inf
    for i in range(len(world.targets)):
        goal = world.targets[i]
        turn = 0.0 if goal[4] > 3.0 else wrapped(pose.theta - goal[2])
        dx, dy = pose.x - goal[0], pose.y - goal[1]
        least = min(least, dx * dx + dy * dy + turn * turn / setup.k)
    direct = sqrt(least)
    if len(world.chart) == 0:
        return direct, direct
    i, j = cell_of(world, pose.x, pose.y, pose.theta)
    return direct, world.chart[i, j] + 0.3 * direct


@separate
def _random_arc(world: World, far: float, arc: Records) -> None:
    """Aim a push that is of use `far` from the goal or, now and then, one of any length."""
    setup, site = world.setup[0], 0.0
    for _ in range(20):
        site = uniform(world) * len(world.sites)
        if world.sites[int(site)].room > 0.6 * setup.need:
            break
    longest = min(2.0 * far, 4.0 * setup.extent + 0.1) if uniform(world) < 0.8 else setup.extent
    way = longest * exp(log(0.08) * uniform(world) ** 1.5)
    aim(world, site, 0.8 * setup.cone * either_way(world), way, arc)


@separate
def _fill_pool(world: World, pool: Records, far: float) -> int:
    size = 0
    for _ in range(2 * len(pool)):
        start, arc = pool[size], pool[size + 1]
        arc.target = int(uniform(world) * len(world.targets))
        goal = world.targets[arc.target]
        _random_arc(world, far, arc)
        arc.x, arc.y, arc.theta = goal[0], goal[1], goal[2] + (goal[4] > 3.0) * 7 * uniform(world)
        start.x, start.y, start.theta = along(arc, arc, -1.0)
        arc.hazard = hazard(world, start, arc, FOUL)
        size += 2 * (arc.cost + arc.hazard < FOUL)
        if size == len(pool):
            break
    return size // 2


@separate
def _try_to_finish(
    world: World, scratch: Scratch, node: int, pair: int, routes: Records, costs: Any
) -> None:
    """Join a node to a pair of the pool or, for -1, to a target. Keep the best of each kind."""
    here, link, depth = scratch.arcs[node], scratch.arcs[-1], int(scratch.spent[node, 1])
    last, total = link, scratch.spent[node, 0]
    if pair < 0:
        link.target = int(uniform(world) * len(world.targets))
        goal = world.targets[link.target]
        theta = here.theta + either_way(world) * uniform(world) if goal[4] > 3.0 else goal[2]
        join(world, here, goal[0], goal[1], theta, link)
    else:
        start, last = scratch.pool[2 * pair], scratch.pool[2 * pair + 1]
        join(world, here, start.x, start.y, start.theta, link)
        total += last.cost + last.hazard
    if link.cost >= FOUL:
        return
    count = depth + 1 + (pair >= 0)
    total += link.cost + ending(world, last, last.target, count == 1)
    slot = int(last.site * len(routes) / len(world.sites))
    if total >= costs[slot]:
        return
    link.move = move(world, here, link, node == 0)
    total += link.move
    if pair >= 0:
        last.move = move(world, link, last, False)
        total += last.move
    link.hazard = hazard(world, here, link, costs[slot] - total)
    if total + link.hazard >= costs[slot]:
        return
    route, costs[slot] = routes[slot], total + link.hazard
    route[depth + 1], route[count] = link, last
    for i in range(depth, -1, -1):
        route[i], node = scratch.arcs[node], scratch.arcs[node].parent
    route[0].parent, route[0].target = count, last.target


@inlined
def _is_new(world: World, scratch: Scratch, pose: Records, cell: float, mark: bool) -> bool:
    i, j = floor(pose.x / cell), floor(pose.y / cell)
    turn = floor(wrapped(pose.theta) * 0.7 * world.setup[0].extent / cell)
    slot = (i * 73856093 ^ j * 19349663 ^ turn * 83492791) & (len(scratch.seen) - 1)
    new = scratch.seen[slot] == 0
    scratch.seen[slot] |= mark
    return bool(new)


@separate
def search(
    world: World, scratch: Scratch, routes: Records, costs: Any, patience: int, cell: float
) -> None:
    """Search from `scratch.arcs[0]` until `patience` poses after the first route, or no room.

    `routes` get the best that end at each stretch of the outline, and `costs` what they cost.
    """
    arcs, spent, heap = scratch.arcs, scratch.spent, scratch.heap
    far = remaining(world, arcs[0])[1]
    pairs, cell = _fill_pool(world, scratch.pool, far), min(cell, max(0.2 * far, 0.2 * cell))
    spent[0, 0], spent[0, 1], used, size, best = 0.0, 0.0, 1, queue.push(heap, 0, 0.0, 0), FOUL
    while size and patience > 0:
        node, size = queue.pop(heap, size), size - 1
        here = arcs[node]
        if node:
            if spent[node, 1] > 1 and not _is_new(world, scratch, here, cell, False):
                continue
            here.hazard = hazard(world, arcs[here.parent], here, FOUL)
            spent[node, 0] += here.hazard
            if here.hazard >= FOUL:
                continue
        _is_new(world, scratch, here, cell, True)
        patience -= best < FOUL
        direct, far = remaining(world, here)
        if spent[node, 0] + direct > 1.5 * best:
            continue
        shots = pairs if node == 0 else min(pairs, _SHOTS if far < 3.0 * direct + 0.05 else 2)
        for shot in range(-24 if node == 0 else -min(len(world.targets), 3), shots):
            pair = -1 if shot < 0 else shot if node == 0 else int(uniform(world) * pairs)
            _try_to_finish(world, scratch, node, pair, routes, costs)
        for slot in range(len(costs)):
            best = min(best, costs[slot])
        if spent[node, 1] + 3 > MOST_ARCS:
            continue
        for _ in range(min(_BRANCHES if node else _FIRST_BRANCHES, len(arcs) - 1 - used)):
            arc = arcs[used]
            _random_arc(world, far, arc)
            if uniform(world) < 0.25 and node:  # stay near this contact, which costs no travel
                site = here.site + 0.03 * len(world.sites) * either_way(world)
                aim(world, min(max(site, 0.0), len(world.sites) - 1.0), arc.angle, arc.way, arc)
            arc.x, arc.y, arc.theta = along(here, arc, 1.0)
            arc.move, arc.parent = move(world, here, arc, node == 0), node
            if arc.cost + arc.move < FOUL and (
                node == 0 or _is_new(world, scratch, arc, cell, False)
            ):
                spent[used, 0] = spent[node, 0] + arc.cost + arc.move
                spent[used, 1] = spent[node, 1] + 1
                key = spent[used, 0] + _GREED * remaining(world, arc)[1] if node else 0.0
                used, size = used + 1, queue.push(heap, size, key, used)
