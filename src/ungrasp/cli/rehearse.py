"""`ungrasp rehearse`: many runs under hidden conditions, or one of them again."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, print_json, quantity
from ungrasp.cli.reporting import ReportFile, check_report, reporting_refusal, save_report
from ungrasp.world.errors import BadValue, InvalidInput

if TYPE_CHECKING:
    from ungrasp.world.scene import Scene


def _option(metavar: str, words: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=words, **more)


Simulator = Annotated[
    Literal["sim", "mujoco", "arm"], typer.Option(help="Built in, MuJoCo, or a UR5 in MuJoCo.")
]
Task = Annotated[
    Literal["push", "free", "topple"] | None,
    typer.Option(help="By default, push if an object has a goal."),
]
Surface = Annotated[
    Literal["abs", "delrin", "plywood", "polyurethane", "even"] | None,
    typer.Option(help="Vary friction as on this. By default, the table's surface, or plywood."),
]


def rehearse(
    scene_file: SceneFile,
    runs: Annotated[int | None, _option("N", "How many: 100 by default.")] = None,
    robot: Simulator = "sim",
    task: Task = None,
    seed: Annotated[int | None, _option("N", "For another set of runs.")] = None,
    shift: Annotated[str, _option("LENGTH", "Start each object this near to its pose.")] = "0",
    turn: Annotated[str, _option("ANGLE", "Start each object turned by up to this.")] = "0",
    surface: Surface = None,
    workers: Annotated[int | None, _option("N", "Processes: one a core by default.")] = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Use this Dask cluster.")] = None,
    journal: Annotated[
        Path | None, _option("FILE", "Keep the runs here, not in the cache.")
    ] = None,
    no_journal: Annotated[
        bool, typer.Option("--no-journal", help="Neither resume from a journal nor keep one.")
    ] = False,
    require: Annotated[
        float | None, _option("RATE", "Exit 1 unless the whole interval is at least this, 0 to 1.")
    ] = None,
    replay: Annotated[int | None, _option("SEED", "Make that one run again, and draw it.")] = None,
    as_json: AsJson = False,
    plot: PictureFile = None,
    report: ReportFile = None,
) -> None:
    """Run a task many times in a simulator: how often does it truly succeed, and how fast?

    An interrupted job resumes with the same command, and a greater --runs extends it.
    """
    import ungrasp
    from ungrasp.apps.rehearsal.job import Job
    from ungrasp.cli.rehearse_report import progress, tell
    from ungrasp.files.access import check_not_input

    for_many = (runs, seed, workers, scheduler, journal, require)
    if replay is not None and any(each is not None for each in for_many):
        raise InvalidInput(
            "--replay makes one run here, so it takes no --runs, --seed, --workers, --scheduler,"
            " --journal or --require"
        )
    if journal and no_journal:
        raise InvalidInput("give either --journal or --no-journal")
    if require is not None and not 0 <= require < 1:
        raise BadValue("--require", require, "must be at least 0 and under 1, as in 0.95")
    if plot:
        from ungrasp.views.canvas import check_picture_name

        check_picture_name(plot)
        check_not_input(plot, [scene_file])
    check_report(report, [scene_file])
    if journal and journal.resolve() in [each.resolve() for each in (plot, report) if each]:
        raise InvalidInput(f"{journal}: the journal needs a name of its own")
    varied = quantity("--shift", shift, "m"), quantity("--turn", turn, "rad")
    scene = ungrasp.load_scene(scene_file)
    settings = Job.checked(scene, robot, task, *varied, surface).settings
    if replay is not None:
        raise typer.Exit(_replay(scene, replay, settings, as_json, plot, report))

    runs = 100 if runs is None else runs
    try:
        with reporting_refusal(report, scene, settings["task"]), progress(runs) as show:
            where: dict[str, Any] = {
                "workers": workers,
                "scheduler": scheduler,
                "journal": journal or not no_journal,
            }
            result = ungrasp.rehearse(
                scene, runs, seed=seed or 0, on_progress=show, **settings | where
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted." + " The same command resumes." * (not no_journal), err=True)
        raise typer.Exit(130) from None
    tell(result, scene_file, as_json, plot, report, require)
    raise typer.Exit(int(result.interval[0] < (require or 0)))


def _replay(
    scene: "Scene",
    seed: int,
    settings: dict[str, Any],
    as_json: bool,
    plot: Path | None,
    report: Path | None,
) -> int:
    import traceback

    from ungrasp.apps.rehearsal import Cause, replay_run
    from ungrasp.cli.rehearse_page import trial_page
    from ungrasp.cli.rehearse_report import save_picture
    from ungrasp.cli.running import stroke_line
    from ungrasp.files.access import free_name

    trial = replay_run(scene, seed, **settings)
    run, outcome = trial.run, trial.outcome
    saved = save_picture(trial.draw(), plot or free_name(Path(f"rehearsal-{seed}.png")))
    files = {"picture": saved, "report": report and save_report(trial_page(trial), report)}
    if trial.error and not isinstance(trial.error, InvalidInput):
        traceback.print_exception(trial.error)
    if as_json:
        facts = {"success": run.cause is None} | {key: a and str(a) for key, a in files.items()}
        told = None if outcome is None else outcome.as_dict()
        print_json(settings | run._asdict() | facts | {"outcome": told})
    else:
        for number, stroke in enumerate(trial.strokes, start=1):
            print(stroke_line(number, stroke))
        print(f"Failed ({run.cause}): {run.reason.rstrip('.')}." if run.cause else "Succeeded.")
        print(f"It took {run.time:.1f} s, simulated. Its fingerprint is {run.fingerprint}.")
        for path in filter(None, files.values()):
            print(f"Saved {path}")
    return 3 if run.cause is Cause.DECLINED else int(run.cause is not None)
