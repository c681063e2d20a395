"""`ungrasp throw`: aim a throw, predict one, compare the models, or fit the gripper."""

from pathlib import Path
from typing import Annotated

import typer

from ungrasp.cli.common import AsJson, PictureFile, print_json
from ungrasp.cli.reporting import ReportFile, check_report
from ungrasp.world.errors import InvalidInput

ThrowFile = Annotated[Path, typer.Argument(metavar="FILE.toml", help="The throw file.")]
ModelName = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="limit-surface, sliding-pivot, smoothed, explicit or lugre. Aiming uses the first.",
    ),
]
Compare = Annotated[bool, typer.Option("--compare", help="Also run the throw under each model.")]
Landings = Annotated[
    Path | None, typer.Option("--fit", metavar="LANDINGS.csv", help="Fit the gripper to these.")
]
PathFile = Annotated[
    Path | None, typer.Option("--output", metavar="FILE.csv", help="Save the hand's path.")
]
TimedFile = Annotated[
    Path | None,
    typer.Option("--trajectory", metavar="FILE", help="Save the poses in 3D: CSV or JSON."),
]


def throw(
    file: ThrowFile,
    model: ModelName = "limit-surface",
    compare: Compare = False,
    landings: Landings = None,
    output: PathFile = None,
    timed: TimedFile = None,
    as_json: AsJson = False,
    plot: PictureFile = None,
    page: ReportFile = None,
) -> None:
    """Aim a throw, place a part, or predict the file's own hand path, and save a picture.

    Without --plot, the picture is throw.png in this folder, or the first free name like it.
    """
    from ungrasp.cli import throw_report as report
    from ungrasp.files.access import blaming, check_not_input, free_name
    from ungrasp.files.outputs import HAND, TRAJECTORY
    from ungrasp.files.trajectory import save_trajectory
    from ungrasp.robots.timing import time_throw
    from ungrasp.throwing import fit, load_throw, save_hand
    from ungrasp.throwing.models import choose
    from ungrasp.throwing.records import read_landings
    from ungrasp.throwing.scatter import LIKELY
    from ungrasp.views import canvas, throws
    from ungrasp.views.reports.throws import report_grip_fit, report_throw

    if landings and (compare or output or timed):
        raise InvalidInput("--fit does not go with --compare, --output or --trajectory")
    if timed and output and timed.resolve() == output.resolve():
        raise InvalidInput("--output and --trajectory need different names")
    plot = plot or free_name(Path("throw.png"))
    canvas.check_picture_name(plot)
    choose(model)
    setup = load_throw(file)
    measured, paths = read_landings(landings, setup.smooth) if landings else (None, set())
    for each in filter(None, (plot, output, timed)):
        check_not_input(each, [*setup.files, *paths, landings or file])
    check_report(page, [*setup.files, *paths, landings or file])
    if output:
        HAND.check(output)
    if timed:
        TRAJECTORY.check(timed)

    with blaming(landings or file):
        if measured:
            found = fit(
                setup.usual_body, setup.usual_grip, measured, delay=setup.delay[0], model=model
            )
            facts, picture = report.of_fit(found), throws.draw_fit(measured, found)
        else:
            run = report.run(setup, model, compare)
            facts = report.of_throw(setup, run)
            drawn = setup.usual_body, run.throw, run.releases, run.target, setup.limits
            picture = throws.draw_throw(*drawn, has_bin=bool(setup.target))
    if timed:
        save_trajectory(timed, time_throw(run.throw, plane=setup.plane, limits=setup.limits))
    if output:
        save_hand(output, run.throw.hand, open_at=run.throw.open_at, plane=setup.plane)
    canvas.save(picture, plot)
    if page and measured:
        report_grip_fit(measured, found, next(report.in_words(facts))).save(page)
    elif page:
        report_throw(*drawn, has_bin=bool(setup.target), notes=facts["notes"]).save(page)
    facts["saved"] = [str(each) for each in (output, timed, plot, page) if each]
    if as_json:
        print_json(facts)
    else:
        print("\n".join(report.in_words(facts)))
    if facts["task"] in ("aim", "place") and facts["hit_probability"] < LIKELY:
        raise typer.Exit(1)
