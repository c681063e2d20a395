"""Spinning a node until a signal, and letting it speak before ROS shuts down."""

import signal
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from ungrasp.world.errors import InvalidInput


class Closing(Protocol):
    def close(self) -> None: ...


def run(name: str, make: Callable[[Any], Closing], arguments: Sequence[str]) -> None:
    """Give `make` a node, spin it until SIGINT, SIGTERM or SIGHUP, and `close` what it made.

    rclpy's own handlers would end the context first, and no stop could then be published.
    """
    signals: list[int] = []
    try:
        rclpy.init(args=[name, *arguments], signal_handler_options=SignalHandlerOptions.NO)
        node = rclpy.create_node(name)
    except (RuntimeError, ParameterException) as error:
        raise InvalidInput(f"ROS did not start: {type(error).__name__}: {error}") from None
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    for each in signal.valid_signals():
        if getattr(each, "name", "") in ("SIGINT", "SIGTERM", "SIGHUP"):
            signal.signal(each, lambda number, _: signals.append(number))
    try:
        made = make(node)
        try:
            while not signals:
                executor.spin_once(timeout_sec=0.1)
        finally:
            made.close()
    finally:
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()
