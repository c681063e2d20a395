"""The contacts that two bodies may make in one step.

Each is a vertex against an edge, or a disc against either. They are chosen where the bodies
stand, so nothing can step over a thin wall. Their normals and arms are taken halfway along the
expected motion, which makes a step second order.
"""

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import apply, involve, inwards, outwards
from ungrasp.kernels.crowd.layout import TOUCHING, Work
from ungrasp.kernels.layout import Records

SLOP = 1 / 40
"""The share of the tolerance within which a contact is closed."""
_MENDING = 0.1
"""An overlap is undone at no more than this share of the tool's speed."""
NEAR = 0.1
"""The share of the margin within which a contact may close at any moment."""
_SUDDEN = 0.25
"""A touch at less than this share of the tool's speed is not worth ending a step for."""


@inlined
def relative(a: Records, b: Records, x: float, y: float, h: float) -> tuple[float, float]:
    """How a's point at (x, y) on the table is expected to move against b, in b's frame."""
    dx = a.ux - a.uw * (y - a.y) - b.ux + b.uw * (y - b.y)
    dy = a.uy + a.uw * (x - a.x) - b.uy - b.uw * (x - b.x)
    return inwards(b, h * dx, h * dy)


@inlined
def over(edge: Records, along: float, gap: float, margin: float) -> bool:
    """Whether a point is over an edge that it must heed, wherever it is expected to go."""
    curved = max(edge.graze, edge.graze_next) < 0.0
    return bool(0.0 <= along <= edge.length and (curved or gap <= NEAR * margin))


@inlined
def push_pair(a: Records, b: Records, contact: Records, normal: float, tangent: float) -> None:
    """Apply a force at a contact to both of its bodies."""
    fx, fy = normal * contact.nx - tangent * contact.ny, normal * contact.ny + tangent * contact.nx
    apply(a, fx, fy, normal * contact.an + tangent * contact.at, normal)
    apply(b, -fx, -fy, -normal * contact.bn - tangent * contact.bt, normal)


@separate
def add(
    work: Work,
    pair: tuple[int, int, int],
    point: tuple[float, float, float],
    normal: tuple[float, float],
    gap: float,
    room: tuple[float, float],
) -> None:
    """Record a contact, given (a, b, vertex), the vertex's place and radius, and b's own normal."""
    (i, j, vertex), (x, y, radius), state = pair, point, work.state
    a, b, h, slop = work.bodies[i], work.bodies[j], state.h, SLOP * state.tolerance
    dx, dy = relative(a, b, x, y, h)
    closing = -(dx * normal[0] + dy * normal[1])
    share = max(gap, 0.0) / closing if closing > max(gap, 0.0) else 1.0
    if min(i, j) >= state.objects:  # the tool and an obstacle, neither of which gives way
        if min(gap, gap - closing) < -TOUCHING:
            state.blocked = min(state.blocked, share * (gap >= -TOUCHING))
        return
    half = len(work.contacts) // 2
    if state.count == half:
        state.overflow = 1
        return
    contact = work.contacts[state.base + state.count]
    state.count += 1
    involve(work, i)
    involve(work, j)

    nx, ny = outwards(b, normal[0], normal[1])
    turn = 0.5 * h * b.uw
    straight = 1.0 - 0.5 * turn * turn
    nx, ny = straight * nx - turn * ny, straight * ny + turn * nx
    ax, ay, turn = x - a.x, y - a.y, 0.5 * h * a.uw
    ax, ay = ax - turn * ay - radius * nx, ay + turn * ax - radius * ny
    bx, by = ax + a.x - b.x + 0.5 * h * (a.ux - b.ux), ay + a.y - b.y + 0.5 * h * (a.uy - b.uy)
    contact.a, contact.b, contact.vertex, contact.nx, contact.ny = i, j, vertex, nx, ny
    contact.an, contact.at = ax * ny - ay * nx, ax * nx + ay * ny
    contact.bn, contact.bt = bx * ny - by * nx, bx * nx + by * ny
    contact.behind, contact.ahead = room
    contact.gap, contact.slip = gap, 0.0
    if gap > 4.0 * slop:
        # Until it closes, it slides freely.
        rolled = radius * h * (a.uw - b.uw)
        contact.slip = -share * (dy * normal[0] - dx * normal[1] - rolled)
        if closing > _SUDDEN * h or state.wary:
            state.impact = min(state.impact, share)
    elif gap < 0.0 and state.h > 0.0:
        contact.gap = max(min(gap + slop, 0.0), -_MENDING * h * (state.wary == 0))
    fixed = a if state.objects <= i < state.tool else b
    rubs = state.objects <= max(i, j) < state.tool
    contact.friction = fixed.friction if rubs else max(a.friction, b.friction)

    contact.normal, contact.tangent, contact.side = 0.0, 0.0, 0.0
    owner = a if b.rank < 0 or 0 <= a.rank < b.rank else b
    for index in range(owner.old_first, owner.old_last):
        old = work.contacts[index]
        same = (old.vertex == vertex) & (old.a == i) & (old.b == j) & (old.normal > 0.0)
        if same and old.nx * nx + old.ny * ny > 0.9:
            contact.normal, contact.tangent, old.normal = old.normal, old.tangent, 0.0
            push_pair(a, b, contact, contact.normal, contact.tangent)
            break
