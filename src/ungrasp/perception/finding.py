"""Outlines, heights and poses of parts that have no model."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.perception.clusters import clusters
from ungrasp.perception.doubts import doubt, doubt_of_relief
from ungrasp.perception.found import Found
from ungrasp.perception.polishing import polish
from ungrasp.perception.survey import Survey
from ungrasp.perception.view import View, require_view
from ungrasp.world.arrays import Array
from ungrasp.world.errors import keyed
from ungrasp.world.values import Number

_MARGIN = 0.025
"""Metres of table to survey round a part."""
_NARROWEST = 2.0
"""Cells. Nothing that is thinner than twice this all over is a part."""


def find_parts(
    view: View, *, max_height: float | str = 0.35, min_size: float | str = 0.01
) -> list[Found]:
    """All that stands on the table, but for the scene's obstacles; the largest first.

    Parts that touch are found as one, unless a mask tells them apart.

    Args:
        max_height: What is higher, such as the arm, is not looked at.
        min_size: What is smaller across is passed over.
    """
    require_view(view)
    with keyed("max_height", max_height):
        ceiling = Number("m", 1e-3, 3)(max_height)
    with keyed("min_size", min_size):
        least = Number("m", 0, 3)(min_size)
    ceiling = 2 * view.height if view.height else min(ceiling, 0.95 * view.eye[2])
    found: list[Found] = []
    for rays in clusters(view, view.lowest, ceiling):
        for part in _parts(view, rays, ceiling):
            area, shape = part.shape.area, part.footprint
            again = any(shape.intersection(each.footprint).area > area / 2 for each in found)
            if part.shape.size >= least and not again:
                found.append(part)
    return sorted(found, key=lambda each: -each.shape.area)


def _parts(view: View, rays: NDArray[np.intp], ceiling: float) -> Iterator[Found]:
    """Those of one cluster: two, if a narrow gap shows on a closer look."""
    z, places = view.z[rays], view.at(rays, view.z[rays])
    low, high = places.min(axis=1) - _MARGIN, places.max(axis=1) + _MARGIN
    height = top = view.height or float(np.percentile(z, 98, method="lower"))
    for _ in range(0 if view.height else 4):
        height = float(
            np.percentile(z[np.abs(z - height) <= view.slab(height)], 50, method="lower")
        )
    survey = Survey(view, low, high, height, flat=True)
    pieces, flat = _pieces(survey, survey.footprint(), places), True
    if not view.height and not _explains(view, pieces, places, survey.cell):
        survey, flat = Survey(view, low, high, top, flat=False), False
        height, pieces = top, _pieces(survey, _with_shadows(survey), places)
    for piece in pieces:
        if _floats(view, piece):
            continue
        unsure = "" if flat else doubt_of_relief(view, survey, piece, places, z, ceiling)
        unsure = doubt(view, survey, piece, height, flat) or unsure
        yield Found.of(polish(piece, survey.cell), height, flat, survey.cell, unsure)


def _pieces(survey: Survey, footprint: shapely.Geometry, places: Array) -> list[shapely.Polygon]:
    """The polygons that are of this cluster, and not of a neighbour."""
    sample, dense = places[:, :: 1 + places.shape[1] // 2000], survey.cell**-2
    return [
        each
        for each in shapely.get_parts(footprint)
        if not each.buffer(-_NARROWEST * survey.cell, quad_segs=1).is_empty
        and shapely.contains_xy(each, *sample).mean() * places.shape[1] > 0.2 * each.area * dense
    ]


def _explains(view: View, pieces: list[shapely.Polygon], places: Array, cell: float) -> bool:
    """Whether the cluster's points all lie on flat tops, or on the walls under their edges."""
    near = shapely.union_all(pieces).buffer(2 * cell + 2 * view.noise, quad_segs=2)
    shapely.prepare(near)
    return bool(np.mean(shapely.contains_xy(near, *places)) > 0.985)


def _with_shadows(survey: Survey) -> shapely.Geometry:
    """A high portion hides some of a low one. What is unseen within the hull may be solid."""
    hulls = shapely.convex_hull(shapely.get_parts(survey.footprint()))
    for hull in shapely.get_parts(shapely.union_all(hulls)):
        survey.fill_unseen(hull)
    return survey.footprint()


def _floats(view: View, piece: shapely.Polygon) -> bool:
    """Whether the table shows under it, as under an arm."""
    low, high = np.reshape(piece.bounds, (2, 2))
    rays = view.through(low, high, 0.0)
    under = rays[shapely.contains_xy(piece, *view.at(rays, 0.0))]
    return view.has_eye and len(under) > 0 and bool(np.mean(view.z[under] < view.lowest) > 0.5)
