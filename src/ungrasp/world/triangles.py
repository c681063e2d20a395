"""The topology of a triangle soup: which triangles join, which way they face, and its bodies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import InvalidInput


class Skin(NamedTuple):
    """Triangles that share their vertices, and face outward if they enclose anything."""

    vertices: Array
    faces: Indices
    closed: bool
    pieces: int
    """Patches that are joined edge to edge. Several may overlap, or lie inside each other."""


def weld(points: Array) -> tuple[Array, Indices]:
    """The points that differ by over a millionth of their span, and where each went."""
    offsets = points - [column.min() for column in points.T]
    cells = np.rint(offsets * (2**20 / (offsets.max() or 1.0)))
    keys = cells.astype(np.int64) @ 2 ** (21 * np.arange(points.shape[1], dtype=np.int64))
    _, first, went = np.unique(keys, return_index=True, return_inverse=True)
    return points[first], went


def edges_of(faces: Indices) -> Indices:
    """Directed edges (3 F, 2), three to a face."""
    return faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def unmatched(edges: Indices) -> tuple[Indices, Indices]:
    """What is left once opposite edges cancel: edges (E, 2), and signed counts (E,)."""
    keys, which = np.unique(_keys(edges), return_inverse=True)
    counts = np.bincount(which, np.sign(edges[:, 1] - edges[:, 0])).astype(np.int64)
    return np.stack(np.divmod(keys[counts != 0], 2**31), axis=1), counts[counts != 0]


def cones(vertices: Array, faces: Indices) -> tuple[Array, Array]:
    """Signed volume (F,) and centroid (F, 3) of the tetrahedron from one apex to each face."""
    apex = vertices.mean(axis=0)
    a, b, c = (vertices - apex)[faces.T]
    return np.einsum("ij,ij->i", a, np.cross(b, c)) / 6, apex + (a + b + c) / 4


def mend(vertices: Array, faces: Indices) -> Skin:
    """Join the triangles at their corners, drop the collapsed ones and turn the flipped ones."""
    vertices, went = weld(vertices)
    faces = went[faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    if len(faces) < 4:
        raise InvalidInput("encloses no volume. It must be a solid")
    piece, flipped, whole = _pieces(faces)
    faces = np.where(flipped[:, None], faces[:, ::-1], faces)
    closed = not len(unmatched(edges_of(faces))[0])
    if closed:
        inside_out = _inside_out(vertices, faces, piece, whole)
        faces = np.where(inside_out[piece, None], faces[:, ::-1], faces)
    return Skin(vertices, faces, closed, len(whole))


def _keys(edges: Indices) -> Indices:
    keys: Indices = np.minimum(*edges.T) * 2**31 + np.maximum(*edges.T)
    return keys


def _pieces(faces: Indices) -> tuple[Indices, NDArray[np.bool_], NDArray[np.bool_]]:
    """Each face's piece; whether it faces against most of that; whether each piece is closed."""
    edges = edges_of(faces)
    keys = _keys(edges)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    pairs = starts[:-1][np.diff(starts) == 2]  # Where more faces meet, the neighbour is unclear.
    one, other = order[pairs], order[pairs + 1]
    # Face f has the sides 2 f and 2 f + 1. Neighbours that agree cross their edge in opposite ways.
    a, b = 2 * (one // 3), 2 * (other // 3) + (edges[one, 0] == edges[other, 0])
    front, back = _components(2 * len(faces), np.r_[a, a ^ 1], np.r_[b, b ^ 1]).reshape(-1, 2).T
    _, piece = np.unique(np.minimum(front, back), return_inverse=True)
    sizes = np.bincount(piece)
    flipped = (front > back) != (2 * np.bincount(piece, front > back) > sizes)[piece]
    return piece, flipped, 2 * np.bincount(piece[one // 3], minlength=len(sizes)) == 3 * sizes


def _components(count: int, a: Indices, b: Indices) -> Indices:
    """For each node of the graph with the links a-b, the least node that it is connected to."""
    label = np.arange(count)
    while len(a):
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(label, label[label]):
            label = label[label]
        apart = label[a] != label[b]
        a, b = label[a[apart]], label[b[apart]]
    return label


def _inside_out(
    vertices: Array, faces: Indices, piece: Indices, whole: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Which pieces to turn. One that faces inward is a cavity if another's box holds it."""
    if (count := int(whole.sum())) > limits.MESH_BODIES:
        raise InvalidInput(f"has {count:,} separate bodies, past {limits.MESH_BODIES:,}")
    volumes = np.bincount(piece, cones(vertices, faces)[0])
    # Pieces that close only together, as where bodies share a face, count as one body.
    body = np.where(whole, np.cumsum(whole), 0)
    volumes = np.bincount(body, volumes)
    low, high = np.full((count + 1, 3), np.inf), np.full((count + 1, 3), -np.inf)
    corners = vertices[faces.T]
    np.minimum.at(low, body[piece], corners.min(axis=0))
    np.maximum.at(high, body[piece], corners.max(axis=0))
    turn = volumes < 0
    for each in np.argsort(-np.abs(volumes)):
        around = np.flatnonzero(((low < low[each]) & (high > high[each])).all(axis=1))
        if len(around):
            turn[each] = turn[around[np.argmax(np.abs(volumes[around]))]]
    return turn[body]
