"""The lowest height at which the tool meets a part with its tip, and with nothing else."""

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm, push_height
from ungrasp.mechanics.safety import least_safe_height
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene

MISFIT = 1e-3
"""Metres by which a part may differ from the outline that is pushed."""
_LEVELS = 24


def contact_height(scene: Scene, part: Object) -> float:
    """Raises `Declined` if no height is both safe from tipping and clear of overhangs."""
    lowest = push_height(scene, part)
    if not part.shape.geometry.buffer(MISFIT).covers(part.footprint.geometry):
        raise Declined(
            f"the base of {part.name!r} sticks out beyond its outline, so the tip could catch on"
            " it. Give a mesh, or make the outline that of the base"
        )
    highest = max(min(least_safe_height(scene, part), part.top - MISFIT), lowest)
    for height in np.unique(np.linspace(lowest, highest, _LEVELS)).tolist():
        if not _overhangs(scene, part, height):
            _check_body(scene, part, height)
            return float(height)
    raise Declined(
        f"{part.name!r} sticks out above every contact that is safe from tipping, up to"
        f" {mm(highest, down=True)}. The tool would touch it higher up, and could tip it"
    )


def _overhangs(scene: Scene, part: Object, height: float) -> bool:
    """Whether any of a mesh, from the tip's underside up, is outside its section at `height`."""
    if part.solid is None:
        return False
    vertices, faces = part.solid.vertices, part.solid.faces
    points = np.concatenate([vertices, vertices[faces].mean(axis=1)])
    x, y, _ = points[points[:, 2] > height - scene.pusher.radius].T
    return not shapely.contains_xy(part.section(height).geometry.buffer(MISFIT), x, y).all()


def _check_body(scene: Scene, part: Object, height: float) -> None:
    for above, radius in scene.pusher.body:
        if radius > scene.pusher.radius and height + above < part.top + MISFIT:
            raise Declined(
                f"the pusher's body, {mm(above)} above its tip, would hit {part.name!r}, which is"
                f" {mm(part.top)} high. Use a longer tip"
            )
