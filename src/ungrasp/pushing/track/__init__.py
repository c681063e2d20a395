"""A part as a round pusher meets it: the curves on which the pusher's centre can lie in contact.

Against these the pusher is a point. A corner is an arc, a notch is a kink, and a slot that is
too narrow is simply not there, so a pusher in contact never has to search for a second touch.
"""

import numpy as np

from ungrasp.kernels.layout import BRANCHES, NODE, PIECE, Records, Track
from ungrasp.pushing.track.arcs import Arcs, dot, norm
from ungrasp.pushing.track.offset import offset_loops
from ungrasp.pushing.track.smoothing import smoothed
from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross
from ungrasp.world.shape import Shape

_BAND = 6
"""How many times its roughness from the threshold of slipping an arc can stand for its facets."""


def build_track(shape: Shape, radius: float, looseness: float = 1.0) -> Track:
    """The track of a pusher of `radius`. `looseness` is the tolerance over the default one."""
    centre, root = shape.centroid, np.sqrt(looseness)
    # Facets too slight ever to matter are merged for good. Larger ones are kept under their arcs.
    loops = [
        smoothed(loop, 2e-7 * looseness, 0.002 * root).arcs
        for loop in offset_loops(shape, centre, radius)
    ]
    fits = [smoothed(loop, 4e-6 * looseness, 0.03 * root) for loop in loops]
    pieces = _pieces([fit.arcs for fit in fits])
    counts = np.concatenate([fit.counts for fit in fits])
    if counts.max() > 1:
        facets = _pieces([fit.fine for fit in fits], first=len(pieces))
        facets["twin"] = np.repeat(np.arange(len(pieces)), counts)
        pieces["twin"], pieces["count"] = len(pieces) + np.cumsum(counts) - counts, counts
        roughness = np.concatenate([fit.roughness for fit in fits])
        pieces["band"] = np.where(counts > 1, _BAND * roughness / root, 0.0)
        pieces = np.concatenate([pieces, facets])
    hulls = Arcs.join([fit.arcs for fit in fits]).hull()
    return Track(pieces, _nodes(hulls), radius, *(-centre).tolist())


def _pieces(loops: list[Arcs], first: int = 0) -> Records:
    """Records for the loops' arcs, linked as if they began at index `first`."""
    arcs = Arcs.join(loops)
    pieces = np.zeros(len(arcs.turn), PIECE)
    pieces["twin"] = -1
    pieces["x"], pieces["y"] = arcs.middle.T
    pieces["nx"], pieces["ny"] = arcs.normal.T
    pieces["start_x"], pieces["start_y"] = arcs.start.T
    pieces["curvature"], pieces["half"] = arcs.curvature, norm(arcs.chord) / 2
    pieces["kink"] = np.concatenate([loop.kink for loop in loops])
    members = np.split(
        first + np.arange(len(pieces)), np.cumsum([len(loop.turn) for loop in loops])[:-1]
    )
    pieces["previous"] = np.concatenate([np.roll(each, 1) for each in members])
    pieces["next"] = np.concatenate([np.roll(each, -1) for each in members])
    return pieces


def _nodes(hulls: Array) -> Records:
    """A tree of capsules over consecutive pieces, given a triangle (N, 3, 2) round each."""
    spans = [1]
    while len(hulls) > BRANCHES * spans[0]:
        spans.insert(0, BRANCHES * spans[0])
    levels = [_level(hulls, span) for span in spans]
    firsts = np.cumsum([0, *map(len, levels)])
    for depth, nodes in enumerate(levels):
        capsules = np.arange(BRANCHES * len(nodes)).reshape(-1, BRANCHES)
        children = ~capsules if nodes is levels[-1] else firsts[depth + 1] + capsules
        nodes["child"] = np.where(np.isnan(nodes["x"]), 0, children)
        nodes["parent"] = firsts[max(depth - 1, 0)] + capsules // BRANCHES**2
    return np.concatenate(levels)


def _level(hulls: Array, span: int) -> Records:
    """Unlinked nodes, with a capsule round each run of `span` pieces."""
    first = np.arange(0, len(hulls), span)
    last = np.minimum(first + span, len(hulls))
    chord = hulls[last - 1, 2] - hulls[first, 0] + (1e-12, 0)
    axis = chord / norm(chord)[:, None]
    own = np.repeat(axis, last - first, axis=0)[:, None]
    spread = np.stack([dot(own, hulls), cross(own, hulls)], axis=-1)
    low = np.minimum.reduceat(spread.min(axis=1), first)
    high = np.maximum.reduceat(spread.max(axis=1), first)
    (along, across), (length, thickness) = (low + high).T / 2, (high - low).T / 2
    columns = {
        "x": along * axis[:, 0] - across * axis[:, 1],
        "y": along * axis[:, 1] + across * axis[:, 0],
        "ax": length * axis[:, 0],
        "ay": length * axis[:, 1],
        "thickness": thickness + 1e-8,
    }
    spare = np.full(-len(first) % BRANCHES, np.nan)
    nodes = np.empty((len(first) + len(spare)) // BRANCHES, NODE)
    for name, column in columns.items():
        nodes[name] = np.append(column, spare).reshape(-1, BRANCHES)
    return nodes
