"""A robot and a camera made of the predictor, to try a task before an arm does."""

import math
from bisect import bisect_right

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.pushing.prediction import prepare
from ungrasp.pushing.simulation import Simulation, Status, follow, leaves_table
from ungrasp.pushing.variation import draw_models
from ungrasp.robots.mishaps import cannot_lower, clear_spot, tips
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.robot import Reading, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_FALL = 0.75
"""Metres from the table to the floor."""
_AWAY = 1990.0
"""A coordinate at which a fallen part is in nothing's way."""
_SPACING = 0.001
"""Metres of path between looks at the force."""


class SimulatedRobot:
    """Implements `ungrasp.Robot` on its own clock, so it never sleeps.

    Its camera has the scene's noise, delay and period. It returns `Stopped` rather than lower
    onto anything or pass a stroke's force limit, as at a jam or an obstacle; a stroke that has
    `until_force` ends that way too. A part that the tool pushes too high, or that goes off the
    table, falls, and is then seen as a matrix. It is as exact as `simulate`.

    Args:
        scene: Objects start at their `pose`; a lone one that has none starts at the origin.
        seed: For the noise, and for the parts' true properties.
        exact: If true, the parts are just as the scene says. By default, their frictions,
            centres of mass and pressures are drawn from what it leaves unknown.
        tip: (x, y) where a tip that cannot lift starts; by default, a clear spot within reach,
            near the first object. `observe` then reports it as "pusher", without noise.

    Attributes:
        truth: The scene, with the parts as they truly are.
        poses: (M, 3) Where they truly are.
    """

    def __init__(
        self, scene: Scene, *, seed: int = 0, exact: bool = False, tip: ArrayLike | None = None
    ) -> None:
        self._random = np.random.default_rng([seed, 1])  # not the stream of a task with that seed
        parts = [part if exact else self._draw(scene, part) for part in scene.objects]
        self.truth = scene.replace(objects=parts, fits=scene.fits if exact else ())
        self.poses = scene.start_poses()
        if tip is None and not scene.pusher.can_lift:
            tip = clear_spot(scene, self.poses)
        start = np.full(2, np.nan) if tip is None else finite("tip", tip, (2,)).copy()
        if start.ndim != 1:
            raise BadValue("tip", tip, "must be one point, (x, y)")
        self._time, self._tips = 0.0, [start]
        self._height: float | None = None
        self._times, self._course = [-math.inf], [self.poses]
        self._fallen: dict[int, Array] = {}
        self._frame: tuple[float, dict[str, Reading]] = (math.nan, {})

    def now(self) -> float:
        return self._time

    def wait(self, seconds: float) -> None:
        self._time += seconds

    def place(self, poses: ArrayLike) -> None:
        """Stand the objects at `poses` (M, 3), as a hand might in the middle of a task."""
        self.poses = np.broadcast_to(finite("poses", poses, (3,)), self.poses.shape).copy()
        self._times.append(self._time)
        self._course.append(self.poses)
        self._tips.append(self._tips[-1])
        self._fallen.clear()

    def observe(self) -> dict[str, Reading]:
        camera = self.truth.camera
        captured = self._time - camera.delay
        captured -= captured % camera.period if camera.period else 0.0
        if not abs(captured - self._frame[0]) < 1e-9:
            then = bisect_right(self._times, captured) - 1
            poses = self._course[then]
            poses = poses + self._random.normal(0, np.take(camera.noise, (0, 0, 1)), poses.shape)
            frame = self.truth.table.frame
            readings = {
                part.name: Reading(self._fallen.get(index, pose), time=captured, frame=frame)
                for index, (part, pose) in enumerate(zip(self.truth.objects, poses, strict=True))
            }
            if not self.truth.pusher.can_lift:
                tip = np.append(self._tips[then], 0.0)
                readings["pusher"] = Reading(tip, time=captured, frame=frame)
            self._frame = captured, readings
        return dict(self._frame[1])

    def push(self, stroke: Stroke) -> Stopped | None:
        pusher = self.truth.pusher
        self._admit(stroke)
        self._time += stroke.lift * pusher.lift_time
        if stroke.lift and (reason := cannot_lower(self.truth, self._standing(), stroke)):
            return Stopped(stroke.path[0], reason)

        run, start = self._simulate(stroke), self._time
        course = run.trajectory.reshape(len(run.pusher), -1, 3).copy()
        forces, status = run.forces.reshape(len(course), -1, 2), np.atleast_1d(run.status)
        course[:, list(self._fallen)] = self.poses[list(self._fallen)]
        moving = (run.pusher != run.pusher[-1]).any(axis=1) | ~run.stopped
        too_hard = (np.linalg.norm(run.pusher_force, axis=1) > stroke.max_force) & moving
        done = int(too_hard.argmax()) if too_hard.any() else len(course)
        self._note_falls(course[:done], forces[:done] * moving[:done, None, None], stroke)

        steps = np.linalg.norm(np.diff(run.pusher[:done], axis=0), axis=1)
        times = start + np.append(0.0, np.cumsum(steps)) / stroke.speed
        self._times += times.tolist()
        self._course += list(course[:done])
        self._tips += list(run.pusher[:done])
        self._time, self.poses = times[-1] + pusher.stop_time, course[done - 1]
        self._height = stroke.height
        if not (too_hard.any() or run.stopped):
            return None
        reason = f"the force passed {stroke.max_force:g} N"
        if not too_hard.any() and status[0] & Status.BLOCKED:
            reason = f"the tip hit an obstacle, and {reason}"
        elif not too_hard.any() and not stroke.until_force:
            jammed = np.flatnonzero(status & Status.JAMMED)
            names = ", ".join(repr(self.truth.objects[index].name) for index in jammed)
            reason = f"{names} jammed, and {reason}"
        return Stopped(self._tips[-1].copy(), reason)

    def _admit(self, stroke: Stroke) -> None:
        if stroke.lift and not self.truth.pusher.can_lift:
            raise InvalidInput("a stroke may not lift, since pusher.can_lift is false")
        if stroke.lift:
            return
        level = self._height in (None, stroke.height)
        if not (level and np.array_equal(self._tips[-1], stroke.path[0])):
            raise InvalidInput("a stroke that does not lift must start where the last one ended")

    def _standing(self) -> Array:
        """The poses, with those that have fallen out of everything's way."""
        poses = self.poses.copy()
        for index in self._fallen:
            poses[index] = (_AWAY, _AWAY - 0.5 * index, 0.0)
        return poses

    def _simulate(self, stroke: Stroke) -> Simulation:
        poses = self._standing()
        start = poses if len(poses) > 1 else poses[0]
        tool = stroke.angles, stroke.press or None, stroke.suction or None
        job = prepare(self.truth, start, stroke.path, *tool, stroke.height, hovers=True)
        return follow(job, int(np.clip(stroke.length / _SPACING, 101, 2000)), None)

    def _draw(self, scene: Scene, part: Object) -> Object:
        support = shapely.Polygon(part.support_hull)
        models = draw_models(scene, part, 100, self._random)
        x, y, length, friction = models[shapely.contains_xy(support, models[:, :2]).argmax()]
        inside = shapely.contains_xy(support, x, y)
        return part.replace(
            com=(x, y, part.centre_of_mass[2]) if inside else part.centre_of_mass,
            friction_length=min(max(length, 1e-4), 3.0),
            pusher_friction=min(friction, 10.0),
            table_friction=self._random.uniform(*scene.table_friction(part)),
        )

    def _note_falls(self, course: Array, forces: Array, stroke: Stroke) -> None:
        moved = (course[-1] != self.poses).any(axis=1) | forces.any(axis=(0, 2))
        for index in np.flatnonzero(moved).tolist():
            part, poses = self.truth.objects[index], course[:, index]
            drops = leaves_table(self.truth, part, poses[None])[0]
            if drops or tips(self.truth, part, poses, forces[:, index], stroke):
                x, y, theta = poses[-1]
                cos, sin = heading(theta)
                lying = [[0, -sin, cos, x], [0, cos, sin, y], [-1, 0, 0, -_FALL * bool(drops)]]
                self._fallen[index] = np.array([*lying, [0, 0, 0, 1]])
