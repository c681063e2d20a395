"""Exact integrals over a region, from its directed edges (E, 2, 2), material on the left.

The region is the signed sum of the triangles that join the origin to each edge, so it may be
concave, holed or in several pieces. A `plane` (a, bx, by) is the function a + b · x.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross


def edges_of(rings: Iterable[Array]) -> Array:
    return np.concatenate([np.stack([r, np.roll(r, -1, axis=0)], axis=1) for r in rings])


def clip(edges: Array, plane: Array) -> Array:
    """The edges of that part of the region where `plane` is positive."""
    level = plane[0] + edges @ plane[1:]
    inside = level > 0
    if inside.all():
        return edges
    crosses = inside[:, 0] != inside[:, 1]
    cut, leaves = edges[crosses], inside[crosses, :1]
    before, after = level[crosses].T
    meets = cut[:, 0] + (before / (before - after))[:, None] * (cut[:, 1] - cut[:, 0])
    # Joining every loose end to one point of the line closes the region, in whatever order.
    hub = np.broadcast_to(-plane[0] * plane[1:] / (plane[1:] @ plane[1:]), meets.shape)
    start, end = np.where(leaves, cut[:, 0], hub), np.where(leaves, hub, cut[:, 1])
    halves = np.stack([start, meets], axis=1), np.stack([meets, end], axis=1)
    return np.concatenate([edges[inside.all(axis=1)], *halves])


_gauss = cache(np.polynomial.legendre.leggauss)


def cubature(edges: Array, order: int) -> tuple[Array, Array]:
    """Points (N, 2) and signed areas (N,) that integrate polynomials of degree 2 order − 2."""
    nodes, weights = _gauss(order)
    nodes, weights = (nodes + 1) / 2, weights / 2
    start, end = edges[:, 0], edges[:, 1]
    rim = start + nodes[:, None, None] * (end - start)
    points = nodes[:, None, None, None] * rim
    areas = np.outer(nodes * weights, weights)[..., None] * cross(start, end)
    return points.reshape(-1, 2), areas.ravel()


def distance_integrals(edges: Array, plane: Array, about: Array) -> tuple[Array, Array]:
    """∫ p |r| dA (N,) and ∫ p r / |r| dA (N, 2), for p = `plane` and r = x − `about` (N, 2).

    A term of degree k in r integrates over an edge's triangle to h / (k + 2) times its integral
    along the edge, whose line passes at the distance h. Along it, r = h n + t e.
    """
    step = edges[:, 1] - edges[:, 0]
    length = np.hypot(*step.T)
    along = step / np.where(length > 0, length, 1)[:, None]
    out = along[:, ::-1] * (1, -1)
    h = np.sum(edges[:, 0] * out, axis=1) - about @ out.T
    t0 = np.sum(edges[:, 0] * along, axis=1) - about @ along.T
    t1 = t0 + length
    r0, r1 = np.hypot(h, t0), np.hypot(h, t1)
    # Every use of the logarithm is multiplied by h, so any finite value serves where h is 0.
    gap = np.maximum(np.abs(h), 1e-100)
    inverse = np.arcsinh(t1 / gap) - np.arcsinh(t0 / gap)  # ∫ dt / r
    t_inverse = r1 - r0  # ∫ t dt / r
    plain = (t1 * r1 - t0 * r0 + h * h * inverse) / 2  # ∫ r dt
    t_plain = (r1 * r1 * r1 - r0 * r0 * r0) / 3  # ∫ t r dt
    tt_inverse = plain - h * h * inverse  # ∫ t² dt / r

    level = (plane[0] + about @ plane[1:])[:, None]
    rise, run = h * (out @ plane[1:]), along @ plane[1:]
    distance = h * (level * plain / 3 + (rise * plain + run * t_plain) / 4)
    outward = h * h * (level * inverse / 2 + (rise * inverse + run * t_inverse) / 3)
    onward = h * (level * t_inverse / 2 + (rise * t_inverse + run * tt_inverse) / 3)
    return distance.sum(axis=1), outward @ out + onward @ along
