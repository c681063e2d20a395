"""Checking a step, once it is solved, against the true outlines.

Contacts are chosen for the motion that is expected. If the bodies then go another way, a corner
can slip past them all. So each corner that is near an outline is followed to the step's end.
"""

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import inwards, nearest, next_edges, on_table
from ungrasp.kernels.crowd.layout import Work
from ungrasp.kernels.face import turn_back
from ungrasp.kernels.layout import Records

_Triple = tuple[float, float, float]

_DEEPEST = 1e-4
"""Metres. No step may make an overlap of more than both this and the tolerance."""
_FLUSH = 1e-6
"""Metres. A side that passes this near to an edge's end cuts it, as where like boxes line up."""


@inlined
def watch(work: Work, pair: tuple[int, int, int], near: tuple[int, int], point: _Triple) -> None:
    """Note (a, b, vertex), (shape, edge) and (x, y, radius), as in `WATCH`."""
    state = work.state
    if state.watched == len(work.watches):
        state.overflow = 1
    elif min(pair[0], pair[1]) < state.objects:  # the tool's own motion is never a surprise
        entry = work.watches[state.watched]
        (entry.a, entry.b, entry.vertex), (entry.shape, entry.edge) = pair, near
        entry.x, entry.y, entry.radius = point
        state.watched += 1


@separate
def watch_pair(work: Work, i: int, j: int, face: int, grow: float) -> bool:
    """Watch each point of body i against a shape of body j, and the reverse, if there is room."""
    outline = work.things[i].outline
    for a, own, b, other in ((i, outline, j, face), (j, face, i, outline)):
        shape = work.shapes[own]
        if work.state.watched + shape.last - shape.first > len(work.watches):
            return False
        if shape.radius > 0.0 or work.shapes[other].radius == 0.0:
            for vertex in range(shape.first, shape.last):
                x, y = on_table(work, a, vertex)
                watch(work, (a, b, vertex), (other, -1), (x, y, shape.radius + grow))
    return True


@inlined
def crossing(
    corner: Records, way: tuple[float, float], edge: Records, along: float, gap: float, ends: float
) -> float:
    """If a corner is behind an edge and one of its sides cuts that, the least way to part them.

    The edge runs `way` in the corner's frame. A cut within `ends` of an end does not count.
    """
    (tx, ty), most = way, 0.0
    for x, y, length, leaves in (
        (corner.tx, corner.ty, corner.length, True),
        (-corner.px, -corner.py, corner.before, False),
    ):
        rise = x * ty - y * tx
        if rise * length > -gap:
            cut = along - gap / rise * (x * tx + y * ty)
            if ends < cut < edge.length - ends:
                most = max(most, min(-gap, rise * (edge.length - cut if leaves else cut)))
    return most


@inlined
def _motion(work: Work, body: Records, share: float) -> _Triple:
    if body.stamp != work.state.stamp:
        return 0.0, 0.0, 0.0
    return share * body.vx, share * body.vy, share * body.w


@inlined
def ending(work: Work, body: Records) -> _Triple:
    """A circle that holds a body at the step's end."""
    vx, vy, w = _motion(work, body, 1.0)
    return body.bx + vx, body.by + vy, body.extent + abs(w) * (body.arm - body.extent)


@inlined
def _depth(work: Work, entry: Records, share: float, least: float) -> float:
    """How far a watched point overlaps its shape after a share of the step, if over `least`."""
    a, b, shape = work.bodies[entry.a], work.bodies[entry.b], work.shapes[entry.shape]
    (ax, ay, aw), (bx, by, bw) = _motion(work, a, share), _motion(work, b, share)
    x, y = turn_back(entry.x - a.x, entry.y - a.y, -aw)
    x, y = turn_back(x + a.x + ax - b.x - bx, y + a.y + ay - b.y - by, bw)
    x, y = inwards(b, x, y)
    x, y, corner, reach = x + b.cx, y + b.cy, work.vertices[entry.vertex], 2.0 * work.state.depth
    cos, sin = inwards(b, a.cos, a.sin)
    cos, sin = turn_back(cos, sin, bw - aw)
    if entry.edge >= 0:  # a corner is clear if it, and a good length of each side, are in front
        edge = work.vertices[entry.edge]
        tx, ty = cos * edge.tx + sin * edge.ty, cos * edge.ty - sin * edge.tx
        dive = max(corner.ty * tx - corner.tx * ty, corner.px * ty - corner.py * tx, 0.0)
        if (x - edge.x) * edge.ty - (y - edge.y) * edge.tx - dive * reach > -least:
            return 0.0
    # Two sharp corners can cross with neither inside the other.
    depth, doubt = 0.0, corner.graze <= 0.0
    at = shape.end if doubt else shape.node
    while at < shape.end:
        first, last, at = next_edges(work.nodes, shape, at, x, y, reach)
        for index in range(first, last):
            edge = work.vertices[index]
            gap = (x - edge.x) * edge.ty - (y - edge.y) * edge.tx
            if (gap < -least) & (gap > -reach):
                way = cos * edge.tx + sin * edge.ty, cos * edge.ty - sin * edge.tx
                along = (x - edge.x) * edge.tx + (y - edge.y) * edge.ty
                depth, doubt = max(depth, crossing(corner, way, edge, along, gap, -_FLUSH)), True
    if doubt:
        depth = max(depth, entry.radius - nearest(work.vertices, work.nodes, shape, x, y)[0])
    return depth


@inlined
def _overlap(work: Work, a: int, b: int) -> float:
    """How far two bodies overlap before the step."""
    depth = 0.0
    for index in range(work.state.watched):
        entry = work.watches[index]
        if min(entry.a, entry.b) == min(a, b) and max(entry.a, entry.b) == max(a, b):
            depth = max(depth, _depth(work, entry, 0.0, 0.0))
    return depth


@separate
def trespasses(work: Work, leeway: float) -> bool:
    """Whether the step would make an overlap. A deep one was in the poses given, and is let be."""
    most = max(work.state.tolerance, _DEEPEST) * leeway
    for index in range(work.state.watched):
        entry = work.watches[index]
        after = _depth(work, entry, 1.0, most)
        if after > most:
            before = _overlap(work, entry.a, entry.b)
            if before < min(2.0 * most, after - 0.05 * min(most, work.state.h)):
                return True
    return False
