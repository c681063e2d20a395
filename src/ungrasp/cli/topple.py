"""`ungrasp topple`: lay an object down."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, ObjectName, PictureFile, SceneFile
from ungrasp.cli.reporting import ReportFile
from ungrasp.cli.running import Ask, Job, PlanOnly, RobotName, Seed, verdict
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
    plan_only: PlanOnly = False,
    step: Ask = False,
    seed: Seed = 0,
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
    from ungrasp.pregrasp.toppling.choosing import Chooser, by_name
    from ungrasp.pregrasp.toppling.faces import face_normal
    from ungrasp.pushing.control.admission import require_bounds
    from ungrasp.views.topples import draw_topple

    if plan_only and step:
        raise InvalidInput("--plan-only moves no robot, so it takes no --step")
    normal, mover = None if face is None else face_normal(face), None if plan_only else robot
    job = Job("topple", "topple", scene_file, mover, step, seed, as_json, plot, None, report)
    with job.admitting():
        require_bounds(scene := job.scene)
        chooser = Chooser(scene, scene.object(name), normal)
        plan = chooser.assured(by_name(scene, None))[0] if plan_only else None
    run = plan or job.run(
        ungrasp.topple, _doing, object=name, face=normal, max_attempts=max_attempts
    )
    job.conclude(run, draw_topple, _summary(run))


def _doing(step: "Step") -> str:
    return f" at a height of {step.stroke.height * 1000:.0f} mm" + f"\n  {step.note}" * bool(
        step.note
    )


def _summary(run: "ToppleOutcome | Option") -> list[str]:
    from ungrasp.pregrasp.toppling import Option

    if isinstance(run, Option):
        option, lying = run, None
        first = (
            f"Planned a push of {run.stroke.length * 1000:.0f} mm at a height of"
            f" {run.stroke.height * 1000:.0f} mm, towards {math.degrees(run.direction):z.0f}° in"
            " the object's frame."
        )
    else:
        option, lying, first = run.attempts[-1], run.lying, verdict(run)
    ways = ", ".join(f"{rest.name} ({rest.chance:.0%})" for rest in option.rests[:3])
    lines = [
        first,
        f"It balances at {math.degrees(option.angle):.1f}°, after {option.energy:.3g} J of work,"
        f" and lands with {option.impact_energy:.3g} J.",
        f"Expected to lie {ways}.",
    ]
    if lying:
        part, (x, y, theta) = lying.object, run.pose
        length, width = (part.shape.hull.max(axis=0) - part.shape.hull.min(axis=0)) * 1000
        lines.append(
            f"It is now {length:.0f} x {width:.0f} mm and {part.top * 1000:.0f} mm high, at"
            f" ({x * 1000:z.0f}, {y * 1000:z.0f}) mm and {math.degrees(theta):z.0f}°."
        )
    return lines
