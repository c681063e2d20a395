"""Where a part can be touched, as the route planner's tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.layout import SITE
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.shape import Shape

_BEND = 0.4
"""Radians. A contact has room for as far as the normal stays within this of its own."""
_WINDOW = 40
_DIRECTIONS = 256
_DETAIL = 1e-4


@dataclass(frozen=True, eq=False)
class Contacts:
    """A part's tables in `kernels.planning.layout.World`, and its figures in `SETUP`.

    Attributes:
        pivot: The point of the part that is the origin here: a disc's centre, or the part's own.
        tips: (N, 2) The tip's centre, standing off from each site.
        ample: The room that the better sites have.
    """

    sites: Records
    lookup: Any
    outline: Array
    support: Array
    figures: dict[str, float]
    pivot: Array
    tips: Array
    ample: float


def find_contacts(part: Object, height: float, radius: float, gap: float) -> Contacts:
    """The sites that a tip of `radius` can come to along their normals, from `gap` away."""
    pivot = np.array(part.shape.circle[:2] if part.shape.circle else (0.0, 0.0))
    section, footprint = (
        shapely.transform(shapely.simplify(each.geometry, _DETAIL / 5), lambda xy: xy - pivot)
        for each in (part.section(height), part.footprint)
    )
    grown = Shape(section.buffer(radius + gap, quad_segs=16))
    spacing = float(np.clip(grown.geometry.length / 512, 2e-4, 0.004))
    spacing = max(spacing, grown.geometry.length / 4000)
    loops = [spaced_evenly(ring, spacing) for ring in grown.rings]
    loops = [loop for loop in loops if len(loop) >= 8]
    tips = np.concatenate(loops)
    lines = shapely.shortest_line(shapely.points(tips), section)
    points = shapely.get_coordinates(lines)[1::2]
    normals = (points - tips) / np.linalg.norm(points - tips, axis=1, keepdims=True)

    sites, counts = np.zeros(len(tips), SITE), [len(loop) for loop in loops]
    (sites["px"], sites["py"]), (sites["nx"], sites["ny"]) = points.T, normals.T
    firsts = np.cumsum(counts) - counts
    sites["first"], sites["count"] = np.repeat(firsts, counts), np.repeat(counts, counts)
    for first, count in zip(firsts, counts, strict=True):
        own = slice(first, first + count)
        sites["room"][own] = contact_room(points[own], normals[own])
    rim, spots = shapely.simplify(grown.geometry.convex_hull, 5e-4).exterior, shapely.points(tips)
    sites["rim"], sites["depth"] = shapely.line_locate_point(rim, spots), rim.distance(spots)

    mid = shapely.get_coordinates(shapely.minimum_bounding_circle(footprint).centroid)[0]
    extent, axes = Shape(footprint).radius_about(mid), heading(_angles(_DIRECTIONS))
    spans = axes @ (Shape(footprint).hull - mid).T
    stride = max(min(0.002, extent / 12), footprint.length / 2000)
    edges = Shape(shapely.segmentize(shapely.simplify(footprint, _DETAIL), stride))
    ample = float(np.quantile(sites["room"], 0.9))
    figures = {
        "mid_x": mid[0],
        "mid_y": mid[1],
        "extent": extent,
        "narrowest": np.ptp(spans, axis=1).min() / 2,
        "spacing": spacing,
        "stride": stride,
        "perimeter": rim.length,
        "radius": radius,
        "gap": gap,
    }
    support = shapely.simplify(shapely.linearrings(part.support_hull - pivot), _DETAIL / 2)
    support = shapely.get_coordinates(support)[:-1]
    lookup = site_lookup(points - mid, normals, sites["room"] / (ample + 1e-9), extent, spacing)
    return Contacts(
        sites, lookup, np.concatenate(edges.rings), support, figures, pivot, tips, ample
    )


def _angles(count: int) -> Array:
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def spaced_evenly(ring: Array, spacing: float) -> Array:
    closed = np.concatenate([ring, ring[:1]])
    along = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1)))
    places = np.linspace(0, along[-1], round(along[-1] / spacing), endpoint=False)
    return np.column_stack([np.interp(places, along, column) for column in closed.T])


def contact_room(points: Array, normals: Array) -> Array:
    """How far each contact can shift, the shorter way. On a sharp corner it is none."""
    count = len(points)
    around = sliding_window_view(np.arange(-_WINDOW, count + _WINDOW) % count, 2 * _WINDOW + 1)
    alike = np.einsum("nwi,ni->nw", normals[around], normals) > np.cos(_BEND)
    ends = []
    for sense in (1, -1):
        steps = np.logical_and.accumulate(alike[:, _WINDOW::sense], axis=1).sum(axis=1) - 1
        ends.append(points[(np.arange(count) + sense * steps) % count])
    return np.asarray(np.linalg.norm(np.array(ends) - points, axis=2).min(axis=0))


def site_lookup(points: Array, normals: Array, room: Array, extent: float, spacing: float) -> Any:
    """Of the sites on each line of force, the one with the most to spare."""
    ways, offsets = heading(_angles(_DIRECTIONS)), int(np.clip(1.6 * extent / spacing, 8, 160))
    facing = ways @ normals.T
    row, site = np.nonzero((facing > 0.5) & (room > 0.02))
    offset = points[site, 0] * ways[row, 1] - points[site, 1] * ways[row, 0]
    column = np.clip(((0.5 + 0.5 * offset / extent) * offsets).astype(int), 0, offsets - 1)
    strain = 50 * (1 - facing[row, site]) + (0.3 / room[site]) ** 2
    best = np.full(_DIRECTIONS * offsets, np.iinfo(np.int64).max)  # whose last 16 bits are -1
    np.minimum.at(best, row * offsets + column, (strain * 1e4).astype(np.int64) << 16 | site)
    return best.astype(np.int16).reshape(_DIRECTIONS, offsets)
