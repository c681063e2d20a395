"""Which bodies look for contacts, and among which others.

Only the tool and the objects that move, or that pass a force on, have a rank and look. All
other things cost one comparison a step.
"""

from math import inf
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import involve, norm
from ungrasp.kernels.crowd.discs import discs
from ungrasp.kernels.crowd.layout import ACTIVE, CLOSE, FILED, NEAR, STRIP, TOUCHING, Work
from ungrasp.kernels.crowd.polygons import polygons
from ungrasp.kernels.crowd.watching import ending, watch_pair
from ungrasp.kernels.layout import Records

_Axis = tuple[float, float, float]
"""The strip in which (x, y) lies is the first times x, plus the second times y, less the third."""

_MANY = 32
_SEEKING = 10
"""The effort of finding a contact, where solving it once is 1."""


@inlined
def _sweep(body: Records, h: float) -> float:
    """The radius that holds a body throughout its expected motion."""
    return float(body.extent + h * body.speed)


@inlined
def _face(work: Work, i: int, j: int) -> tuple[int, float]:
    """The shape of body j that body i meets, or -1, and by how much it is grown."""
    state, thing = work.state, work.things[j]
    if i != state.tool:
        return thing.outline, 0.0
    if state.held < 0:
        return thing.face, thing.grow
    # A pad rides over all that is no taller than what it holds.
    return thing.outline if thing.top > work.things[state.held].top + TOUCHING else -1, thing.grow


@inlined
def _meet(work: Work, i: int, j: int) -> None:
    """Find the contacts of body i, which may be the tool, with body j."""
    outline, (face, grow) = work.things[i].outline, _face(work, i, j)
    if face < 0:
        return
    if work.shapes[outline].radius > 0.0:
        discs(work, i, work.shapes[outline], j, face, grow)
    elif work.shapes[face].radius > 0.0:
        discs(work, j, work.shapes[face], i, outline, grow)
    else:
        polygons(work, i, outline, j, face)


@separate
def watch_stray(work: Work, index: int, far: bool) -> bool:
    """Watch all that an object meets at the step's end, having gone further than it looked.

    Returns false if that is not enough: it went `far`, and is by an obstacle, which may be thin.
    """
    state, stray = work.state, work.bodies[index]
    x, y, own = ending(work, stray)
    for other in range(state.tool + 1):
        i, j = (other, index) if other == state.tool else (index, other)
        (ox, oy, reach), (face, grow) = ending(work, work.bodies[other]), _face(work, i, j)
        if (x - ox) ** 2 + (y - oy) ** 2 >= (own + reach + grow) ** 2 or i == j or face < 0:
            continue
        if far if j >= state.objects else not watch_pair(work, i, j, face, grow):
            return False
    return True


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
        body.reach = _sweep(body, state.h) + work.things[index].grow
        reach, lists[NEAR, near] = body.extent + work.things[index].grow, index
        beside = (body.bx + reach > left) & (body.bx - reach < right)
        near += beside & (body.by + reach > low) & (body.by - reach < high)

    # In a large heap, file the objects in strips across its length.
    strips = near // 2 if near > _MANY and state.active - start > _MANY // 4 else 0
    ax, ay, origin = (1.0, 0.0, left) if right - left > high - low else (0.0, 1.0, low)
    scale = strips / max(right - left, high - low)
    axis = (ax * scale, ay * scale, origin * scale)
    widest = _file(work, near, axis, strips) if strips else 0.0

    for rank in range(start, state.active):
        i, found = lists[ACTIVE, rank], 0
        a = bodies[i]
        involve(work, i)
        state.margin = margin * (1.0 if a.speed else 2.0)  # for all that is known, it may dart
        a.first, own = state.base + state.count, _sweep(a, state.h) + state.margin
        if strips:
            half = (own + widest) * scale
            first, last = _strip(a, axis, -half, strips), _strip(a, axis, half, strips) + 1
            found = _gather(work, a, own, FILED, lists[STRIP, first], lists[STRIP, last], 0)
            _sort(lists, found)
        found = _gather(work, a, own, NEAR, lists[STRIP, strips] if strips else 0, near, found)
        for at in range(found):
            _meet(work, i, lists[CLOSE, at])
        a.last = state.base + state.count
    state.margin = margin


@inlined
def _strip(body: Records, axis: _Axis, shift: float, strips: int) -> int:
    return max(min(int(axis[0] * body.bx + axis[1] * body.by - axis[2] + shift), strips - 1), 0)


@separate
def _file(work: Work, near: int, axis: _Axis, strips: int) -> float:
    """Sort the near objects by strip. Returns the greatest reach of any."""
    lists, widest, objects = work.lists, 0.0, 0
    for strip in range(strips + 1):
        lists[STRIP, strip] = 0
    while objects < near and lists[NEAR, objects] < work.state.objects:
        body = work.bodies[lists[NEAR, objects]]
        lists[STRIP, _strip(body, axis, 0.0, strips)] += 1
        widest, objects = max(widest, body.reach), objects + 1
    for strip in range(strips):
        lists[STRIP, strip + 1] += lists[STRIP, strip]
    for at in range(objects - 1, -1, -1):
        strip = _strip(work.bodies[lists[NEAR, at]], axis, 0.0, strips)
        lists[STRIP, strip] -= 1
        lists[FILED, lists[STRIP, strip]] = lists[NEAR, at]
    return widest


@inlined
def _gather(work: Work, a: Records, own: float, row: int, first: int, last: int, found: int) -> int:
    """Add to the close things those in part of a list that `a` could touch, and must seek."""
    x, y, rank = a.bx, a.by, a.rank
    for at in range(first, last):
        work.lists[CLOSE, found] = index = work.lists[row, at]
        b = work.bodies[index]
        close = (x - b.bx) ** 2 + (y - b.by) ** 2 < (own + b.reach) ** 2
        found += close & ((b.rank < 0) | (b.rank > rank))
    return found


@inlined
def _sort(lists: Any, count: int) -> None:
    """Put the close things in the scene's order, so that its heading cannot change a result."""
    for last in range(1, count):
        at, index = last, lists[CLOSE, last]
        while at > 0 and lists[CLOSE, at - 1] > index:
            lists[CLOSE, at] = lists[CLOSE, at - 1]
            at -= 1
        lists[CLOSE, at] = index


@inlined
def collide(work: Work, h: float, warm: bool) -> None:
    """Find all contacts for a step of `h`. If `warm`, they start from the last ones' forces."""
    state = work.state
    state.base = len(work.contacts) // 2 - state.base
    state.h, state.impact, state.blocked = h, 1.0, 1.0
    state.margin, state.watched = max(h, 2.0 * state.tolerance), 0
    state.count, state.involved, state.stamp, state.bend = 0, 0, state.stamp + 1, inf
    for rank in range(state.active):
        body = work.bodies[work.lists[ACTIVE, rank]]
        body.speed = norm(body.ux, body.uy) + abs(body.uw) * body.arm
        body.old_first, body.old_last = body.first, body.last if warm else body.first
    look(work, 0)
    state.effort += state.tool // 8 + _SEEKING * (state.watched + 1)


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
