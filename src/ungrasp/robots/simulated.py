"""A robot and a camera made of the predictor, to try a task before an arm does."""

import math

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.mechanics.rays import distance_ahead
from ungrasp.mechanics.tipping import critical_height
from ungrasp.pushing.simulation import Simulation, Status, simulate
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate, to_object
from ungrasp.world.robot import Reading, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_FALL = 0.75
"""Metres from the table to the floor."""


class SimulatedRobot:
    """Implements `ungrasp.Robot` on its own clock, so it never sleeps.

    Its camera has the scene's noise, delay and period. It stops rather than lower onto a part or
    pass a stroke's force limit. A part that is pushed too high, or off the table, falls, and is
    then seen as a matrix. It is as exact as `simulate`, and declines what that declines.

    Args:
        scene: Objects start at their `pose`; a lone one that has none starts at the origin.
        seed: For the noise, and for the parts' true properties.
        exact: If true, the parts are just as the scene says. By default, their frictions,
            centres of mass and pressures are drawn from what it leaves unknown.

    Attributes:
        truth: The scene, with the parts as they truly are.
        poses: (M, 3) Where they truly are.
    """

    def __init__(self, scene: Scene, *, seed: int = 0, exact: bool = False) -> None:
        self._random = np.random.default_rng([seed, 1])  # not the stream of a task with that seed
        parts = [part if exact else self._draw(scene, part) for part in scene.objects]
        self.truth = scene.replace(objects=parts)
        self.poses = scene.start_poses()
        self._time, self._tip = 0.0, np.full(3, np.nan)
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
        self._fallen.clear()

    def observe(self) -> dict[str, Reading]:
        camera = self.truth.camera
        captured = self._time - camera.delay
        captured -= captured % camera.period if camera.period else 0.0
        if not abs(captured - self._frame[0]) < 1e-9:
            poses = self._course[np.searchsorted(self._times, captured, side="right") - 1]
            poses = poses + self._random.normal(0, np.take(camera.noise, (0, 0, 1)), poses.shape)
            frame = self.truth.table.frame
            readings = {
                part.name: Reading(self._fallen.get(index, pose), time=captured, frame=frame)
                for index, (part, pose) in enumerate(zip(self.truth.objects, poses, strict=True))
            }
            self._frame = captured, readings
        return dict(self._frame[1])

    def push(self, stroke: Stroke) -> Stopped | None:
        if not stroke.lift and not np.array_equal(self._tip, [*stroke.path[0], stroke.height]):
            raise InvalidInput("a stroke that does not lift must start where the last one ended")
        self._time += stroke.lift * self.truth.pusher.lift_time
        if stroke.lift and (name := self._under(stroke)):
            return Stopped(stroke.path[0], f"the tip came down on {name!r}")
        if all(part.top < stroke.height for part in self.truth.objects):
            self._time += stroke.length / stroke.speed + self.truth.pusher.stop_time
            self._tip = np.array([*stroke.path[-1], stroke.height])
            return None

        start = self.poses if len(self.poses) > 1 else self.poses[0]
        run = simulate(self.truth, start, stroke.path, height=stroke.height)
        course = run.trajectory.reshape(len(run.pusher), -1, 3).copy()
        forces = run.forces.reshape(len(run.pusher), -1, 2)
        for index in self._fallen:
            course[:, index], forces[:, index] = self.poses[index], 0.0
        too_hard = np.linalg.norm(forces.sum(axis=1), axis=1) > stroke.max_force
        done = int(too_hard.argmax()) if too_hard.any() else len(course)
        self._note_falls(run, course[:done], forces[:done], stroke.height)

        steps = np.linalg.norm(np.diff(run.pusher[:done], axis=0), axis=1)
        times = self._time + np.append(0.0, np.cumsum(steps)) / stroke.speed
        self._times += times.tolist()
        self._course += list(course[:done])
        self._time, self.poses = times[-1] + self.truth.pusher.stop_time, course[done - 1]
        self._tip = np.array([*run.pusher[done - 1], stroke.height])
        if too_hard.any():
            return Stopped(self._tip[:2], f"the force passed {stroke.max_force:g} N")
        return None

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

    def _under(self, stroke: Stroke) -> str | None:
        """The name of a part that the tip would be lowered onto."""
        for part, pose in zip(self.truth.objects, self.poses, strict=True):
            tip = shapely.Point(to_object(pose, stroke.path[0]))
            levels = np.linspace(stroke.height, part.top, 5 if part.top >= stroke.height else 0)
            gaps = [part.section(level).geometry.distance(tip) for level in levels]
            if min(gaps, default=np.inf) < self.truth.pusher.radius - 1e-9:
                return part.name
        return None

    def _note_falls(self, run: Simulation, course: Array, forces: Array, height: float) -> None:
        for index, part in enumerate(self.truth.objects):
            pushes = rotate(forces[:, index], -course[:, index, 2])[forces[:, index].any(axis=1)]
            ahead = distance_ahead(part, np.arctan2(pushes[:, 1], pushes[:, 0]))
            tips = np.any(critical_height(ahead, self.truth.table_friction(part).high) < height)
            drops = len(pushes) and np.atleast_1d(run.status)[index] & Status.OFF_TABLE
            if tips or drops:
                x, y, theta = course[-1, index]
                cos, sin = heading(theta)
                lying = [[0, -sin, cos, x], [0, cos, sin, y], [-1, 0, 0, -_FALL * bool(drops)]]
                self._fallen[index] = np.array([*lying, [0, 0, 0, 1]])
