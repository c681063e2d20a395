"""All that is in the way while one object is pushed: of the object, and of the tool."""

from collections.abc import Mapping

import numpy as np
import shapely

from ungrasp.kernels.planning.layout import CELL, CELLS, Field
from ungrasp.mechanics.polygons import edges_of
from ungrasp.pushing.planning.height import MISFIT
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.errors import Declined
from ungrasp.world.limits import COORDINATE
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_DETAIL = 1e-4
_MOST_POINTS = 3000


class Surroundings:
    """Obstacles, the other objects and the end of the tool's reach, for a push at one height.

    Args:
        others: The other objects' poses, by name.
        gap: How far to stay from them, for the camera's error.

    Attributes:
        solid: What the pushed object must not touch.
        leeway: How much of that may only be room for error round other objects.
        barred: Where the tip's centre must not be.
    """

    def __init__(
        self, scene: Scene, height: float, others: Mapping[str, Array], gap: float
    ) -> None:
        things = [(each.shape.geometry, each.height, 0.0) for each in scene.obstacles]
        for name, pose in others.items():
            part = scene.object(name)
            things.append((part.footprint.placed(pose), part.top, gap))
        self.solid = shapely.union_all([grown(shape, 0.5 * spare) for shape, _, spare in things])
        self.leeway = 0.5 * (gap + scene.task.tolerance[0]) if others else 0.0
        barred = [
            grown(shape, radius + 0.75 * spare)
            for shape, top, spare in things
            if (radius := tool_radius(scene.pusher, top - height))
        ]
        if scene.pusher.reach:
            barred.append(outside(scene.pusher.reach.shape.geometry))
        self.barred = shapely.union_all(barred)
        shapely.prepare(self.barred)

    def bars(self, path: Array) -> bool:
        """Whether the tool cannot follow a path (K, 2)."""
        return not self.barred.is_empty and self.barred.intersects(shapely.linestrings(path))


def parking_spot(scene: Scene, poses: Mapping[str, Array] | None = None) -> Array:
    """A place for a tip that cannot lift to start from: clear of all, and by the first object."""
    poses = poses or dict(
        zip((part.name for part in scene.objects), scene.start_poses(), strict=True)
    )
    first = scene.objects[0].footprint.placed(poses[scene.objects[0].name])
    barred = Surroundings(scene, scene.pusher.lowest_contact, poses, 0.02).barred
    width = scene.pusher.footprint.radius_about((0, 0)) - scene.pusher.radius
    free = outside(shapely.union(barred.buffer(width + 0.002), first.convex_hull))
    if free.is_empty:
        raise Declined("the tip cannot lift, and has no clear place within its reach to start from")
    return np.asarray(shapely.get_coordinates(shapely.shortest_line(first.centroid, free))[1])


def tool_radius(pusher: Pusher, above: float) -> float:
    """How wide the tool is, up to a height `above` the tip's centre; 0 if it passes over that."""
    if above + MISFIT < -pusher.radius:
        return 0.0
    return max([pusher.radius, *(wide for start, wide in pusher.body if start < above + MISFIT)])


def grown(geometry: shapely.Geometry, by: float) -> shapely.Geometry:
    """A polygon of few points that holds all within `by` of the geometry."""
    if by <= 0:
        return geometry
    plain = shapely.simplify(geometry, _DETAIL)
    return plain.buffer((by + _DETAIL) / np.cos(np.pi / 8), quad_segs=3)


def outside(geometry: shapely.Geometry) -> shapely.Geometry:
    far = 2 * COORDINATE
    return shapely.box(-far, -far, far, far).difference(geometry)


def field_of(geometry: shapely.Geometry) -> Field:
    if geometry.is_empty:
        return Field(np.empty((0, 4)), np.empty(0, CELL))
    plain, detail = shapely.simplify(geometry, _DETAIL), _DETAIL
    while shapely.get_num_coordinates(plain) > _MOST_POINTS and detail < 0.002:
        detail *= 2
        plain = shapely.simplify(geometry.buffer(detail, join_style="mitre"), detail)
    edges = np.array(edges_of(Shape(plain).rings).reshape(-1, 4), order="C")
    return Field(edges, np.zeros(CELLS * CELLS, CELL))
