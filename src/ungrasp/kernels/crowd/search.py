"""Which bodies look for contacts, and among which others.

Only the tool and the objects that move, or that pass a force on, have a rank and look. All
other things cost one comparison a step.
"""

from math import inf
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import involve, norm
from ungrasp.kernels.crowd.discs import discs
from ungrasp.kernels.crowd.layout import ACTIVE, CLOSE, HEAD, NEAR, NEXT, TOUCHING, Work
from ungrasp.kernels.crowd.polygons import polygons
from ungrasp.kernels.layout import Records

_MANY = 32


@inlined
def _sweep(body: Records, h: float) -> float:
    """The radius that holds a body throughout its expected motion."""
    return float(body.extent + h * body.speed)


@inlined
def _meet(work: Work, i: int, j: int) -> None:
    """Find the contacts of body i, which may be the tool, with body j."""
    state, thing = work.state, work.things[j]
    face, grow = thing.outline, 0.0
    if i == state.tool:
        face, grow = thing.face, thing.grow
        if state.held >= 0:  # a pad rides over all that is no taller than what it holds
            face = thing.outline if thing.top > work.things[state.held].top + TOUCHING else -1
    if face < 0:
        return
    own, other = work.shapes[work.things[i].outline], work.shapes[face]
    if own.radius > 0.0:
        discs(work, i, own, j, other, grow)
    elif other.radius > 0.0:
        discs(work, j, other, i, own, grow)
    else:
        polygons(work, i, own, j, other)


@separate
def look(work: Work, start: int) -> None:
    """Add the contacts of the bodies whose rank is `start` or more."""
    state, bodies, lists = work.state, work.bodies, work.lists
    left, right, low, high, margin = inf, -inf, inf, -inf, state.margin
    for rank in range(start, state.active):
        body = bodies[work.lists[ACTIVE, rank]]
        reach = _sweep(body, state.h) + 2.0 * margin
        left, right = min(left, body.bx - reach), max(right, body.bx + reach)
        low, high = min(low, body.by - reach), max(high, body.by + reach)
    near = 0
    for index in range(state.tool):
        body = bodies[index]
        reach = body.extent + work.things[index].grow
        work.lists[NEAR, near] = index
        beside = (body.bx + reach > left) & (body.bx - reach < right)
        near += beside & (body.by + reach > low) & (body.by - reach < high)

    # In a large heap, file the objects in strips across its length. Obstacles go in the last list.
    strips = near // 4 if near > _MANY and state.active - start > _MANY // 4 else 0
    ax, ay, origin = (1.0, 0.0, left) if right - left > high - low else (0.0, 1.0, low)
    scale, widest = strips / max(right - left, high - low), 0.0
    for strip in range(strips + 1):
        lists[HEAD, strip] = -1
    for at in range(near - 1, -1, -1):
        j, strip = lists[NEAR, at], strips
        if strips and j < state.objects:
            widest = max(widest, bodies[j].extent + work.things[j].grow)
            strip = _strip((ax * bodies[j].bx + ay * bodies[j].by - origin) * scale, strips)
        lists[NEXT, j], lists[HEAD, strip] = lists[HEAD, strip], j

    for rank in range(start, state.active):
        i, found = lists[ACTIVE, rank], 0
        a = bodies[i]
        involve(work, i)
        state.margin = margin * (1.0 if a.speed else 2.0)  # for all that is known, it may dart
        a.first, own = state.base + state.count, _sweep(a, state.h) + state.margin
        middle, half = (ax * a.bx + ay * a.by - origin) * scale, (own + widest) * scale
        first, last = _strip(middle - half, strips), min(_strip(middle + half, strips) + 1, strips)
        for strip in range(first, last + 1):
            j = lists[HEAD, strip if strip < last else strips]
            while j >= 0:
                b = bodies[j]
                reach = own + _sweep(b, state.h) + work.things[j].grow
                close = (a.bx - b.bx) ** 2 + (a.by - b.by) ** 2 < reach * reach
                if close & ((b.rank < 0) | (b.rank > rank)):
                    _insert(lists, found, j)
                    found += 1
                j = lists[NEXT, j]
        for at in range(found):
            _meet(work, i, lists[CLOSE, at])
        a.last = state.base + state.count
    state.margin = margin


@inlined
def _strip(place: float, strips: int) -> int:
    return max(min(int(place), strips - 1), 0)


@inlined
def _insert(lists: Any, count: int, index: int) -> None:
    """Keep the close things in the scene's order, so that its heading cannot change a result."""
    while count > 0 and lists[CLOSE, count - 1] > index:
        lists[CLOSE, count] = lists[CLOSE, count - 1]
        count -= 1
    lists[CLOSE, count] = index


@inlined
def collide(work: Work, h: float, warm: bool) -> None:
    """Find all contacts for a step of `h`. If `warm`, they start from the last ones' forces."""
    state = work.state
    state.base = len(work.contacts) // 2 - state.base
    state.h, state.impact, state.blocked = h, 1.0, 1.0
    state.margin = max(h, 2.0 * state.tolerance)
    state.count, state.involved, state.stamp, state.bend = 0, 0, state.stamp + 1, inf
    for rank in range(state.active):
        body = work.bodies[work.lists[ACTIVE, rank]]
        body.speed = norm(body.ux, body.uy) + abs(body.uw) * body.arm
        body.old_first, body.old_last = body.first, body.last if warm else body.first
    look(work, 0)


@inlined
def clearance(work: Work) -> float:
    """A lower bound on the distance from the tool to anything."""
    tool, least = work.bodies[work.state.tool], inf
    for index in range(work.state.tool):
        body, thing = work.bodies[index], work.things[index]
        if thing.face >= 0:
            least = min(
                least, norm(body.bx - tool.bx, body.by - tool.by) - body.extent - thing.grow
            )
    return float(least - tool.extent)
