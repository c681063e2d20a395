"""`ungrasp free`: move things until an object can be grasped."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile
from ungrasp.cli.push import AnimationFile, Ask, RobotName, Seed, ask
from ungrasp.cli.reporting import ReportFile, report_task, reporting_refusal
from ungrasp.cli.running import save_pictures
from ungrasp.cli.tasks import check_outputs, conclude, effort, teller, verdict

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
    from ungrasp.files.access import blaming
    from ungrasp.pushing.control.admission import require_bounds
    from ungrasp.robots.naming import make_robot
    from ungrasp.views.grasps import draw_freeing

    plot = check_outputs("free", scene_file, plot, animation, report)
    scene = ungrasp.load_scene(scene_file)
    with blaming(scene_file):
        require_bounds(scene)  # refuse what can be, before connecting
        if target is not None:
            scene = scene.replace(task=scene.task.replace(target=scene.object(target).name))
        if robot in ("sim", "mujoco"):
            scene.start_poses()
    with reporting_refusal(report, scene, "free"):
        run = ungrasp.make_graspable(
            scene,
            make_robot(robot, scene, seed),
            method=method,
            max_strokes=max_strokes,
            seed=seed,
            on_step=teller(as_json, _doing),
            confirm=ask if step else None,
        )

    saved = save_pictures(draw_freeing, scene, run, plot, animation)
    saved |= report_task(report, scene, run, "free", robot)
    conclude(run, robot, saved, as_json, _summary)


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
