"""Which of the table's edges an object can be taken to, if it must overhang one."""

import numpy as np
import shapely

from ungrasp.kernels.grasp.layout import OVERHANG
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.grasping import holds_of
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

_NO_EDGE = 1e3


def overhangs(scene: Scene, index: int) -> bool:
    """Whether an object is to be grasped over the table's edge."""
    return bool(np.any(holds_of(scene, index).holds["kind"] == OVERHANG))


def open_edges(scene: Scene, layout: Layout, index: int) -> Array:
    """`table.bounds`, without the edges that an object cannot go straight to, if any is left."""
    bounds, part = np.array(scene.table.bounds), scene.objects[index]
    if not overhangs(scene, index):
        return bounds
    fixed = [each.shape.geometry for each in scene.obstacles]
    pairs = zip(scene.objects, layout.poses, strict=True)
    fixed += [each.footprint.placed(pose) for each, pose in pairs if each.keep_still]
    centre, sides = to_table(layout.poses[index], part.shape.centroid), np.arange(4)
    ends = np.tile(centre, (4, 1))
    ends[sides, sides % 2] = bounds + 0.01 * np.sign(sides - 1.5)
    ways = shapely.linestrings(np.stack(np.broadcast_arrays(centre, ends), axis=1))
    lanes = shapely.buffer(ways, 0.6 * part.shape.equal_area_radius, cap_style="flat")
    closed = shapely.intersects(lanes, shapely.union_all(fixed))
    if scene.pusher.reach:
        closed |= ~shapely.intersects_xy(scene.pusher.reach.shape.geometry, ends)
    return bounds if closed.all() else np.where(closed, _NO_EDGE * np.sign(sides - 1.5), bounds)


def walled_in(scene: Scene, layout: Layout, index: int) -> bool:
    """Whether it needs an edge, and not even the widest disc inside it could get to one."""
    kinds = holds_of(scene, index).holds["kind"]
    if not (len(kinds) and scene.obstacles) or np.any(kinds != OVERHANG):
        return False
    spoke = shapely.maximum_inscribed_circle(scene.objects[index].footprint.geometry, 1e-3)
    centre = to_table(layout.poses[index], spoke.coords[0])
    walls = shapely.union_all([each.shape.geometry for each in scene.obstacles])
    table = shapely.box(*scene.table.bounds or ())
    pieces = shapely.get_parts(table.difference(walls.buffer(0.8 * spoke.length)))
    own = pieces[shapely.intersects_xy(pieces, *centre)]
    return bool(len(own)) and not own[0].intersects(table.boundary)
