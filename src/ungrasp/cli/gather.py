"""`ungrasp gather`: sweep objects into a region."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, quantity
from ungrasp.cli.reporting import ReportFile
from ungrasp.cli.running import AnimationFile, Ask, Job, RobotName, Seed, effort, verdict
from ungrasp.world.errors import BadValue, keyed

if TYPE_CHECKING:
    from ungrasp.world.region import Region

Into = Annotated[
    str,
    typer.Option(
        metavar="X0,Y0,X1,Y1|X,Y,RADIUS",
        help="A rectangle, by two opposite corners, or a disc. In metres, or with units.",
    ),
]
Names = Annotated[
    list[str] | None,
    typer.Option(
        "--object",
        metavar="NAME",
        help="One to gather; give it again for more. By default, all that are not keep_still.",
    ),
]
Budget = Annotated[
    int | None,
    typer.Option(min=0, help="Give up after this many strokes: 10 for each object, and 20 more."),
]


def gather(
    scene_file: SceneFile,
    into: Into,
    names: Names = None,
    robot: RobotName = "sim",
    step: Ask = False,
    seed: Seed = 0,
    max_strokes: Budget = None,
    as_json: AsJson = False,
    plot: PictureFile = None,
    animation: AnimationFile = None,
    report: ReportFile = None,
) -> None:
    """Sweep objects into a region, many at a time, and save a picture.

    Without --plot, the picture is gather.png in this folder, or the first free name like it.
    """
    import ungrasp
    from ungrasp.pushing.tools.gathering import GatherTask
    from ungrasp.views.gathering import draw_gathering

    region = _region(into)
    job = Job("gather", "gather", scene_file, robot, step, seed, as_json, plot, animation, report)
    with job.admitting():
        GatherTask(job.scene, region, names)
    run = job.run(
        ungrasp.gather,
        lambda each: f"   {each.note}",
        region=region,
        objects=names,
        max_strokes=max_strokes,
        seed=seed,
    )
    job.conclude(run, draw_gathering, [verdict(run), effort(run)])


def _region(text: str) -> "Region":
    from ungrasp.world.region import Region

    words = re.split(r"\s*,\s*|\s+(?=[-+−.\d])", text.strip("[]() "))
    if len(words) not in (3, 4):
        raise BadValue("--into", text, "must be X0,Y0,X1,Y1 for a rectangle, or X,Y,RADIUS")
    x, y, *rest = (quantity("--into", word, "m") for word in words)
    with keyed("--into", text):
        if len(rest) == 1:
            return Region(disc=rest[0], at=(x, y))
        middle = (x + rest[0]) / 2, (y + rest[1]) / 2
        return Region(box=(abs(rest[0] - x), abs(rest[1] - y)), at=middle)
