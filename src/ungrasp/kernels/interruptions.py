"""Ctrl-C during a compile."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class Interruptions(event.Listener):
    """Holds Ctrl-C back until Numba's next pass.

    Raised at once, it can be lost in one of LLVM's callbacks, or leave Numba half set up.
    """

    def __init__(self) -> None:
        self._handler: Any = signal.getsignal(signal.SIGINT)
        self._held: list[tuple[Any, ...]] = []

    @contextmanager
    def holding(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread() or not callable(self._handler):
            yield
            return
        signal.signal(signal.SIGINT, lambda *received: self._held.append(received))
        try:
            with event.install_listener("numba:run_pass", self):
                yield
        finally:
            signal.signal(signal.SIGINT, self._handler)
            self.deliver()

    def deliver(self) -> None:
        """Let the program's own handler have any that came."""
        if self._held:
            received, self._held = self._held[0], []
            self._handler(*received)

    def on_start(self, event: event.Event) -> None:
        self.deliver()

    def on_end(self, event: event.Event) -> None:
        pass
