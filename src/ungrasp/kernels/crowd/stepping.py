"""Choosing the length of a step, and carrying it out."""

from math import sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import move, moves, norm
from ungrasp.kernels.crowd.layout import ACTIVE, BLOCKED, CROWDED, INVOLVED, JAMMED, Work
from ungrasp.kernels.crowd.pad import bear_down
from ungrasp.kernels.crowd.search import clearance, collide, watch_stray
from ungrasp.kernels.crowd.solver import leeway, solve
from ungrasp.kernels.crowd.watching import trespasses
from ungrasp.kernels.layout import TOUCHED, UNRESOLVED

_STRIDE, _SHARE, _TURN = 0.004, 0.3, 0.04
"""At the usual tolerance: the longest step in metres, and over c; the most turn in radians."""
_USUAL = 2e-4
_FEW = 3
"""With up to this many objects in motion, a step ends at each new touch."""
_SEVERAL = 5.0
"""With more than this many in motion, the quickest of them has less say in the step."""
_ASTRAY = 3.0
"""An object that is more than this many margins from where it was expected repeats the step."""
_WARY = 6
"""For this many steps after one that failed, overlaps are left as they are."""


@inlined
def _stride(work: Work) -> float:
    """The step that the expected motions allow."""
    state = work.state
    moving = max(state.active - 1.0, 1.0)
    loose = min(sqrt(max(moving / _SEVERAL, 1.0)), 2.0)
    h, turn = _STRIDE * sqrt(sqrt(loose)), _TURN * sqrt(min(moving, 9.0)) * loose
    for rank in range(state.active):
        body = work.bodies[work.lists[ACTIVE, rank]]
        h = min(h, turn / (abs(body.uw) + 1e-30))
        if rank:
            h = min(
                h, _SHARE * loose * body.c, 1.5 * _STRIDE * loose / (norm(body.ux, body.uy) + 1e-30)
            )
    return float(h * sqrt(state.tolerance / _USUAL))


@inlined
def _overshoot(work: Work) -> float:
    """The share of the step after which a loaded contact has slid well off its edge."""
    state, share = work.state, 1.0
    grace = state.tolerance * (state.active - 1) ** 2
    for index in range(state.base, state.base + state.count):
        contact = work.contacts[index]
        if contact.normal > 0.0:
            a, b = work.bodies[contact.a], work.bodies[contact.b]
            slide = (a.vy - b.vy) * contact.nx - (a.vx - b.vx) * contact.ny
            slide += a.w * contact.at - b.w * contact.bt
            room = max(contact.ahead if slide > 0.0 else contact.behind, 0.0) + grace
            share = min(share, room / (abs(slide) + 1e-30))
    return share


@inlined
def _expect(work: Work) -> float:
    """Expect the motions that were found. Returns how far off the old expectation was."""
    state, surprise, rate = work.state, 0.0, 1.0 / work.state.h
    for rank in range(1, state.active):
        body = work.bodies[work.lists[ACTIVE, rank]]
        ux, uy, uw = rate * body.vx, rate * body.vy, rate * body.w
        error = norm(ux - body.ux, uy - body.uy) + abs(uw - body.uw) * body.arm
        error *= 1.0 if body.speed else 0.5  # it looked twice as far
        body.ux, body.uy, body.uw, body.surprise = ux, uy, uw, error
        surprise = max(surprise, error)
    return surprise


@inlined
def _watch_strays(work: Work) -> bool:
    """Watch each object that may have missed a contact. Returns false if one cannot be watched.

    Two that each stray by half of the margin can meet.
    """
    state = work.state
    for rank in range(1, state.active):
        index = work.lists[ACTIVE, rank]
        way = work.bodies[index].surprise * state.h / state.margin
        if way > 0.5 and (way > _ASTRAY or not watch_stray(work, index, way > 1.0)):
            return False
    return True


@inlined
def _braced(work: Work) -> bool:
    """Whether an obstacle carries a force, without which nothing can jam."""
    state = work.state
    for index in range(state.base, state.base + state.count):
        contact = work.contacts[index]
        if contact.normal > 0.0 and state.objects <= max(contact.a, contact.b) < state.tool:
            return True
    return False


@separate
def plan_step(work: Work, left: float) -> int:
    """Solve a step of at most `left`, whose length is then `state.h`. Or, why there is none."""
    state, tool = work.state, work.bodies[work.state.tool]
    if state.held >= 0:
        bear_down(work)
    h, least = min(_stride(work), state.cap), 0.25 * state.tolerance
    if state.active == 1:
        h = max(h, 0.25 * clearance(work))
    h = left if left <= 1.001 * h else min(h, 0.5 * left)
    warm, cut, tries = True, False, 0
    while True:
        collide(work, h, warm)
        warm = True
        if state.overflow or state.effort > work.allowance[0]:
            return UNRESOLVED
        if state.blocked < 1.0:
            if state.blocked * h < 1e-8:
                return BLOCKED
            h *= min(state.blocked, 0.999)
            continue
        bend = max(state.bend * max(state.active - 1, 1) * sqrt(state.tolerance / _USUAL), least)
        if h > 1.001 * bend:
            h = bend
            continue
        impact, few = state.impact, state.active <= _FEW + 1
        if impact < 0.95 and not cut and (few or state.wary > 0):
            h, cut = h * impact, True
            continue
        solved = solve(work) if state.count or state.held >= 0 else True
        state.steps += 1
        over = norm(tool.fx, tool.fy) > state.limit
        if over or not solved:
            if h > 1.001 * least or state.wary == 0:
                state.cap, state.wary, warm = max(0.125 * h, least), _WARY, False
                state.hold_x, state.hold_y, state.hold_moment = 0.0, 0.0, 0.0
                h, cut = (h * impact, True) if impact < 0.95 else (min(h, state.cap), cut)
                continue
            if over or _braced(work):
                return JAMMED
        tries, surprise = tries + 1, _expect(work)
        share = min(_overshoot(work), 1.5 * _stride(work) / h) if state.active > 1 else 1.0
        if share < 0.9 and h > least and tries < 4:
            h = max(h * share, least)
        elif h > 0.01 * least and (surprise * h > state.margin if few else not _watch_strays(work)):
            h *= 0.5 if tries > 1 else 1.0  # it may have missed a contact
        elif not few or tries > 2 or surprise < 0.15:
            if not trespasses(work, leeway(work)):
                return 0
            if h <= 1.001 * least:
                return JAMMED if _braced(work) else 0
            h = max(0.5 * h, least)


@separate
def note_contacts(work: Work, stop: int) -> None:
    """Set the status of each object that carries a force."""
    state, tool = work.state, work.bodies[work.state.tool]
    strong = 0.02 * norm(tool.fx, tool.fy)
    for index in range(state.base, state.base + state.count):
        contact = work.contacts[index]
        if contact.normal > 0.0:
            bits = TOUCHED | CROWDED * (max(contact.a, contact.b) != state.tool)
            bits |= stop * (contact.normal > strong)
            work.bodies[contact.a].status |= bits
            work.bodies[contact.b].status |= bits
    if state.held >= 0:
        work.bodies[state.held].status |= TOUCHED | stop


@separate
def take_step(work: Work) -> None:
    """Move all that moves, and retire the objects that are at rest and free."""
    state, tool = work.state, work.bodies[work.state.tool]
    state.peak = max(state.peak, norm(tool.fx, tool.fy))
    state.cap, state.wary = min(3.0 * state.cap, 1e6), max(state.wary - 1, 0)
    for at in range(state.involved):
        index = work.lists[INVOLVED, at]
        body = work.bodies[index]
        if moves(body):
            body.status |= TOUCHED
            move(body, work.shapes[work.things[index].outline])
    move(tool, work.shapes[work.things[state.tool].outline])
    kept = 1
    for rank in range(1, state.active):
        index = work.lists[ACTIVE, rank]
        body = work.bodies[index]
        body.rank = -1
        if moves(body) or body.load > 1e-6 * body.limit or index == state.held:
            body.rank, work.lists[ACTIVE, kept] = kept, index
            kept += 1
        else:
            body.speed = 0.0
    state.active = kept
