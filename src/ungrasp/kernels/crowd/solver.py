"""The motions and forces of one step, by the method of multipliers.

Each sweep solves every contact exactly, given the others, and then lets every object answer its
wrench as if it had some inertia. That inertia resists only the change since the last sweep, so
none is left in the answer: each wrench lies on its limit surface, or inside it with no motion at
all. It grows with an object's load, so a light part can pass on a great force, and the forces in
a jam grow quickly, which soon shows it.
"""

from math import sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import activate, moves
from ungrasp.kernels.crowd.contacts import push_pair
from ungrasp.kernels.crowd.layout import INVOLVED, Work
from ungrasp.kernels.crowd.pad import drag, rub
from ungrasp.kernels.crowd.search import look
from ungrasp.kernels.layout import Records
from ungrasp.laws.crowding import sticking_pair

JAM = 200.0
"""A force of this many times what would slide all the loaded objects is a jam."""
_INERTIA, _LOADING, _HEAVIEST = 1.4, 1.0, 3.0
_PATIENCE, _LEAST_SWEEPS, _MOST_SWEEPS = 30.0, 200, 2400
_PASSES = 5
"""A sweep takes every fifth contact, so that the next seldom waits for the last one's bodies."""
_STRAIN = 0.01
"""Contacts that almost coincide can disagree by this share of the step, and move nothing."""
_FINEST, _COARSEST, _HEAP = 0.05, 80.0, 20.0


@inlined
def _resolve(a: Records, b: Records, contact: Records) -> float:
    """Give one contact the force that Coulomb's law asks. Returns the square of the motion."""
    vx, vy = a.vx - b.vx, a.vy - b.vy
    gap = contact.gap + vx * contact.nx + vy * contact.ny + a.w * contact.an - b.w * contact.bn
    if (gap >= 0.0) & (contact.normal == 0.0):
        return 0.0
    slip = contact.slip + vy * contact.nx - vx * contact.ny + a.w * contact.at - b.w * contact.bt
    linear = a.mobility + b.mobility
    nn = linear + a.turning * contact.an * contact.an + b.turning * contact.bn * contact.bn
    nt = a.turning * contact.an * contact.at + b.turning * contact.bn * contact.bt
    tt = linear + a.turning * contact.at * contact.at + b.turning * contact.bt * contact.bt
    gap -= nn * contact.normal + nt * contact.tangent
    slip -= nt * contact.normal + tt * contact.tangent
    normal, tangent, side = 0.0, 0.0, 0.0
    if gap < 0.0:
        normal, tangent = sticking_pair(nn, nt, tt, gap, slip)
        if abs(tangent) > contact.friction * normal:
            side = 1.0 if tangent > 0.0 else -1.0
            normal = -gap / max(nn + side * contact.friction * nt, 1e-3 * nn)
            tangent = side * contact.friction * normal
    dn, dt = normal - contact.normal, tangent - contact.tangent
    contact.normal, contact.tangent, contact.side = normal, tangent, side
    push_pair(a, b, contact, dn, dt)
    return float(linear * linear * (dn * dn + dt * dt))


@inlined
def _slide(body: Records, h: float, strength: float) -> float:
    """Let an object answer its wrench, against the table. Returns the square of the change."""
    c = body.c
    body.mobility = h / (
        _INERTIA * max(body.limit, min(_LOADING * body.load, _HEAVIEST * strength))
    )
    body.turning = body.mobility / (c * c)
    vx, vy = body.vx + body.mobility * body.fx, body.vy + body.mobility * body.fy
    w = body.w + body.turning * body.moment
    speed = sqrt(vx * vx + vy * vy + c * c * w * w)
    share = max(1.0 - body.mobility * body.limit / (speed + 1e-300), 0.0)
    vx, vy, w = share * vx, share * vy, share * w
    change = (vx - body.lx) ** 2 + (vy - body.ly) ** 2 + (c * (w - body.lw)) ** 2
    body.vx, body.vy, body.w, body.lx, body.ly, body.lw = vx, vy, w, vx, vy, w
    return float(change)


@inlined
def leeway(work: Work) -> float:
    """How much the greatest error may grow in a large heap, where it is far above the typical."""
    return min(sqrt(max((work.state.active - 1.0) / _HEAP, 1.0)), 2.0)


@inlined
def _precision(work: Work, sweep: int) -> float:
    """The greatest change at which to stop, over the step and the tolerance.

    A heap magnifies any error in its poses, so precision is spent on few objects.
    """
    moving = max(work.state.active - 1.0, 1.0)
    return min(_FINEST * moving**3 * (1.0 + (sweep / _PATIENCE) ** 2), _COARSEST * leeway(work))


@separate
def solve(work: Work) -> bool:
    """Find the step's motions and forces. Returns false if there are none: a jam."""
    state, bodies, contacts, h = work.state, work.bodies, work.contacts, work.state.h
    holds = state.held >= 0 and state.hold > 0.0
    if holds:
        drag(work, state.hold_x, state.hold_y, state.hold_moment)
    change, strain, enough, strength = h * h, 0.0, 0.0, 1e30
    for sweep in range(_MOST_SWEEPS):
        ranked, before, strength, most = state.active, strength, 0.0, 0.0
        for at in range(state.involved):
            index = work.lists[INVOLVED, at]
            body = bodies[index]
            change = max(change, _slide(body, h, before))
            strength, most = strength + body.limit * (body.load > 0.0), max(most, body.load)
            if body.rank < 0 and moves(body):
                activate(work, index)
        enough = h * state.tolerance * _precision(work, sweep)
        if state.active > ranked:
            look(work, ranked)
            change = h * h
            for at in range(state.involved):
                body = bodies[work.lists[INVOLVED, at]]
                if body.mobility == 0.0:
                    _slide(body, h, before)
        elif most > 2.0 * JAM * strength + 1e-9:
            return False
        elif change <= enough * enough and strain <= max(enough, _STRAIN * h) ** 2:
            break
        if sweep >= max(_MOST_SWEEPS // state.active, _LEAST_SWEEPS):
            return bool(max(change, strain) < max(2.0 * enough, 0.02 * h) ** 2)
        state.effort += state.count + 1
        change, strain = rub(work) ** 2 if holds else 0.0, 0.0
        passes = _PASSES if state.count > 2 * _PASSES else 1
        for first in range(state.base, state.base + passes):
            for index in range(first, state.base + state.count, passes):
                contact = contacts[index]
                strain = max(strain, _resolve(bodies[contact.a], bodies[contact.b], contact))
    for at in range(state.involved):
        body = bodies[work.lists[INVOLVED, at]]
        if body.vx**2 + body.vy**2 + (body.c * body.w) ** 2 <= enough * enough:
            body.vx, body.vy, body.w = 0.0, 0.0, 0.0
    return True
