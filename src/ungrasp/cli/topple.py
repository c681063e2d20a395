"""`ungrasp topple`: lay an object down."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, ObjectName, PictureFile, SceneFile, print_json
from ungrasp.cli.push import Ask, RobotName, ask
from ungrasp.cli.reporting import ReportFile, check_report, report_task, reporting_refusal
from ungrasp.cli.running import stroke_line
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from ungrasp.pregrasp.toppling import Option, ToppleOutcome
    from ungrasp.world.outcome import Step

Face = Annotated[
    str | None,
    typer.Option(
        metavar="+x|-x|+y|-y|ANGLE",
        help="The side to turn upward: its outward normal, in the object's frame.",
    ),
]


def topple(
    scene_file: SceneFile,
    name: ObjectName = None,
    face: Face = None,
    robot: RobotName = "sim",
    plan_only: Annotated[
        bool, typer.Option("--plan-only", help="Plan from the scene's poses, with no robot.")
    ] = False,
    step: Ask = False,
    seed: Annotated[int, typer.Option(min=0, help="For the simulated part and the noise.")] = 0,
    max_attempts: Annotated[
        int, typer.Option(min=1, help="A part that slides or rocks back is tried again.")
    ] = 4,
    as_json: AsJson = False,
    plot: PictureFile = None,
    report: ReportFile = None,
) -> None:
    """Lay the task's target down, or the only object, and save a picture.

    Without --plot, the picture is topple.png in this folder, or the first free name like it.
    """
    import ungrasp
    from ungrasp.files.access import blaming, check_not_input, free_name
    from ungrasp.pregrasp.toppling.choosing import Chooser, by_name
    from ungrasp.pregrasp.toppling.faces import face_normal
    from ungrasp.pushing.control.admission import require_bounds
    from ungrasp.robots.naming import make_robot
    from ungrasp.views.canvas import check_picture_name, save
    from ungrasp.views.topples import draw_topple

    if plan_only and step:
        raise InvalidInput("--plan-only moves no robot, so it takes no --step")
    plot = plot or free_name(Path("topple.png"))
    check_picture_name(plot)
    check_not_input(plot, [scene_file])
    check_report(report, [scene_file])
    normal, scene = None if face is None else face_normal(face), ungrasp.load_scene(scene_file)
    with reporting_refusal(report, scene, "topple"), blaming(scene_file):
        require_bounds(scene)  # refuse what can be, before connecting
        chooser = Chooser(scene, scene.object(name), normal)
        plan = chooser.assured(by_name(scene, None))[0] if plan_only else None

    with reporting_refusal(report, scene, "topple"):
        run = plan or ungrasp.topple(
            scene,
            make_robot(robot, scene, seed),
            object=name,
            face=normal,
            max_attempts=max_attempts,
            on_step=_teller(as_json),
            confirm=ask if step else None,
        )
    saved: Path | None = plot
    try:
        save(draw_topple(scene, run), plot)
    except InvalidInput as error:  # the robot has moved, so how that ended still comes first
        typer.echo(f"No picture was saved. {error}", err=True)
        saved = None
    page = report_task(report, scene, run, "topple", robot)["report"]
    if as_json:
        extras = {"robot": None if plan else robot, "picture": saved and str(saved)}
        print_json(run.as_dict() | extras | {"report": page and str(page)})
    else:
        _summarise(run, robot)
        for path in filter(None, (saved, page)):
            print(f"Saved {path}")
    raise typer.Exit(0 if run else 1)


def _teller(as_json: bool) -> Callable[["Step"], None]:
    numbers = itertools.count(1)

    def tell(step: "Step") -> None:
        stroke = step.stroke
        words = stroke_line(next(numbers), stroke)
        words += f" at a height of {stroke.height * 1000:.0f} mm"
        typer.echo(words + f"\n  {step.note}" * bool(step.note), err=as_json)

    return tell


def _summarise(run: "ToppleOutcome | Option", robot: str) -> None:
    from ungrasp.pregrasp.toppling import Option

    option = run if isinstance(run, Option) else run.attempts[-1]
    if isinstance(run, Option):
        print(
            f"Planned a push of {run.stroke.length * 1000:.0f} mm at a height of"
            f" {run.stroke.height * 1000:.0f} mm, towards {math.degrees(run.direction):z.0f}° in"
            " the object's frame."
        )
    else:
        print(f"{'Done' if run else 'Not reached'}: {run.reason}.")
    print(
        f"It balances at {math.degrees(option.angle):.1f}°, after {option.energy:.3g} J of work,"
        f" and lands with {option.impact_energy:.3g} J."
    )
    ways = ", ".join(f"{rest.name} ({rest.chance:.0%})" for rest in option.rests[:3])
    print(f"Expected to lie {ways}.")
    if not isinstance(run, Option):
        if run.lying:
            part, (x, y, theta) = run.lying.object, run.pose
            length, width = (part.shape.hull.max(axis=0) - part.shape.hull.min(axis=0)) * 1000
            print(
                f"It is now {length:.0f} x {width:.0f} mm and {part.top * 1000:.0f} mm high, at"
                f" ({x * 1000:z.0f}, {y * 1000:z.0f}) mm and {math.degrees(theta):z.0f}°."
            )
        if robot in ("sim", "mujoco"):
            print("This run was simulated.")
