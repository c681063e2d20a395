"""Where a blade or two fingertips can lie against a part, so as to push on a given line."""

import numpy as np
import shapely

from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.shape import Shape

_FLUSH = 3e-4
"""Metres within which the outline counts as touching."""
_CORNER = 0.004
"""Metres from a fingertip's contact to the nearest corner."""
_SHIFTS = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7]) / 7.5
_ONE_FINGER = 0.003
"""The room of a push with one finger, which is chosen only if two will not fit."""


def compose(poses: Array, seat: Array) -> Array:
    """The poses (..., 3) of a tool that keeps the pose `seat` in the frame of a part at `poses`."""
    angles = poses[..., 2:] + seat[..., 2:]
    return np.concatenate([to_table(poses, seat[..., :2]), angles], axis=-1)


def backed(tools: Array, by: float) -> Array:
    """Tools' poses (..., 3), each drawn back along the way that it faces."""
    return compose(tools, np.array([-by, 0.0, 0.0]))


def find_seats(
    pusher: Pusher, section: Shape, points: Array, normals: Array
) -> tuple[Array, Array]:
    """Seats for forces along `normals` at `points` (N, 2) of the section's hull.

    Returns:
        The tool's poses (N, S, 3) in the part's frame, and how far (N, S) each force can shift
        before one of the two contacts lets go. That is 0 for a seat that cannot be used.
    """
    if pusher.tool.kind == "blade":
        return _blade(pusher, section, points, normals)
    return _fingers(pusher, section, points, normals)


def _blade(pusher: Pusher, section: Shape, points: Array, normals: Array) -> tuple[Array, Array]:
    half, sideways = pusher.tool.width / 2, normals[:, ::-1] * (-1, 1)
    stride = max(section.geometry.length / 600, 5e-4)
    outline = shapely.get_coordinates(shapely.segmentize(section.geometry.simplify(2e-5), stride))
    depths = normals @ outline.T - np.sum(normals * points, axis=1, keepdims=True)
    across = sideways @ outline.T - np.sum(sideways * points, axis=1, keepdims=True)
    shifts, rooms = half * _SHIFTS, []
    for shift in shifts:
        flush = (depths < _FLUSH) & (np.abs(across - shift) <= half)
        ends = (np.where(flush, sense * across, 0.0).max(axis=1) for sense in (1, -1))
        rooms.append(np.minimum(*ends))
    places = points - normals * pusher.tool.thickness / 2
    places = places[:, None] + shifts[:, None] * sideways[:, None]
    return _poses(places, normals[:, None]), np.column_stack(rooms)


def _fingers(pusher: Pusher, section: Shape, points: Array, normals: Array) -> tuple[Array, Array]:
    """Both tips lie on the line that a round tip's centre would take round the hull."""
    radius, half = pusher.radius, pusher.tool.spacing / 2
    outline = section.geometry.simplify(2e-5)
    track = shapely.orient_polygons(outline.convex_hull.buffer(radius, quad_segs=16)).exterior
    corners = shapely.get_coordinates(track)
    marks = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))

    def at(way: Array) -> Array:
        return np.stack([np.interp(way % marks[-1], marks, each) for each in corners.T], axis=-1)

    alone = points - radius * normals
    middles = shapely.line_locate_point(track, shapely.points(alone))[:, None] + half * _SHIFTS
    spans = np.full_like(middles, half)
    for _ in range(4):
        chords = np.linalg.norm(at(middles + spans) - at(middles - spans), axis=-1)
        spans = np.minimum(spans * 2 * half / np.maximum(chords, 1e-9), 1.3 * half)
    line = at(middles + spans) - at(middles - spans)
    facing = rotate(line / (2 * half), np.pi / 2)
    fits = np.abs(np.linalg.norm(line, axis=-1) - 2 * half) < _FLUSH
    fits &= np.sum(facing * normals[:, None], axis=-1) > 0.97
    zone = outline.buffer(radius + _FLUSH)
    for sense in (1, -1):
        tip = middles + sense * spans
        before, here, after = (at(tip + step) for step in (-_CORNER, 0.0, _CORNER))
        fits &= np.sum((after - here) * (here - before), axis=-1) > 0.96 * _CORNER**2
        for place in (before, here, after):
            fits &= shapely.contains_xy(zone, place[..., 0], place[..., 1])
    pairs = _poses((at(middles + spans) + at(middles - spans)) / 2, facing)
    # One finger pushes alone if the other stands back, at 30° to the face.
    turned = [rotate(normals, sense * np.pi / 6) for sense in (1, -1)]
    singles = [
        _poses(alone + rotate(each, sense * np.pi / 2) * half, each)
        for sense, each in zip((1, -1), turned, strict=True)
    ]
    lone = _ONE_FINGER * shapely.contains_xy(zone, *alone.T)
    rooms = np.column_stack([fits * half * (1 - np.abs(_SHIFTS)), lone, lone])
    return np.concatenate([pairs, np.stack(singles, axis=1)], axis=1), rooms


def _poses(places: Array, facing: Array) -> Array:
    angles = np.broadcast_to(np.arctan2(facing[..., 1], facing[..., 0]), places.shape[:-1])
    return np.concatenate([places, angles[..., None]], axis=-1)
