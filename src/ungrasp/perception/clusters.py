"""Sorting the points that stand above the table into separate things."""

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from ungrasp.perception.survey import spacing
from ungrasp.perception.view import View
from ungrasp.world.arrays import Array

_MOST_CELLS = 1500


def clusters(view: View, low: float, high: float, gap: float = 0.0) -> list[NDArray[np.intp]]:
    """The rays of each group of points between two heights, the largest first.

    Stray points, and those on obstacles or beyond the table's bounds, are in none.

    Args:
        gap: Groups that are no further apart than this are one.
    """
    rays, places = loose(view, np.flatnonzero((view.z > low) & (view.z < high)))
    if len(rays) < 16:
        return []
    cell = max(2 * _spacing_near(view, places), np.ptp(places, axis=1).max() / _MOST_CELLS)
    cells = ((places - places.min(axis=1, keepdims=True)) / cell).astype(np.intp)
    index = np.ravel_multi_index(cells, shape := tuple(cells.max(axis=1) + 1))
    counts = np.bincount(index, minlength=shape[0] * shape[1]).reshape(shape)
    # A surface puts four points in a cell. Those that trail from an edge are far fewer.
    dense = (counts > 0) & (ndimage.uniform_filter(counts.clip(0, 5).astype("f4"), 3) > 1.5)
    joined = ndimage.maximum_filter(dense, 1 + int(gap / cell))
    labels = (ndimage.label(joined, np.ones((3, 3)))[0] * dense).ravel()[index]
    groups = ndimage.value_indices(labels, ignore_value=0).values()
    return sorted((rays[each] for (each,) in groups if len(each) >= 16), key=len, reverse=True)


def loose(view: View, rays: NDArray[np.intp]) -> tuple[NDArray[np.intp], Array]:
    """Those of some rays that end over the table and on no obstacle; and where (2, N) they end."""
    places = view.at(rays, view.z[rays])
    kept = view.on_table(places)
    for obstacle in () if view.masked else view.cell.obstacles:
        shapely.prepare(grown := obstacle.shape.geometry.buffer(0.002 + 3 * view.noise))
        under = np.flatnonzero(view.z[rays] < obstacle.height + view.lowest)
        kept[under[shapely.contains_xy(grown, *places[:, under])]] = False
    return rays[kept], places[:, kept]


def _spacing_near(view: View, places: Array) -> float:
    """That of all the rays about the middle of some places."""
    middle = places[:, np.abs(places - np.median(places, axis=1)[:, None]).sum(axis=0).argmin()]
    for reach in (0.04, 0.15, 1.0):
        if len(rays := view.through(middle - reach, middle + reach, 0.0)) > 400:
            break
    return spacing(view.at(rays, 0.0))
