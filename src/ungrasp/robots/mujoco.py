"""A robot in MuJoCo: a judge of the controller that shares none of its physics."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.files.mjcf import to_mjcf
from ungrasp.pushing.planning.surroundings import parking_spot
from ungrasp.robots.mujoco_cell import GIVE, MujocoCell
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput
from ungrasp.world.robot import Pose, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import TURNING, Stroke

_BEAT = 10
"""Steps between checks of the force, and between frames for the camera."""
_PRESS = 4
"""The press's place in `data.ctrl`, and the plunger's among the tool's joints."""


class MujocoRobot(MujocoCell):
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
        super().__init__(scene, seed, exact, self._build)
        slide = self.model.joint("pusher_x")
        self._slides = slice(slide.dofadr[0], slide.dofadr[0] + 2)
        self._tip = self.data.qpos[slide.qposadr[0] : slide.qposadr[0] + 3]
        self._joints = self.data.qpos[slide.qposadr[0] :]
        self._turns, self._used = scene.pusher.tool.kind != "tip", False
        self._last_end = np.full(3, np.nan)
        if not scene.pusher.can_lift:
            spot = parking_spot(scene) if tip is None else finite("tip", tip, (2,))
            self._tip[:] = self._last_end[:] = (*spot, scene.pusher.lowest_contact)

    def observe(self) -> dict[str, Pose]:
        seen = super().observe()
        if not self.truth.pusher.can_lift:  # exactly, since the next stroke must start there
            seen["pusher"] = np.append(self._last_end[:2], 0.0)
        return seen

    def push(self, stroke: Stroke) -> Stopped | None:
        self._check(stroke)
        if not stroke.lift and not np.array_equal(self._last_end[:2], stroke.path[0]):
            raise InvalidInput("a stroke that does not lift must start where the last one ended")
        self._time += stroke.lift * self.truth.pusher.lift_time
        if trouble := self._lower(stroke):
            self._tip[2], self._last_end[:] = stroke.travel_height, np.nan
            return self._stop(trouble)
        stopped = self._follow(stroke)
        self.data.ctrl[:_PRESS] = 0
        self._settle()
        self._last_end = np.append(stopped.at if stopped else stroke.path[-1], stroke.height)
        return stopped

    def _build(self, truth: Scene) -> Any:
        return self._mujoco.MjModel.from_xml_string(to_mjcf(truth))

    def _place(self) -> Array:
        return np.array(self._tip[:2])

    def _lower(self, stroke: Stroke) -> str | None:
        """Put the tool at the start of a stroke, or say why it cannot come down there."""
        holding = bool(stroke.press or stroke.suction)
        self._tip[:2] = stroke.path[0]
        if self._turns and (stroke.lift or not self._used):
            self._joints[3] = stroke.tool_angles[0]
        self._used = True
        if stroke.lift or not holding:
            self._unload()
            self._joints[_PRESS:], self._tip[2] = 0, stroke.height + GIVE * holding
        self._mujoco.mj_forward(self.model, self.data)
        if stroke.lift and len(self._touched()):
            return "the tip came down on something"
        return self._take_hold(stroke) if holding else None

    def _take_hold(self, stroke: Stroke) -> str | None:
        """Bring a pad or a cup down on its slide, and load it."""
        if trouble := self._load(stroke):
            return trouble
        if stroke.lift:
            self._tip[2] = stroke.height - (under := min(GIVE, 0.8 * stroke.height))
            for rise in np.linspace(under + GIVE, 0.0, 81):
                self._joints[_PRESS] = rise
                self._mujoco.mj_forward(self.model, self.data)
                if len(self._touched()):
                    break
            self._mujoco.mj_step(self.model, self.data, 3 * _BEAT)
        return None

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
