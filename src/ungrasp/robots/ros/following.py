"""The MuJoCo robot, made to follow a timed trajectory a moment at a time, lifts and all."""

import math
from collections.abc import Generator
from typing import Literal, TypeAlias

import numpy as np

from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.arrays import Array
from ungrasp.world.poses import wrap
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke
from ungrasp.world.trajectory import Trajectory

Ending: TypeAlias = tuple[Literal["done", "force", "failed"], str]

BEAT = 0.01
"""Seconds of each move."""
_ASTRAY = 0.002
_IN_THE_AIR = ("lift", "approach", "lower")
_SETTLING = 1.0
"""Seconds after a motion, beyond which the physics is left to sleep."""
_STILL = 0.01


class Follower(MujocoRobot):
    """Its clock runs only in `follow` and `rest`, so the caller sets the pace."""

    def __init__(self, scene: Scene, *, seed: int = 0) -> None:
        super().__init__(scene, seed=seed)
        self._steps = round(BEAT / self.model.opt.timestep)
        self._moved, self._sag = 0.0, 0.0
        self._mujoco.mj_forward(self.model, self.data)

    @property
    def tool(self) -> Array:
        """(x, y, z, angle). A pad's height is its own, and not that of the slide that it is on."""
        return np.append(
            np.add(self._tip, (0, 0, self._sag)), self._joints[3] if self._turns else 0.0
        )

    def matrices(self) -> Array:
        """(M, 4, 4) Where the objects truly are."""
        matrices = np.tile(np.eye(4), (len(self.truth.objects), 1, 1))
        matrices[:, :3, :3] = self.data.xmat[self._bodies].reshape(-1, 3, 3)
        matrices[:, :3, 3] = self.data.xpos[self._bodies]
        return matrices

    def rest(self) -> None:
        """Hold still for a beat."""
        self.data.ctrl[:4] = 0
        if self._time < self._moved + _SETTLING or np.abs(self.data.qvel).max() > _STILL:
            self._advance(self._steps)
        else:
            self.wait(BEAT)

    def follow(self, stroke: Stroke, timed: Trajectory) -> Generator[None, None, Ending]:
        """Yields after each beat. It stops at the force limit, and on touching what it must not."""
        if (timed.frame, timed.point) != (self.truth.table.frame, "tip"):
            return "failed", f"this robot moves its tip, in {self.truth.table.frame!r}"
        if (away := math.dist(self.tool[:3], timed.positions[0])) > _ASTRAY:
            return "failed", f"the trajectory starts {away * 1000:.1f} mm from the tip"
        x, y = timed.quaternions_xyzw.T[:2]
        angles = np.unwrap(2 * np.arctan2(y, x))
        angles += self.tool[3] + wrap(angles[0] - self.tool[3]) - angles[0]
        moments = np.arange(1, math.ceil(timed.duration / BEAT) + 1) * BEAT
        columns = (np.interp(moments, timed.times, each) for each in (*timed.positions.T, angles))
        phases = timed.phases[np.searchsorted(timed.times, moments - BEAT / 2) - 1]
        holding, gripped = bool(stroke.press or stroke.suction), False
        if stroke.lift:
            self._let_go()
        for target, phase in zip(np.column_stack(list(columns)), phases, strict=True):
            if holding and not gripped and phase not in _IN_THE_AIR:
                if trouble := self._grip(stroke):
                    return "failed", trouble
                gripped = True
            drives = 4 if self._turns else 3
            self.data.ctrl[:drives] = ((target - self.tool) / BEAT)[:drives]
            if ending := self._beat(stroke, phase in ("approach", "lower") and not holding):
                return ending
            yield
        return "done", ""

    def _beat(self, stroke: Stroke, must_be_clear: bool) -> Ending | None:
        steps = 1 if stroke.until_force else self._steps
        for _ in range(self._steps // steps):
            self._advance(steps)
            self._moved, touched = self._time, self._touched()
            if must_be_clear and len(touched):
                return "failed", "the tool hit something on its way to the stroke"
            if not touched.all():
                return "failed", "the tool hit an obstacle"
            if np.hypot(*self.data.qfrc_constraint[self._slides]) > stroke.max_force:
                return "force", f"the force passed {stroke.max_force:g} N"
        return None

    def _grip(self, stroke: Stroke) -> str | None:
        height = self.tool[2]
        trouble = self._take_hold(stroke)
        self._sag = height - self._tip[2]
        return trouble

    def _let_go(self) -> None:
        if self.truth.pusher.tool.holds:
            self._tip[2], self._sag = self.tool[2], 0.0
            self._joints[4:] = 0
            self._unload()
