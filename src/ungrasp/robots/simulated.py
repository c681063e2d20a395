"""A robot and a camera made of the predictor, to try a task before an arm does."""

import math
from typing import TYPE_CHECKING

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.pushing.planning.surroundings import parking_spot
from ungrasp.pushing.prediction import prepare
from ungrasp.pushing.simulation import Status, follow, leaves_table
from ungrasp.pushing.variation import draw_models
from ungrasp.robots.camera import SimulatedCamera
from ungrasp.robots.leaning import Lean
from ungrasp.robots.mishaps import cannot_lower, tips, tips_within_limit
from ungrasp.robots.sliding import Slid, slide
from ungrasp.robots.stand import Stand
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.robot import Reading, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

if TYPE_CHECKING:
    from ungrasp.robots.ground import Ground

_SPACING = 0.001
"""Metres of path between looks at the force."""


class SimulatedRobot:
    """Implements `ungrasp.Robot` on its own clock, so it never sleeps.

    Its camera has the scene's noise, delay and period. It returns `Stopped` rather than lower
    onto anything or pass a stroke's force limit, as at a jam or an obstacle; a stroke that has
    `until_force` ends that way too. It is as exact as `simulate`.

    A part that is pushed too high tilts with the tip, and stands again if that withdraws before
    balance. Past balance it lands on the next face, and can be pushed on. A part that leans, lies,
    is propped on something or has left the table is seen as a matrix of its first frame.

    Args:
        scene: Objects start at their `pose`; a lone one that has none starts at the origin.
        seed: For the noise, and for the parts' true properties.
        exact: If true, the parts are just as the scene says. By default, their frictions,
            centres of mass and pressures are drawn from what it leaves unknown.
        tip: (x, y) where a tip that cannot lift starts; by default, a clear spot within reach,
            near the first object. `observe` then reports it as "pusher", without noise.
        ground: Makes the table's friction vary with place, direction, speed and wear.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        seed: int = 0,
        exact: bool = False,
        tip: ArrayLike | None = None,
        ground: "Ground | None" = None,
    ) -> None:
        self._ground = ground
        self._random = np.random.default_rng([seed, 1])  # not the stream of a task with that seed
        parts = [part if exact else self._draw(scene, part) for part in scene.objects]
        self._standing = scene.replace(objects=parts, fits=scene.fits if exact else ())
        self._parts = Stand(self._standing, scene.start_poses())
        if tip is None and not scene.pusher.can_lift:
            tip = parking_spot(scene)
        self._tip = np.full(2, np.nan) if tip is None else finite("tip", tip, (2,)).copy()
        if self._tip.ndim != 1:
            raise BadValue("tip", tip, "must be one point, (x, y)")
        self._time = 0.0
        self._height: float | None = None
        self._camera = SimulatedCamera(scene, self.poses, self._random, self._tip)

    @property
    def truth(self) -> Scene:
        """The scene, with the parts as they truly are. One that lies has its new outline."""
        return self._parts.scene

    @property
    def poses(self) -> Array:
        """(M, 3) Where the objects of `truth` are."""
        return self._parts.poses

    @property
    def matrices(self) -> Array:
        """(M, 4, 4) Where the objects' first frames are, whether they stand or not."""
        down = self._parts.matrices()
        return np.array([down.get(at, matrix_of(pose)) for at, pose in enumerate(self.poses)])

    def now(self) -> float:
        return self._time

    def wait(self, seconds: float) -> None:
        self._time += seconds

    def place(self, poses: ArrayLike) -> None:
        """Stand the objects at `poses` (M, 3), as a hand might in the middle of a task."""
        placed = np.broadcast_to(finite("poses", poses, (3,)), self.poses.shape).copy()
        self._parts = Stand(self._standing, placed)
        self._record()

    def observe(self) -> dict[str, Reading]:
        return self._camera.frame(self._time)

    def push(self, stroke: Stroke) -> Stopped | None:
        pusher, parts = self.truth.pusher, self._parts
        self._admit(stroke)
        self._time += stroke.lift * pusher.lift_time
        if stroke.lift:
            parts.follow(None)
            self._record()
            if reason := cannot_lower(self.truth, parts.in_play(), stroke):
                return Stopped(stroke.path[0], reason)

        run, frictions = self._simulate(stroke)
        course = run.trajectory.reshape(len(run.pusher), -1, 3).copy()
        forces, status = run.forces.reshape(len(course), -1, 2), np.atleast_1d(run.status)
        course[:, parts.aside] = self.poses[parts.aside]
        moving = (run.pusher != run.pusher[-1]).any(axis=1) | ~run.stopped
        too_hard = (np.linalg.norm(run.pusher_force, axis=1) > stroke.max_force) & moving
        done = int(too_hard.argmax()) if too_hard.any() else len(course)
        if too_hard.any():
            then = zip(self.truth.objects, course[done], forces[done], frictions[done], strict=True)
            done += any(tips_within_limit(*each, stroke) for each in then)
        self._tip, self._height = stroke.path[0], stroke.height
        pushes = forces[:done] * moving[:done, None, None]
        tipped = self._play(course[:done], run.pusher[:done], pushes, frictions[:done], stroke)
        self._time += pusher.stop_time
        if tipped:
            return None
        if not (too_hard.any() or run.stopped):
            return None
        reason = f"the force passed {stroke.max_force:g} N"
        if not too_hard.any() and status[0] & Status.BLOCKED:
            reason = f"the tip hit an obstacle, and {reason}"
        elif not too_hard.any() and not stroke.until_force:
            jammed = np.flatnonzero(status & Status.JAMMED)
            names = ", ".join(repr(self.truth.objects[index].name) for index in jammed)
            reason = f"{names} jammed, and {reason}"
        if stroke.until_force:  # the arm's give; a tip left inside the part could not back off
            back = stroke.path[-2] - stroke.path[-1]
            give = 4e-5 if self._ground else 5e-6  # each leg may start a little deeper
            self._tip = self._tip + give * back / max(np.hypot(*back), 1e-9)
        return Stopped(self._tip.copy(), reason)

    def _admit(self, stroke: Stroke) -> None:
        if stroke.lift and not self.truth.pusher.can_lift:
            raise InvalidInput("a stroke may not lift, since pusher.can_lift is false")
        if stroke.lift:
            return
        level = self._height in (None, stroke.height)
        if not (level and np.array_equal(self._tip, stroke.path[0])):
            raise InvalidInput("a stroke that does not lift must start where the last one ended")

    def _simulate(self, stroke: Stroke) -> Slid:
        poses = self._parts.in_play()
        start = poses if len(poses) > 1 else poses[0]
        tool = stroke.angles, stroke.press or None, stroke.suction or None
        job = prepare(self.truth, start, stroke.path, *tool, stroke.height, hovers=True)
        if self._ground:
            return slide(job, self._ground, stroke)
        run = follow(job, int(np.clip(stroke.length / _SPACING, 101, 2000)), None)
        frictions = [self.truth.table_friction(part).high for part in self.truth.objects]
        return Slid(run, np.tile(frictions, (len(run.pusher), 1)))

    def _draw(self, scene: Scene, part: Object) -> Object:
        support = shapely.Polygon(part.support_hull)
        models = draw_models(scene, part, 100, self._random)
        x, y, length, friction = models[shapely.contains_xy(support, models[:, :2]).argmax()]
        inside = shapely.contains_xy(support, x, y)
        told = scene.table_friction(part)
        table = self._random.uniform(*told)
        if self._ground and self._ground.level and told == scene.table.friction_range:
            table = self._ground.level  # a surface's range is what the ground itself spans
        return part.replace(
            com=(x, y, part.centre_of_mass[2]) if inside else part.centre_of_mass,
            friction_length=min(max(length, 1e-4), 3.0),
            pusher_friction=min(friction, 10.0),
            table_friction=table,
        )

    def _play(
        self, course: Array, path: Array, forces: Array, frictions: Array, stroke: Stroke
    ) -> bool:
        """Take the parts along their `course`, and the tip along `path`. True if one tips.

        The flat model knows nothing of what follows that, so the others then stay where they are.
        """
        parts, scene = self._parts, self.truth
        moved = np.flatnonzero((course[-1] != self.poses).any(axis=1) | forces.any(axis=(0, 2)))
        tipping = []
        for index in moved.tolist():
            part = scene.objects[index]
            if start := tips(part, course[:, index], forces[:, index], frictions[:, index], stroke):
                tipping.append((*start, index))
        last, push, tipper = min(tipping, default=(len(course) - 1, 0.0, -1))
        slides = np.isin(np.arange(len(self.poses)), moved)[:, None]
        first = self._skip(path[: last + 1], stroke.speed)
        for poses, tip in zip(course[first : last + 1], path[first:], strict=False):
            parts.poses = np.where(slides, poses, self.poses)
            self._move(tip, stroke.speed)
        for index in moved.tolist():
            if leaves_table(scene, scene.objects[index], course[None, : last + 1, index])[0]:
                parts.drop(index)
                tipping = [] if index == tipper else tipping
                self._record()
        if tipping:
            part, pose = scene.objects[tipper], course[last, tipper]
            parts.leans[tipper] = Lean(scene, part, pose, self._tip, stroke.height, push)
            gone = np.linalg.norm(np.diff(path[: last + 1], axis=0), axis=1).sum()
            ways = np.arange(gone + _SPACING, stroke.length, _SPACING)
            rest = shapely.line_interpolate_point(shapely.linestrings(stroke.path), ways)
            for tip in (*shapely.get_coordinates(rest), stroke.path[-1]):
                self._move(tip, stroke.speed)
        return bool(tipping)

    def _skip(self, path: Array, speed: float) -> int:
        """Take the tip past the samples that no frame will show, and return their number."""
        if self._parts.leans:
            return 0
        camera = self.truth.camera
        times = np.append(0.0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum() / speed)
        first = max(int(times.searchsorted(times[-1] - camera.delay - camera.period)) - 2, 0)
        self._time, self._tip = self._time + float(times[first]), path[first]
        return first

    def _move(self, tip: Array, speed: float) -> None:
        self._time += math.dist(tip, self._tip) / speed
        self._tip = tip
        self._parts.follow(tip)
        self._record()

    def _record(self) -> None:
        self._camera.record(self._time, self.poses, self._parts.matrices(), self._tip)
