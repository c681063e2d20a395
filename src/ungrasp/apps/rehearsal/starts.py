"""Start poses that differ from run to run."""

import numpy as np
import shapely

from ungrasp.world.poses import heading, rotate, to_table
from ungrasp.world.scene import Scene

_TRIES = 256


def scattered(scene: Scene, shift: float, turn: float, random: np.random.Generator) -> Scene:
    """The scene, with each object's centroid moved by up to `shift`, and turned by up to `turn`.

    Of those poses, each that is on the table and clear of all else is as likely. An object that
    has `keep_still`, or for which none is found, stays.
    """
    if not (shift or turn):
        return scene
    poses, table = scene.start_poses(), shapely.box(*scene.table.bounds or ())
    shapes = [part.footprint.placed(at) for part, at in zip(scene.objects, poses, strict=True)]
    shapes += [each.shape.geometry for each in scene.obstacles]
    for index in random.permutation(len(poses)).tolist():
        part, others = scene.objects[index], shapes[:index] + shapes[index + 1 :]
        ways = shift * np.sqrt(random.random((_TRIES, 1)))
        centres = to_table(poses[index], part.shape.centroid)
        centres = centres + ways * heading(random.uniform(0, 2 * np.pi, _TRIES))
        angles = poses[index, 2] + random.uniform(-turn, turn, _TRIES)
        tries = np.column_stack([centres - rotate(part.shape.centroid, angles), angles])
        for pose in () if part.keep_still else tries:
            shape = part.footprint.placed(pose)
            stands = shapely.contains_xy(table, to_table(pose, part.support_hull)).all()
            if stands and not (others and shapely.intersects(shape, others).any()):
                poses[index], shapes[index] = pose, shape
                break
    parts = [part.replace(pose=at) for part, at in zip(scene.objects, poses, strict=True)]
    return scene.replace(objects=parts)
