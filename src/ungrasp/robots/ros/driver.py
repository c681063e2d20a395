"""The arm's end of the topics, for a driver that is written in Python."""

from collections import deque
from collections.abc import Callable
from typing import Any, Literal

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory

from ungrasp.robots.ros import names
from ungrasp.robots.ros.heartbeat import SILENCE, Watchdog
from ungrasp.robots.ros.messages import RELIABLE, as_json, from_json, seconds, stroke_id
from ungrasp.robots.ros.strokes import unpack
from ungrasp.world.stroke import Stroke
from ungrasp.world.trajectory import Trajectory

_OLDEST = 2.0
"""Seconds after its stamp at which a stroke is refused: the scene may have changed."""
_MEMORY = 10


class Driver:
    """Pairs each trajectory with its information, and refuses one that is old or was stopped.

    Use it from the callbacks of one single-threaded executor.

    Args:
        on_stroke: Starts a stroke, and returns at once. Call `finish` when the arm is at rest.
        on_stop: Stops the arm, for the reason given. That stroke must be finished too.
        node_timeout: Seconds without the node's heartbeat, after which a stroke is stopped.

    Attributes:
        tip: A publisher, for the tip's `PoseStamped`. It must be used all the time.
    """

    def __init__(
        self,
        node: Any,
        on_stroke: Callable[[Stroke, Trajectory], None],
        on_stop: Callable[[str], None],
        *,
        node_timeout: float = SILENCE,
    ) -> None:
        self._node, self._on_stroke, self._on_stop = node, on_stroke, on_stop
        self.tip = node.create_publisher(PoseStamped, names.TIP, 1)
        self._replies = node.create_publisher(String, names.REPLY, RELIABLE)
        self._infos: deque[dict[str, Any]] = deque(maxlen=_MEMORY)
        self._spent: deque[object] = deque(maxlen=_MEMORY)
        self._waiting: MultiDOFJointTrajectory | None = None
        self._id: str | None = None
        node.create_subscription(String, names.STOP, self._take_stop, RELIABLE)
        node.create_subscription(String, names.STROKE_INFO, self._take_info, RELIABLE)
        node.create_subscription(MultiDOFJointTrajectory, names.STROKE, self._take, RELIABLE)
        Watchdog(node, lambda: self._id, lambda: on_stop("the node has gone silent"), node_timeout)

    def finish(self, result: Literal["done", "force", "failed"], reason: str = "") -> None:
        """Reply to the stroke under way, if there is one. "force" is a stop at its `max_force`."""
        if self._id:
            self._reply(self._id, result, reason)
            self._id = None

    def _reply(self, name: str, result: str, reason: str) -> None:
        self._replies.publish(as_json({"id": name, "result": result, "reason": reason}))

    def _take_stop(self, message: String) -> None:
        stop = from_json(message)
        self._spent.append(stop.get("id"))  # topics keep no order, so its stroke may yet come
        if self._id:
            self._on_stop(str(stop.get("reason", "told to stop")))

    def _take_info(self, message: String) -> None:
        self._infos.append(from_json(message))
        if self._waiting:
            self._take(self._waiting)

    def _take(self, message: MultiDOFJointTrajectory) -> None:
        name = stroke_id(message.header.stamp)
        info = next((each for each in self._infos if each.get("id") == name), None)
        self._waiting = None if info else message
        if not info or name in self._spent:
            return None
        self._spent.append(name)
        age = self._node.get_clock().now().nanoseconds / 1e9 - seconds(message.header.stamp)
        if self._id:
            return self._reply(name, "failed", "another stroke is under way")
        if abs(age) > _OLDEST:
            return self._reply(
                name, "failed", f"the stroke's stamp is {age:.1f} s behind its clock"
            )
        try:
            stroke, timed = unpack(message, info)
        except (LookupError, TypeError, ValueError) as error:
            return self._reply(name, "failed", f"the stroke is malformed: {error}")
        self._id = name
        return self._on_stroke(stroke, timed)
