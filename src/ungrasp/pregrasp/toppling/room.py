"""Whether a topple has room: for the part to fall and to roll, and for the tool."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.planning.surroundings import tool_radius
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene

_BRINK = 0.01
"""Metres inside the table's edge, beyond which a rolling part's centre of mass must not go."""
_FENCE = 0.5
"""An obstacle stops a rolling part if it is as high as this share of the part's radius."""


class Room:
    """The table, the obstacles, and the other objects, round `part`."""

    def __init__(self, scene: Scene, part: Object, poses: Mapping[str, Array]) -> None:
        self._scene, self._part = scene, part
        parts = [each for each in scene.objects if each.name in poses and each.name != part.name]
        noises = [Noise(scene, each, scene.task.tolerance) for each in parts]
        walls, self._count = scene.obstacles, len(parts)
        self._names = [repr(each.name) for each in parts]
        self._names += [f"obstacles[{index}]" for index in range(len(walls))]
        shapes = [each.footprint.placed(poses[each.name]) for each in parts]
        self._shapes = np.array(shapes + [each.shape.geometry for each in walls], dtype=object)
        self._tops = [each.top for each in parts] + [each.height for each in walls]
        self._gaps = np.array([each.standoff for each in noises] + [0.001] * len(walls))
        self._errors = np.array([each.hover - 0.001 for each in noises] + [0.0] * len(walls))

    def trouble(self, option: Option) -> str:
        """What is in the way, as a sentence; empty if nothing is."""
        scene, stroke = self._scene, option.stroke
        if (over := self._beyond(option.fall.sweep.borne.placed(option.start))) > 0:
            return f"It is too near the table's edge: its fall could reach {mm(over)} beyond."
        shapely.prepare(option.region)
        if (hit := shapely.dwithin(option.region, self._shapes, self._errors)).any():
            return f"It is too near {self._names[hit.argmax()]}, which its fall could hit."
        path = shapely.linestrings(stroke.path)
        widths = np.array([tool_radius(scene.pusher, top - stroke.height) for top in self._tops])
        hit = (widths > 0) & (shapely.distance(self._shapes, path) < widths + self._gaps)
        if hit.any():
            return f"It is too near {self._names[hit.argmax()]}, which the tool could hit."
        if scene.pusher.reach and not scene.pusher.reach.shape.geometry.covers(path):
            return "The stroke would leave pusher.reach."
        return self._rolling_trouble(option)

    def spare(self, option: Option) -> float:
        """Metres between the end of a roll and the table's edge; 0 for a part that cannot roll."""
        if (roll := option.fall.roll) is None:
            return 0.0
        return -self._beyond(self._fenced(roll.course.placed(option.facing), option)) - _BRINK

    def _rolling_trouble(self, option: Option) -> str:
        if option.fall.roll is None:
            return ""
        if self.spare(option) < 0:
            return "It is round, and could roll off the table: no obstacle fences it in."
        shapes, margin = self._shapes[: self._count], _FENCE * self._part.shape.equal_area_radius
        covered = self._fenced(option.roll, option)
        hit = shapely.intersects(option.roll, shapes) & shapely.dwithin(covered, shapes, margin)
        return f"It is round, and could roll into {self._names[hit.argmax()]}." if hit.any() else ""

    def _fenced(self, area: shapely.Geometry, option: Option) -> shapely.Geometry:
        """The pieces of an area that the part can roll to from where it lands."""
        if self._fences.is_empty:
            return area
        pieces = shapely.get_parts(area.difference(self._fences))
        return shapely.multipolygons(pieces[shapely.intersects(pieces, option.region)])

    @cached_property
    def _fences(self) -> shapely.Geometry:
        """Grown, so that a gap which the part cannot pass is closed."""
        least = _FENCE * self._part.shape.equal_area_radius
        walls = [each.shape.geometry for each in self._scene.obstacles if each.height >= least]
        return shapely.union_all(walls).buffer(least, quad_segs=2)

    def _beyond(self, area: shapely.Geometry) -> float:
        """How far it reaches over the table's edge; negative if it stays inside."""
        if not self._scene.table.bounds:
            return -np.inf
        low, high = np.reshape(self._scene.table.bounds, (2, 2))
        least, most = np.reshape(area.bounds, (2, 2))
        return float(max(*(low - least), *(most - high)))
