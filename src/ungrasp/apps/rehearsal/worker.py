"""What a worker does, on this machine or on a cluster."""

import gc
import os
import pickle
import signal
import sys
from contextlib import suppress

from ungrasp.apps.rehearsal import trial as trial  # a worker that cannot import it never starts
from ungrasp.apps.rehearsal.job import Job
from ungrasp.apps.rehearsal.runs import Run
from ungrasp.pushing.threads import one_core

_RENEWAL = 250
"""Runs after which a scene is unpacked afresh, so that what it has derived cannot pile up."""


class Runner:
    """Makes the runs of one pickled `Job`, each on one thread."""

    def __init__(self, packed: bytes) -> None:
        self._packed, self._made = packed, 0
        self._job: Job = pickle.loads(packed)

    def run(self, seed: int) -> Run:
        self._made += 1
        if self._made % _RENEWAL == 0:
            self._job = pickle.loads(self._packed)
            gc.collect()
        with one_core():  # the cores are shared out between the workers already
            return self._job.run(seed)


def serve() -> None:
    """Read a job, and then seeds, from standard input. Answer each with its run.

    It ends when its input does, so it does not outlive a parent that is killed.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # anything that is printed stays out of the answers
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        runner, answer = Runner(pickle.load(sys.stdin.buffer)), None
        gc.freeze()
        gc.set_threshold(20_000)
        while True:
            answers.write(pickle.dumps(answer))
            answers.flush()
            answer = runner.run(pickle.load(sys.stdin.buffer))
    os._exit(0)
