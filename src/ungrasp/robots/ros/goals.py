"""Goals that come on topics, in place of the scene's."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped

from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.pushing.control.readings import parse
from ungrasp.robots.ros.messages import subscribe_twice, table_matrix
from ungrasp.robots.ros.names import tokens
from ungrasp.robots.ros.postures import Postures
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene


class Goals:
    """A goal is the pose that the camera should come to give, so a part that lies needs its own.

    It moves nothing until a push is asked for, so its stamp does not matter.

    Args:
        changed: Called when a goal changes, or is refused.
    """

    def __init__(
        self, node: Any, scene: Scene, postures: Postures, changed: Callable[[], None]
    ) -> None:
        self._log, self._scene, self._changed = node.get_logger(), scene, changed
        self._postures = postures
        self._standing = {part.name: list(part.goal) for part in scene.objects if part.goal}
        self._lying: dict[str, list[list[float]]] = {}
        self._refused: dict[str | None, str] = {}
        owners = list(self._standing) or [part.name for part in scene.objects]
        usual = scene.task.target or (owners[0] if len(owners) == 1 else None)
        subscribe_twice(node, PoseStamped, "ungrasp/goal", partial(self._take, usual))
        for name, token in tokens(scene).items():
            subscribe_twice(node, PoseStamped, f"ungrasp/goals/{token}", partial(self._take, name))

    def poses(self) -> dict[str, list[float]]:
        """(x, y, theta) by name, of the goals that suit their parts as those now rest."""
        falls = self._postures.falls
        poses = {name: pose for name, pose in self._standing.items() if name not in falls}
        for name, matrix in self._lying.items():
            if name in falls and (pose := self._flat(name, np.array(matrix), lying=True)):
                poses[name] = pose
        return poses

    def matrices(self) -> dict[str, Array]:
        """The same goals, of the frames that the camera reports."""
        falls = self._postures.falls
        return {
            name: np.array(self._lying[name]) if name in falls else matrix_of(pose)
            for name, pose in self.poses().items()
        }

    def wanted(self) -> dict[str, list[float]]:
        """For a push. After a bad goal there is none, since the one before it is not wanted."""
        if refusal := next(iter(self._refused.values()), None):
            raise InvalidInput(f"{refusal}. Send another")
        poses = self.poses()
        for name in sorted(self._postures.falls.keys() - poses.keys()):
            if name in self._standing or name in self._lying:
                raise InvalidInput(f"{name!r} has been toppled. Send a goal that lies as it does")
        if not poses:
            raise InvalidInput("there is no goal: give one in the scene, or on ungrasp/goal")
        return poses

    def _take(self, name: str | None, message: PoseStamped) -> None:
        before = self._standing, self._lying, self._refused
        try:
            if name is None:
                raise InvalidInput("the scene has no task.target, so use ungrasp/goals/NAME")
            self._keep(name, table_matrix(self._scene, message))
            self._refused = {k: why for k, why in self._refused.items() if k not in (name, None)}
        except InvalidInput as error:
            self._refused = self._refused | {name: f"a goal was refused: {error}"}
        if before != (self._standing, self._lying, self._refused):
            if name in self._refused:
                self._log.error(self._refused[name])
            self._changed()

    def _keep(self, name: str, matrix: Array) -> None:
        if self._scene.object(name).keep_still:
            raise InvalidInput(f"{name!r} has `keep_still`")
        if pose := self._flat(name, matrix, lying=False):
            self._standing = self._standing | {name: pose}
        elif self._flat(name, matrix, lying=True):
            self._lying = self._lying | {name: matrix.tolist()}
        else:
            fallen = parse(Reading(matrix), name).fallen or "it is far away"
            way = "lie as the part does" if name in self._postures.falls else "stand on the table"
            raise InvalidInput(f"it does not {way}: {fallen}")

    def _flat(self, name: str, matrix: Array, lying: bool) -> list[float] | None:
        matrix = self._postures.upright(name, matrix) if lying else matrix
        pose, _, fallen = parse(Reading(matrix), name)
        return None if pose is None or fallen else [float(each) for each in pose]
