"""Where an episode may start things, for a tool that cannot lift to have a way to its goals."""

import numpy as np
import shapely

from ungrasp.world.errors import BadValue
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape


def rooms(scene: Scene, top: shapely.Geometry, movers: list[Object]) -> tuple[Shape, Shape]:
    """For the middle of the tool, and for those of the objects and goals.

    Each is within reach, and on the `movers`' side of any wall that leaves too narrow a gap. The
    second also leaves the tool room to get behind them, unless the reach is too small for that.
    """
    pusher, walls = scene.pusher, [each.shape.geometry for each in scene.obstacles]
    homes = [part.footprint.placed(part.pose) for part in movers if part.pose]
    floor = inner = clear = top.difference(shapely.union_all(walls))
    if pusher.reach:
        reach = pusher.reach.shape.geometry
        behind = max(part.footprint.size for part in movers) / 2 + 2 * pusher.radius
        floor, inner = floor.intersection(reach), floor.intersection(reach.buffer(-behind))
    if not floor.area:
        raise BadValue("pusher.reach", None, "must overlap the table, beside the obstacles")
    inner = inner if inner.area else floor
    slimmest = min(shapely.maximum_inscribed_circle(a.footprint.geometry).length for a in movers)
    thin = pusher.radius if pusher.tips else pusher.tool.thickness / 2
    tools = _joined(floor, thin, homes)
    passable = _joined(clear, 0.99 * slimmest, homes)
    parts = _polygons(passable.intersection(tools).intersection(inner))
    return Shape(tools), Shape(parts if parts.area else tools)


def _joined(
    floor: shapely.Geometry, radius: float, homes: list[shapely.Geometry]
) -> shapely.Geometry:
    """What a disc can cover of the `floor`, from the `homes`; with none, the largest such piece."""
    if (core := floor.buffer(-radius, join_style="mitre")).is_empty:
        return _polygons(floor)
    pieces = shapely.get_parts(core)
    chosen = [shapely.distance(pieces, home).argmin() for home in homes]
    kept = shapely.union_all(pieces[np.unique(chosen or shapely.area(pieces).argmax())])
    return _polygons(kept.buffer(radius, join_style="mitre").intersection(floor))


def _polygons(geometry: shapely.Geometry) -> shapely.Geometry:
    return shapely.union_all([each for each in shapely.get_parts(geometry) if each.area > 1e-10])
