"""One run: its hidden conditions, the task, and the verdict."""

import hashlib
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ungrasp.apps.rehearsal.cell import Cell, State
from ungrasp.apps.rehearsal.fits import as_fitted, as_told
from ungrasp.apps.rehearsal.job import Job
from ungrasp.apps.rehearsal.judging import faults
from ungrasp.apps.rehearsal.runs import Cause, Run
from ungrasp.apps.rehearsal.starts import scattered
from ungrasp.pregrasp.freeing import make_graspable
from ungrasp.pregrasp.toppling import topple
from ungrasp.pushing.control.loop import push_to_pose
from ungrasp.robots.arm import ArmRobot
from ungrasp.robots.ground import Ground
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.robots.simulated import SimulatedRobot
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.outcome import Outcome
from ungrasp.world.stroke import Stroke

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_REASON = 2000


class Trial(NamedTuple):
    """A run in full.

    Attributes:
        outcome: What the task reported; None if it was declined, or raised an error.
        starts: (M, 3) The true poses.
        ends: The true states.
        ground: How the table's friction varied, if it did.
        error: Any exception that ended the run, other than `Declined`.
    """

    job: Job
    run: Run
    outcome: Outcome | None
    strokes: tuple[Stroke, ...]
    starts: Array
    ends: tuple[State, ...]
    ground: Ground | None
    error: Exception | None = None

    def draw(self) -> "Figure":
        """The true starts and ends, the strokes and the table's friction."""
        from ungrasp.views.rehearsals import draw_trial

        run, ends = self.run, [end.outline for end in self.ends]
        title = f"Seed {run.seed}: {run.cause or 'success'}, after {run.time:.1f} s"
        extras: dict[str, Any] = {"goals": self.job.task == "push", "title": title}
        extras |= {"friction": self.ground and self.ground.at}
        extras |= {"grasp": None if self.outcome is None else self.outcome.grasp}
        return draw_trial(self.job.scene, self.starts, ends, self.strokes, **extras)


def play(job: Job, seed: int) -> Trial:
    starts, ground, cell = job.scene.start_poses(), None, None
    try:
        # The task is told the job's own scene, which keeps what is derived from it between runs.
        staged = scattered(job.scene, job.shift, job.turn, np.random.default_rng([seed, 3]))
        starts = staged.start_poses()
        if job.surface != "even":
            ground = Ground.drawn(job.scene, job.surface, np.random.default_rng([seed, 4]))
        if job.robot == "sim":
            cell = Cell(SimulatedRobot(staged, seed=seed, ground=ground))
        else:
            staged = as_fitted(staged, np.random.default_rng([seed, 5]))
            cell = Cell((ArmRobot if job.robot == "arm" else MujocoRobot)(staged, seed=seed))
        outcome = _attempt(job, cell, seed)
        matrices = cell.settled()
        ends = tuple(map(State.of, job.scene.objects, matrices))
        cause, reason = next(faults(job, cell, outcome, starts, ends), (None, ""))
    except Exception as error:
        declined = isinstance(error, Declined)
        words = str(error) if declined else f"{type(error).__name__}: {error}"
        run = _record(seed, Cause.DECLINED if declined else Cause.ERROR, words, cell, starts)
        strokes = tuple(cell.strokes) if cell else ()
        return Trial(job, run, None, strokes, starts, (), ground, None if declined else error)
    run = _record(seed, cause, reason, cell, matrices)
    return Trial(job, run, outcome, tuple(cell.strokes), starts, ends, ground)


def _attempt(job: Job, cell: Cell, seed: int) -> Outcome:
    scene = as_told(job.scene)
    if job.task == "topple":
        return topple(scene, cell)
    return (push_to_pose if job.task == "push" else make_graspable)(scene, cell, seed=seed)


def _record(seed: int, cause: Cause | None, reason: str, cell: Cell | None, state: Array) -> Run:
    strokes, time = (cell.strokes, float(cell.now())) if cell else ([], 0.0)
    digest = hashlib.sha256(f"{cause} {time!r}".encode() + state.tobytes())
    for stroke in strokes:
        digest.update(np.append(stroke.path, (stroke.height, stroke.speed)).tobytes())
    return Run(seed, cause, reason[:_LONGEST_REASON], time, len(strokes), digest.hexdigest()[:16])
