"""Keeping BLAS to one thread during a fit.

A fit solves many small systems, which gain nothing from more threads. On a busy computer those
threads wait for each other, and it takes up to eight times as long.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_lock, _limits, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """The setting is the whole process's, so the last of several callers to leave restores it."""
    global _users
    with _lock:
        if not _users:
            _limits.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()
