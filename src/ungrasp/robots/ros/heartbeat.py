"""The node's sign of life. DDS takes 20 s to forget a process that was killed, and this takes 2."""

import math
import time
import uuid
from collections.abc import Callable
from typing import Any

from std_msgs.msg import String

from ungrasp.robots.ros import names
from ungrasp.robots.ros.clock import every
from ungrasp.robots.ros.messages import LOOSE, RELIABLE, as_json, from_json

PERIOD, SILENCE = 0.2, 2.0
"""Seconds of the wall's clock between beats, and without one before a node counts as dead."""


class Heartbeat:
    """Publishes this node's, and listens for any other's.

    Attributes:
        stroke: The id of the stroke that the node is waiting on.
    """

    def __init__(self, node: Any) -> None:
        self.stroke: str | None = None
        self._name, self._rival = uuid.uuid4().hex, -math.inf
        beats = node.create_publisher(String, names.HEARTBEAT, RELIABLE)
        node.create_subscription(String, names.HEARTBEAT, self._take, LOOSE)
        every(node, PERIOD, lambda: beats.publish(as_json({"node": self._name, "id": self.stroke})))

    def has_rival(self) -> bool:
        """Whether another node has the same topics, and so would answer the same requests."""
        return time.monotonic() < self._rival + SILENCE

    def _take(self, message: String) -> None:
        if from_json(message).get("node") != self._name:
            self._rival = time.monotonic()


class Watchdog:
    """Calls `lost` when no beat has named the stroke under way for `patience` seconds.

    It counts its own ticks, so that a stall of this process is not taken for the node's death.
    """

    def __init__(
        self, node: Any, stroke: Callable[[], str | None], lost: Callable[[], None], patience: float
    ) -> None:
        self._stroke, self._lost, self._most = stroke, lost, patience / PERIOD
        self._watched: str | None = None
        self._missed = 0
        node.create_subscription(String, names.HEARTBEAT, self._take, LOOSE)
        every(node, PERIOD, self._tick)

    def _take(self, message: String) -> None:
        if from_json(message).get("id") == self._watched:
            self._missed = 0

    def _tick(self) -> None:
        before, self._watched = self._watched, self._stroke()
        self._missed = self._missed + 1 if before and before == self._watched else 0
        if self._missed >= self._most:
            self._missed = 0
            self._lost()
