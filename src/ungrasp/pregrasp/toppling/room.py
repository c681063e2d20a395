"""Whether a topple has room: for the part to fall, and for the tool."""

from collections.abc import Mapping

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.planning.surroundings import tool_radius
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene


class Room:
    """The table, the obstacles, and the `others` at their poses."""

    def __init__(self, scene: Scene, others: Mapping[str, Array]) -> None:
        self._scene = scene
        parts = [part for part in scene.objects if part.name in others]
        noises = [Noise(scene, part, scene.task.tolerance) for part in parts]
        walls = scene.obstacles
        self._names = [repr(part.name) for part in parts]
        self._names += [f"obstacles[{index}]" for index in range(len(walls))]
        shapes = [part.footprint.placed(others[part.name]) for part in parts]
        self._shapes = np.array(shapes + [each.shape.geometry for each in walls], dtype=object)
        self._tops = [part.top for part in parts] + [each.height for each in walls]
        self._gaps = np.array([each.standoff for each in noises] + [0.001] * len(walls))
        self._errors = np.array([each.hover - 0.001 for each in noises] + [0.0] * len(walls))

    def trouble(self, option: Option) -> str:
        """What is in the way, as a sentence; empty if nothing is."""
        scene, stroke = self._scene, option.stroke
        if scene.table.bounds:
            low, high = np.reshape(scene.table.bounds, (2, 2))
            least, most = np.reshape(option.fall.sweep.borne.placed(option.start).bounds, (2, 2))
            if (over := max(*(low - least), *(most - high))) > 0:
                return f"It is too near the table's edge: its fall could reach {mm(over)} beyond."
        if (hit := shapely.distance(self._shapes, option.region) <= self._errors).any():
            return f"It is too near {self._names[hit.argmax()]}, which its fall could hit."
        path = shapely.linestrings(stroke.path)
        widths = np.array([tool_radius(scene.pusher, top - stroke.height) for top in self._tops])
        hit = (widths > 0) & (shapely.distance(self._shapes, path) < widths + self._gaps)
        if hit.any():
            return f"It is too near {self._names[hit.argmax()]}, which the tool could hit."
        if scene.pusher.reach and not scene.pusher.reach.shape.geometry.covers(path):
            return "The stroke would leave pusher.reach."
        return ""
