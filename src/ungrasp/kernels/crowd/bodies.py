"""Where a body is, how far a point is from a shape, and the lists that a body may join."""

from math import cos, inf, sin, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.layout import ACTIVE, INVOLVED, Work
from ungrasp.kernels.layout import Records


@inlined
def norm(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


@inlined
def outwards(body: Records, x: float, y: float) -> tuple[float, float]:
    """A vector of the body's frame, in the table's."""
    return body.cos * x - body.sin * y, body.sin * x + body.cos * y


@inlined
def inwards(body: Records, x: float, y: float) -> tuple[float, float]:
    """A vector of the table's frame, in the body's."""
    return body.cos * x + body.sin * y, body.cos * y - body.sin * x


@inlined
def on_table(work: Work, index: int, vertex: int) -> tuple[float, float]:
    """Where a vertex of a body is."""
    body = work.bodies[index]
    x, y = outwards(body, work.vertices[vertex].x, work.vertices[vertex].y)
    return body.ox + x, body.oy + y


@inlined
def _bound(body: Records, shape: Records) -> None:
    x, y = outwards(body, shape.x, shape.y)
    body.bx, body.by = body.ox + x, body.oy + y


@separate
def place(body: Records, shape: Records, x: float, y: float, theta: float) -> None:
    """Put the body's origin at a pose."""
    body.ox, body.oy, body.theta, body.cos, body.sin = x, y, theta, cos(theta), sin(theta)
    dx, dy = outwards(body, body.cx, body.cy)
    body.x, body.y, body.extent = x + dx, y + dy, shape.extent
    body.arm = shape.extent + norm(shape.x - body.cx, shape.y - body.cy)
    _bound(body, shape)


@inlined
def move(body: Records, shape: Records) -> None:
    """Carry out the body's motion."""
    body.x, body.y, body.theta = body.x + body.vx, body.y + body.vy, body.theta + body.w
    body.cos, body.sin = cos(body.theta), sin(body.theta)
    dx, dy = outwards(body, body.cx, body.cy)
    body.ox, body.oy = body.x - dx, body.y - dy
    _bound(body, shape)


@inlined
def moves(body: Records) -> bool:
    return bool((body.vx != 0.0) | (body.vy != 0.0) | (body.w != 0.0))


@inlined
def apply(body: Records, fx: float, fy: float, moment: float, load: float) -> None:
    """Add a wrench, and the motion with which the body answers it."""
    body.fx, body.fy, body.moment = body.fx + fx, body.fy + fy, body.moment + moment
    body.load += load
    if body.mobility:  # or each of the tool's contacts would wait for the one before
        body.vx, body.vy = body.vx + body.mobility * fx, body.vy + body.mobility * fy
        body.w += body.turning * moment


@inlined
def activate(work: Work, index: int) -> None:
    state, body = work.state, work.bodies[index]
    body.rank, body.first, body.last, body.old_first, body.old_last = state.active, 0, 0, 0, 0
    work.lists[ACTIVE, state.active] = index
    state.active += 1


@inlined
def involve(work: Work, index: int) -> None:
    """Let a body take part in this step, starting from the motion that is expected of it."""
    state, body = work.state, work.bodies[index]
    if body.stamp != state.stamp:
        body.stamp, body.mobility, body.turning = state.stamp, 0.0, 0.0
        body.fx, body.fy, body.moment, body.load = 0.0, 0.0, 0.0, 0.0
        body.vx, body.vy, body.w = state.h * body.ux, state.h * body.uy, state.h * body.uw
        body.lx, body.ly, body.lw = body.vx, body.vy, body.w
        if index < state.objects:
            work.lists[INVOLVED, state.involved] = index
            state.involved += 1


@inlined
def next_edges(
    nodes: Records, shape: Records, at: int, x: float, y: float, reach: float
) -> tuple[int, int, int]:
    """Walk the shape's tree from node `at` to the next leaf that is within reach of a point.

    Returns the range of its edges, which is empty if there is none, and the node to go on from.
    """
    while at < shape.end:
        node = nodes[at]
        if (x - node.x) ** 2 + (y - node.y) ** 2 > (reach + node.radius) ** 2:
            at = node.skip
        elif node.last > node.first:
            return node.first, node.last, at + 1
        else:
            at += 1
    return 0, 0, at


@separate
def nearest(
    vertices: Records, nodes: Records, shape: Records, x: float, y: float
) -> tuple[float, float, float]:
    """How far a point of the shape's frame is outside it, or negative; and the way out."""
    least, side, away_x, away_y = inf, 1.0, 1.0, 0.0
    if shape.radius > 0.0:
        for index in range(shape.first, shape.last):
            dx, dy = x - vertices[index].x, y - vertices[index].y
            if dx * dx + dy * dy < least:
                least, away_x, away_y = dx * dx + dy * dy, dx, dy
    at = shape.node
    while at < shape.end:
        first, last, at = next_edges(nodes, shape, at, x, y, sqrt(least))
        for index in range(first, last):
            edge = vertices[index]
            dx, dy = x - edge.x, y - edge.y
            along, out = dx * edge.tx + dy * edge.ty, dx * edge.ty - dy * edge.tx
            if along <= 0.0:
                if dx * dx + dy * dy < least:
                    least, side = dx * dx + dy * dy, 2.0 * edge.convex - 1.0
                    away_x, away_y = side * dx, side * dy
            elif along <= edge.length + 1e-12 and out * out < least:
                least, side = out * out, 1.0 if out >= 0.0 else -1.0
                away_x, away_y = edge.ty, -edge.tx
    size = norm(away_x, away_y)
    if size == 0.0:
        away_x, size = 1.0, 1.0
    return side * sqrt(least) - shape.radius, away_x / size, away_y / size
