"""Why an outline that was traced may not be that of one whole part."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from ungrasp.perception.clusters import loose
from ungrasp.perception.inputs import Singles
from ungrasp.perception.survey import Survey
from ungrasp.perception.view import View
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading

_ARM = "Move the arm out of view"
_UNSEEN = 4
"""Cells. A narrower gap is lost in any view; and one that the tip cannot enter does no harm."""


def doubt(view: View, survey: Survey, piece: shapely.Polygon, height: float, flat: bool) -> str:
    """In words, or empty."""
    cell = survey.cell
    if np.sum(survey.hidden_at(_ring(piece, 1.5, cell)) > 0.25) > 4:
        return f"it runs out of the image, or behind something higher. {_ARM}"
    if not view.on_table(_ring(piece, 3, cell).T).all():
        return "it reaches table.bounds, beyond which nothing is looked at"
    near = (each.shape.geometry.distance(piece) < 3 * cell for each in view.cell.obstacles)
    if not view.masked and any(near):
        return "it touches an obstacle, and may be one with it. Give a mask"
    if view.height and (unsure := _doubt_of_mask(view, piece, height, cell)):
        return unsure
    if not (flat and view.has_eye):
        return ""
    if np.mean(survey.solid_at(ring := _ring(piece, 6, cell)) + survey.free_at(ring) < 0.3) > 0.15:
        return "the camera has no readings beside it, so it may go on there"
    if not view.masked and _hides_something(view, piece, height, cell):
        return "something lower is close behind it, and may be one with it. Give a mask"
    return ""


def doubt_of_relief(
    view: View, survey: Survey, piece: shapely.Polygon, places: Array, z: Singles, ceiling: float
) -> str:
    """For a top that is not flat, whose points are at `places` (2, N) and heights `z`."""
    if np.percentile(z, 99.8) > ceiling - 0.02:
        return f"it rises to max_height, as an arm would. {_ARM}"
    if view.has_eye and np.diff(np.percentile(z, np.arange(1, 100))).max() > 0.06:
        return f"something hangs over it. {_ARM}"
    cell, tree = survey.cell, KDTree(places.T)
    if not len(rim := _ring(piece, -2, cell)) or not len(inner := _ring(piece, -8, cell)):
        return ""
    inner = inner[KDTree(inner).query(rim)[1]]
    outward = (rim - inner) / np.linalg.norm(rim - inner, axis=1, keepdims=True)
    edge, within = (np.median(z[tree.query(each, 9)[1]], axis=1) for each in (rim, inner))
    unseen = survey.free_at(rim + 6 * cell * outward) < 0.5
    if np.mean(unseen & (within - edge > 2 * cell)) > 0.08:
        return "its top curves away out of sight. Look from straight above, or give a mesh"
    return ""


def _ring(piece: shapely.Polygon, cells: float, cell: float) -> Array:
    """Close points (N, 2), so many cells outside the outer edge."""
    grown = shapely.Polygon(piece.exterior).buffer(cells * cell, quad_segs=4)
    return np.asarray(shapely.get_coordinates(grown.segmentize(cell)))


def _doubt_of_mask(view: View, piece: shapely.Polygon, height: float, cell: float) -> str:
    """A mask closes every gap that is shorter, along the line of sight, than a wall's image."""
    away = np.array(piece.centroid.coords[0]) - view.eye[:2]
    blind = float(np.hypot(*away) * height / (view.eye[2] - height))
    if blind < max(_UNSEEN * cell, 2 * view.cell.pusher.radius):
        return ""
    if not view.plain:
        return (
            f"from there, a mask cannot show a notch or a hole under {blind * 1000:.0f} mm wide."
            " Give the depth too, look from straight above, or say that it has none: plain=True"
        )
    if _has_gap(piece, np.arctan2(away[1], away[0]), 1.6 * blind + 3 * cell, cell):
        return "its own wall hides an inside corner. Turn the part, or give the depth too"
    return ""


def _has_gap(piece: shapely.Polygon, bearing: float, longest: float, cell: float) -> bool:
    """Whether lines at that bearing leave the outline, and come back to it within `longest`."""
    reach = piece.length / 2
    aside = np.outer(np.arange(-reach, reach, cell / 2), heading(bearing + np.pi / 2))
    along = np.outer((-reach, reach), heading(bearing)) + piece.centroid.coords[0]
    lines = shapely.linestrings(aside[:, None] + along)
    gaps = shapely.get_parts(shapely.intersection(lines, piece.convex_hull - piece))
    gaps = gaps[~shapely.is_empty(gaps) & (shapely.length(gaps) < longest)]
    ends = (shapely.distance(shapely.get_point(gaps, end), piece) < cell / 100 for end in (0, -1))
    deep = shapely.distance(shapely.centroid(gaps), piece) > cell
    return bool(np.sum(np.logical_and(*ends) & deep) > 1)


def _hides_something(view: View, piece: shapely.Polygon, height: float, cell: float) -> bool:
    """Whether rays that just clear its top end on anything but the table. The join is unseen."""
    close, own = piece.buffer(6 * cell), piece.buffer(3 * cell + 3 * view.noise)
    low, high = np.reshape(close.bounds, (2, 2))
    rays = view.through(low, high, height)
    rays = rays[(view.z[rays] > view.lowest) & (view.z[rays] < height - view.slab(height))]
    rays = rays[shapely.contains_xy(close - piece.buffer(2.5 * cell), *view.at(rays, height))]
    return bool(np.sum(~shapely.contains_xy(own, *loose(view, rays)[1])) > 20)
