"""Many closed-loop runs under hidden conditions: will this work in my cell?"""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from ungrasp.apps.rehearsal.job import MOST_RUNS, Job, RobotName, TaskName
from ungrasp.apps.rehearsal.journal import Journal, default_path
from ungrasp.apps.rehearsal.journal import load_journal as load_journal
from ungrasp.apps.rehearsal.local import run_locally
from ungrasp.apps.rehearsal.runs import Cause as Cause
from ungrasp.apps.rehearsal.runs import Run as Run
from ungrasp.apps.rehearsal.summary import Rehearsal as Rehearsal
from ungrasp.apps.rehearsal.summary import Tally
from ungrasp.world.arguments import whole
from ungrasp.world.errors import BadValue, Declined, Error, InvalidInput
from ungrasp.world.scene import Scene

if TYPE_CHECKING:
    from distributed import Client

    from ungrasp.apps.rehearsal.trial import Trial


def rehearse(
    scene: Scene,
    runs: int = 100,
    *,
    robot: RobotName = "sim",
    task: TaskName | None = None,
    seed: int = 0,
    shift: float | str = 0.0,
    turn: float | str = 0.0,
    surface: str | None = None,
    workers: int | None = None,
    scheduler: "str | Client | None" = None,
    journal: bool | str | os.PathLike[str] = True,
    on_progress: Callable[[int, int], None] | None = None,
) -> Rehearsal:
    """Run a task many times in a simulator, and judge each run on the true state.

    The result depends on neither `workers`, `scheduler` nor any interruption. Workers are fresh
    interpreters that never import your script, so it needs no main guard.

    Args:
        scene: Needs `table.bounds`.
        runs: How many.
        robot: "sim", the built-in simulator; "mujoco"; or "arm", a UR5 in MuJoCo.
        task: "push", "free" or "topple". By default, "push" if any object has a goal; "topple"
            for a lone object that `may_topple` and is not the task's target; and otherwise "free".
        seed: Run i has the seed `seed` * 1,000,000 + i.
        shift: Each object starts anywhere within this distance of its pose.
        turn: Each object starts turned by up to this angle, either way.
        surface: In the built-in simulator, friction varies as it does on this one of
            `ungrasp.SURFACES`, or not at all for "even". By default, the table's, or plywood.
        workers: The most processes to use. By default, one a core.
        scheduler: The address of a Dask scheduler, or a client, to use in place of local cores.
        journal: The file that keeps each run, so that the same call resumes or extends the job.
            By default it is in your cache folder. If false, nothing is kept.
        on_progress: Called with the numbers of runs that are done and that have failed.

    Raises:
        InvalidInput: For a bad argument, or a journal of another job, or that cannot be written.
        Declined: If the task is declined in every run.
        Error: If no run could be made, or the cluster is lost. Finished runs are kept.
    """
    job = Job.checked(scene, robot, task, shift, turn, surface)
    runs, seed = whole("runs", runs, 1, MOST_RUNS), whole("seed", seed, 0, 2**32 - 1)
    workers = None if workers is None else whole("workers", workers, 1, 1024)
    if workers and scheduler is not None:
        raise InvalidInput("give either workers or scheduler: a cluster has workers of its own")
    if not isinstance(journal, bool | str | os.PathLike) or journal == "":
        raise BadValue("journal", journal, "must be a file's name, True or False")
    header, tally = job.header(seed), Tally(seed * MOST_RUNS, runs)
    path = None if journal is False else default_path(header) if journal is True else journal
    tell = on_progress or (lambda *_: None)
    with ExitStack() as stack:
        book = stack.enter_context(closing(Journal(path, header))) if path else None
        for run in book.runs() if book else ():
            if run.is_final:
                tally.add(run)
        resumed = tally.done
        tell(tally.done, tally.failed)
        if resumed < runs:
            if scheduler is None:
                fresh = run_locally(job, tally.missing(), runs - resumed, workers)
            else:
                from ungrasp.apps.rehearsal.cluster import run_on_cluster

                fresh = run_on_cluster(job, tally.missing(), scheduler)
            for run in stack.enter_context(closing(fresh)):
                if book:
                    book.add(run)
                tally.add(run)
                tell(tally.done, tally.failed)
    result = tally.rehearsal(job.settings, resumed, book.path if book else None)
    for failure in result.failures:
        if failure.count == runs and failure.cause is Cause.DECLINED:
            raise Declined(failure.reason)
        if failure.count == runs and failure.cause is Cause.ERROR:
            raise Error(f"every run ended in an error. The first was {failure.reason}")
    return result


def replay_run(
    scene: Scene,
    seed: int,
    *,
    robot: RobotName = "sim",
    task: TaskName | None = None,
    shift: float | str = 0.0,
    turn: float | str = 0.0,
    surface: str | None = None,
) -> "Trial":
    """Make one run of a rehearsal again, in this process: `replay_run(scene, seed, **settings)`."""
    from ungrasp.apps.rehearsal.trial import play

    job = Job.checked(scene, robot, task, shift, turn, surface)
    return play(job, whole("seed", seed, 0, 2**32 * MOST_RUNS))
