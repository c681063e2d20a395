"""What every robot in MuJoCo shares: the hidden conditions, the clock, the camera and the judge."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.pushing.batch import Rows
from ungrasp.pushing.handling import handle
from ungrasp.robots.camera import SimulatedCamera
from ungrasp.robots.hidden import hidden_conditions
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.extras import require_extra
from ungrasp.world.robot import Pose, Stopped
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import Stroke

GIVE = 0.002
"""Metres by which the top that a pad presses on may be off the stroke's height."""
_SETTLING, _FALLING = 0.1, 0.6
_UPRIGHT, _SUNK = 0.98, -0.005
_SINK, _RESPONSE = 2e-4, 0.005
"""Metres by which a part that is held sinks into the table, and that contact's time constant."""
_RESTING = 0.04
"""The share of its suction with which a cup's bellows bears down, at the least."""


class MujocoCell:
    """A scene in MuJoCo, on its own clock. A subclass adds what carries the tool, and `push`.

    Args:
        build: Makes the model of the scene as it truly is, with the objects as its first bodies,
            and the tool's bodies and actuators last.

    Attributes:
        truth: The scene as it truly is.
        model, data: MuJoCo's own.
        faults: All that has gone wrong, in words: a fall, a jam, or the tool hitting something.
    """

    def __init__(self, scene: Scene, seed: int, exact: bool, build: Callable[[Scene], Any]) -> None:
        require_scene(scene)
        self._mujoco = mujoco = require_extra("mujoco", "mujoco")
        random = np.random.default_rng([seed, 2])
        self.truth = scene if exact else hidden_conditions(scene, random)
        self.model = build(self.truth)
        self.data, self._bodies = mujoco.MjData(self.model), slice(1, 1 + len(scene.objects))
        self._owners = self.model.body_rootid[self.model.geom_bodyid]
        self._tool = int(self.model.body_rootid[-1])
        self._softness = self.model.geom_solref.copy(), self.model.geom_solimp.copy()
        self._time = 0.0
        self.faults: list[str] = []
        self._prepare()
        mujoco.mj_step(self.model, self.data, round(_SETTLING / self.model.opt.timestep))
        self.camera = SimulatedCamera(scene, self.poses, random)

    @property
    def poses(self) -> Array:
        """(M, 3) Where the objects truly are."""
        turns = self.data.xmat[self._bodies]
        angles = np.arctan2(turns[:, 3], turns[:, 0])
        return np.column_stack([self.data.xpos[self._bodies, :2], angles])

    def now(self) -> float:
        return self._time

    def wait(self, seconds: float) -> None:
        """A part that is down may be rolling, so the physics then goes on. All else is at rest."""
        end, tick = self._time + seconds, self.model.opt.timestep
        while (steps := min(int((end - self._time) / tick), 10)) > 0 and self._fallen():
            self._advance(steps)
        self._time = max(end, self._time)

    def observe(self) -> dict[str, Pose]:
        seen: dict[str, Pose] = dict(self.camera.frame(self._time))
        if not self.truth.pusher.can_lift:
            seen["pusher"] = np.append(self._place(), 0.0)
        return seen

    def _prepare(self) -> None:
        """Set the robot's state, before the objects settle."""

    def _place(self) -> Array:
        """(x, y) of the tip's centre."""
        raise NotImplementedError

    def _check(self, stroke: Stroke) -> None:
        """Refuse what the tool could never do."""
        if stroke.lift and not self.truth.pusher.can_lift:
            raise InvalidInput("this pusher cannot lift")
        if stroke.press or stroke.suction:
            rows = Rows.of(np.zeros(3), stroke.path, 1)
            handle(self.truth.pusher, rows, None, stroke.press, stroke.suction)

    def _advance(self, steps: int) -> None:
        self._mujoco.mj_step(self.model, self.data, steps)
        self._time += steps * self.model.opt.timestep
        self.camera.record(self._time, self.poses, self._fallen())

    def _settle(self) -> None:
        """Stand still after a stroke, for `pusher.stop_time` or until a falling part has landed."""
        for _ in range(2):
            self._advance(round(_SETTLING / 2 / self.model.opt.timestep))
        if self._fallen():
            for _ in range(12):
                self._advance(round(_FALLING / 12 / self.model.opt.timestep))
        self._time += max(self.truth.pusher.stop_time - _SETTLING, 0.0)
        self.faults += [f"{self.truth.objects[each].name!r} fell" for each in self._fallen()]

    def _stop(self, reason: str) -> Stopped:
        self.faults.append(reason)
        return Stopped(self._place(), reason)

    def _touched(self) -> Array:
        """The bodies that the robot touches. Obstacles are of body 0."""
        pairs = self._owners[self.data.contact.geom]
        if self.truth.pusher.tool.kind != "tip":  # a cup's lip senses what it does not touch
            pairs = pairs[self.data.contact.dist <= 0]
        return np.asarray(pairs[:, ::-1][pairs == self._tool])

    def _fallen(self) -> dict[int, Array]:
        """The matrix of each object that is not standing on the table, by its index."""
        turns, places = self.data.xmat[self._bodies], self.data.xpos[self._bodies]
        down = ((turns[:, 8] < _UPRIGHT) | (places[:, 2] < _SUNK)).nonzero()[0].tolist()
        rows = (np.column_stack([turns[each].reshape(3, 3), places[each]]) for each in down)
        return {each: np.vstack([row, (0, 0, 0, 1)]) for each, row in zip(down, rows, strict=True)}

    def _load(self, stroke: Stroke, *, pressing: bool = True, sucking: bool = True) -> str | None:
        """Make ready for a stroke's press and suction and switch them on, or say why not."""
        centre, sealed = shapely.Point(stroke.path[0]), False
        press = max(stroke.press, _RESTING * stroke.suction)
        for body, (part, pose) in enumerate(zip(self.truth.objects, self.poses, strict=True), 1):
            top = part.section(0.999 * part.top).placed(pose)
            if top.intersects(centre):
                sealed = top.boundary.distance(centre) >= self.truth.pusher.radius
                if part.max_press is not None and stroke.press > part.max_press:
                    return f"a press of {stroke.press:g} N would crush {part.name!r}"
                self._firm_up(body, part.mass, press, stroke.suction * sealed)
        self._bear(pressing * press, sucking * stroke.suction * sealed)
        return None

    def _unload(self) -> None:
        self.model.geom_solref[:], self.model.geom_solimp[:] = self._softness
        if self.truth.pusher.tool.holds:
            self._bear(0.0, 0.0)

    def _bear(self, press: float, suction: float) -> None:
        first = self.model.nu - 1 - (self.truth.pusher.tool.kind == "suction")
        self.data.ctrl[first], self.data.ctrl[first + 1 :] = press, suction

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
