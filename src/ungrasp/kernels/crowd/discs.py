"""The contacts of a round tip or a disc: with an edge, a corner or another disc."""

from math import inf, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import inwards, nearest, next_edges, norm, on_table
from ungrasp.kernels.crowd.contacts import NEAR, SLOP, add, over, relative
from ungrasp.kernels.crowd.layout import Work
from ungrasp.kernels.crowd.watching import watch
from ungrasp.kernels.layout import Records

_ROUNDING = 0.2
"""How far a disc may slide round a corner in one step, in radians."""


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
def discs(work: Work, i: int, own: Records, j: int, shape: int, grow: float) -> None:
    """Each disc of body i against a shape of body j."""
    other, nodes = work.shapes[shape], work.nodes
    a, b, state, vertices = work.bodies[i], work.bodies[j], work.state, work.vertices
    radius, slop = own.radius + grow, SLOP * state.tolerance
    turn = _ROUNDING * (radius + other.radius)
    for vertex in range(own.first, own.last):
        wx, wy = on_table(work, i, vertex)
        pair, point = (i, j, vertex), (wx, wy, radius)
        x, y = inwards(b, wx - b.ox, wy - b.oy)
        dx, dy = relative(a, b, wx, wy, state.h)
        reach = radius + state.margin + norm(dx, dy)
        outside, nx, ny = nearest(vertices, nodes, other, x, y)
        if outside > reach:
            continue
        watch(work, pair, (shape, -1), point)
        if other.radius > 0.0:
            for index in range(other.first, other.last):
                ex, ey = x - vertices[index].x, y - vertices[index].y
                nx, ny, gap = _round_normal(ex, ey, dx, dy, radius + other.radius, slop)
                add(work, pair, point, (nx, ny), gap, (turn, turn))
                state.bend = min(state.bend, turn if gap < 10.0 * slop else inf)
            continue
        if outside <= 0.0:
            add(work, pair, point, (nx, ny), outside - radius, (turn, turn))
            continue
        at = other.node
        while at < other.end:
            first, last, at = next_edges(nodes, other, at, x, y, reach)
            for index in range(first, last):
                edge = vertices[index]
                ex, ey = x - edge.x, y - edge.y
                if edge.convex and ex * ex + ey * ey < reach * reach:
                    nx, ny, gap = _round_normal(ex, ey, dx, dy, radius, slop)
                    if _faces(edge, nx, ny) or (
                        gap <= NEAR * state.margin + slop and _faces(edge, ex, ey)
                    ):
                        add(work, pair, point, (nx, ny), gap, (turn, turn))
                        if gap < 10.0 * slop and edge.graze > 0.0:
                            state.bend = min(state.bend, turn)
                gap, closing = ex * edge.ty - ey * edge.tx - radius, dy * edge.tx - dx * edge.ty
                if gap < -radius or gap - max(closing, 0.0) > state.margin:
                    continue
                start, slide = ex * edge.tx + ey * edge.ty, dx * edge.tx + dy * edge.ty
                share = 0.5 if gap <= slop else gap / closing if closing > gap else 1.0
                past = max(-start, start - edge.length, 0.0)
                lands = -slop <= start + share * slide <= edge.length + slop
                if lands or max(gap, past) <= slop or over(edge, start, gap, state.margin):
                    gap = gap if gap > slop else norm(gap + radius, past) - radius
                    room = start + turn, edge.length - start + turn
                    add(work, pair, point, (edge.ty, -edge.tx), gap, room)
