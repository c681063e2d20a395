"""`ungrasp predict`: where logged pushes should end, and how far that is from where they did."""

from pathlib import Path
from typing import Annotated

import typer

from ungrasp.cli.common import AsJson, ObjectName, PictureFile, SceneFile, print_json
from ungrasp.cli.reporting import ReportFile, check_report

LogFiles = Annotated[
    list[Path], typer.Argument(metavar="LOG...", help="CSV files, with a row for each push.")
]
TableFile = Annotated[
    Path | None, typer.Option("--output", metavar="FILE.csv", help="Save every row's result.")
]


def predict(
    scene_file: SceneFile,
    log_files: LogFiles,
    name: ObjectName = None,
    as_json: AsJson = False,
    plot: PictureFile = None,
    output: TableFile = None,
    page: ReportFile = None,
) -> None:
    """Predict logged pushes, and compare with what was measured."""
    from ungrasp.cli import predict_report as report
    from ungrasp.files.access import check_not_input
    from ungrasp.files.log import load_log
    from ungrasp.files.outputs import PREDICTIONS
    from ungrasp.files.results import write_table
    from ungrasp.files.scene import load_scene
    from ungrasp.pushing.replay import replay

    for target in filter(None, (plot, output)):
        check_not_input(target, [scene_file, *log_files])
    check_report(page, [scene_file, *log_files])
    if output:
        PREDICTIONS.check(output)
    if plot:
        from ungrasp.views import canvas, predictions

        canvas.check_picture_name(plot)

    scene = load_scene(scene_file)
    replays = [replay(scene, load_log(each, scene=scene), object=name) for each in log_files]
    unfitted = report.without_fits(scene, replays)
    if output:
        write_table(output, report.columns(replays))
    if plot:
        canvas.save(predictions.plot_predictions(scene, replays), plot)
    if page:
        from ungrasp.views.reports.predictions import report_predictions

        report_predictions(scene, replays).save(page)
    if as_json:
        print_json(report.as_json(replays) | {"without_fit": unfitted})
    else:
        report.print_rows(replays)
        report.print_summary(replays, saved=list(filter(None, (output, plot, page))))
        report.print_gain(replays, unfitted)
