"""Cutting a shape into convex pieces, since physics engines collide only those."""

import numpy as np
import shapely

from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross
from ungrasp.world.shape import Shape, corners

_Point = tuple[float, float]


def convex_pieces(shape: Shape) -> list[Array]:
    """Convex polygons (V, 2), anticlockwise, that tile the shape exactly.

    It is triangulated, and each diagonal whose ends stay convex without it is removed, the
    longest first (Hertel and Mehlhorn). That gives at most four times the fewest pieces.
    """
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(shape.geometry))
    following: dict[tuple[_Point, _Point], _Point] = {}  # the vertex after each directed edge
    preceding: dict[tuple[_Point, _Point], _Point] = {}
    for ring in shapely.get_coordinates(triangles).reshape(-1, 4, 2).tolist():
        p, q, r, _ = ((x, y) for x, y in ring)
        for a, b, c in ((p, q, r), (q, r, p), (r, p, q)):
            following[a, b] = preceding[a, b] = c

    diagonals = [(a, b) for a, b in following if a < b and (b, a) in following]
    for a, b in sorted(diagonals, key=lambda edge: -np.hypot(*np.subtract(*edge))):
        joints = [(preceding[a, b], a, following[b, a]), (preceding[b, a], b, following[a, b])]
        edges = np.diff(joints, axis=1)
        if np.all(cross(edges[:, 0], edges[:, 1]) >= -1e-18):
            for before, at, after in joints:
                following[before, at], preceding[at, after] = after, before
            del following[a, b], following[b, a]

    pieces = []
    while following:
        edge, points = next(iter(following)), []
        while edge in following:
            points.append(edge[0])
            edge = edge[1], following.pop(edge)
        pieces.append(corners(points))
    return [piece for piece in pieces if len(piece) >= 3]
