"""The contacts that two bodies may make in one step.

Each is a vertex against an edge, or a disc against either. They are chosen where the bodies
stand, so nothing can step over a thin wall. Their normals and arms are taken halfway along the
expected motion, which makes a step second order.
"""

from math import inf, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import apply, involve, inwards, nearest, norm, outwards
from ungrasp.kernels.crowd.layout import TOUCHING, Work
from ungrasp.kernels.layout import Records

_Front = tuple[float, float, float]
"""A direction, and the least product with it."""

_DIVE, _FLAT = 0.25, 0.968
"""The sine and cosine of the angle within which two edges count as parallel."""
_SLOP = 1 / 40
"""The share of the tolerance within which a contact is closed."""
_MENDING = 0.1
"""An overlap is undone at no more than this share of the tool's speed."""
_NEAR = 0.1
"""The share of the margin within which a contact may close at any moment."""
_SUDDEN = 0.25
"""A touch at less than this share of the tool's speed is not worth ending a step for."""
_ROUNDING = 0.2
"""How far a disc may slide round a corner in one step, in radians."""


@inlined
def _relative(a: Records, b: Records, x: float, y: float, h: float) -> tuple[float, float]:
    """How a's point at (x, y) on the table is expected to move against b, in b's frame."""
    dx = a.ux - a.uw * (y - a.y) - b.ux + b.uw * (y - b.y)
    dy = a.uy + a.uw * (x - a.x) - b.uy - b.uw * (x - b.x)
    return inwards(b, h * dx, h * dy)


@inlined
def _over(edge: Records, along: float, gap: float, margin: float) -> bool:
    """Whether a point is over an edge that it must heed, wherever it is expected to go."""
    curved = max(edge.graze, edge.graze_next) < 0.0
    return bool(0.0 <= along <= edge.length and (curved or gap <= _NEAR * margin))


@inlined
def push_pair(a: Records, b: Records, contact: Records, normal: float, tangent: float) -> None:
    """Apply a force at a contact to both of its bodies."""
    fx, fy = normal * contact.nx - tangent * contact.ny, normal * contact.ny + tangent * contact.nx
    apply(a, fx, fy, normal * contact.an + tangent * contact.at, normal)
    apply(b, -fx, -fy, -normal * contact.bn - tangent * contact.bt, normal)


@separate
def _add(
    work: Work,
    pair: tuple[int, int, int],
    point: tuple[float, float, float],
    normal: tuple[float, float],
    gap: float,
    room: tuple[float, float],
) -> None:
    """Record a contact, given (a, b, vertex), the vertex's place and radius, and b's own normal."""
    (i, j, vertex), (x, y, radius), state = pair, point, work.state
    a, b, h, slop = work.bodies[i], work.bodies[j], state.h, _SLOP * state.tolerance
    dx, dy = _relative(a, b, x, y, h)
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


@separate
def _corners(work: Work, i: int, own: Records, j: int, other: Records, front: _Front) -> None:
    """Each convex vertex of body i that is past `front`, against the edges of body j."""
    a, b, state, vertices = work.bodies[i], work.bodies[j], work.state, work.vertices
    graze, slop = 0.5 * state.tolerance, _SLOP * state.tolerance
    cos, sin = inwards(b, a.cos, a.sin)
    for vertex in range(own.first, own.last):
        corner = vertices[vertex]
        if corner.x * front[0] + corner.y * front[1] < front[2] or not corner.convex:
            continue
        wx, wy = outwards(a, corner.x, corner.y)
        wx, wy = wx + a.ox, wy + a.oy
        x, y = inwards(b, wx - b.ox, wy - b.oy)
        dx, dy = _relative(a, b, wx, wy, state.h)
        reach = state.margin + norm(dx, dy)
        at, reach = other.node, max(reach, state.depth)
        while at < other.end:
            node = work.nodes[at]
            if (x - node.x) ** 2 + (y - node.y) ** 2 > (reach + node.radius) ** 2:
                at = node.skip
                continue
            at += 1
            for index in range(node.first, node.last):
                edge = vertices[index]
                gap = (x - edge.x) * edge.ty - (y - edge.y) * edge.tx
                closing = dy * edge.tx - dx * edge.ty
                if (gap < -state.depth) | (gap - max(closing, 0.0) > state.margin):
                    continue
                # If either of the corner's own edges dives into this one, they meet elsewhere.
                tx, ty = cos * edge.tx + sin * edge.ty, cos * edge.ty - sin * edge.tx
                dive = max(corner.ty * tx - corner.tx * ty, corner.px * ty - corner.py * tx)
                if dive > _DIVE:
                    continue
                start = (x - edge.x) * edge.tx + (y - edge.y) * edge.ty
                slide = dx * edge.tx + dy * edge.ty
                share = 0.0 if gap <= slop else gap / closing if closing > gap else 1.0
                along = start if _over(edge, start, gap, state.margin) else start + share * slide
                if along < 0.5 * edge.length:
                    inset, least = along, edge.graze
                    deeper = start + slide
                    flush = corner.px * tx + corner.py * ty < -_FLAT
                else:
                    inset, least = edge.length - along, edge.graze_next
                    deeper = edge.length - start - slide
                    flush = corner.tx * tx + corner.ty * ty < -_FLAT
                # Corners that barely clip each other pass, as at the seam of two walls.
                if inset < -graze or (not flush and max(inset, deeper) < least * graze):
                    continue
                if gap < -4.0 * slop:
                    outside = nearest(vertices, work.nodes, other, x, y)[0]
                    if outside > graze or (not flush and gap < outside - slop):
                        continue
                room = start + graze, edge.length - start + graze
                _add(work, (i, j, vertex), (wx, wy, 0.0), (edge.ty, -edge.tx), gap, room)


@inlined
def _round_normal(
    x: float, y: float, dx: float, dy: float, radius: float, slop: float
) -> tuple[float, float, float]:
    """The normal and the gap of a point at (x, y) from a disc's centre, which will move by d."""
    distance, share = norm(x, y), 0.5
    if distance - radius > slop:  # aim at the first touch, or else at the nearest pass
        square, towards = dx * dx + dy * dy + 1e-300, -(x * dx + y * dy)
        inside = towards * towards - square * (distance * distance - radius * radius)
        share = min(max((towards - sqrt(max(inside, 0.0))) / square, 0.0), 1.0)
    elif abs(norm(x + dx, y + dy) - distance) > 20.0 * slop:  # it will not follow the surface
        share = 0.0
    nx, ny = x + share * dx + 1e-100, y + share * dy
    size = norm(nx, ny)
    nx, ny = nx / size, ny / size
    return nx, ny, (nx * x + ny * y if distance - radius > slop else distance) - radius


@inlined
def _faces(corner: Records, x: float, y: float) -> bool:
    """Whether a direction lies between the normals of a corner's two edges."""
    return bool(x * corner.tx + y * corner.ty <= 0.0 <= x * corner.px + y * corner.py)


@separate
def _discs(work: Work, i: int, own: Records, j: int, other: Records, grow: float) -> None:
    """Each disc of body i against body j."""
    a, b, state, vertices = work.bodies[i], work.bodies[j], work.state, work.vertices
    radius, slop = own.radius + grow, _SLOP * state.tolerance
    turn = _ROUNDING * (radius + other.radius)
    for vertex in range(own.first, own.last):
        wx, wy = outwards(a, vertices[vertex].x, vertices[vertex].y)
        wx, wy = wx + a.ox, wy + a.oy
        pair, point = (i, j, vertex), (wx, wy, radius)
        x, y = inwards(b, wx - b.ox, wy - b.oy)
        dx, dy = _relative(a, b, wx, wy, state.h)
        reach = radius + state.margin + norm(dx, dy)
        outside, nx, ny = nearest(vertices, work.nodes, other, x, y)
        if outside > reach:
            continue
        if other.radius > 0.0:
            for index in range(other.first, other.last):
                ex, ey = x - vertices[index].x, y - vertices[index].y
                nx, ny, gap = _round_normal(ex, ey, dx, dy, radius + other.radius, slop)
                _add(work, pair, point, (nx, ny), gap, (turn, turn))
                state.bend = min(state.bend, turn if gap < 10.0 * slop else inf)
            continue
        if outside <= 0.0:
            _add(work, pair, point, (nx, ny), outside - radius, (turn, turn))
            continue
        at = other.node
        while at < other.end:
            node = work.nodes[at]
            if (x - node.x) ** 2 + (y - node.y) ** 2 > (reach + node.radius) ** 2:
                at = node.skip
                continue
            at += 1
            for index in range(node.first, node.last):
                edge = vertices[index]
                ex, ey = x - edge.x, y - edge.y
                if edge.convex and ex * ex + ey * ey < reach * reach:
                    nx, ny, gap = _round_normal(ex, ey, dx, dy, radius, slop)
                    if _faces(edge, nx, ny) or (
                        gap <= _NEAR * state.margin + slop and _faces(edge, ex, ey)
                    ):
                        _add(work, pair, point, (nx, ny), gap, (turn, turn))
                        if gap < 10.0 * slop and edge.graze > 0.0:
                            state.bend = min(state.bend, turn)
                gap, closing = ex * edge.ty - ey * edge.tx - radius, dy * edge.tx - dx * edge.ty
                if gap < -radius or gap - max(closing, 0.0) > state.margin:
                    continue
                start, slide = ex * edge.tx + ey * edge.ty, dx * edge.tx + dy * edge.ty
                share = 0.5 if gap <= slop else gap / closing if closing > gap else 1.0
                past = max(-start, start - edge.length, 0.0)
                lands = -slop <= start + share * slide <= edge.length + slop
                if lands or max(gap, past) <= slop or _over(edge, start, gap, state.margin):
                    gap = gap if gap > slop else norm(gap + radius, past) - radius
                    room = start + turn, edge.length - start + turn
                    _add(work, pair, point, (edge.ty, -edge.tx), gap, room)


@inlined
def _farthest(work: Work, shape: Records, x: float, y: float) -> float:
    """The greatest product of a vertex with (x, y)."""
    most = -inf
    for index in range(shape.first, shape.last):
        most = max(most, work.vertices[index].x * x + work.vertices[index].y * y)
    return most


@inlined
def _clear_of(work: Work, small: Records, large: Records, shape: Records, reach: float) -> bool:
    """Whether a body's whole circle is out of reach of a much larger one, such as a wall."""
    if large.extent < 3.0 * small.extent:
        return False
    x, y = inwards(large, small.bx - large.ox, small.by - large.oy)
    return bool(nearest(work.vertices, work.nodes, shape, x, y)[0] > small.extent + reach)


@inlined
def meet(work: Work, i: int, j: int) -> None:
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
    a, b = work.bodies[i], work.bodies[j]
    speed = norm(a.ux - b.ux, a.uy - b.uy) + abs(a.uw) * a.arm + abs(b.uw) * b.arm
    reach = state.margin + state.h * speed
    if own.radius > 0.0:
        _discs(work, i, own, j, other, grow)
    elif other.radius > 0.0:
        _discs(work, j, other, i, own, grow)
    elif not (_clear_of(work, a, b, other, reach) or _clear_of(work, b, a, own, reach)):
        # Only what overlaps along the line of their centres can meet.
        dx, dy = b.bx - a.bx, b.by - a.by
        (ax, ay), (bx, by) = inwards(a, dx, dy), inwards(b, -dx, -dy)
        first, second = _farthest(work, own, ax, ay), _farthest(work, other, bx, by)
        overlap = first + second + reach * norm(dx, dy) - (b.ox - a.ox) * dx - (b.oy - a.oy) * dy
        if overlap >= 0.0:
            _corners(work, i, own, j, other, (ax, ay, first - overlap))
            _corners(work, j, other, i, own, (bx, by, second - overlap))
