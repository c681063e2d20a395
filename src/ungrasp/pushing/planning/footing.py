"""Pushing a part under footings: the models that `kernels.footing.layout` describes."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ungrasp.kernels.footing.layout import EDGE, FIRM, FRICTION, PAD, SOFTNESS, TOUCH, WIDTH
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.layout import CURVATURES, HEADINGS
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

if TYPE_CHECKING:
    from ungrasp.kernels.footing.entries import Entries

_HEADINGS, _CURVATURES = (
    grid.ravel()
    for grid in np.meshgrid(
        np.linspace(-np.pi, np.pi, HEADINGS), np.linspace(-1, 1, CURVATURES), indexing="ij"
    )
)
_SPEEDS = 1.001 - np.abs(_CURVATURES)
_WAYS = np.stack([np.cos(_HEADINGS), np.sin(_HEADINGS)])
_TWISTS = np.vstack([_SPEEDS * _WAYS, _CURVATURES]).astype(np.float32)
"""(3, N) One for each entry of `World.lines`, with its turn multiplied by c."""


@cache
def footing_kernel() -> "Entries":
    from ungrasp.kernels.footing.entries import entries

    return entries


class Rim:
    """A part's outline, as a round tip meets it. Paths are in the frame of the poses."""

    def __init__(self, section: Shape, radius: float) -> None:
        grown = shapely.simplify(section.geometry, 2e-5).buffer(radius, quad_segs=6)
        rings = Shape(shapely.simplify(grown, 2e-5)).rings
        self._edges = edges = np.zeros(sum(map(len, rings)), EDGE)
        loops = np.split(np.arange(len(edges)), np.cumsum([len(ring) for ring in rings])[:-1])
        for name, by in (("previous", 1), ("next", -1)):
            edges[name] = np.concatenate([np.roll(loop, by) for loop in loops])
        points = np.concatenate(rings)
        sides = points[edges["next"]] - points
        edges["length"] = np.hypot(*sides.T)
        (edges["x"], edges["y"]), (edges["tx"], edges["ty"]) = points.T, sides.T / edges["length"]
        tightest = min(edges["length"][loop].sum() for loop in loops) / (2 * np.pi)  # as of a hole
        self._sizes = float(radius), min(0.2 * section.equal_area_radius, max(0.3 * tightest, 5e-4))

    def around(self, shares: Array) -> tuple[Array, Array]:
        """Where a touching tip is (N, 2), and the normals, at those shares of the way round."""
        ends = np.cumsum(self._edges["length"])
        edges = self._edges[at := np.searchsorted(ends, shares * ends[-1])]
        along = edges["length"] - ends[at] + shares * ends[-1]
        tips = edges["x"] + along * edges["tx"], edges["y"] + along * edges["ty"]
        return np.column_stack(tips), np.column_stack([-edges["ty"], edges["tx"]])

    def roll(self, footings: Array, starts: Array, paths: Array) -> Array:
        """(P, M, K, 3) The poses along paths (P, K, 2) that start by one face, for M footings."""
        poses = np.empty((len(paths), len(footings), paths.shape[1], 3))
        footing_kernel().roll(self._edges, self._sizes, footings, starts, paths, poses)
        return poses

    def retrace(self, path: Array, course: Array) -> Records:
        """A `TOUCH` for each leg of a path (K, 2), along which the part had the poses (K, 3)."""
        touches = np.zeros(len(path) - 1, TOUCH)
        footing_kernel().retrace(self._edges, self._sizes[0], path, course, touches)
        return touches


def rim_of(scene: Scene, part: Object, height: float) -> Rim:
    """With the outline and the tip as a fit found them. The scene keeps it for the next task."""
    kept: dict[tuple[str, float], Rim] = scene.memo.setdefault(Rim, {})
    if (part.name, height) not in kept:
        section, radius = part.section(height), scene.pusher.radius
        if fit := scene.fit(part):
            (*shift, turn), radius = fit.physics.outline, fit.physics.radius
            moved = section.centroid + shift - rotate(section.centroid, turn)
            section = Shape(section.placed((*moved, turn)))
        kept[part.name, height] = Rim(section, radius)
    return kept[part.name, height]


def as_footings(models: Array, softness: float) -> Array:
    """Footings for ellipsoids (N, 4), as `variation.draw_models` gives them."""
    footings = np.full((len(models), WIDTH), 1 / 3)
    footings[:, 0:PAD:3], footings[:, 1:PAD:3] = models[:, :1], models[:, 1:2]
    footings[:, [PAD, FRICTION]], footings[:, SOFTNESS] = models[:, 2:], max(softness, FIRM)
    return footings


def as_ellipsoids(footings: Array) -> Array:
    """(N, 4) The ellipsoids that take the same force to slide, and the same moment to spin."""
    feet, shares = footings[:, 0:PAD:3] + 1j * footings[:, 1:PAD:3], footings[:, 2:PAD:3]
    centres = np.sum(shares * feet, axis=1, keepdims=True)
    lengths = np.sum(shares * np.hypot(np.abs(feet - centres), footings[:, PAD, None]), axis=1)
    return np.column_stack([centres.view(float), lengths, footings[:, FRICTION]])


def force_lines(footings: Array, centre: Array, length: float) -> Array:
    """The mean limit surface of some footings, as `kernels.planning.layout.World.lines`."""
    twists, sums = _TWISTS.copy(), np.zeros_like(_TWISTS)
    twists[2] /= length
    footing_kernel().mean_wrenches(footings, centre[0], centre[1], twists, sums)
    (fx, fy, moments), (c, s) = sums, _WAYS
    along, across = c * fx + s * fy, c * fy - s * fx
    arms = moments / (np.sqrt(fx * fx + fy * fy) + 1e-9)
    return np.column_stack([np.arctan2(across, along), arms]).reshape(HEADINGS, CURVATURES, 2)
