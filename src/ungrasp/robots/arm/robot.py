"""`Robot` on an arm: time the stroke, solve for the joints, and stream them while feeling."""

from dataclasses import replace

import numpy as np

from ungrasp.robots.arm.simulation import SimulatedArm
from ungrasp.robots.timing import MotionLimits, Trajectory, time_stroke
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.robot import Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_FINE, _COARSE = 0.01, 0.1
"""Seconds between the poses that are solved for: to move, and to answer `can_execute`."""
_PRELOAD = 0.001
"""Metres. A pad rides on a slide, which must come off its stop before it can press."""


class ArmRobot(SimulatedArm):
    """A UR5 that implements `ungrasp.Robot`, under the same hidden conditions as `MujocoRobot`.

    Its joints are driven by torque-limited servos, and every lift is simulated. It stands at
    `scene.frames.base`, or else 570 mm from the table's middle, on the side of least x.

    Args:
        scene, seed, exact: As for `MujocoRobot`, whose attributes it has too.
        limits: On the tip's motion.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        seed: int = 0,
        exact: bool = False,
        limits: MotionLimits | None = None,
    ) -> None:
        super().__init__(scene, seed, exact)
        self._scene, self._limits = scene, limits

    def can_execute(self, stroke: Stroke) -> bool:
        """Whether the joints can follow it. The planner also asks about strokes further ahead."""
        try:
            self._plan(stroke, self.tip if stroke.lift else None, _COARSE)
        except Declined:
            return False
        return True

    def push(self, stroke: Stroke) -> Stopped | None:
        self._check(stroke)
        try:
            trajectory, joints = self._plan(stroke, self.tip, _FINE)
        except Declined as error:
            return self._stop(str(error))
        if stopped := self._stream(stroke, trajectory, joints):
            self.servo(self.joints)
        self._settle()
        return stopped

    def _plan(self, stroke: Stroke, start: Array | None, period: float) -> tuple[Trajectory, Array]:
        """The whole motion is solved and checked before any of it is run."""
        if stroke.press or stroke.suction:
            stroke = replace(stroke, height=max(stroke.height - _PRELOAD, 0.2 * stroke.height))
        timed = time_stroke(self._scene, stroke, start=start, limits=self._limits, period=period)
        return timed, self.kinematics.follow(timed, self.joints)

    def _stream(self, stroke: Stroke, trajectory: Trajectory, joints: Array) -> Stopped | None:
        """Command the joints at the servos' rate, until the end or until something is wrong."""
        from scipy.interpolate import CubicSpline

        spline = CubicSpline(trajectory.times, joints, bc_type="clamped")
        times = np.arange(0, trajectory.duration, self.period)
        phases, last = trajectory.phases[np.searchsorted(trajectory.times, times, "right") - 1], ""
        for phase, angles, speeds in zip(phases, spline(times), spline(times, 1), strict=True):
            if phase != last and (trouble := self._ready_tool(stroke, last := phase)):
                return self._stop(trouble)
            self.servo(angles, speeds)
            if trouble := self._trouble(stroke, phase):
                return self._stop(trouble)
            x, y, z = self.force
            if max(np.hypot(x, y), abs(z) - stroke.press - stroke.suction) > stroke.max_force:
                reason = f"the force passed {stroke.max_force:g} N"
                sought = stroke.until_force and phase == "contact"
                return Stopped(self.tip[:2], reason) if sought else self._stop(reason)
        return None
