"""A task's time: the node's clock, which may be simulated, and an end to waiting on a halt."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any

import rclpy.clock

_JUMP = 0.05
"""Seconds. A step back by more is a new start, as when a simulator is reset."""
_POLL = 0.01
_DISCOVERY = 3.0
"""Seconds of the wall's time in which a publisher of /clock may still be found."""


def every(node: Any, seconds: float, callback: Callable[[], None]) -> None:
    """A timer on the wall's clock, which goes on while a simulated one is paused."""
    steady = rclpy.clock.Clock(clock_type=rclpy.clock.ClockType.STEADY_TIME)
    node.create_timer(seconds, callback, clock=steady)


class Halted(Exception):
    """A task was ended from outside, or its robot or its clock has failed."""


class Clock:
    """Waits in the task's thread, while another spins the node.

    Args:
        jumped: Called when the time goes back.

    Attributes:
        lock: Reentrant. Notify it to have a wait look again at once.
        halted: If not empty, waits raise `Halted` with it.
    """

    def __init__(self, node: Any, jumped: Callable[[], None]) -> None:
        self._node, self._jumped, self._last = node, jumped, 0.0
        self.lock, self.halted = threading.Condition(), ""

    def now(self) -> float:
        with self.lock:
            before, self._last = self._last, self._node.get_clock().now().nanoseconds / 1e9
            if self._last < before - _JUMP:
                self._jumped()
            return float(self._last)

    def check(self) -> None:
        self.now()
        if self.halted:
            raise Halted(self.halted)

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        """Returns whether `until()` came true in time. A paused clock is waited for."""
        with self.lock:
            self._wait(math.inf, self.now)  # simulated time is zero until it is first published
            return self._wait(self.now() + seconds, until)

    def _wait(self, end: float, until: Callable[[], object]) -> bool:
        seen, ticked = self.now(), time.monotonic()
        while True:
            self.check()
            if until():
                return True
            if (now := self.now()) >= end:
                return False
            if now != seen:
                seen, ticked = now, time.monotonic()
            elif time.monotonic() > ticked + _DISCOVERY and not self._node.count_publishers(
                "/clock"
            ):
                raise Halted("use_sim_time is set, and nothing publishes /clock")
            self.lock.wait(min(end - now, _POLL))
