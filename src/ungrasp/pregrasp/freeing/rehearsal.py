"""Simulating courses under what is unknown, to find how far each can safely go."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.laws import GRAVITY
from ungrasp.pregrasp.freeing.courses import LEGS, Courses
from ungrasp.pregrasp.freeing.edges import overhangs
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.pregrasp.grasping import footprints
from ungrasp.pushing.crowd import Crowd
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array
from ungrasp.world.shape import Shape

_MODELS = 48
_SHORT, _JAM_SHARE = 0.005, 0.15
"""A stroke stops this many metres before a jam, and this share of the way there."""
_WEDGING = 5
"""A push has jammed if it takes what slides everything, and this many times the heaviest more."""
_STEP = 0.003
"""Metres between the places at which the tool's own room is checked."""
_WIGGLE = 5e-4
"""Metres by which the tool's path is off, as a measure of all that the model leaves out."""
_ASKEW = 0.07
"""Radians outside its steady ways that a drag may stray, which their margin covers."""


class Rehearsed(NamedTuple):
    """N courses, each in D worlds, at S places along it.

    Attributes:
        ways: (N, S) metres from the start.
        poses: (D, N, S, M, 3).
        usable: (N, S) whether it is safe to go that far in every world.
        forces: (N,) the tool's greatest.
    """

    ways: Array
    poses: Array
    usable: NDArray[np.bool_]
    forces: Array


class Rehearsal:
    """One stance's simulator. The first world is the likeliest, and every other one is harsh."""

    def __init__(self, stance: Stance, targets: list[int], random: np.random.Generator) -> None:
        self.stance, self._random, scene = stance, random, stance.scene
        self._models = np.stack([draw_models(scene, p, _MODELS, random) for p in scene.objects], 1)
        self._harsh = _harsh(stance)
        highest = [scene.pusher_friction(part) for part in scene.objects]
        self._sticky = [high if low < high else 1.5 * high for low, high in highest]
        masses = [scene.table_friction(part).high * part.mass for part in scene.objects]
        loads = GRAVITY * np.array(masses)[~stance.guarded]
        drag = stance.press * max(scene.table_friction(part).high for part in scene.objects)
        most = max(0.75 * scene.pusher.max_force, 1.05 * (loads.max(initial=0) + drag))
        self._limit = min(most, loads.sum() + _WEDGING * (loads.max(initial=0) + drag))
        rims = [
            np.array([[*part.centre_of_mass[:2], part.com_spread]])
            if index in targets and overhangs(scene, index)
            else _rim(part.footprint)
            for index, part in enumerate(scene.objects)
        ]
        firsts = np.cumsum([0, *map(len, rims)])
        self._table = stance.guarded, np.concatenate(rims), firsts, np.array(scene.table.bounds)

    def run(self, layout: Layout, courses: Courses, worlds: int, marks: int) -> Rehearsed:
        count = len(courses.legs)
        lengths = np.maximum(self._clear_for(layout, courses), _STEP)
        courses, ways = courses.cut(lengths), np.outer(lengths, np.arange(1, marks + 1) / marks)
        poses = np.empty((worlds, count, marks, len(layout.poses), 3))
        usable, forces = np.ones(ways.shape, bool), np.zeros(count)
        for world in range(worlds):
            poses[world], safe, peaks = self._once(layout, courses, ways, world)
            usable &= safe & self._steady(courses, ways, poses[world])
            forces = np.maximum(forces, peaks)
        return Rehearsed(ways, poses, usable, forces)

    def _steady(self, courses: Courses, ways: Array, poses: Array) -> NDArray[np.bool_] | bool:
        """(N, S) Whether a part that can be dragged only some ways has not yet turned too far."""
        if self.stance.ways is None:
            return True
        legs = np.minimum(courses.places(ways).astype(int), LEGS - 1)
        headings = np.take_along_axis(courses.headings, legs, axis=1)
        askew = self.stance.steadied(headings, poses[:, :, self.stance.held, 2]) - headings
        return np.asarray(np.logical_and.accumulate(np.abs(askew) < _ASKEW, axis=1))

    def _clear_for(self, layout: Layout, courses: Courses) -> Array:
        """Metres (N,) for which the tool stays in reach, and clear of what it must not touch."""
        stance, shares = self.stance, np.linspace(0, 1, int(courses.lengths.max() / _STEP) + 2)
        bends = np.cumsum(courses.legs, axis=1)[:, :-1]
        ways = np.sort(np.column_stack([np.outer(courses.lengths, shares), bends]), axis=1)
        barred = stance.grown(0.8 * layout.standoffs, barred_only=True)
        rooms = stance.room(layout.poses, courses.at(ways), barred, 0.001)
        # From a tight spot it may go on, if that gets no tighter.
        clear = np.cumprod(rooms >= np.clip(rooms[:, :1] - 1e-6, -0.005, 0), axis=1)
        return np.asarray((ways * clear).max(axis=1))

    def _once(
        self, layout: Layout, courses: Courses, ways: Array, world: int
    ) -> tuple[Array, NDArray[np.bool_], Array]:
        from ungrasp.kernels.room.hazards import hazards

        stance, random, corners = self.stance, self._random, courses.corners()
        start, models, crowd = layout.poses, stance.crowd.models, stance.crowd
        if world:
            start = start + random.normal(size=start.shape) * layout.errors
            models = self._models[random.integers(_MODELS, size=len(start)), np.arange(len(start))]
            models, corners = models[None], corners + np.append(random.normal(0, _WIGGLE, 2), 0)
        if world % 2:
            crowd = self._harsh
        if world % 4 == 1:
            models[0, :, 3] = self._sticky
        swept = crowd.run(
            start[None],
            corners[..., :2],
            angles=corners[..., 2],
            models=models,
            max_force=self._limit,
            press=stance.press,
            suction=stance.suction,
            marks=courses.places(ways),
        )
        poses, counts = np.ascontiguousarray(swept.trace[..., :3]), np.empty(len(ways), np.int64)
        starts = np.repeat(start[None], len(ways), axis=0)
        hazards(*footprints(stance.scene)[0], starts, poses, *self._table, counts)
        reached = courses.ways(swept.reached)
        jammed = reached < courses.lengths - 1e-6
        furthest = reached * np.where(jammed, 1 - _JAM_SHARE, 1.0) - _SHORT
        safe = (np.arange(ways.shape[1]) < counts[:, None]) & (ways <= furthest[:, None])
        return poses, safe, swept.peak_force


def _harsh(stance: Stance) -> Crowd:
    """With the table and the walls as rough as they may be, and a pad as slippery."""
    scene, things = stance.scene, stance.crowd.world.things.copy()
    count = len(scene.objects)
    things["table"][:count] = [max(scene.table_friction(part).high, 1e-6) for part in scene.objects]
    walls = [each.friction or scene.pusher.friction for each in scene.obstacles]
    things["friction"][count:-1] = [high if low < high else 1.5 * high for low, high in walls]
    things["friction"][-1] = scene.pusher.tool.friction.low
    return replace(stance.crowd, world=stance.crowd.world._replace(things=things))


def _rim(shape: Shape) -> Array:
    """Discs (V, 3) whose hull is the shape's."""
    return np.array([shape.circle]) if shape.circle else np.pad(shape.hull, ((0, 0), (0, 1)))
