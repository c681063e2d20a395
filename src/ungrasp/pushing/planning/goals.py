"""What counts as done: a pose, a position at any angle, or a region."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.pushing.planning.surroundings import outside
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, keyed
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table, wrap
from ungrasp.world.region import Region
from ungrasp.world.scene import Scene
from ungrasp.world.values import is_list, point, pose_row

if TYPE_CHECKING:
    from ungrasp.pushing.planning.router import Router

Wanted: TypeAlias = ArrayLike | Region | Mapping[str, ArrayLike | Region]
"""(x, y, theta), (x, y) or a `Region`; or, for several objects, a dict of those by name."""

_ANY_ANGLE = 1e3
_MOST_TARGETS = 48


def equivalent(part: Object, pose: ArrayLike, like: ArrayLike) -> Array:
    """Of the poses that count the same as `pose`, the one at the angle nearest to `like`'s."""
    given, wanted = np.asarray(pose, dtype=float), np.asarray(like, dtype=float)[..., 2]
    circle = part.shape.circle
    pivot = np.array(circle[:2]) if circle else part.shape.centroid
    apart = wrap(given[..., 2] - wanted, 2 * np.pi / part.symmetry)
    angle = wanted + (0.0 if circle else 1.0) * apart
    origin = to_table(given, pivot) - rotate(pivot, angle)
    return np.concatenate([origin, angle[..., None]], axis=-1)


class Goal(ABC):
    """Judges one object's poses.

    Attributes:
        tolerance: On the position of its origin, and on its angle.
        area: Where it will be, as far as that is known, in the table's frame.
    """

    area: shapely.Geometry

    def __init__(self, part: Object, tolerance: tuple[float, float]) -> None:
        self.part, self.tolerance = part, tolerance

    @abstractmethod
    def error(self, pose: Array) -> tuple[float, float]:
        """The distance and the angle from the nearest pose that counts as the goal."""

    @abstractmethod
    def targets(self, router: "Router", pose: Array, solid: shapely.Geometry) -> Array:
        """(G, 5) poses to head for from `pose`, clear of `solid`, and the errors they allow."""

    def holds(self, pose: Array, margin: tuple[float, float]) -> bool:
        """Whether `pose` is within tolerance, with `margin` to spare."""
        return bool(np.all(np.add(self.error(pose), margin) <= self.tolerance))

    def distance(self, pose: Array) -> float:
        """Metres from the goal, with an angle counted by how far it moves the part's bulk."""
        position, angle = self.error(pose)
        return float(np.hypot(position, angle * self.part.shape.equal_area_radius))


class PoseGoal(Goal):
    """A pose, and those that a symmetry makes the same."""

    def __init__(self, part: Object, pose: ArrayLike, tolerance: tuple[float, float]) -> None:
        super().__init__(part, (tolerance[0], _ANY_ANGLE) if part.shape.circle else tolerance)
        self.pose = np.asarray(pose, dtype=float)
        self.area = part.footprint.placed(self.pose)

    def error(self, pose: Array) -> tuple[float, float]:
        change = pose - equivalent(self.part, self.pose, pose)
        return float(np.hypot(*change[:2])), float(abs(change[2]))

    def targets(self, router: "Router", pose: Array, solid: shapely.Geometry) -> Array:
        count = 1 if self.part.shape.circle else self.part.symmetry
        turns = np.unique(np.linspace(0, count, min(count, 90), endpoint=False).astype(int))
        like = np.outer(pose[2] + turns * 2 * np.pi / count, (0, 0, 1))
        poses = equivalent(self.part, self.pose, like)
        return np.column_stack([poses, np.tile(self.tolerance, (len(poses), 1))])


class PositionGoal(Goal):
    """A place for the part's origin, or a disc's centre, at any angle."""

    def __init__(self, part: Object, position: ArrayLike, tolerance: float) -> None:
        super().__init__(part, (tolerance, _ANY_ANGLE))
        self.position, self.area = np.asarray(position, dtype=float), shapely.points(position)
        self._pivot = np.array(part.shape.circle[:2] if part.shape.circle else (0.0, 0.0))

    def error(self, pose: Array) -> tuple[float, float]:
        return float(np.hypot(*(to_table(pose, self._pivot) - self.position))), 0.0

    def targets(self, router: "Router", pose: Array, solid: shapely.Geometry) -> Array:
        angles = pose[2] + np.arange(72) * np.pi / 36
        poses = np.column_stack([self.position - rotate(self._pivot, angles), angles])
        rooms = router.rooms(poses).min(axis=1)
        best = rooms.argmax()
        return np.array([[*poses[best], *self.tolerance]])[: int(rooms[best] > -1e-4)]


class RegionGoal(Goal):
    """Anywhere that puts the whole of the part inside a region."""

    def __init__(self, part: Object, region: shapely.Geometry, tolerance: float) -> None:
        super().__init__(part, (tolerance, _ANY_ANGLE))
        self.area, self._beyond = region, outside(region)
        self._extent = part.footprint.radius_about((0, 0))

    def error(self, pose: Array) -> tuple[float, float]:
        stray = shapely.get_coordinates(self.part.footprint.placed(pose).difference(self.area))
        return float(shapely.distance(self.area, shapely.points(stray)).max(initial=0.0)), 0.0

    def holds(self, pose: Array, margin: tuple[float, float]) -> bool:
        room = self._beyond.distance(self.part.footprint.placed(pose)) or -self.error(pose)[0]
        return bool(room > margin[0] + margin[1] * self._extent)

    def targets(self, router: "Router", pose: Array, solid: shapely.Geometry) -> Array:
        """Draws poses all over the region, and moves them towards more room."""
        random, centre = np.random.default_rng(0), self.part.shape.centroid
        keep_out, (x0, y0, x1, y1) = shapely.union(self._beyond, solid), self.area.bounds
        fresh = random.uniform((x0, y0, -np.pi), (x1, y1, np.pi), (2000, 3))
        fresh[::2, 2] = pose[2] + fresh[::2, 2] / 4
        tried, rooms, ample = np.empty((0, 3)), np.empty(0), 0.012 + 2 * self.tolerance[0]
        for level in range(8):
            poses = np.column_stack([fresh[:, :2] - rotate(centre, fresh[:, 2]), fresh[:, 2]])
            tried = np.concatenate([tried, fresh])
            rooms = np.append(rooms, router.rooms(poses, keep_out).min(axis=1))
            if np.sum(rooms >= ample) >= _MOST_TARGETS:
                break
            steps = np.array([self._extent, self._extent, 1.0]) * 0.2 * 0.6**level
            fresh = random.normal(random.choice(tried[np.argsort(-rooms)[:60]], 600), steps)
        good = np.flatnonzero(rooms >= max(min(0.7 * rooms.max(), ample), 1e-3))
        away = np.hypot(*(tried[good, :2] - to_table(pose, centre)).T)
        good = good[np.argsort(away * random.uniform(1, 1.5, len(good)))[:_MOST_TARGETS]]
        origins = tried[good, :2] - rotate(centre, tried[good, 2])
        spare = 0.45 * np.minimum(rooms[good], 2 * ample)
        turn = np.full_like(spare, _ANY_ANGLE) if self.part.shape.circle else spare / self._extent
        return np.column_stack([origins, tried[good, 2], spare, np.minimum(turn, _ANY_ANGLE)])


def goals_of(scene: Scene, wanted: Wanted | None) -> dict[str, Goal]:
    """Each object's goal by name: the scene's, unless `wanted` overrides it."""
    given: dict[str, Any] = {part.name: part.goal for part in scene.objects if part.goal}
    if isinstance(wanted, Mapping):
        given |= {scene.object(name).name: each for name, each in wanted.items()}
    elif wanted is not None:
        only = next(iter(given)) if len(given) == 1 and not scene.task.target else None
        if len(scene.objects) > 1 and not (only or scene.task.target):
            raise BadValue("goal", wanted, 'must say whose it is, as in {"name": (x, y, theta)}')
        given[scene.object(only).name] = wanted
    if not given:
        raise BadValue("objects[0].goal", None, "is required for a push to a pose: [x, y, theta]")
    return {name: _goal(scene, scene.object(name), each) for name, each in given.items()}


def _goal(scene: Scene, part: Object, wanted: Any) -> Goal:
    tolerance = scene.task.tolerance
    if part.keep_still:
        raise BadValue("goal", wanted, f"conflicts with `keep_still` of {part.name!r}")
    if isinstance(wanted, Region):
        return RegionGoal(part, wanted.shape.geometry, tolerance[0])
    if not is_list(wanted) or len(wanted) not in (2, 3):
        raise BadValue("goal", wanted, "must be (x, y, theta), (x, y) or an ungrasp.Region")
    with keyed("goal", wanted):
        if len(wanted) == 2:
            return PositionGoal(part, point(wanted), tolerance[0])
        return PoseGoal(part, pose_row(wanted), tolerance)
