"""`ungrasp push`: push a scene's objects to their goals."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, print_json
from ungrasp.cli.reporting import ReportFile, check_report, report_task, reporting_refusal
from ungrasp.cli.running import save_pictures, stroke_line
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from ungrasp.world.outcome import Outcome, Step
    from ungrasp.world.plan import Plan
    from ungrasp.world.scene import Scene
    from ungrasp.world.stroke import Stroke


def _file(flag: str, words: str) -> Any:
    return typer.Option(flag, metavar="FILE", help=words)


Seed = Annotated[int, typer.Option(min=0, help="For the simulated part, the noise and the search.")]
Budget = Annotated[
    int | None, typer.Option(min=0, help="Give up after this many strokes: 100 for each goal.")
]
RobotName = Annotated[
    str,
    typer.Option(
        metavar="sim|mujoco|MODULE:FACTORY",
        help="A simulator, or your function that takes the scene and returns a robot.",
    ),
]
AnimationFile = Annotated[Path | None, _file("--animation", "Save an animation: GIF.")]
LogFile = Annotated[Path | None, _file("--log", "Add each push to this CSV log, as it happens.")]
Method = Annotated[
    Literal["planner", "textbook"], typer.Option(help="The textbook loop is a baseline.")
]
Ask = Annotated[bool, typer.Option("--step", help="Ask before each stroke.")]


def push(
    scene_file: SceneFile,
    robot: RobotName = "sim",
    plan_only: Annotated[
        bool, typer.Option("--plan-only", help="Plan from the scene's poses, with no robot.")
    ] = False,
    hover: Annotated[
        bool, typer.Option("--hover", help="Trace the strokes above the scene, touching nothing.")
    ] = False,
    step: Ask = False,
    log: LogFile = None,
    save: Annotated[Path | None, _file("--save", "With --plan-only, save the plan: JSON.")] = None,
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
    from ungrasp.files.access import blaming, check_not_input, free_name
    from ungrasp.pushing.control.task import Options, PushTask
    from ungrasp.robots.naming import make_robot
    from ungrasp.views.animation import check_animation_name
    from ungrasp.views.canvas import check_picture_name
    from ungrasp.views.runs import draw_run

    if plan_only and (hover or step or log):
        raise InvalidInput("--plan-only moves no robot, so it takes no --hover, --step or --log")
    if max_strokes is not None and (plan_only or hover):
        raise InvalidInput("--max-strokes is for a run, and not for --plan-only or --hover")
    if save and save.suffix.lower() != ".json":
        raise InvalidInput(f"{save}: a plan's name must end in .json")
    if save and save.exists():
        try:
            ungrasp.load_plan(save)
        except InvalidInput:
            raise InvalidInput(f"{save}: exists, and is not a plan. Choose a new name") from None
    if save and not plan_only:
        raise InvalidInput("--save is for --plan-only. To record a run, use --log")
    if hover and (log or method != "planner"):
        raise InvalidInput(
            "--hover only traces the planner's strokes, and takes no --log or --method"
        )
    plot = plot or free_name(Path("push.png"))
    check_picture_name(plot)
    if animation:
        check_animation_name(animation)
    for output in filter(None, (plot, animation, log, save)):
        check_not_input(output, [scene_file, *([log] if log and output is not log else [])])
    check_report(report, [scene_file, log, save])
    scene, task = ungrasp.load_scene(scene_file), "hover" if hover else "push"
    with reporting_refusal(report, scene, task), blaming(scene_file):
        PushTask(scene, Options(method=method))  # refuse what can be, before connecting
        plan = ungrasp.plan_push(scene, method=method, seed=seed) if plan_only else None
    tell = _teller(scene, as_json, hover, log)

    run: Outcome | Plan
    if plan:
        run = plan
        for each in plan.steps:
            tell(each)
        if save:
            ungrasp.save_plan(plan, save)
    else:
        hooks: dict[str, Any] = {"seed": seed, "on_step": tell, "confirm": ask if step else None}
        made = make_robot(robot, scene, seed)
        with reporting_refusal(report, scene, task):
            if hover:
                run = ungrasp.hover(scene, made, **hooks)
            else:
                hooks |= {"method": method, "max_strokes": max_strokes}
                run = ungrasp.push_to_pose(scene, made, **hooks)

    saved = save_pictures(draw_run, scene, run, plot, animation) | {"log": log, "plan": save}
    saved |= report_task(report, scene, run, task, robot)
    if as_json:
        files = {key: path and str(path) for key, path in saved.items()}
        print_json(run.as_dict() | {"robot": None if plan_only else robot} | files)
    else:
        _summarise(run, robot, hover)
        for path in filter(None, saved.values()):
            print(f"Saved {path}")
    raise typer.Exit(0 if run else 1)


def ask(stroke: "Stroke") -> bool:
    (x0, y0), (x1, y1) = stroke.path[[0, -1]] * 1000
    words = (
        f"{'Lift, lower at' if stroke.lift else 'From'} ({x0:.0f}, {y0:.0f}) mm, and go"
        f" {stroke.length * 1000:.0f} mm to ({x1:.0f}, {y1:.0f}), {stroke.height * 1000:.0f} mm up?"
    )
    try:
        return typer.confirm(words, err=True)
    except typer.Abort:
        return False


def _teller(
    scene: "Scene", as_json: bool, hover: bool, log: Path | None
) -> Callable[["Step"], None]:
    from ungrasp.files.recording import LogWriter
    from ungrasp.pushing.planning.goals import goals_of

    goals, numbers = goals_of(scene, None), itertools.count(1)
    writer = LogWriter(log) if log else None

    def tell(step: "Step") -> None:
        if writer:
            writer(step)
        left = "not seen" if step.after is None else _apart(goals[step.object].error(step.after))
        words = stroke_line(next(numbers), step.stroke)
        words += "" if hover else f"   then {f'{step.object} ' * (len(goals) > 1)}{left}"
        typer.echo(words + f"\n  {step.note}" * bool(step.note), err=as_json)

    return tell


def _summarise(run: "Outcome | Plan", robot: str, hover: bool) -> None:
    from ungrasp.world.plan import Plan

    count = len(run.steps if isinstance(run, Plan) else run.history)
    took = f"{count} stroke{'s' * (count != 1)} and {run.robot_time:.1f} s"
    if isinstance(run, Plan):
        print(f"Planned {took}. A run replans after every look.")
        return
    print(f"{'Done' if run.reached else 'Not reached'}: {run.reason}.")
    if not hover:
        which = "It" if len(run.poses) == 1 else "The furthest"
        print(f"{which} is {_apart(run.error)}, after {took}.")
    if robot in ("sim", "mujoco"):
        print("This run was simulated.")


def _apart(error: tuple[float, float]) -> str:
    return f"{error[0] * 1000:.1f} mm and {math.degrees(error[1]):.1f}° from the goal"
