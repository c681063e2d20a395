"""`ungrasp push`: push a scene's objects to their goals."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, say
from ungrasp.cli.reporting import ReportFile
from ungrasp.cli.running import (
    AnimationFile,
    Ask,
    Job,
    PlanOnly,
    RobotName,
    Seed,
    stroke_line,
    strokes,
    verdict,
)
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from ungrasp.world.outcome import Step
    from ungrasp.world.scene import Scene

Hover = Annotated[
    bool, typer.Option("--hover", help="Trace the strokes above the scene, touching nothing.")
]
Budget = Annotated[
    int | None, typer.Option(min=0, help="Give up after this many strokes: 100 for each goal.")
]
LogFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Add each push to this CSV log, as it happens.")
]
PlanFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="With --plan-only, save the plan: JSON.")
]
Method = Annotated[
    Literal["planner", "textbook"], typer.Option(help="The textbook loop is a baseline.")
]


def push(
    scene_file: SceneFile,
    robot: RobotName = "sim",
    plan_only: PlanOnly = False,
    hover: Hover = False,
    step: Ask = False,
    log: LogFile = None,
    save: PlanFile = None,
    method: Method = "planner",
    seed: Seed = 0,
    max_strokes: Budget = None,
    as_json: AsJson = False,
    plot: PictureFile = None,
    animation: AnimationFile = None,
    report: ReportFile = None,
) -> None:
    """Push each object that has a goal to it, in closed loop, and save a picture.

    Without --plot, the picture is push.png in this folder, or the first free name like it.
    """
    import ungrasp
    from ungrasp.files.access import check_not_input
    from ungrasp.files.outputs import PLAN
    from ungrasp.pushing.control.task import Options, PushTask
    from ungrasp.views.runs import draw_run

    if plan_only and (hover or step or log):
        raise InvalidInput("--plan-only moves no robot, so it takes no --hover, --step or --log")
    if max_strokes is not None and (plan_only or hover):
        raise InvalidInput("--max-strokes is for a run, and not for --plan-only or --hover")
    if save and not plan_only:
        raise InvalidInput("--save is for --plan-only. To record a run, use --log")
    if hover and (log or method != "planner"):
        raise InvalidInput(
            "--hover only traces the planner's strokes, and takes no --log or --method"
        )
    if save:
        PLAN.check(save)
    if log:
        check_not_input(log, [scene_file])
        if log.resolve() in [each.resolve() for each in (plot, animation, report) if each]:
            raise InvalidInput(f"{log}: the log needs a name of its own")
    task, mover = "hover" if hover else "push", None if plan_only else robot
    job = Job(task, "push", scene_file, mover, step, seed, as_json, plot, animation, report)
    with job.admitting():
        PushTask(job.scene, Options(method=method))
        plan = ungrasp.plan_push(job.scene, method=method, seed=seed) if plan_only else None
    words = _teller(job.scene, hover)

    if plan:
        for number, each in enumerate(plan.steps, start=1):
            say(stroke_line(number, each.stroke) + words(each), err=as_json)
        if save:
            ungrasp.save_plan(plan, save)
        took = f"{strokes(len(plan.steps))} and {plan.robot_time:.1f} s"
        summary = [f"Planned {took}. A run replans after every look."]
        job.conclude(plan, draw_run, summary, log=None, plan=save)
    if hover:
        run = job.run(ungrasp.hover, words, seed=seed)
        summary = [verdict(run)]
    else:
        run = job.run(
            ungrasp.push_to_pose, words, log, seed=seed, method=method, max_strokes=max_strokes
        )
        which = "It" if len(run.poses) == 1 else "The furthest"
        took = f"{strokes(len(run.history))} and {run.robot_time:.1f} s"
        summary = [verdict(run), f"{which} is {_apart(run.error)}, after {took}."]
    job.conclude(run, draw_run, summary, log=log, plan=None)


def _teller(scene: "Scene", hover: bool) -> Callable[["Step"], str]:
    from ungrasp.pushing.planning.goals import goals_of

    goals = goals_of(scene, None)

    def words(step: "Step") -> str:
        left = "not seen" if step.after is None else _apart(goals[step.object].error(step.after))
        then = "" if hover else f"   then {f'{step.object} ' * (len(goals) > 1)}{left}"
        return then + f"\n  {step.note}" * bool(step.note)

    return words


def _apart(error: tuple[float, float]) -> str:
    return f"{error[0] * 1000:.1f} mm and {math.degrees(error[1]):.1f}° from the goal"
