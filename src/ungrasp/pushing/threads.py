"""Sharing a batch among threads, which stop if the caller is interrupted."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_Result = TypeVar("_Result")
_worker = threading.local()
_alone = ContextVar("alone", default=False)


def cores() -> int:
    """How many cores this process may use, or one within `one_core`."""
    if _alone.get():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_core() -> Iterator[None]:
    """For a caller that is one of many workers. Other threads are not affected."""
    before = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(before)


def abandoned() -> bool:
    """Whether this thread works for an `in_threads` that no longer wants its result."""
    return hasattr(_worker, "over") and _worker.over.is_set()


def in_threads(
    task: Callable[[int], _Result],
    starts: Sequence[int],
    threads: int,
    halt: Callable[[], object] = lambda: None,
) -> list[_Result]:
    """Each start's result. The caller only waits, so Ctrl-C reaches it. It ends with `halt`."""
    over = threading.Event()
    # A pool a call, since one that was kept would be dead in a forked child.
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "over", over)) as pool:
        try:
            return list(pool.map(task, starts))
        finally:
            over.set()
            halt()
