"""The contacts of two polygons: each a convex vertex of one against an edge of the other."""

from math import inf

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import inwards, nearest, next_edges, norm, on_table
from ungrasp.kernels.crowd.contacts import NEAR, SLOP, add, over, relative
from ungrasp.kernels.crowd.layout import Work
from ungrasp.kernels.crowd.watching import crossing, watch
from ungrasp.kernels.layout import Records

_Front = tuple[float, float, float]
"""A direction, and the least product with it."""

_DIVE, _FLAT = 0.25, 0.968
"""The sine and cosine of the angle within which two edges count as parallel."""
_SWING = 0.6
"""The sine of an angle that no step can close."""


@inlined
def _in_notch(notch: Records, x: float, y: float, leaving: bool, depth: float) -> bool:
    """Whether a point must heed one edge of a notch, though it may be past that edge's end.

    It must while it is by the other edge, which would lead it there, and not `depth` behind that.
    `leaving` says that the first edge is the one that leaves the notch.
    """
    tx, ty, length = notch.tx, notch.ty, notch.length
    if leaving:
        tx, ty, length = notch.px, notch.py, notch.before
    dx, dy = x - notch.x, y - notch.y
    return bool(dx * ty - dy * tx >= -depth and (dx * tx + dy * ty) ** 2 <= length * length)


@separate
def _corners(work: Work, i: int, own: Records, j: int, shape: int, front: _Front) -> None:
    """Each convex vertex of body i that is past `front`, against a shape of body j."""
    other, nodes = work.shapes[shape], work.nodes
    a, b, state, vertices = work.bodies[i], work.bodies[j], work.state, work.vertices
    graze, slop = 0.5 * state.tolerance, SLOP * state.tolerance
    cos, sin = inwards(b, a.cos, a.sin)
    for vertex in range(own.first, own.last):
        corner = vertices[vertex]
        if corner.x * front[0] + corner.y * front[1] < front[2] or not corner.convex:
            continue
        wx, wy = on_table(work, i, vertex)
        x, y = inwards(b, wx - b.ox, wy - b.oy)
        dx, dy = relative(a, b, wx, wy, state.h)
        at, reach, near = other.node, max(state.margin + norm(dx, dy), state.depth), False
        shield, clear = -1, -inf
        while at < other.end:
            first, last, at = next_edges(nodes, other, at, x, y, reach)
            for index in range(first, last):
                edge = vertices[index]
                gap = (x - edge.x) * edge.ty - (y - edge.y) * edge.tx
                closing = dy * edge.tx - dx * edge.ty
                if (gap < -state.depth) | (gap - max(closing, 0.0) > state.margin):
                    continue
                # If either of the corner's own edges dives into this one, they meet elsewhere.
                tx, ty = cos * edge.tx + sin * edge.ty, cos * edge.ty - sin * edge.tx
                dive = max(corner.ty * tx - corner.tx * ty, corner.px * ty - corner.py * tx)
                near |= dive <= _SWING
                if dive > _DIVE:
                    continue
                if edge.hull and gap - closing > clear:
                    shield, clear = index, gap - closing
                start = (x - edge.x) * edge.tx + (y - edge.y) * edge.ty
                slide = dx * edge.tx + dy * edge.ty
                share = 0.0 if gap <= slop else gap / closing if closing > gap else 1.0
                along = start if over(edge, start, gap, state.margin) else start + share * slide
                leaving = along < 0.5 * edge.length
                if leaving:
                    inset, deeper, least = along, start + slide, edge.graze
                    flush = corner.px * tx + corner.py * ty < -_FLAT
                else:
                    inset, deeper = edge.length - along, edge.length - start - slide
                    least, flush = edge.graze_next, corner.tx * tx + corner.ty * ty < -_FLAT
                if gap <= NEAR * state.margin and min(gap, gap - closing) > -graze:
                    inset = max(inset, deeper)  # it is about to slide onto this edge
                # Corners that barely clip each other pass, as at the seam of two walls.
                meets = inset >= -graze and (flush or max(inset, deeper) >= least * graze)
                if not meets and least < 0.0:
                    end = vertices[index if leaving else edge.next]
                    depth = 2.0 * state.tolerance + (gap < -4.0 * slop) * state.depth
                    meets = not end.convex and _in_notch(end, x, y, leaving, depth)
                if gap < -4.0 * slop:
                    if meets:
                        outside = nearest(vertices, nodes, other, x, y)[0]
                        meets = outside <= graze and (flush or gap >= outside - slop)
                    if not meets and crossing(corner, (tx, ty), edge, start, gap, graze) > 0.0:
                        meets = flush and inset >= gap
                        if not meets and gap > state.tangle:
                            state.tangle, state.tangle_body, state.tangle_vertex = gap, i, vertex
                            state.tangle_nx, state.tangle_ny = edge.ty, -edge.tx
                if meets:
                    room = start + graze, edge.length - start + graze
                    add(work, (i, j, vertex), (wx, wy, 0.0), (edge.ty, -edge.tx), gap, room)
        if near:
            watch(work, (i, j, vertex), (shape, shield), (wx, wy, 0.0))


@separate
def _untangle(work: Work, other: int, first: int) -> None:
    """Part two sharp corners that cross, so that neither is just behind its nearest edge.

    That is left to any contact since `first` that is closed, and at the same place.
    """
    state = work.state
    x, y = on_table(work, state.tangle_body, state.tangle_vertex)
    for index in range(state.base + first, state.base + state.count):
        contact = work.contacts[index]
        near_x, near_y = on_table(work, contact.a, contact.vertex)
        if contact.gap <= 0.0 and norm(near_x - x, near_y - y) < -1.5 * state.tangle:
            return
    pair, normal = (
        (state.tangle_body, other, state.tangle_vertex),
        (state.tangle_nx, state.tangle_ny),
    )
    add(work, pair, (x, y, 0.0), normal, state.tangle, (1.0, 1.0))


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
def polygons(work: Work, i: int, mine: int, j: int, theirs: int) -> None:
    """Find the contacts of two bodies, given the shape of each."""
    state, own, other = work.state, work.shapes[mine], work.shapes[theirs]
    a, b = work.bodies[i], work.bodies[j]
    speed = norm(a.ux - b.ux, a.uy - b.uy) + abs(a.uw) * a.arm + abs(b.uw) * b.arm
    reach = state.margin + state.h * speed
    if _clear_of(work, a, b, other, reach) or _clear_of(work, b, a, own, reach):
        return
    # Only what overlaps along the line of their centres can meet.
    dx, dy = b.bx - a.bx, b.by - a.by
    (ax, ay), (bx, by) = inwards(a, dx, dy), inwards(b, -dx, -dy)
    first, second = _farthest(work, own, ax, ay), _farthest(work, other, bx, by)
    overlap = first + second + reach * norm(dx, dy) - (b.ox - a.ox) * dx - (b.oy - a.oy) * dy
    if overlap >= 0.0:
        state.tangle, count = -inf, state.count
        _corners(work, i, own, j, theirs, (ax, ay, first - overlap))
        _corners(work, j, other, i, mine, (bx, by, second - overlap))
        if state.tangle > -inf:
            _untangle(work, i + j - state.tangle_body, count)
