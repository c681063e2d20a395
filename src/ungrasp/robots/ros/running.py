"""Spinning a node until a signal, and letting it speak before ROS shuts down."""

import signal
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from ungrasp.world.errors import InvalidInput

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Closing(Protocol):
    def close(self) -> None: ...


def run(name: str, make: Callable[[Any], Closing], arguments: Sequence[str]) -> None:
    """Give `make` a node, spin it until SIGINT, SIGTERM or SIGHUP, and `close` what it made.

    rclpy's own handlers would end the context first, and no stop could then be published.
    """
    signals: list[int] = []
    for each in _ENDINGS:
        signal.signal(each, lambda number, _: signals.append(number))
    try:
        rclpy.init(args=[name, *arguments], signal_handler_options=SignalHandlerOptions.NO)
        node = rclpy.create_node(name)
    except (RuntimeError, ParameterException) as error:
        raise InvalidInput(f"ROS did not start: {type(error).__name__}: {error}") from None
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        made = make(node)
        try:
            while not signals:
                executor.spin_once(timeout_sec=0.1)
        finally:
            made.close()
    finally:
        for each in _ENDINGS:  # all has been said, so another signal need not wait for DDS
            signal.signal(each, signal.SIG_DFL)
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()
