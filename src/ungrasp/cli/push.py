"""`ungrasp push`: push a scene's object to its goal."""

import itertools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, print_json
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from ungrasp.world.outcome import Step

Seed = Annotated[int, typer.Option(min=0, help="For the simulated part, the noise and the search.")]
Budget = Annotated[int, typer.Option(min=0, help="Give up after this many strokes.")]
RobotName = Annotated[
    str,
    typer.Option(
        metavar="sim|MODULE:FACTORY",
        help="The built-in simulator, or your function that takes the scene and returns a robot.",
    ),
]


def push(
    scene_file: SceneFile,
    robot: RobotName = "sim",
    seed: Seed = 0,
    max_strokes: Budget = 100,
    as_json: AsJson = False,
    plot: PictureFile = None,
) -> None:
    """Push an object to its goal in closed loop, and save a picture.

    Without --plot, the picture is push.png in this folder, or the first free name like it.
    """
    from ungrasp.files.access import blaming, check_not_input, free_name
    from ungrasp.files.scene import load_scene
    from ungrasp.pushing.control.admission import admit
    from ungrasp.pushing.control.goal import Goal
    from ungrasp.pushing.control.loop import push_to_pose
    from ungrasp.robots.naming import make_robot
    from ungrasp.views import canvas
    from ungrasp.views.runs import draw_run

    plot = plot or free_name(Path("push.png"))
    canvas.check_picture_name(plot)
    check_not_input(plot, [scene_file])
    scene, numbers = load_scene(scene_file), itertools.count(1)

    def show(step: "Step") -> None:
        part, left = scene.object(), "not seen"
        if step.after is not None:
            left = _apart(Goal(part, part.goal or (), scene.task.tolerance).error(step.after))
        length = f"{step.stroke.length * 1000:.0f} mm"
        typer.echo(f"stroke {next(numbers):3}  {length:>7}   then {left}", err=as_json)

    with blaming(scene_file):
        admit(scene)  # before connecting to anything
    made = make_robot(robot, scene, seed)
    outcome = push_to_pose(scene, made, max_strokes=max_strokes, seed=seed, on_step=show)
    try:
        canvas.save(draw_run(scene, outcome), plot)
    except InvalidInput as error:  # the robot has moved, so how that ended still comes first
        typer.echo(f"No picture was saved. {error}", err=True)
        plot = None
    if as_json:
        print_json(outcome.as_dict() | {"robot": robot, "picture": plot and str(plot)})
    else:
        print(f"{'Done' if outcome.reached else 'Not reached'}: {outcome.reason}.")
        strokes = f"{len(outcome.history)} stroke{'s' * (len(outcome.history) != 1)}"
        print(f"It is {_apart(outcome.error)}, after {strokes} and {outcome.robot_time:.1f} s.")
        if robot == "sim":
            print("This run was simulated.")
        if plot:
            print(f"Saved {plot}")
    raise typer.Exit(0 if outcome.reached else 1)


def _apart(error: tuple[float, float]) -> str:
    return f"{error[0] * 1000:.1f} mm and {math.degrees(error[1]):.1f}° from the goal"
