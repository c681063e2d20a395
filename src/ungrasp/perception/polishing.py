"""Turning a traced contour into an outline that can be pushed: straight faces and true corners."""

import numpy as np
import shapely
from scipy import ndimage

from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross

_PER_CELL = 2
"""The samples along a ring. All other lengths here are in cells, the spacing of the points."""
_CHORD, _CORNER = 4, np.radians(32)
"""A corner turns by this much between chords of this length."""
_ROUNDED, _STRAIGHT, _SMOOTHING = 2, 0.45, 4.0


def polish(polygon: shapely.Polygon, cell: float) -> shapely.Polygon:
    """A face's direction decides where a push goes, so a pixel's steps must not be left on it."""
    rings = [_polished(np.array(each.coords) / cell) * cell for each in shapely.get_rings(polygon)]
    fair = shapely.Polygon(rings[0], rings[1:])
    if not fair.is_valid or shapely.hausdorff_distance(fair.boundary, polygon.boundary) > 5 * cell:
        return polygon.simplify(cell / 2)
    return fair.simplify(cell / 20)


def _polished(ring: Array) -> Array:
    along = np.append(0, np.cumsum(np.hypot(*np.diff(ring, axis=0).T)))
    if along[-1] < 5 * _CHORD:
        return ring
    even = np.linspace(0, along[-1], int(along[-1] * _PER_CELL), endpoint=False)
    points = np.column_stack([np.interp(even, along, each) for each in ring.T])
    reach = _CHORD * _PER_CELL
    calm = ndimage.gaussian_filter1d(points, _PER_CELL, axis=0, mode="wrap")
    into, out = calm - np.roll(calm, reach, axis=0), np.roll(calm, -reach, axis=0) - calm
    turns = np.arctan2(cross(into, out), np.sum(into * out, axis=1))
    peaks = [t == ndimage.maximum_filter1d(t, reach + 1, mode="wrap") for t in (turns, -turns)]
    corners = np.flatnonzero((peaks[0] & (turns > _CORNER)) | (peaks[1] & (turns < -_CORNER)))
    if not len(corners) or np.abs(turns).min() > _CORNER / 2:  # smooth, or small and round
        return _smoothed(points, min(_SMOOTHING, along[-1] / 16), "wrap")
    ends, trim = np.append(corners[1:], corners[0] + len(points)), _ROUNDED * _PER_CELL
    spans = []
    for start, end in zip(corners, ends, strict=True):
        cut = min(trim, (end - start) // 4)
        spans.append(_fair(points[np.arange(start + cut, end - cut + 1) % len(points)]))
    result = []
    for index, (before, span) in enumerate(zip([spans[-1], *spans[:-1]], spans, strict=True)):
        result += [_corner(before, span, points[corners[index]]), span[1:-1]]
    return np.concatenate(result)


def _fair(span: Array) -> Array:
    """A span between corners: its best line's two ends, or else a smooth curve."""
    middle = span.mean(axis=0)
    along, across = np.linalg.eigh((span - middle).T @ (span - middle))[1].T[::-1]
    offsets = ndimage.gaussian_filter1d((span - middle) @ across, _SMOOTHING * _PER_CELL)
    if np.sqrt(np.mean(offsets**2)) < _STRAIGHT * 0.7 and np.abs(offsets).max() < 2 * _STRAIGHT:
        return np.asarray(middle + np.outer((span[[0, -1]] - middle) @ along, along))
    pad = min(int(8 * _SMOOTHING * _PER_CELL), len(span) - 1)
    longer = np.pad(span, ((pad, pad), (0, 0)), "reflect", reflect_type="odd")
    return _smoothed(longer, _SMOOTHING, "nearest")[pad:-pad]


def _smoothed(points: Array, width: float, mode: str) -> Array:
    """Smoothing shrinks a curve, so what it took off is smoothed and put back."""
    once = ndimage.gaussian_filter1d(points, width * _PER_CELL, axis=0, mode=mode)
    back = ndimage.gaussian_filter1d(points - once, width * _PER_CELL, axis=0, mode=mode)
    return np.asarray(once + back)


def _corner(before: Array, after: Array, traced: Array) -> Array:
    """(1, 2) where two spans would meet, if that is near the traced corner; or else their ends."""
    into, out = before[-1] - before[-2], after[1] - after[0]
    if abs(turn := float(cross(into, out))) > 1e-9:
        meeting = before[-1] + into * cross(after[0] - before[-1], out) / turn
        if np.hypot(*(meeting - traced)) < 4:
            return np.asarray(meeting[None])
    return np.array([before[-1], after[0]])
