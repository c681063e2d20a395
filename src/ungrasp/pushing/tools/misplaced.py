"""A pose that cannot be true, since an obstacle is there."""

from collections.abc import Mapping

import shapely

from ungrasp.pushing.control.session import Ended, Session
from ungrasp.world.arrays import Array


def refuse_inside_obstacles(session: Session, poses: Mapping[str, Array]) -> None:
    """Raises `Ended` if an object is seen further into one than the camera's noise explains."""
    scene = session.scene
    if not (scene.obstacles and poses):
        return
    parts = [scene.object(name) for name in poses]
    walls = shapely.STRtree([each.shape.geometry for each in scene.obstacles])
    outlines = [part.footprint.placed(poses[part.name]) for part in parts]
    for own, index in walls.query(outlines, "intersects").T.tolist():
        part, wall = parts[own], scene.obstacles[index]
        # A mesh may overhang what is low.
        section = part.section(min(wall.height, part.top) / 2).placed(poses[part.name])
        core = section.buffer(-session.sensor.trackers[part.name].noise.standoff)
        if wall.shape.geometry.intersects(section.point_on_surface() if core.is_empty else core):
            x, y, _ = poses[part.name]
            raise Ended(
                f"{part.name!r} is seen at ({x:.4g}, {y:.4g}) m, inside obstacles[{index}]. Check"
                " that the poses are in the table's frame, and that the obstacle is where the"
                " scene says"
            )
