"""`ungrasp free`: move things until an object can be grasped."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, print_json
from ungrasp.cli.push import AnimationFile, Ask, RobotName, Seed, ask
from ungrasp.cli.reporting import ReportFile, check_report, report_task, reporting_refusal
from ungrasp.cli.running import save_pictures, stroke_line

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
    from ungrasp.files.access import blaming, check_not_input, free_name
    from ungrasp.pushing.control.admission import require_bounds
    from ungrasp.robots.naming import make_robot
    from ungrasp.views.animation import check_animation_name
    from ungrasp.views.canvas import check_picture_name
    from ungrasp.views.grasps import draw_freeing

    plot = plot or free_name(Path("free.png"))
    check_picture_name(plot)
    if animation:
        check_animation_name(animation)
    for output in filter(None, (plot, animation)):
        check_not_input(output, [scene_file])
    check_report(report, [scene_file])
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
            on_step=_teller(as_json),
            confirm=ask if step else None,
        )

    saved = save_pictures(draw_freeing, scene, run, plot, animation)
    saved |= report_task(report, scene, run, "free", robot)
    if as_json:
        files = {key: path and str(path) for key, path in saved.items()}
        print_json(run.as_dict() | {"robot": robot} | files)
    else:
        _summarise(run, robot)
        for path in filter(None, saved.values()):
            print(f"Saved {path}")
    raise typer.Exit(0 if run else 1)


def _teller(as_json: bool) -> Callable[["Step"], None]:
    numbers = itertools.count(1)

    def tell(step: "Step") -> None:
        stroke = step.stroke
        words = stroke_line(next(numbers), stroke)
        what = f"drags {step.object}" if stroke.press or stroke.suction else f"moves {step.object}"
        typer.echo(f"{words}   {step.note or what}", err=as_json)

    return tell


def _summarise(run: "Outcome", robot: str) -> None:
    count = len(run.history)
    print(f"{'Done' if run.reached else 'Not reached'}: {run.reason}.")
    if grasp := run.grasp:
        x, y = (round(each * 1000) for each in grasp.centre)
        print(
            f"The {grasp.kind} is at ({x}, {y}) mm and {round(math.degrees(grasp.angle))}°, and is"
            f" {grasp.width * 1000:.0f} mm wide."
        )
    took = f"It took {count} stroke{'s' * (count != 1)} and {run.robot_time:.1f} s."
    print(took if count else "Nothing was moved.")
    if robot in ("sim", "mujoco"):
        print("This run was simulated.")
