"""Runs on this machine's cores.

Each worker is a new interpreter on a pair of pipes, and has one run at a time. `multiprocessing`
would import the caller's script again, and could not say which run a dead worker had.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

from ungrasp.apps.rehearsal.job import Job
from ungrasp.apps.rehearsal.runs import Cause, Run
from ungrasp.pushing.threads import cores
from ungrasp.world.errors import Error

_TRIES = 3
_SURELY = 16
"""Runs for each worker that repay starting it, however quick they are."""
_START = (
    "import gc; gc.disable(); from ungrasp.apps.rehearsal.worker import serve; gc.enable(); serve()"
)
_ONE_THREAD = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)  # fmt: skip
_DEAD = object()


class _Worker:
    """Puts itself and each answer on `answers`: None when it is ready, and `_DEAD` at its end."""

    def __init__(self, packed: bytes, answers: "queue.Queue[tuple[_Worker, Any]]") -> None:
        paths = os.pathsep.join(str(each or ".") for each in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONPATH": paths},
            start_new_session=True,  # Ctrl-C is for the parent, which ends its workers
        )
        self.born = self.asked = time.perf_counter()
        self.seed: int | None = None
        self.ready, self.made = False, 0
        self._listener = threading.Thread(target=self._listen, args=(packed, answers), daemon=True)
        self._listener.start()

    def _listen(self, packed: bytes, answers: "queue.Queue[tuple[_Worker, Any]]") -> None:
        assert self._process.stdout
        self.send(packed)
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                answers.put((self, pickle.load(self._process.stdout)))
        answers.put((self, _DEAD))

    def send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # its listener tells of its death
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def end(self) -> int:
        self._process.kill()
        self._listener.join()
        with suppress(OSError), self._process:
            pass
        return self._process.wait()


def run_locally(
    job: Job, seeds: Iterator[int], count: int, workers: int | None
) -> Generator[Run, None, None]:
    """The runs of `count` seeds, as they finish. Workers are started only while they can help."""
    packed, most = pickle.dumps(job), workers or cores()
    answers: queue.Queue[tuple[_Worker, Any]] = queue.Queue()
    crew: list[_Worker] = []
    again, deaths, stillborn = list[int](), Counter[int](), 0
    starting, busy, timed = 0.0, 0.0, 0
    try:
        while count:
            # A worker helps if the others would still have runs waiting once it had started.
            waits = (time.perf_counter() - each.asked for each in crew if each.seed is not None)
            pace = max([busy / max(timed, 1), *(wait - starting / 2 for wait in waits)])
            share = min(_SURELY, starting / pace + 1) if pace > 0 else _SURELY
            while len(crew) < min(most, count) and count > share * len(crew):
                crew.append(_Worker(packed, answers))
            for worker in crew:
                if worker.ready and worker.seed is None:
                    worker.seed = again.pop() if again else next(seeds, None)
                    if worker.seed is not None:
                        worker.asked = time.perf_counter()
                        worker.send(worker.seed)
            try:
                worker, answer = answers.get(timeout=0.5)  # on Windows, Ctrl-C needs the timeout
            except queue.Empty:
                continue
            seed, worker.seed = worker.seed, None
            if answer is None:
                worker.ready, stillborn = True, 0
                starting = 2 * (time.perf_counter() - worker.born)  # it has kernels to load too
            elif answer is not _DEAD:
                if worker.made:  # a first run includes that loading
                    busy, timed = busy + time.perf_counter() - worker.asked, timed + 1
                worker.made, count = worker.made + 1, count - 1
                yield answer
            else:
                crew.remove(worker)
                status, stillborn = worker.end(), stillborn + (not worker.ready)
                if stillborn > _TRIES * (len(crew) + 1):
                    raise Error(f"no worker could be started: the last ended with status {status}")
                if seed is not None:
                    deaths[seed] += 1
                    if deaths[seed] < _TRIES:
                        again.append(seed)
                    else:
                        count -= 1
                        yield crashed(seed)
    finally:
        for worker in crew:
            worker.end()


def crashed(seed: int) -> Run:
    return Run(seed, Cause.CRASHED, "its worker died each time that it was tried")
