"""The exact boundary of a shape grown by the pusher's radius.

Each edge moves out, and each convex corner becomes an arc. These are cut wherever two of them
cross, and only the parts that are a full radius from the shape are kept. Shapely's `buffer`
will not do: it turns arcs into chords, and first drops concave detail from its input.
"""

import numpy as np
import shapely

from ungrasp.pushing.track.arcs import Arcs, dot, norm
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.poses import cross, heading
from ungrasp.world.shape import Shape

_SLACKS = (1e-11, 1e-6, 2.3e-6)
"""Metres off the radius. The larger ones settle ties, as in a slot just as wide as the pusher."""
_ROUNDING = 1e-14
_GAP = 5e-6
"""Metres. Crossings at a very shallow angle leave gaps and stubs up to this long."""
_MOST_PAIRS = 3_000_000


def offset_loops(shape: Shape, centre: Array, radius: float) -> list[Arcs]:
    """Closed loops of arcs, with `centre` as their origin, at `radius` from the shape."""
    rings = [ring[::-1] - centre for ring in shape.rings]
    loops = []
    if shape.circle:  # a disc's edge is exact, and cannot meet those of its holes
        start = heading(-np.arange(4) * np.pi / 2) * (shape.circle[2] + radius - _SLACKS[0])
        start += np.subtract(shape.circle[:2], centre)
        loops.append(Arcs(start, np.roll(start, -1, axis=0), np.full(4, np.pi / 2)))
        rings = rings[1:]
    if not rings:
        return loops
    body = shapely.transform(shape.geometry, lambda points: points - centre)
    edges = shapely.MultiLineString([np.vstack([ring, ring[0]]) for ring in rings])
    shapely.prepare(edges)
    for slack in _SLACKS:
        raw = Arcs.join([_raw(ring, radius - slack) for ring in rings]).quartered()
        kept = _outermost(_cut(raw), body, edges, radius - slack)
        linked = _link(kept)
        if linked is not None and (slack > 1e-8 or not _pinched(linked, edges, radius)):
            return loops + linked
    raise InvalidInput("the outline has detail that is too fine to follow: simplify it")


def _raw(ring: Array, radius: float) -> Arcs:
    edges = Arcs(ring, np.roll(ring, -1, axis=0), np.zeros(len(ring)))
    out = -radius * edges.normal
    before = np.roll(out, 1, axis=0)
    turn = -np.arctan2(cross(before, out), dot(before, out))
    corners = Arcs(ring + before, ring + out, turn).take(turn > 0)
    return Arcs.join([Arcs(edges.start + out, edges.end + out, edges.turn), corners])


def _cut(arcs: Arcs) -> Arcs:
    """The arcs, cut wherever two of them cross."""
    count = len(arcs.turn)
    hulls = shapely.linestrings(arcs.hull())
    tree = shapely.STRtree(hulls)
    owners, shares, pairs = [np.arange(count)] * 2, [np.zeros(count), np.ones(count)], 0
    for low in range(0, count, 500):
        first, second = tree.query(hulls[low : low + 500])
        first, second = np.compress(first + low < second, [first + low, second], axis=1)
        if (pairs := pairs + len(first)) > _MOST_PAIRS:
            raise InvalidInput("the outline is too jagged at the pusher's scale: simplify it")
        one, other = arcs.take(first), arcs.take(second)
        # An edge and the corner that it runs into only touch.
        apart = np.minimum(norm(one.end - other.start), norm(one.start - other.end)) > _ROUNDING
        with np.errstate(all="ignore"):
            for points in _crossings(one, other):
                both = np.stack([one.share(points), other.share(points)])
                real = apart & np.all(np.abs(both - 0.5) <= 0.5 + 1e-9, axis=0)
                owners += [first[real], second[real]]
                shares += list(np.clip(both[:, real], 0, 1))
    owner, share = np.concatenate(owners), np.concatenate(shares)
    order = np.lexsort((share, owner))
    owner, share = owner[order], share[order]
    spans = np.flatnonzero(np.diff(share) > 0)
    return arcs.take(owner[spans]).between(share[spans], share[spans + 1])


def _crossings(one: Arcs, other: Arcs) -> tuple[Array, Array]:
    """Where each pair's whole circles or lines cross; not finite where they do not."""
    # About the first's middle, each is the set where curvature |x|² / 2 - n · x + c = 0.
    origin = one.middle
    bend, normal, other_bend = one.curvature, one.normal, other.curvature
    other_normal = other.normal + other_bend[:, None] * (other.middle - origin)
    other_constant = other.gap(origin)
    # A line through the crossings: the first itself, if straight, or else their radical axis.
    straight = bend == 0
    ratio = np.where(straight, 0.0, other_bend / bend)
    across = np.where(straight[:, None], normal, other_normal - ratio[:, None] * normal)
    size = norm(across)
    foot = across * (np.where(straight, 0.0, other_constant) / size**2)[:, None]
    along = across[:, ::-1] * (-1, 1) / size[:, None]
    # Where that line meets the other curve.
    bend = np.where(straight, other_bend, bend)
    normal = np.where(straight[:, None], other_normal, normal)
    gap = bend * dot(foot, foot) / 2 - dot(normal, foot) + np.where(straight, other_constant, 0.0)
    press = dot(normal, along)
    total = press + np.copysign(np.sqrt(press**2 - 2 * bend * gap), press)
    foot += origin
    return foot + along * (2 * gap / total)[:, None], foot + along * (total / bend)[:, None]


def _outermost(arcs: Arcs, body: shapely.Geometry, edges: shapely.Geometry, radius: float) -> Arcs:
    """The arcs that no other part of the shape comes nearer to than `radius`."""
    # A stub that is shorter than this may be too shallow to tell from the true boundary.
    arcs = arcs.take(norm(arcs.chord) > 4 * np.sqrt(_ROUNDING * radius))
    if len(arcs.turn) > 5 * len(corners := shapely.get_coordinates(edges)):
        from scipy.spatial import KDTree

        # A jagged outline: its corners rule most out cheaply.
        nearest = KDTree(corners).query(arcs.middle, distance_upper_bound=radius - 1e-9)[0]
        arcs = arcs.take(np.isinf(nearest))
    middles = arcs.middle
    clear = ~shapely.dwithin(edges, shapely.points(middles), radius - _ROUNDING)
    return arcs.take(clear & ~shapely.contains_xy(body, middles))


def _pinched(loops: list[Arcs], edges: shapely.Geometry, radius: float) -> bool:
    """Whether the pusher only just fits somewhere. A channel of no width has no sides."""
    return any(
        loop.kink.max() > np.pi - 1e-3
        or shapely.dwithin(edges, shapely.points(loop.middle - 1e-8 * loop.normal), radius).any()
        for loop in loops
    )


def _link(arcs: Arcs) -> list[Arcs] | None:
    """The arcs in watertight loops; None if they do not close."""
    if not len(arcs.turn):
        return []
    tree = shapely.STRtree(shapely.points(arcs.start))
    following = tree.nearest(shapely.points(arcs.end)).tolist()
    walk_of, loops = np.full(len(following), -1), []
    for walk in range(len(following)):
        trail, at = [], walk
        while walk_of[at] < 0:
            walk_of[at] = walk
            trail.append(at)
            at = following[at]
        if not trail:
            continue
        entry = trail.index(at) if walk_of[at] == walk else len(trail)
        stubs, loop = arcs.take(trail[:entry]), arcs.take(trail[entry:])
        ends = np.roll(loop.start, -1, axis=0)
        if np.any(stubs.length > _GAP) or np.any(norm(ends - loop.end) > _GAP):
            return None
        if loop.length.sum() > 10 * _GAP:
            loops.append(Arcs(loop.start, ends, loop.turn))
    return loops
