"""Geometric queries on a track, in time that grows as the logarithm of its size."""

from math import inf, sqrt

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.layout import Records

_SEAM = 1e-9
"""Metres. Pieces are taken to be this much longer, so that no ray slips between two."""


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
def cast(
    pieces: Records, nodes: Records, x: float, y: float, ux: float, uy: float
) -> tuple[float, int, bool]:
    """Follow a ray from (x, y) along the unit vector u.

    Returns:
        How far it goes before it enters the part (or infinity), the piece that it enters by,
        and whether it leaves the part before that, so that it may have started inside.
    """
    enters, leaves, hit = inf, inf, -1
    at = 0
    while at < len(nodes):
        node = nodes[at]
        dx, dy = node.x - x, node.y - y
        ahead = ux * dx + uy * dy
        reach = abs(ux * node.ax + uy * node.ay) + node.thickness
        near = abs(ux * dy - uy * dx) <= abs(ux * node.ay - uy * node.ax) + node.thickness
        if not (near & (ahead + reach >= 0.0) & (ahead - reach <= enters)):
            at = node.skip
            continue
        at += 1
        if node.piece < 0:
            continue
        # Measured from the ray's nearest point to the piece's middle, the piece is where
        # curvature t² / 2 - press t + gap = 0. These forms of the roots survive a flat piece.
        piece = pieces[node.piece]
        ahead = ux * (piece.x - x) + uy * (piece.y - y)
        dx, dy = x + ahead * ux - piece.x, y + ahead * uy - piece.y
        gap = 0.5 * piece.curvature * (dx * dx + dy * dy) - piece.nx * dx - piece.ny * dy
        press = piece.nx * ux + piece.ny * uy
        square = press * press - 2.0 * piece.curvature * gap
        if square <= 0.0:
            continue
        sense = 1.0 if press >= 0.0 else -1.0
        total = press + sense * sqrt(square)
        first, second = 2.0 * gap / total, total / piece.curvature
        way_in, way_out = (first, second) if sense > 0.0 else (second, first)
        if (-_SEAM <= ahead + way_in < enters) & _spans(piece, dx + way_in * ux, dy + way_in * uy):
            enters, hit = ahead + way_in, node.piece
        if (0.0 <= ahead + way_out < leaves) & _spans(piece, dx + way_out * ux, dy + way_out * uy):
            leaves = ahead + way_out
    return max(enters, 0.0), hit, leaves < enters + _SEAM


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
    at = 0
    while at < len(nodes):
        node = nodes[at]
        dx, dy = x - node.x, y - node.y
        along = (dx * node.ax + dy * node.ay) / (node.ax * node.ax + node.ay * node.ay + 1e-30)
        along = min(max(along, -1.0), 1.0)
        dx, dy = dx - along * node.ax, dy - along * node.ay
        if dx * dx + dy * dy > (least + node.thickness) * (least + node.thickness):
            at = node.skip
            continue
        at += 1
        if node.piece < 0:
            continue
        piece, index = pieces[node.piece], node.piece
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
        if abs(inside) < least:
            least, found = abs(inside), (inside, index, joint, foot_x, foot_y)
    return found
