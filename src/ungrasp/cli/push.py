"""`ungrasp push`: push a scene's object to its goal, with the built-in simulated robot."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, print_json

if TYPE_CHECKING:
    from ungrasp.world.outcome import Step

Seed = Annotated[int, typer.Option(min=0, help="For the simulated part, the noise and the search.")]
Budget = Annotated[int, typer.Option(min=0, help="Give up after this many strokes.")]


def push(
    scene_file: SceneFile,
    seed: Seed = 0,
    max_strokes: Budget = 100,
    as_json: AsJson = False,
    plot: PictureFile = None,
) -> None:
    """Push an object to its goal in closed loop, in simulation, and save a picture.

    Without --plot, the picture is push.png in this folder, or the first free name like it.
    """
    from ungrasp.files.access import blaming, check_not_input, free_name
    from ungrasp.files.scene import load_scene
    from ungrasp.pushing.control.goal import Goal
    from ungrasp.pushing.control.loop import push_to_pose
    from ungrasp.robots.simulated import SimulatedRobot
    from ungrasp.views import canvas
    from ungrasp.views.runs import draw_run

    plot = plot or free_name(Path("push.png"))
    canvas.check_picture_name(plot)
    check_not_input(plot, [scene_file])
    scene, numbers = load_scene(scene_file), iter(range(1, 2 * max_strokes + 2))

    def show(step: "Step") -> None:
        part, left = scene.object(), "not seen"
        if step.after is not None:
            left = _apart(Goal(part, part.goal or (), scene.task.tolerance).error(step.after))
        length = f"{step.stroke.length * 1000:.0f} mm"
        typer.echo(f"stroke {next(numbers):3}  {length:>7}   then {left}", err=as_json)

    with blaming(scene_file):
        robot = SimulatedRobot(scene, seed=seed)
        outcome = push_to_pose(scene, robot, max_strokes=max_strokes, seed=seed, on_step=show)
    canvas.save(draw_run(scene, outcome), plot)
    if as_json:
        print_json(outcome.as_dict() | {"simulated": True, "picture": str(plot)})
    else:
        print(f"{'Done' if outcome.reached else 'Not reached'}: {outcome.reason}.")
        strokes = f"{len(outcome.history)} stroke{'s' * (len(outcome.history) != 1)}"
        print(f"It is {_apart(outcome.error)}, after {strokes} and {outcome.robot_time:.1f} s.")
        print(f"This run was simulated. Saved {plot}")
    raise typer.Exit(0 if outcome.reached else 1)


def _apart(error: tuple[float, float]) -> str:
    return f"{error[0] * 1000:.1f} mm and {math.degrees(error[1]):.1f}° from the goal"
