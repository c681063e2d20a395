"""The ways in which the tool can be used in a scene, and what each must leave alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.safety import safe_speed
from ungrasp.pregrasp.freeing.layout import Layout, gaps
from ungrasp.pushing.crowd import Crowd, crowd_of
from ungrasp.pushing.planning.height import MISFIT, contact_height
from ungrasp.pushing.planning.surroundings import tool_radius
from ungrasp.pushing.tools.pressing import find_grip, steady_ways
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.poses import to_table, wrap
from ungrasp.world.scene import Scene

_TOLERANCE = 8e-4
"""Of the simulated pushes. What is unknown about a pile moves it by far more."""
_WALL_GAP = 0.0015
"""Metres between the tool and an obstacle, whose place is known exactly."""


@dataclass(frozen=True)
class Stance:
    """Pushing from the side at one height, or dragging one object by its top.

    Attributes:
        speeds: (M,) at which each object may be moved.
        objections: Why not, for each object that must not be moved at all, by its index.
        held: The index of the object under a pad or a cup.
        seat: Where on that object the tool's centre may be.
        ways: If it would tip otherwise, the only directions of a drag, in its own frame.
    """

    scene: Scene
    height: float
    speeds: Array
    objections: dict[int, str]
    held: int | None = None
    seat: shapely.Geometry | None = None
    press: float = 0.0
    suction: float = 0.0
    ways: Array | None = None

    @cached_property
    def crowd(self) -> Crowd:
        return crowd_of(self.scene, self.height, _TOLERANCE)

    @cached_property
    def guarded(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.scene.objects)), list(self.objections))

    @cached_property
    def discs(self) -> tuple[Array, float]:
        """Centres (Q, 2) in the tool's frame, and a radius, of discs that cover it."""
        pusher, tool = self.scene.pusher, self.scene.pusher.tool
        if pusher.tips:
            return np.array(pusher.tips), pusher.radius
        across = np.linspace(-0.5, 0.5, int(min(tool.width / 0.004, 60)) + 2) * tool.width
        radius = float(np.hypot(tool.thickness, across[1] - across[0])) / 2
        return np.column_stack([0 * across, across]), radius

    @property
    def span(self) -> float:
        """The tool's radius about its centre."""
        return float(np.hypot(*self.discs[0].T).max() + self.discs[1])

    @cached_property
    def widths(self) -> Array:
        """How far the tool reaches from its discs' centres, beside each object and obstacle."""
        pusher, scene = self.scene.pusher, self.scene
        tops = np.array([p.top for p in scene.objects] + [o.height for o in scene.obstacles])
        widths = np.array([tool_radius(pusher, top - self.height) for top in tops])
        passes = (widths == 0) | (tops < self.height + 1e-6) & (self.held is not None)
        widths = np.where(widths > pusher.radius, widths, self.discs[1])
        if pusher.tool.kind == "hook":
            widths += pusher.tool.length * (tops > self.height + pusher.tool.depth - MISFIT)
        return np.where(passes, -np.inf, widths)

    @cached_property
    def touchable(self) -> NDArray[np.bool_]:
        """(M,) Whether the tool may push each object from the side."""
        tops, own = [part.top for part in self.scene.objects], self.widths[: len(self.speeds)]
        squarely = np.greater_equal(tops, self.height) & (own == self.discs[1])
        return np.asarray(squarely & ~self.guarded & (self.held is None))

    def grown(self, standoffs: Array, *, barred_only: bool = False) -> Array:
        """For `room`, with these gaps from objects: all things, or those that it may not touch."""
        objects = np.where(self.touchable & barred_only, -np.inf, standoffs)
        return np.asarray(self.widths + np.append(objects, [_WALL_GAP] * len(self.scene.obstacles)))

    def room(self, poses: Array, places: Array, grown: Array, most: float = 0.02) -> Array:
        """Metres (...) that the tool has to spare at `places` (..., 3), as in `gaps`."""
        centres, pusher = self.discs[0], self.scene.pusher
        points = places[..., None, :2]
        points = points if len(centres) == 1 else to_table(places[..., None, :], centres)
        room = gaps(self.scene, poses, points, grown, most).min(axis=-1)
        if pusher.reach:
            room[~shapely.contains_xy(self._reach, places[..., 0], places[..., 1])] = -1.0
        if self.held is not None:  # past the edge, a press would lever the part off
            low, high = np.reshape(self.scene.table.bounds or (), (2, 2))
            inside = np.minimum(places[..., :2] - low, high - places[..., :2]).min(axis=-1)
            room = np.minimum(room, inside - pusher.radius - 2 * _WALL_GAP)
        return np.asarray(room)

    def steadied(self, headings: Array, angles: Array | float) -> Array:
        """The nearest headings in which the held object, at `angles`, may be dragged."""
        if self.ways is None:
            return headings
        misses = wrap(self.ways - (headings - angles)[..., None])
        least = np.take_along_axis(misses, np.abs(misses).argmin(axis=-1)[..., None], -1)[..., 0]
        return np.asarray(headings + least)

    def resting(self, layout: Layout) -> Array | None:
        """The tool's (x, y, angle), if it can go on from where it is."""
        level = layout.tool is not None and layout.tool[2] == self.height
        return layout.tool[[0, 1, 3]] if level and layout.tool is not None else None

    @cached_property
    def _reach(self) -> shapely.Geometry:
        reach = self.scene.pusher.reach
        region = reach.shape.geometry.buffer(-5e-4) if reach else shapely.Polygon()
        shapely.prepare(region)
        return region


def pushing_stance(scene: Scene, targets: list[int]) -> Stance:
    """At the height that suits the first target that can be pushed."""
    heights, objections = {}, {}
    for index, part in enumerate(scene.objects):
        try:
            heights[index] = contact_height(scene, part)
        except Declined as error:
            if part.top >= scene.pusher.lowest_contact:  # a thinner one may be pushed by others
                objections[index] = str(error)
    height = next((heights[i] for i in targets if i in heights), scene.pusher.lowest_contact)
    speeds = np.array([safe_speed(scene, p, min(height, p.top)) for p in scene.objects])
    for index, part in enumerate(scene.objects):
        if part.keep_still:
            objections[index] = f"{part.name!r} has keep_still"
        elif speeds[index] <= 0 or heights.get(index, 0.0) > height:
            objections.setdefault(index, f"{part.name!r} cannot be pushed safely at {mm(height)}")
    return Stance(scene, height, speeds, objections)


def dragging_stance(pushing: Stance, index: int) -> Stance:
    """Raises `Declined` if the tool cannot drag that object."""
    scene, part = pushing.scene, pushing.scene.objects[index]
    if part.keep_still or not scene.pusher.can_lift:
        cause = "it has keep_still" if part.keep_still else "pusher.can_lift is false"
        raise Declined(f"{part.name!r} cannot be dragged, since {cause}")
    error, ways = 3 * scene.camera.noise[0], None
    try:
        grip = find_grip(scene, part, error)
    except Declined:  # a long part that would tip sideways may still be dragged along its length
        if not len(ways := steady_ways(scene, part)):
            raise
        grip = find_grip(scene, part, error, ways)
    if not (speed := safe_speed(scene, part, part.top, ways)):
        raise Declined(f"{part.name!r} could tip if it were dragged by its top")
    speeds, objections = pushing.speeds.copy(), dict(pushing.objections)
    speeds[index] = speed
    objections.pop(index, None)
    hold = grip.area, grip.firm, grip.suction, ways
    return Stance(scene, part.top, speeds, objections, index, *hold)
