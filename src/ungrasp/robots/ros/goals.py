"""Goals that come on topics, in place of the scene's."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped

from ungrasp.pushing.control.readings import parse
from ungrasp.robots.ros.messages import subscribe_twice, table_matrix
from ungrasp.robots.ros.names import tokens
from ungrasp.world.errors import InvalidInput
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene


class Goals:
    """A goal moves nothing until a push is asked for, so its stamp does not matter.

    Args:
        changed: Called when a goal changes, or is refused.

    Attributes:
        poses: (x, y, theta) by name, starting with the scene's.
    """

    def __init__(self, node: Any, scene: Scene, changed: Callable[[], None]) -> None:
        self._log, self._scene, self._changed = node.get_logger(), scene, changed
        self.poses = {part.name: list(part.goal) for part in scene.objects if part.goal}
        self._refused: dict[str | None, str] = {}
        owners = list(self.poses) or [part.name for part in scene.objects]
        usual = scene.task.target or (owners[0] if len(owners) == 1 else None)
        subscribe_twice(node, PoseStamped, "ungrasp/goal", partial(self._take, usual))
        for name, token in tokens(scene).items():
            subscribe_twice(node, PoseStamped, f"ungrasp/goals/{token}", partial(self._take, name))

    def wanted(self) -> dict[str, list[float]]:
        """For a push. After a bad goal there is none, since the one before it is not wanted."""
        if refusal := next(iter(self._refused.values()), None):
            raise InvalidInput(f"{refusal}. Send another")
        if not self.poses:
            raise InvalidInput("there is no goal: give one in the scene, or on ungrasp/goal")
        return dict(self.poses)

    def _take(self, name: str | None, message: PoseStamped) -> None:
        before = dict(self.poses), dict(self._refused)
        try:
            if name is None:
                raise InvalidInput("the scene has no task.target, so use ungrasp/goals/NAME")
            self.poses[name] = self._read(name, message)
            self._refused = {k: why for k, why in self._refused.items() if k not in (name, None)}
        except InvalidInput as error:
            self._refused[name] = f"a goal was refused: {error}"
        if before != (self.poses, self._refused):
            if name in self._refused:
                self._log.error(self._refused[name])
            self._changed()

    def _read(self, name: str, message: PoseStamped) -> list[float]:
        if self._scene.object(name).keep_still:
            raise InvalidInput(f"{name!r} has `keep_still`")
        pose, _, fallen = parse(Reading(table_matrix(self._scene, message)), name)
        if pose is None or fallen:
            raise InvalidInput(f"it does not stand on the table: {fallen or 'it is far away'}")
        return [float(each) for each in pose]
