"""Compiling every kernel ahead of time.

A module of `kernels` compiles its entry points as it is imported, so importing them all finds
every kernel. One that compiles some only when they are asked for has `compile_variants()`.
"""

import multiprocessing
import os
import pkgutil
import signal
import threading
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module

from ungrasp.world.errors import Error


def compile_package(package: str, workers: int) -> None:
    """Fill the cache with the kernels of that package, in new processes."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start) as pool:
        try:
            waiting = {pool.submit(_compile, module.name) for module in found}
            while waiting:  # on Windows, Ctrl-C needs the timeout
                done, waiting = wait(waiting, 0.2, FIRST_EXCEPTION)
                for each in done:
                    each.result()
        except BrokenProcessPool:
            raise Error("a compiler was killed. If memory ran out, use fewer --workers") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _start() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=follow_parent, daemon=True).start()


def _compile(name: str) -> None:
    from ungrasp.kernels import compiling

    compiling.saving_required = True
    try:
        getattr(import_module(name), "compile_variants", lambda: None)()
    except OSError as error:
        raise Error(f"{compiling.CANNOT_SAVE}: {error}") from None
