"""What a scene's environment asks, and how each of its episodes starts."""

from collections.abc import Mapping

import numpy as np
import shapely

from ungrasp.kernels.gym.layout import AIM
from ungrasp.kernels.gym.scattering import scatter
from ungrasp.pushing.crowd.geometry import Shapes
from ungrasp.robots.gym.rooms import rooms
from ungrasp.robots.gym.simulation import Flags, Words
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

Box = tuple[float, float, float, float]

_ROOM = 0.2
"""Metres round all that is in a scene with no bounds, beyond its largest object's size."""
_DETAIL = 1e-4
_SUNK = 5e-4
"""Metres of overlap that given poses may have, so that any step's poses can start an episode."""


class Task:
    """The aims are the objects that have goals, and then those that must keep still.

    Attributes:
        table: Past which an object falls.
        movers: The indices of the objects that have goals.
        aims: As in `kernels.gym.layout.AIM`.
    """

    def __init__(self, scene: Scene, random_start: bool, random_goal: bool) -> None:
        parts, pusher = scene.objects, scene.pusher
        self.scene, self.table, self.movers = scene, _table(scene), _movers(scene)
        self._still = [index for index, part in enumerate(parts) if part.keep_still]
        aimed = self.movers + self._still
        self.aims = np.array([_aim(parts[i], i, scene.task.tolerance) for i in aimed], AIM)
        self._poses = np.array([part.pose or (0.0, 0.0, 0.0) for part in parts])
        self._goals = np.array([parts[i].goal or (0.0, 0.0, 0.0) for i in aimed])
        self._loose = np.array([not a.pose or (random_start and not a.keep_still) for a in parts])
        self._open = np.array(
            [i in self.movers and (random_goal or not parts[i].goal) for i in aimed]
        )

        shapes, top = Shapes(_DETAIL), shapely.box(*self.table)
        self._reach, self._room = map(
            shapes.add, rooms(scene, top, [parts[i] for i in self.movers])
        )
        self._parts = [shapes.add(part.footprint) for part in parts]
        self._walls = [shapes.add(each.shape) for each in scene.obstacles]
        self._drop = shapes.add(Shape(top.buffer(1.0, join_style="mitre").difference(top)))
        tips, radius = pusher.tips, pusher.radius
        self._tool = shapes.discs(tips, radius) if tips else shapes.add(pusher.footprint)
        self._world = shapes.world([])

    def check(self, given: Mapping[str, Array]) -> None:
        """Refuse given poses that overlap, as a scene file's would be."""
        walls = [each.shape.geometry for each in self.scene.obstacles]
        for key, owners in (("poses", range(len(self._parts))), ("goals", self.movers)):
            parts = [self.scene.objects[index] for index in owners]
            for poses in np.unique(given[key], axis=0) if key in given else ():
                placed = [part.footprint.placed(at) for part, at in zip(parts, poses, strict=True)]
                tree = shapely.STRtree(placed + walls)
                for one, other in tree.query(placed, "intersects").T:
                    if one < other and _overlap(placed[one], tree.geometries[other]):
                        rival = repr(parts[other].name) if other < len(parts) else "an obstacle"
                        raise BadValue(key, poses, f"{parts[one].name!r} overlaps {rival}")

    def draw(self, words: Words, given: Mapping[str, Array]) -> tuple[Array, Array, Array]:
        """The objects' poses (R, M, 3), the aims' goals (R, G, 3) and the tools' poses (R, 3)."""
        count, seeds, parts = len(words), words[:, 0].copy(), self.scene.objects
        poses, goals = np.tile(self._poses, (count, 1, 1)), np.tile(self._goals, (count, 1, 1))
        if "poses" in given:
            poses[:] = given["poses"]
        elif self._loose.any():
            self._put(poses, self._parts, self._loose, seeds, "", parts)
        goals[:, len(self.movers) :] = poses[:, self._still]
        if "goals" in given:
            goals[:, : len(self.movers)] = given["goals"]
        elif self._open.any():
            aimed = self.aims["object"].tolist()
            kinds, owners = [self._parts[i] for i in aimed], tuple(parts[i] for i in aimed)
            self._put(goals, kinds, self._open, seeds, "the goal of ", owners)
        tools = np.zeros((count, 3))
        if "pusher" in given:
            tools[:, : given["pusher"].shape[1]] = given["pusher"]
            return poses, goals, tools
        kinds = [self._tool, *self._parts, *self._walls]
        places = np.zeros((count, len(kinds), 3))
        places[:, 1 : 1 + len(parts)], drawn = poses, np.arange(len(kinds)) == 0
        if scatter(*self._world, self._reach, np.array(kinds), drawn, places, seeds) >= 0:
            raise InvalidInput("the pusher has no clear place to start, on the table and in reach")
        return poses, goals, places[:, 0]

    def _put(
        self,
        poses: Array,
        kinds: list[int],
        drawn: Flags,
        seeds: Words,
        what: str,
        owners: tuple[Object, ...],
    ) -> None:
        """Fill in the `drawn` poses, wholly on the table and clear of all else."""
        fixed = [*self._walls, self._drop]
        places = np.concatenate([poses, np.zeros((len(poses), len(fixed), 3))], axis=1)
        drawn = np.append(drawn, np.zeros(len(fixed), bool))
        if (
            at := scatter(*self._world, self._room, np.array(kinds + fixed), drawn, places, seeds)
        ) >= 0:
            raise InvalidInput(
                f"the table has no room to put {what}{owners[at].name!r} at random:"
                " give it a place in the scene, or widen table.bounds or pusher.reach"
            )
        poses[:] = places[:, : len(kinds)]


def _overlap(one: shapely.Geometry, other: shapely.Geometry) -> bool:
    return not shapely.intersection(one, other).buffer(-_SUNK / 2).is_empty


def _table(scene: Scene) -> Box:
    if scene.table.bounds:
        return scene.table.bounds
    placed = [a.footprint.placed(at) for a in scene.objects for at in (a.pose, a.goal) if at]
    placed += [each.shape.geometry for each in scene.obstacles]
    x0, y0, x1, y1 = shapely.total_bounds(placed or [shapely.Point(0, 0)]).tolist()
    room = _ROOM + max(part.footprint.size for part in scene.objects)
    return x0 - room, y0 - room, x1 + room, y1 + room


def _movers(scene: Scene) -> list[int]:
    """Those with goals; or else the task's target; or else the first that may move."""
    free = [index for index, part in enumerate(scene.objects) if not part.keep_still]
    if not free:
        raise BadValue("objects", None, "needs one that may move: all have `keep_still`")
    targets = [index for index in free if scene.objects[index].name == scene.task.target]
    return [index for index in free if scene.objects[index].goal] or targets or free[:1]


def _aim(part: Object, index: int, tolerance: tuple[float, float]) -> tuple[float, ...]:
    shape = part.shape
    pivot = shape.circle[:2] if shape.circle else shape.centroid
    period = 0.0 if shape.circle else 2 * np.pi / part.symmetry
    return (*pivot, period, shape.equal_area_radius, *tolerance, index, part.keep_still)
