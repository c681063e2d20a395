"""A robot in MuJoCo: a judge of the controller that shares none of its physics."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.files.mjcf import to_mjcf
from ungrasp.pushing.planning.surroundings import parking_spot
from ungrasp.robots.camera import SimulatedCamera
from ungrasp.robots.hidden import hidden_conditions
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput
from ungrasp.world.extras import require_extra
from ungrasp.world.robot import Pose, Stopped
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import Stroke

_BEAT = 10
"""Steps between checks of the force, and between frames for the camera."""
_SETTLING = 0.1
_UPRIGHT, _SUNK = 0.98, -0.005


class MujocoRobot:
    """Implements `ungrasp.Robot` on its own clock, so it never sleeps.

    Its camera has the scene's noise, delay and period, and shows a fallen part as a matrix. It
    stops rather than lower onto something or pass a stroke's force limit. A lift takes
    `pusher.lift_time`, and is not simulated.

    Args:
        scene: Objects start at their `pose`; a lone one that has none starts at the origin.
        seed: For the noise, and for the hidden conditions.
        exact: If true, all is just as the scene says. By default, see `hidden_conditions`.
        tip: Where a pusher that cannot lift starts. By default, a clear spot by the first object.

    Attributes:
        truth: The scene as it truly is.
        model, data: MuJoCo's own.
        faults: All that has gone wrong, in words: a fall, a jam, or the tool hitting something.
    """

    def __init__(
        self, scene: Scene, *, seed: int = 0, exact: bool = False, tip: ArrayLike | None = None
    ) -> None:
        require_scene(scene)
        self._mujoco = mujoco = require_extra("mujoco", "mujoco")
        random = np.random.default_rng([seed, 2])
        self.truth = scene if exact else hidden_conditions(scene, random)
        self.model = mujoco.MjModel.from_xml_string(to_mjcf(self.truth))
        self.data, self._bodies = mujoco.MjData(self.model), slice(1, 1 + len(scene.objects))
        slide = self.model.joint("pusher_x")
        self._tool, self._slides = int(slide.bodyid[0]), slice(slide.dofadr[0], slide.dofadr[0] + 2)
        self._tip = self.data.qpos[slide.qposadr[0] : slide.qposadr[0] + 3]
        self._time, self._last_end = 0.0, np.full(3, np.nan)
        self.faults: list[str] = []
        mujoco.mj_step(self.model, self.data, round(_SETTLING / self.model.opt.timestep))
        self.camera = SimulatedCamera(scene, self.poses, random)
        if not scene.pusher.can_lift:
            spot = parking_spot(scene) if tip is None else finite("tip", tip, (2,))
            self._tip[:] = self._last_end[:] = (*spot, scene.pusher.lowest_contact)

    @property
    def poses(self) -> Array:
        """(M, 3) Where the objects truly are."""
        turns = self.data.xmat[self._bodies]
        angles = np.arctan2(turns[:, 3], turns[:, 0])
        return np.column_stack([self.data.xpos[self._bodies, :2], angles])

    def now(self) -> float:
        return self._time

    def wait(self, seconds: float) -> None:
        self._time += seconds

    def observe(self) -> dict[str, Pose]:
        seen: dict[str, Pose] = dict(self.camera.frame(self._time, self._fallen()))
        if not self.truth.pusher.can_lift:
            seen["pusher"] = np.append(self._last_end[:2], 0.0)
        return seen

    def push(self, stroke: Stroke) -> Stopped | None:
        pusher, start = self.truth.pusher, np.append(stroke.path[0], stroke.height)
        if stroke.lift and not pusher.can_lift:
            raise InvalidInput("this pusher cannot lift")
        if not stroke.lift and not np.array_equal(self._last_end[:2], start[:2]):
            raise InvalidInput("a stroke that does not lift must start where the last one ended")
        self._time += stroke.lift * pusher.lift_time
        self._tip[:] = start
        self._mujoco.mj_forward(self.model, self.data)
        if stroke.lift and len(self._touched()):
            self._tip[2] = stroke.travel_height
            return self._stop("the tip came down on something")
        stopped = self._follow(stroke)
        self.data.ctrl[:] = 0
        for _ in range(2):
            self._advance(round(_SETTLING / 2 / self.model.opt.timestep))
        if self._fallen():
            self._advance(30 * _BEAT)
        self._time += max(pusher.stop_time - _SETTLING, 0.0)
        self._last_end = np.append(stopped.at if stopped else stroke.path[-1], stroke.height)
        self.faults += [f"{self.truth.objects[each].name!r} fell" for each in self._fallen()]
        return stopped

    def _follow(self, stroke: Stroke) -> Stopped | None:
        tick = self.model.opt.timestep
        for point in stroke.path[1:]:
            way = point - self._tip[:2]
            steps = int(np.hypot(*way) / stroke.speed / tick) + 1
            self.data.ctrl[:2] = way / (steps * tick)
            for done in range(0, steps, _BEAT):
                self._advance(min(_BEAT, steps - done))
                if self.truth.obstacles and not self._touched().all():
                    return self._stop("the tool hit an obstacle")
                if np.hypot(*self.data.qfrc_constraint[self._slides]) > stroke.max_force:
                    reason = f"the force passed {stroke.max_force:g} N"
                    at = self._tip[:2].copy()
                    return Stopped(at, reason) if stroke.until_force else self._stop(reason)
        return None

    def _advance(self, steps: int) -> None:
        self._mujoco.mj_step(self.model, self.data, steps)
        self._time += steps * self.model.opt.timestep
        self.camera.record(self._time, self.poses)

    def _stop(self, reason: str) -> Stopped:
        self.faults.append(reason)
        return Stopped(self._tip[:2].copy(), reason)

    def _touched(self) -> Array:
        """The bodies that the tool touches. Obstacles are of body 0."""
        pairs = self.model.geom_bodyid[self.data.contact.geom]
        return np.asarray(pairs[:, ::-1][pairs == self._tool])

    def _fallen(self) -> dict[int, Array]:
        """The matrix of each object that is not standing on the table, by its index."""
        turns, places = self.data.xmat[self._bodies], self.data.xpos[self._bodies]
        down = np.flatnonzero((turns[:, 8] < _UPRIGHT) | (places[:, 2] < _SUNK)).tolist()
        rows = (np.column_stack([turns[each].reshape(3, 3), places[each]]) for each in down)
        return {each: np.vstack([row, (0, 0, 0, 1)]) for each, row in zip(down, rows, strict=True)}
