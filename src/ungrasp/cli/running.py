"""What the commands that move a robot share: their options, and their course from end to end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeVar

import typer

from ungrasp.cli.common import print_json, say
from ungrasp.cli.reporting import check_report, report_task, reporting_refusal
from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ungrasp.world.outcome import Outcome, Step
    from ungrasp.world.scene import Scene
    from ungrasp.world.stroke import Stroke

_Run = TypeVar("_Run")

RobotName = Annotated[
    str,
    typer.Option(
        metavar="sim|mujoco|arm|MODULE:FACTORY",
        help="A simulator, or your function that takes the scene and returns a robot.",
    ),
]
PlanOnly = Annotated[
    bool, typer.Option("--plan-only", help="Plan from the scene's poses, with no robot.")
]
Ask = Annotated[bool, typer.Option("--step", help="Ask before each stroke.")]
Seed = Annotated[int, typer.Option(min=0, help="For the simulated part, the noise and the search.")]
AnimationFile = Annotated[
    Path | None, typer.Option("--animation", metavar="FILE", help="Save an animation: GIF.")
]


@dataclass
class Job:
    """One run of a command. Making it refuses bad files, before anything moves.

    Attributes:
        task: Its name in a report.
        picture: The default picture's name, less its ending.
        robot: As `--robot` gives it; None to only plan.
    """

    task: str
    picture: str
    scene_file: Path
    robot: str | None
    step: bool
    seed: int
    as_json: bool
    plot: Path | None
    animation: Path | None
    report: Path | None

    def __post_init__(self) -> None:
        from ungrasp.files.outputs import ANIMATION, PICTURE
        from ungrasp.files.scene import load_scene
        from ungrasp.robots.naming import SIMULATORS

        if self.plot:
            PICTURE.check(self.plot)
        if self.animation:
            ANIMATION.check(self.animation)
        check_report(self.report, [self.scene_file])
        self.scene, self.simulated = load_scene(self.scene_file), self.robot in SIMULATORS

    @contextmanager
    def admitting(self) -> Iterator[None]:
        """For the checks that need no robot, so that they come before it is connected."""
        from ungrasp.files.access import blaming

        with reporting_refusal(self.report, self.scene, self.task), blaming(self.scene_file):
            yield
            if self.simulated:
                self.scene.start_poses()

    def run(
        self,
        task: Callable[..., _Run],
        words: Callable[["Step"], str],
        log: Path | None = None,
        **options: Any,
    ) -> _Run:
        """Connect the robot and run the task, telling each stroke, with `words` about it."""
        from ungrasp.cli.watching import Watch
        from ungrasp.files.recording import LogWriter
        from ungrasp.robots.naming import make_robot

        assert self.robot is not None
        watch, writer = Watch(self.robot, self.as_json, log), log and LogWriter(log)

        def tell(step: "Step") -> None:
            watch.steps.append(step)
            if writer:
                writer(step)
            say(stroke_line(len(watch.steps), step.stroke) + words(step), err=self.as_json)

        with watch.guarding(), reporting_refusal(self.report, self.scene, self.task):
            robot = watch.over(make_robot(self.robot, self.scene, self.seed))
            confirm = _ask if self.step else None
            return task(self.scene, robot, on_step=tell, confirm=confirm, **options)

    def conclude(
        self,
        run: Any,
        draw: Callable[["Scene", Any], "Figure"],
        summary: list[str],
        **files: Path | None,
    ) -> NoReturn:
        """Say how it ended, save the pictures and the report, and exit.

        `files` are those that are saved already. No failure to save hides how it ended.
        """
        saved: dict[str, Path | None] = dict.fromkeys(("picture", "animation", "report"))
        if not self.as_json:
            say("\n".join(summary + ["This run was simulated."] * self.simulated))
        try:
            for key, path, save in self._savers(run, draw):
                try:
                    save(path)
                    saved[key] = path
                except InvalidInput as error:
                    say(f"No {key} was saved. {error}", err=True)
        except KeyboardInterrupt:
            say("Interrupted while saving. The run had ended.", err=True)
        finally:
            names = {key: path and str(path) for key, path in (saved | files).items()}
            if self.as_json:
                print_json(run.as_dict() | {"robot": self.robot} | names, say)
            else:
                for name in filter(None, names.values()):
                    say(f"Saved {name}")
        raise typer.Exit(0 if run else 1)

    def _savers(
        self, run: Any, draw: Callable[["Scene", Any], "Figure"]
    ) -> Iterator[tuple[str, Path, Callable[[Path], None]]]:
        from ungrasp.files.access import free_name
        from ungrasp.views.canvas import save

        plot = self.plot or free_name(Path(f"{self.picture}.png"))
        yield "picture", plot, lambda path: save(draw(self.scene, run), path)
        if self.animation:
            from ungrasp.views.animation import save_animation

            yield "animation", self.animation, lambda path: save_animation(self.scene, run, path)
        if self.report:
            yield (
                "report",
                self.report,
                report_task(self.scene, run, self.task, self.simulated).save,
            )


def stroke_line(number: int, stroke: "Stroke") -> str:
    return f"stroke {number:3}  {'lift' * stroke.lift:4} {stroke.length * 1000:4.0f} mm"


def strokes(count: int) -> str:
    return f"{count} stroke{'s' * (count != 1)}"


def verdict(run: "Outcome") -> str:
    return f"{'Done' if run else 'Not reached'}: {run.reason}."


def effort(run: "Outcome") -> str:
    if not run.history:
        return "Nothing was moved."
    return f"It took {strokes(len(run.history))} and {run.robot_time:.1f} s."


def _ask(stroke: "Stroke") -> bool:
    (x0, y0), (x1, y1) = stroke.path[[0, -1]] * 1000
    words = (
        f"{'Lift, lower at' if stroke.lift else 'From'} ({x0:.0f}, {y0:.0f}) mm, and go"
        f" {stroke.length * 1000:.0f} mm to ({x1:.0f}, {y1:.0f}), {stroke.height * 1000:.0f} mm up?"
    )
    try:
        return typer.confirm(words, err=True)
    except typer.Abort:
        return False
