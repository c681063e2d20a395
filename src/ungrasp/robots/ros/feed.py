"""One topic of poses, judged as they arrive."""

import math
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped

from ungrasp.robots.ros.messages import LATEST, NotFinite, seconds, table_matrix
from ungrasp.world.errors import InvalidInput
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene

_SKEW = 0.05
"""Seconds by which a stamp may be ahead of the node's clock."""
_WARNINGS = 1.0, 10.0
"""Seconds of nothing but bad poses before the first, and between the others."""


class Feed:
    """Keeps the last pose that can be trusted, in the table's frame.

    A stamp is judged on arrival, since one from a clock that runs ahead would soon look right.

    Args:
        now: The node's clock.
        max_age: Of a pose as it arrives.

    Attributes:
        heard: When the last good pose came, on `time.monotonic`.
        refusal: Why the last message was not used; None if it was.
    """

    def __init__(
        self, node: Any, scene: Scene, topic: str, now: Callable[[], float], max_age: float
    ) -> None:
        self._log, self._scene, self._now, self._max_age = node.get_logger(), scene, now, max_age
        self._warn_at = self.heard = -math.inf
        self.reading: Reading | None = None
        self.refusal: InvalidInput | None = None
        self.topic: str = node.create_subscription(
            PoseStamped, topic, self._take, LATEST
        ).topic_name

    def since(self, moment: float) -> Reading | None:
        """The last pose, if it was captured at that time or later."""
        reading = self.reading
        return reading if reading and (reading.time or 0.0) >= moment else None

    def trouble(self) -> str:
        """Why there is no fresh pose."""
        if self.refusal:
            return f"The last pose on {self.topic} was refused: {self.refusal}"
        return f"{self.topic} has gone silent" if self.reading else f"Nothing came on {self.topic}"

    def _take(self, message: PoseStamped) -> None:
        try:
            reading = self._read(message)
        except InvalidInput as error:
            now = time.monotonic()
            self._warn_at = self._warn_at if self.refusal else now + _WARNINGS[0]
            self.refusal = error
            if now > self._warn_at and not isinstance(error, NotFinite):
                self._warn_at = now + _WARNINGS[1]
                self._log.warning(self.trouble())
        else:
            self.reading, self.refusal, self.heard = reading, None, time.monotonic()

    def _read(self, message: PoseStamped) -> Reading:
        stamp, now = seconds(message.header.stamp), self._now()
        matrix = table_matrix(self._scene, message)
        if not stamp:
            raise InvalidInput("its stamp is zero")
        if not -_SKEW <= now - stamp <= self._max_age:
            way = "old" if stamp < now else "in the future"
            raise InvalidInput(
                f"its stamp is {abs(now - stamp):.2f} s {way}. Are the clocks synchronised, and"
                " is use_sim_time the same in every node?"
            )
        return Reading(matrix, time=stamp, frame=self._scene.table.frame)
