"""`ungrasp calibrate`: learn how a scene's objects slide, from logs or a robot's own pushes."""

from pathlib import Path
from typing import Annotated

import typer

from ungrasp.cli.common import AsJson, ObjectName, PictureFile, SceneFile
from ungrasp.cli.reporting import ReportFile, check_report, save_report
from ungrasp.world.errors import BadValue, InvalidInput

LogFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="LOG...", help="CSV tables, HDF5 or JSON recordings, or ROS bags."),
]
FitFile = Annotated[Path | None, typer.Option(metavar="FILE.json", help="Where to save the fit.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that is there.")]
Count = Annotated[
    int | None, typer.Option(min=1, max=1000, metavar="N", help="Choose the N best pushes to log.")
]
RobotName = Annotated[
    str | None,
    typer.Option(
        metavar="sim|mujoco|arm|MODULE:FACTORY", help="Make those pushes, and fit them too."
    ),
]
LogFile = Annotated[
    Path | None,
    typer.Option("--log", metavar="FILE.csv", help="Add the pushes made, or save those read."),
]
Topic = Annotated[str | None, typer.Option(metavar="TOPIC", help="In a bag; or /tf:FRAME.")]
Seed = Annotated[int, typer.Option(min=0, help="For the choice of pushes, and a simulated robot.")]


def calibrate(
    scene_file: SceneFile,
    log_files: LogFiles = None,
    name: ObjectName = None,
    output: FitFile = None,
    overwrite: Overwrite = False,
    plot: PictureFile = None,
    report: ReportFile = None,
    suggest: Count = None,
    robot: RobotName = None,
    log_file: LogFile = None,
    object_topic: Topic = None,
    tip_topic: Topic = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit objects to logged pushes, or choose and make the pushes to log.

    Without --output and --plot, an object's fit and picture are NAME.fit.json and NAME.fit.png in
    this folder, or the first free names like them.
    """
    if not (log_files or suggest):
        raise InvalidInput("give one or more logs to fit, or --suggest N for pushes to log")
    if robot and not suggest:
        raise BadValue("--robot", robot, "needs --suggest N, for how many pushes to make")
    if not (log_files or robot) and (wanted := output or log_file):
        raise InvalidInput(f"there is nothing to save in {wanted}: give a log, or --robot")

    from ungrasp.cli.calibrate_run import Run, Targets

    inputs = [scene_file, *(log_files or ())]
    check_report(report, inputs)
    run = Run(
        scene_file, name, Targets(output, plot, log_file, overwrite).checked(inputs, bool(robot))
    )
    run.read(log_files or [], object_topic, tip_topic, save=not robot)
    if suggest and robot:
        run.practise(robot, suggest, seed, as_json)
    run.fit()
    if suggest and not robot:
        run.suggest(suggest, seed)
    if report:
        from ungrasp.cli.calibrate_page import page_of

        if saved := save_report(page_of(run.scene, run.report), report):
            run.report.saved.append(saved)
    run.report.print(as_json)
    raise typer.Exit(1 if run.report.stopped else 0)
