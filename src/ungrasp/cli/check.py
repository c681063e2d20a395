"""`ungrasp check`: can this object be pushed, and how high?"""

from typing import Annotated

import typer

from ungrasp.cli.common import AsJson, ObjectName, PictureFile, SceneFile, print_json, quantity
from ungrasp.cli.reporting import ReportFile, check_report

_DIRECTION = 'Of the force, in the object\'s frame, such as 1.57 or "90 deg". Default: all.'
_HEIGHT = 'Of the contact, such as 0.02 or "20 mm". Default: the pusher\'s lowest.'
_PITCH = "Of the force, positive downward. Default: level."


def check(
    scene: SceneFile,
    direction: Annotated[str | None, typer.Option(metavar="RAD", help=_DIRECTION)] = None,
    height: Annotated[str | None, typer.Option(metavar="M", help=_HEIGHT)] = None,
    pitch: Annotated[str | None, typer.Option(metavar="RAD", help=_PITCH)] = None,
    name: ObjectName = None,
    as_json: AsJson = False,
    plot: PictureFile = None,
    report: ReportFile = None,
) -> None:
    """Say whether a push slides an object or tips it, and how high is safe."""
    from ungrasp.files.outputs import PICTURE
    from ungrasp.files.scene import load_scene
    from ungrasp.mechanics import advice, checking

    check_report(report, [scene])
    if plot:
        PICTURE.check(plot)
    answer = checking.check(
        load_scene(scene),
        direction=None if direction is None else quantity("--direction", direction, "rad"),
        height=None if height is None else quantity("--height", height, "m"),
        pitch=0.0 if pitch is None else quantity("--pitch", pitch, "rad"),
        object=name,
    )
    if plot:
        from ungrasp.views.canvas import save
        from ungrasp.views.tipping import draw_check

        save(draw_check(answer), plot)
    if report:
        from ungrasp.views.reports.checks import report_check

        report_check(answer).save(report)
    if as_json:
        print_json(answer.as_dict() | {"advice": advice.advise(answer)})
    else:
        print(advice.describe(answer))
        if saved := [str(path) for path in (plot, report) if path]:
            print(f"\nSaved {', '.join(saved)}")
