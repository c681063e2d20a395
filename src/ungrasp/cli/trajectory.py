"""`ungrasp trajectory`: a plan's strokes as the tool's poses against time."""

from pathlib import Path
from typing import Annotated

import typer

from ungrasp.cli.common import AsJson, SceneFile, print_json, quantity
from ungrasp.world.errors import InvalidInput

PlanFile = Annotated[
    Path | None,
    typer.Argument(metavar="[PLAN]", help="From push --plan-only --save. By default, a new plan."),
]
Output = Annotated[Path, typer.Option(metavar="FILE", help="Where to save it: CSV or JSON.")]
InBase = Annotated[bool, typer.Option("--base", help="For the flange, in the robot's base frame.")]
Period = Annotated[str, typer.Option(metavar="TIME", help="Between samples.")]
Speed = Annotated[str | None, typer.Option(metavar="M/S", help="The tip's limit: 0.25.")]
Acceleration = Annotated[float | None, typer.Option(metavar="M/S2", help="The tip's limit: 1.")]
Jerk = Annotated[float | None, typer.Option(metavar="M/S3", help="The tip's limit: 20.")]


def trajectory(
    scene_file: SceneFile,
    plan_file: PlanFile = None,
    *,
    output: Output,
    base: InBase = False,
    period: Period = "10 ms",
    speed: Speed = None,
    acceleration: Acceleration = None,
    jerk: Jerk = None,
    as_json: AsJson = False,
) -> None:
    """Time a plan's strokes, with speed, acceleration and jerk limited, and save the poses."""
    import ungrasp
    from ungrasp.files.access import blaming, check_not_input
    from ungrasp.files.outputs import TRAJECTORY
    from ungrasp.robots.timing import MotionLimits, save_trajectory, time_plan

    check_not_input(output, filter(None, (scene_file, plan_file)))
    TRAJECTORY.check(output)
    given = {"acceleration": acceleration, "jerk": jerk}
    given["speed"] = None if speed is None else quantity("--speed", speed, "m/s")
    limits = MotionLimits(**{name: value for name, value in given.items() if value is not None})
    step, scene = quantity("--period", period, "s"), ungrasp.load_scene(scene_file)
    plan = ungrasp.load_plan(plan_file) if plan_file else None
    if plan and (strangers := plan.start.keys() ^ {part.name for part in scene.objects}):
        raise InvalidInput(f"{plan_file}: is of another scene: only one has {min(strangers)!r}")
    with blaming(scene_file):
        plan = plan or ungrasp.plan_push(scene)
    timed = time_plan(scene, plan, limits=limits, period=step)
    with blaming(scene_file):
        timed = timed.in_base(scene) if base else timed
    save_trajectory(output, timed)

    phases = dict.fromkeys(timed.phases.tolist())
    seconds = {phase: step * int((timed.phases == phase).sum()) for phase in phases}
    if as_json:
        facts = {"frame": timed.frame, "point": timed.point, "samples": len(timed)}
        print_json(facts | {"duration": timed.duration, "phases": seconds, "saved": str(output)})
        return
    shares = ", ".join(f"{phase} {time:.1f}" for phase, time in seconds.items())
    print(f"The {timed.point}, in the frame {timed.frame!r}, for {timed.duration:.1f} s: {shares}.")
    print("Pushing is unstable, so use this to check reach and timing, and not to push blind.")
    print(f"Saved {output}")
