"""From the tip's poses to joint angles, with mink."""

from typing import Any

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.extras import require_extra
from ungrasp.world.trajectory import Trajectory

_CLOSE = 1e-5
"""Metres, and radians, within which a pose is reached."""
_STEPS, _STRIDE = 30, 0.3
"""The most steps towards one pose, and the most radians that a joint may turn in each."""
_MARGIN, _SHARE = 0.05, 0.8
"""Radians kept from each joint's stops, and the share of its speed limit that a plan may use."""


class Kinematics:
    """Of a model whose only joints are the arm's, and which has the site "tip"."""

    def __init__(self, model: Any, speed_limits: Array) -> None:
        self._mink = mink = require_extra("mink", "arm")
        self._mujoco, self._speed_limits = require_extra("mujoco", "arm"), speed_limits
        self._arm = mink.Configuration(model)
        self._task = mink.FrameTask("tip", "site", position_cost=1.0, orientation_cost=1.0)
        strides = {model.joint(index).name: _STRIDE for index in range(model.njnt)}
        self._limits = [
            mink.ConfigurationLimit(model, min_distance_from_limits=_MARGIN),
            mink.VelocityLimit(model, strides),
        ]

    def reach(self, position: Array, quaternion_xyzw: Array, near: Array | None = None) -> Array:
        """The joint angles for one pose, found from `near`, or else from the last answer."""
        mink, arm = self._mink, self._arm
        if near is not None:
            arm.update(near)
        self._task.set_target(mink.SE3(np.concatenate([quaternion_xyzw[[3, 0, 1, 2]], position])))
        for _ in range(_STEPS):
            step = mink.solve_ik(arm, [self._task], 1.0, "daqp", 1e-8, limits=self._limits)
            arm.integrate_inplace(step, 1.0)
            if np.abs(self._task.compute_error(arm)).max() < _CLOSE:
                break
        else:
            raise Declined(f"the arm cannot reach {_spell(position)}")
        self._mujoco.mj_collision(arm.model, arm.data)
        if arm.data.ncon:
            raise Declined(f"the arm would hit itself or a fixture, at {_spell(position)}")
        return np.asarray(arm.q)

    def follow(self, trajectory: Trajectory, near: Array) -> Array:
        """(N, 6) The joint angles at each sample. Raises `Declined` rather than pass a limit."""
        self._arm.update(near)
        joints = np.array(list(map(self.reach, trajectory.positions, trajectory.quaternions_xyzw)))
        speeds = np.abs(np.diff(joints, axis=0)) / np.diff(trajectory.times)[:, None]
        if (fast := (speeds > _SHARE * self._speed_limits).any(axis=1)).any():
            where = _spell(trajectory.positions[fast.argmax()])
            raise Declined(f"a joint would pass its speed limit, at {where}")
        return joints


def _spell(position: Array) -> str:
    return f"({', '.join(f'{1000 * each:.0f}' for each in position)}) mm"
