"""`ungrasp free`: move things until an object can be grasped."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile
from ungrasp.cli.reporting import ReportFile
from ungrasp.cli.running import AnimationFile, Ask, Job, RobotName, Seed, effort, verdict

if TYPE_CHECKING:
    from ungrasp.world.outcome import Outcome, Step

Target = Annotated[
    str | None,
    typer.Option("--object", metavar="NAME", help="The target, in place of the scene's."),
]
Method = Annotated[
    Literal["planner", "sweep"],
    typer.Option(help="The sweep through the densest region is a baseline."),
]
Budget = Annotated[int, typer.Option(min=0, help="Give up after this many strokes.")]


def free(
    scene_file: SceneFile,
    robot: RobotName = "sim",
    target: Target = None,
    step: Ask = False,
    method: Method = "planner",
    seed: Seed = 0,
    max_strokes: Budget = 30,
    as_json: AsJson = False,
    plot: PictureFile = None,
    animation: AnimationFile = None,
    report: ReportFile = None,
) -> None:
    """Push, drag or topple things until the target can be grasped, and save a picture.

    Without --plot, the picture is free.png in this folder, or the first free name like it.
    """
    import ungrasp
    from ungrasp.pushing.control.admission import require_bounds
    from ungrasp.views.grasps import draw_freeing

    job = Job("free", "free", scene_file, robot, step, seed, as_json, plot, animation, report)
    with job.admitting():
        require_bounds(scene := job.scene)
        if target is not None:
            job.scene = scene.replace(task=scene.task.replace(target=scene.object(target).name))
    run = job.run(ungrasp.make_graspable, _doing, method=method, max_strokes=max_strokes, seed=seed)
    job.conclude(run, draw_freeing, _summary(run))


def _doing(step: "Step") -> str:
    verb = "drags" if step.stroke.press or step.stroke.suction else "moves"
    return f"   {step.note or f'{verb} {step.object}'}"


def _summary(run: "Outcome") -> list[str]:
    if not (grasp := run.grasp):
        return [verdict(run), effort(run)]
    x, y = (round(each * 1000) for each in grasp.centre)
    place = f"({x}, {y}) mm and {round(math.degrees(grasp.angle))}°"
    words = f"The {grasp.kind} is at {place}, and is {grasp.width * 1000:.0f} mm wide."
    return [verdict(run), words, effort(run)]
