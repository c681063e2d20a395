"""A simulator, with a record of what it was asked and a view of what is truly there."""

from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.pregrasp.toppling.lying import Lying, moved, pose_of
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.robots.arm import ArmRobot
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.robots.simulated import SimulatedRobot
from ungrasp.world.arrays import Array
from ungrasp.world.extras import require_extra
from ungrasp.world.objects import Object
from ungrasp.world.robot import Stopped
from ungrasp.world.stroke import Stroke

_LEVEL = np.cos(np.radians(5))
_AFLOAT = 0.005
"""Metres above the table, or under it, at which a part is not resting on it."""
_ROLLING = 2.0
"""Seconds that a part which is down is given to roll away."""


class State(NamedTuple):
    """Where one object truly is.

    Attributes:
        posture: "standing", "lying" on another face, "leaning", or "lost" off the table.
        object: One that lies is a new upright object.
        pose: That object's.
        outline: Seen from above.
    """

    posture: str
    object: Object
    pose: Array
    outline: shapely.Geometry

    @classmethod
    def of(cls, part: Object, matrix: Array) -> "State":
        if matrix[2, 2] > _LEVEL and abs(matrix[2, 3]) < _AFLOAT:
            return cls("standing", part, pose_of(matrix), part.footprint.placed(pose_of(matrix)))
        corners = moved(matrix, solid_of(part).corners)
        outline = shapely.multipoints(corners[:, :2]).convex_hull
        if moved(matrix, part.centre_of_mass)[2] < 0:
            return cls("lost", part, pose_of(matrix), outline)
        lying = Lying.of(part, -matrix[2, :3])
        upright = lying.upright(matrix)
        if upright[2, 2] < _LEVEL or abs(corners[:, 2].min()) > _AFLOAT or lying.into[2, 2] > 0.99:
            return cls("leaning", part, pose_of(matrix), outline)
        pose = pose_of(upright)
        return cls("lying", lying.object, pose, lying.object.footprint.placed(pose))


class Cell:
    """Implements `ungrasp.Robot`.

    Attributes:
        strokes: All that it was given.
        stopped: Why one was cut short, unless that was its purpose.
        tip: (x, y) where the last one ended.
    """

    def __init__(self, robot: SimulatedRobot | MujocoRobot | ArmRobot) -> None:
        self.robot, self.observe, self.now, self.wait = robot, robot.observe, robot.now, robot.wait
        self.strokes: list[Stroke] = []
        self.stopped, self.tip = "", np.full(2, np.nan)
        if isinstance(robot, ArmRobot):
            self.can_execute = robot.can_execute

    def push(self, stroke: Stroke) -> Stopped | None:
        self.strokes.append(stroke)
        answer = self.robot.push(stroke)
        self.tip = np.asarray(answer.at if answer else stroke.path[-1], dtype=float)[:2]
        if answer and not (stroke.until_force and "the force passed" in answer.reason):
            self.stopped = self.stopped or answer.reason
        return answer

    def settled(self) -> Array:
        """(M, 4, 4) The objects' first frames, once any that is down has had time to roll."""
        robot = self.robot
        if isinstance(robot, SimulatedRobot):
            return robot.matrices
        data, bodies = robot.data, slice(1, 1 + len(robot.truth.objects))
        if (data.xmat[bodies, 8] < _LEVEL).any():
            steps = round(_ROLLING / robot.model.opt.timestep)
            require_extra("mujoco", "mujoco").mj_step(robot.model, data, steps)
        matrices = np.tile(np.eye(4), (len(robot.truth.objects), 1, 1))
        matrices[:, :3, :3] = data.xmat[bodies].reshape(-1, 3, 3)
        matrices[:, :3, 3] = data.xpos[bodies]
        return matrices
