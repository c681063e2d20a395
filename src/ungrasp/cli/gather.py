"""`ungrasp gather`: sweep objects into a region."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, quantity
from ungrasp.cli.push import AnimationFile, Ask, RobotName, Seed, ask
from ungrasp.cli.reporting import ReportFile, report_task, reporting_refusal
from ungrasp.cli.running import save_pictures
from ungrasp.cli.tasks import check_outputs, conclude, effort, teller, verdict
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
    from ungrasp.files.access import blaming
    from ungrasp.pushing.tools.gathering import GatherTask
    from ungrasp.robots.naming import make_robot
    from ungrasp.views.gathering import draw_gathering

    plot, region = check_outputs("gather", scene_file, plot, animation, report), _region(into)
    scene = ungrasp.load_scene(scene_file)
    with reporting_refusal(report, scene, "gather"):
        with blaming(scene_file):
            GatherTask(scene, region, names)  # refuse what can be, before connecting
            if robot in ("sim", "mujoco"):
                scene.start_poses()
        run = ungrasp.gather(
            scene,
            make_robot(robot, scene, seed),
            region,
            objects=names,
            max_strokes=max_strokes,
            seed=seed,
            on_step=teller(as_json, lambda each: f"   {each.note}"),
            confirm=ask if step else None,
        )
    saved = save_pictures(draw_gathering, scene, run, plot, animation)
    saved |= report_task(report, scene, run, "push", robot)
    conclude(run, robot, saved, as_json, lambda run: [verdict(run), effort(run)])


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
