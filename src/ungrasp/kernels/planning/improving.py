"""Making a route cheaper, by small random changes that keep both its ends."""

from math import exp, inf

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.arcs import aim, aim_like, along, either_way, join, shifted, uniform
from ungrasp.kernels.planning.costs import ending, hazard, move
from ungrasp.kernels.planning.layout import MOST_ARCS, World


@inlined
def _paid(route: Records, low: int, high: int) -> float:
    total = 0.0
    for i in range(low, high + 1):
        total += route[i].cost + route[i].hazard + route[i].move
    return total


@separate
def total_cost(world: World, route: Records) -> float:
    count = route[0].parent
    if count == 0:
        return inf
    return _paid(route, 1, count) + ending(world, route[count], route[0].target, count == 1)


@separate
def reprice(world: World, route: Records) -> None:
    """Bring a route up to date with its start, the model and the surroundings."""
    for i in range(1, route[0].parent + 1):
        before, arc = route[i - 1], route[i]
        join(world, before, arc.x, arc.y, arc.theta, arc)
        arc.hazard, arc.move = hazard(world, before, arc, inf), move(world, before, arc, i == 1)


@separate
def _offer(
    world: World, route: Records, low: int, high: int, new: Records, size: int, target: int
) -> None:
    """Put the first `size` of `new` in place of the arcs from `low` to `high`, if that pays."""
    count, last = route[0].parent, new[size - 1]
    grown = count + size - (high - low + 1)
    gain = _paid(route, low, high) + ending(world, route[count], route[0].target, count == 1)
    for i in range(size):
        gain -= new[i].cost
    following = route[high + 1].move if high < count else 0.0
    if gain + following <= 0.0 or grown > MOST_ARCS:
        return
    gain -= ending(world, last if high == count else route[count], target, grown == 1)
    onward = move(world, last, route[high + 1], False) if high < count else 0.0
    gain += following - onward
    for i in range(size):
        new[i].move = move(world, new[i - 1] if i else route[low - 1], new[i], low + i == 1)
        gain -= new[i].move
    for i in range(size):
        if gain > 0.0:
            new[i].hazard = hazard(world, new[i - 1] if i else route[low - 1], new[i], gain)
            gain -= new[i].hazard
    if gain <= 0.0:
        return
    if high < count:
        route[high + 1].move = onward
    for i in range(count - high):
        source = count - i if grown > count else high + 1 + i
        route[source + grown - count] = route[source]
    for i in range(size):
        route[low + i] = new[i]
    route[0].parent, route[0].target = grown, target


@separate
def _vary(world: World, like: Records, stretch: float, arc: Records) -> None:
    """Aim `arc` somewhat as `like` is aimed, by a margin that is itself of any size."""
    setup, scale = world.setup[0], exp(-4.5 * uniform(world))
    site = shifted(world.sites, like.site, 0.08 * len(world.sites) * scale * either_way(world))
    angle = like.angle + 2.0 * setup.cone * scale * either_way(world)
    way = like.way * stretch * exp(scale * either_way(world))
    if uniform(world) < 0.08:
        site, angle = uniform(world) * len(world.sites), 0.7 * setup.cone * either_way(world)
        aim(world, site, angle, way * (1.5 * uniform(world) + 0.02), arc)
    else:
        aim_like(world, like, site, min(max(angle, -setup.cone), setup.cone), way, arc)


@separate
def improve(world: World, route: Records, new: Records, tries: int) -> None:
    """Move, add and drop the poses between arcs. `new` is room for two arcs."""
    for _ in range(tries if route[0].parent else 0):
        count, target, kind = route[0].parent, route[0].target, uniform(world)
        # The first arcs matter most: they are next, and a look has just upset them.
        low = 1 + int(uniform(world) * (min(count, 2) if uniform(world) < 0.4 else count))
        span = 0 if kind < 0.15 else 2 if kind < 0.22 else 1
        low = max(min(low, count - span), 1)
        high = min(low + span, count)
        start, end = route[low - 1], route[high]
        x, y, theta, kind = end.x, end.y, end.theta, uniform(world)
        if high == count and uniform(world) < 0.3:
            if uniform(world) < 0.2:
                target = int(uniform(world) * len(world.targets))
            goal, scale = world.targets[target], 0.6 * uniform(world)
            x = goal[0] + scale * goal[3] * either_way(world)
            y = goal[1] + scale * goal[3] * either_way(world)
            theta = theta if goal[4] > 3.0 else goal[2]
            theta += scale * scale * min(goal[4], 3.0) * either_way(world)
        size, stretch = 2, uniform(world) if low == high else 1.0
        if kind < 0.1 or (kind < 0.3 and low == high):
            size = 1
            join(world, start, x, y, theta, new[0])
        elif high == count and kind < (0.6 if low == high else 0.25):  # an end that is left free
            size = high - low + 1 if high - low < 2 else 1
            for i in range(size):
                _vary(world, route[low + i], 1.0, new[i])
                new[i].x, new[i].y, new[i].theta = along(new[i - 1] if i else start, new[i], 1.0)
        elif uniform(world) < 0.5:
            _vary(world, route[low], stretch, new[0])
            new[0].x, new[0].y, new[0].theta = along(start, new[0], 1.0)
            join(world, new[0], x, y, theta, new[1])
        else:
            _vary(world, end, stretch, new[1])
            new[1].x, new[1].y, new[1].theta = x, y, theta
            x, y, theta = along(new[1], new[1], -1.0)
            join(world, start, x, y, theta, new[0])
        _offer(world, route, low, high, new, size, target)
