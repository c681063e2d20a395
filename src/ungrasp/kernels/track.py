"""Geometric queries on a track, in time that grows as the logarithm of its size."""

from math import inf, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import BRANCHES, Records
from ungrasp.kernels.masks import pop

_SEAM = 1e-9
"""Metres. Pieces are taken to be this much longer, so that no ray slips between two."""
_TIE = 1e-12
"""Metres. In a notch two pieces are as near, and rounding must not choose between them."""


@inlined
def normal_at(piece: Records, x: float, y: float) -> tuple[float, float]:
    """The unit normal, into the part, at a point of the piece."""
    return piece.nx - piece.curvature * (x - piece.x), piece.ny - piece.curvature * (y - piece.y)


@inlined
def _spans(piece: Records, dx: float, dy: float) -> bool:
    """Whether a point of the piece's whole circle, at `d` from its middle, is on the piece."""
    within = abs(piece.nx * dy - piece.ny * dx) <= piece.half + _SEAM
    return bool(within & (piece.curvature * (piece.nx * dx + piece.ny * dy) < 1.0))


@inlined
def _next(nodes: Records, at: int, mask: int, above: int) -> tuple[int, int, int, int]:
    """Step a depth-first walk, for which `mask` holds the capsules of node `at` still to visit.

    `above` is a stack of its ancestors' masks. Returns the next capsule, or -1 at the end, and
    those three again.
    """
    while mask == 0:
        if at == 0:
            return -1, at, mask, above
        at, mask, above = nodes[at].parent[0], above & ((1 << BRANCHES) - 1), above >> BRANCHES
    capsule, mask = pop(mask)
    return capsule, at, mask, above


@inlined
def _crossed(node: Records, x: float, y: float, ux: float, uy: float, length: float) -> int:
    """A mask of the capsules that a ray of that length may cross."""
    mask = 0
    for j in range(BRANCHES):
        dx, dy, ax, ay = node.x[j] - x, node.y[j] - y, node.ax[j], node.ay[j]
        ahead, reach = ux * dx + uy * dy, abs(ux * ax + uy * ay) + node.thickness[j]
        near = abs(ux * dy - uy * dx) <= abs(ux * ay - uy * ax) + node.thickness[j]
        mask |= (near & (ahead + reach >= 0.0) & (ahead - reach <= length)) << j
    return mask


@inlined
def _within(node: Records, j: int, x: float, y: float, distance: float) -> bool:
    dx, dy, ax, ay = x - node.x[j], y - node.y[j], node.ax[j], node.ay[j]
    along = min(max((dx * ax + dy * ay) / (ax * ax + ay * ay + 1e-30), -1.0), 1.0)
    dx, dy, reach = dx - along * ax, dy - along * ay, distance + node.thickness[j]
    return bool(dx * dx + dy * dy <= reach * reach)


@inlined
def _near(node: Records, x: float, y: float, distance: float) -> int:
    """A mask of the capsules that are within that distance."""
    mask = 0
    for j in range(BRANCHES):
        mask |= _within(node, j, x, y, distance) << j
    return mask


@inlined
def cast(
    pieces: Records, nodes: Records, x: float, y: float, ux: float, uy: float
) -> tuple[float, int, bool]:
    """Follow a ray from (x, y) along the unit vector u.

    Returns:
        How far it goes before it enters the part (or infinity), the piece that it enters by,
        and whether it leaves the part before that, so that it may have started inside.
    """
    enters, leaves, hit = inf, inf, -1
    at, mask, above = 0, _crossed(nodes[0], x, y, ux, uy, inf), 0
    while True:
        capsule, at, mask, above = _next(nodes, at, mask, above)
        if capsule < 0:
            return max(enters, 0.0), hit, leaves < enters + _SEAM
        child = nodes[at].child[capsule]
        if child >= 0:
            at, above = child, above << BRANCHES | mask
            mask = _crossed(nodes[at], x, y, ux, uy, enters)
            continue
        # Measured from the ray's nearest point to the piece's middle, the piece is where
        # curvature t² / 2 - press t + gap = 0. These forms of the roots survive a flat piece.
        piece = pieces[~child]
        ahead = ux * (piece.x - x) + uy * (piece.y - y)
        dx, dy = x + ahead * ux - piece.x, y + ahead * uy - piece.y
        gap = 0.5 * piece.curvature * (dx * dx + dy * dy) - piece.nx * dx - piece.ny * dy
        press = piece.nx * ux + piece.ny * uy
        square = press * press - 2.0 * piece.curvature * gap
        sense = 1.0 if press >= 0.0 else -1.0
        total = press + sense * sqrt(max(square, 0.0))
        first, second = 2.0 * gap / total, total / piece.curvature
        way_in, way_out = (first, second) if sense > 0.0 else (second, first)
        goes_in = _spans(piece, dx + way_in * ux, dy + way_in * uy) & (ahead + way_in >= -_SEAM)
        goes_out = _spans(piece, dx + way_out * ux, dy + way_out * uy) & (ahead + way_out >= 0.0)
        sooner = (square > 0.0) & goes_in & (ahead + way_in < enters - _TIE)
        enters, hit = (ahead + way_in, ~child) if sooner else (enters, hit)
        leaves = min(leaves, ahead + way_out if (square > 0.0) & goes_out else inf)


@separate
def nearest(
    pieces: Records, nodes: Records, x: float, y: float
) -> tuple[float, int, bool, float, float]:
    """The nearest point of the track to (x, y).

    Returns:
        How deep (x, y) is inside, or negative; the piece; whether the point is the joint at
        that piece's start; and the point.
    """
    least, found = inf, (0.0, -1, False, x, y)
    at, mask, above = 0, _near(nodes[0], x, y, inf), 0
    while True:
        capsule, at, mask, above = _next(nodes, at, mask, above)
        if capsule < 0:
            return found
        if not _within(nodes[at], capsule, x, y, least):
            continue
        child = nodes[at].child[capsule]
        if child >= 0:
            at, mask, above = child, _near(nodes[child], x, y, least), above << BRANCHES | mask
            continue
        piece, index = pieces[~child], ~child
        nx, ny = normal_at(piece, x, y)
        length = sqrt(nx * nx + ny * ny)
        dx, dy = x - piece.x, y - piece.y
        inside = 2.0 * (piece.nx * dx + piece.ny * dy) - piece.curvature * (dx * dx + dy * dy)
        inside /= 1.0 + length
        foot_x, foot_y = x - inside * nx / length, y - inside * ny / length
        joint = not _spans(piece, foot_x - piece.x, foot_y - piece.y)
        if joint:
            # The nearest point is a joint, where only the sum of both normals tells the side.
            if piece.nx * dy > piece.ny * dx:
                index = piece.next
                piece = pieces[index]
            foot_x, foot_y = piece.start_x, piece.start_y
            nx, ny = normal_at(piece, foot_x, foot_y)
            mx, my = normal_at(pieces[piece.previous], foot_x, foot_y)
            dx, dy = x - foot_x, y - foot_y
            inside = sqrt(dx * dx + dy * dy)
            if dx * (nx + mx) + dy * (ny + my) < 0.0:
                inside = -inside
        if abs(inside) < least - _TIE:
            least, found = abs(inside), (inside, index, joint, foot_x, foot_y)
