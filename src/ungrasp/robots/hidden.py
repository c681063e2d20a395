"""Conditions that a controller is not told: how real parts rest, and what the frictions are."""

import numpy as np
import shapely

from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene
from ungrasp.world.values import Range

_STANCE = 0.3
"""Three feet hold the centre of mass this share of the equal-area radius inside them."""


def hidden_conditions(scene: Scene, random: np.random.Generator) -> Scene:
    """The scene as it might truly be.

    Each centre of mass lies anywhere within its uncertainty, and a part without `feet` rests on
    three random ones. A friction lies anywhere in its range. One number for the pusher's or an
    obstacle's may be out by half.
    """

    def loose(told: Range) -> float:
        low, high = told if told.low < told.high else (0.5 * told.low, 1.5 * told.low)
        return min(random.uniform(low, high), 10.0)

    objects = [
        _rested(part, random).replace(
            table_friction=random.uniform(*scene.table_friction(part)),
            pusher_friction=loose(scene.pusher_friction(part)),
        )
        for part in scene.objects
    ]
    walls = [
        each.replace(friction=loose(each.friction or scene.pusher.friction))
        for each in scene.obstacles
    ]
    # A part that tilts touches the table with its sides, which meet the table's own friction.
    main = next((part for part in objects if part.name == scene.task.target), objects[0])
    table = scene.table.replace(friction=main.table_friction, surface=None)
    return scene.replace(table=table, objects=objects, obstacles=walls)


def _rested(part: Object, random: np.random.Generator) -> Object:
    base, (*centre, z) = part.base_shape, part.centre_of_mass
    com = centre + part.com_spread * np.sqrt(random.random()) * heading(
        random.uniform(0, 2 * np.pi)
    )
    if not shapely.contains_xy(shapely.Polygon(part.support_hull), *com):
        com = np.array(centre)
    if part.feet:
        return part.replace(com=(*com, z))
    for count in (1_500, 60_000):
        points = random.uniform(base.hull.min(axis=0), base.hull.max(axis=0), (count, 2))
        points = points[shapely.contains_xy(base.geometry, points)]
        feet = points[: len(points) // 3 * 3].reshape(-1, 3, 2)
        holds = shapely.contains_xy(shapely.polygons(feet), *com)
        room = holds * shapely.distance(shapely.linearrings(feet), shapely.Point(com))
        if (good := room > _STANCE * base.equal_area_radius).any():
            return part.replace(com=(*com, z), feet=feet[good][0])
    return part.replace(com=(*com, z))  # too slender for three feet: it rests on its whole base
