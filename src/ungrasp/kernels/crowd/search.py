"""Which bodies look for contacts, and among which others.

Only the tool and the objects that move, or that pass a force on, have a rank and look. All
other things cost one comparison a step.
"""

from math import inf

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import involve, norm
from ungrasp.kernels.crowd.contacts import meet
from ungrasp.kernels.crowd.layout import ACTIVE, NEAR, Work
from ungrasp.kernels.layout import Records


@inlined
def _sweep(body: Records, h: float) -> float:
    """The radius that holds a body throughout its expected motion."""
    return float(body.extent + h * (abs(body.ux) + abs(body.uy) + abs(body.uw) * body.arm))


@separate
def look(work: Work, start: int) -> None:
    """Add the contacts of the bodies whose rank is `start` or more."""
    state, bodies = work.state, work.bodies
    left, right, low, high = inf, -inf, inf, -inf
    for rank in range(start, state.active):
        body = bodies[work.lists[ACTIVE, rank]]
        reach = _sweep(body, state.h) + state.margin
        left, right = min(left, body.bx - reach), max(right, body.bx + reach)
        low, high = min(low, body.by - reach), max(high, body.by + reach)
    near = 0
    for index in range(state.tool):
        body = bodies[index]
        reach = body.extent + work.things[index].grow
        work.lists[NEAR, near] = index
        beside = (body.bx + reach > left) & (body.bx - reach < right)
        near += beside & (body.by + reach > low) & (body.by - reach < high)

    for rank in range(start, state.active):
        i = work.lists[ACTIVE, rank]
        a = bodies[i]
        involve(work, i)
        a.first, own = state.base + state.count, _sweep(a, state.h) + 2.0 * state.margin
        for at in range(near):
            j = work.lists[NEAR, at]
            b = bodies[j]
            reach = own + b.extent + work.things[j].grow
            close = (a.bx - b.bx) ** 2 + (a.by - b.by) ** 2 < reach * reach
            if close and (b.rank < 0 or b.rank > rank):
                meet(work, i, j)
        a.last = state.base + state.count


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
