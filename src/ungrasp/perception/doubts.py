"""Why an outline that was traced may not be that of one whole part."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from ungrasp.perception.clusters import loose
from ungrasp.perception.inputs import Singles
from ungrasp.perception.survey import Survey
from ungrasp.perception.view import View
from ungrasp.world.arrays import Array

_ARM = "Move the arm out of view"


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


def _hides_something(view: View, piece: shapely.Polygon, height: float, cell: float) -> bool:
    """Whether rays that just clear its top end on anything but the table. The join is unseen."""
    close, own = piece.buffer(6 * cell), piece.buffer(3 * cell + 3 * view.noise)
    low, high = np.reshape(close.bounds, (2, 2))
    rays = view.through(low, high, height)
    rays = rays[(view.z[rays] > view.lowest) & (view.z[rays] < height - view.slab(height))]
    rays = rays[shapely.contains_xy(close - piece.buffer(2.5 * cell), *view.at(rays, height))]
    return bool(np.sum(~shapely.contains_xy(own, *loose(view, rays)[1])) > 20)
