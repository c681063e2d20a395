"""Letting one worker compile a kernel, while the others on its machine wait for the cache."""

import socket
import threading
from collections.abc import Callable
from typing import TypeVar

from filelock import FileLock, Timeout
from numba.core import event

from ungrasp.apps.rehearsal.identity import cache_folder

_Result = TypeVar("_Result")


class _Taken(BaseException):
    """Another worker is compiling. It is no `Exception`, so that nothing takes it for a fault."""


class _Gate(event.Listener):
    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self.lock: FileLock | None = None

    def on_start(self, event: event.Event) -> None:
        if threading.get_ident() != self._thread or self.lock:
            return
        try:
            self.lock = FileLock(cache_folder() / f"compiling-{socket.gethostname()}.lock")
            self.lock.acquire(blocking=False)
        except Timeout:
            raise _Taken from None
        except (OSError, RuntimeError):  # with no home to hold a lock, each compiles for itself
            pass

    def on_end(self, event: event.Event) -> None:
        pass


def in_turn(work: Callable[[], _Result]) -> _Result:
    """Do `work`, which must be safe to start again.

    Numba has looked in its cache by the time that it says it will compile. So work that has to
    wait is dropped and begun afresh, and then finds the kernel there.
    """
    while True:
        gate = _Gate()
        event.register("numba:compile", gate)
        try:
            return work()
        except _Taken:
            assert gate.lock
            gate.lock.acquire()
        finally:
            event.unregister("numba:compile", gate)
            if gate.lock:
                gate.lock.release()
