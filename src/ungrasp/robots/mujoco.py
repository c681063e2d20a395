"""A robot in MuJoCo: a judge of the controller that shares none of its physics."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.files.mjcf import to_mjcf
from ungrasp.laws import GRAVITY
from ungrasp.pushing.batch import Rows
from ungrasp.pushing.handling import handle
from ungrasp.pushing.planning.surroundings import parking_spot
from ungrasp.robots.camera import SimulatedCamera
from ungrasp.robots.hidden import hidden_conditions
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput
from ungrasp.world.extras import require_extra
from ungrasp.world.robot import Pose, Stopped
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import TURNING, Stroke

_BEAT = 10
"""Steps between checks of the force, and between frames for the camera."""
_SETTLING = 0.1
_UPRIGHT, _SUNK = 0.98, -0.005
_GIVE = 0.002
"""Metres by which the top that a pad presses on may be off the stroke's height."""
_SINK, _RESPONSE = 2e-4, 0.005
"""Metres by which a part that is held sinks into the table, and that contact's time constant."""
_RESTING = 0.04
"""The share of its suction with which a cup's bellows bears down, at the least."""
_PRESS, _SUCTION = 4, 5
"""Places in `data.ctrl`. The first is also the plunger's, among the tool's joints."""


class MujocoRobot:
    """Implements `ungrasp.Robot` on its own clock, so it never sleeps.

    Its camera has the scene's noise, delay and period, and shows a fallen part as a matrix. It
    stops rather than lower onto something or pass a stroke's force limit. A lift takes
    `pusher.lift_time`, and is not simulated. It carries any tool. A pad or a cup keeps its press
    and suction until the next stroke.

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
        self._joints = self.data.qpos[slide.qposadr[0] :]
        self._owners = self.model.body_rootid[self.model.geom_bodyid]
        self._softness = self.model.geom_solref.copy(), self.model.geom_solimp.copy()
        self._turns, self._used = scene.pusher.tool.kind != "tip", False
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
        if stroke.press or stroke.suction:
            rows = Rows.of(np.zeros(3), stroke.path, 1)
            handle(pusher, rows, None, stroke.press, stroke.suction)
        self._time += stroke.lift * pusher.lift_time
        if trouble := self._lower(stroke):
            self._tip[2], self._last_end[:] = stroke.travel_height, np.nan
            return self._stop(trouble)
        stopped = self._follow(stroke)
        self.data.ctrl[:_PRESS] = 0
        for _ in range(2):
            self._advance(round(_SETTLING / 2 / self.model.opt.timestep))
        if self._fallen():
            self._advance(30 * _BEAT)
        self._time += max(pusher.stop_time - _SETTLING, 0.0)
        self._last_end = np.append(stopped.at if stopped else stroke.path[-1], stroke.height)
        self.faults += [f"{self.truth.objects[each].name!r} fell" for each in self._fallen()]
        return stopped

    def _lower(self, stroke: Stroke) -> str | None:
        """Put the tool at the start of a stroke, or say why it cannot come down there."""
        holding = bool(stroke.press or stroke.suction)
        self._tip[:2] = stroke.path[0]
        if self._turns and (stroke.lift or not self._used):
            self._joints[3] = stroke.tool_angles[0]
        self._used = True
        if stroke.lift or not holding:
            self.data.ctrl[_PRESS:], self._joints[_PRESS:] = 0, 0
            self._tip[2] = stroke.height + _GIVE * holding
            self.model.geom_solref[:], self.model.geom_solimp[:] = self._softness
        self._mujoco.mj_forward(self.model, self.data)
        if stroke.lift and len(self._touched()):
            return "the tip came down on something"
        return self._take_hold(stroke) if holding else None

    def _take_hold(self, stroke: Stroke) -> str | None:
        """Bring a pad or a cup down on its slide, and load it."""
        centre, sealed = shapely.Point(stroke.path[0]), False
        press = max(stroke.press, _RESTING * stroke.suction)
        for body, (part, pose) in enumerate(zip(self.truth.objects, self.poses, strict=True), 1):
            top = part.section(0.999 * part.top).placed(pose)
            if top.intersects(centre):
                sealed = top.boundary.distance(centre) >= self.truth.pusher.radius
                if part.max_press is not None and stroke.press > part.max_press:
                    return f"a press of {stroke.press:g} N would crush {part.name!r}"
                self._firm_up(body, part.mass, press, stroke.suction * sealed)
        if stroke.lift:
            self._tip[2] = stroke.height - (under := min(_GIVE, 0.8 * stroke.height))
            for rise in np.linspace(under + _GIVE, 0.0, 81):
                self._joints[_PRESS] = rise
                self._mujoco.mj_forward(self.model, self.data)
                if len(self._touched()):
                    break
        self.data.ctrl[_PRESS], self.data.ctrl[_SUCTION:] = press, stroke.suction * sealed
        self._mujoco.mj_step(self.model, self.data, 3 * _BEAT * stroke.lift)
        return None

    def _firm_up(self, body: int, mass: float, press: float, suction: float) -> None:
        """Suit the contacts above and under a part to their loads.

        MuJoCo's are as soft as the part is light, so a card would be pressed through the table.
        A sliding one also lifts off by more, the more it is damped, which would shake the pad off.
        """
        model = self.model
        under = (self._owners == body) & (model.geom_conaffinity == 0)
        above = self._owners == self._tool
        for geoms, load, softest in (
            (under, press + mass * GRAVITY, 0.9),
            (above, press + suction, 0.02),
        ):
            give = 3 * _SINK * mass / (load * _RESPONSE**2)
            model.geom_solimp[geoms, :2] = 1 - np.clip(give, 1e-4, softest)
        model.geom_solref[under] = -(_RESPONSE**-2), -0.5 / _RESPONSE
        model.geom_solref[above] = 2 * model.opt.timestep, 1

    def _follow(self, stroke: Stroke) -> Stopped | None:
        tick, beat = self.model.opt.timestep, 1 if stroke.until_force else _BEAT
        angles = stroke.tool_angles
        if self._turns:  # on from where it is, by the lesser turn
            angles = angles + 2 * np.pi * np.round((self._joints[3] - angles[0]) / (2 * np.pi))
        for point, angle in zip(stroke.path[1:], angles[1:], strict=True):
            way = point - self._tip[:2]
            turn = angle - self._joints[3] if self._turns and stroke.angles is not None else 0.0
            steps = int(max(np.hypot(*way), TURNING * abs(turn)) / stroke.speed / tick) + 1
            self.data.ctrl[:2], self.data.ctrl[3:4] = way / (steps * tick), turn / (steps * tick)
            for done in range(0, steps, beat):
                self._advance(min(beat, steps - done))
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
        pairs = self._owners[self.data.contact.geom]
        if self._turns:  # a cup's lip senses what it does not touch
            pairs = pairs[self.data.contact.dist <= 0]
        return np.asarray(pairs[:, ::-1][pairs == self._tool])

    def _fallen(self) -> dict[int, Array]:
        """The matrix of each object that is not standing on the table, by its index."""
        turns, places = self.data.xmat[self._bodies], self.data.xpos[self._bodies]
        down = np.flatnonzero((turns[:, 8] < _UPRIGHT) | (places[:, 2] < _SUNK)).tolist()
        rows = (np.column_stack([turns[each].reshape(3, 3), places[each]]) for each in down)
        return {each: np.vstack([row, (0, 0, 0, 1)]) for each, row in zip(down, rows, strict=True)}
