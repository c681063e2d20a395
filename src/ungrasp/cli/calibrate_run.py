"""The stages of `ungrasp calibrate`, and where each saves its results."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Console
from rich.progress import Progress

from ungrasp.cli.calibrate_report import Report
from ungrasp.cli.watching import Watch
from ungrasp.files.access import check_not_input, check_writable, free_name
from ungrasp.files.fit import save_fit
from ungrasp.files.log import load_log
from ungrasp.files.recording import LogWriter
from ungrasp.files.results import write_log
from ungrasp.files.scene import load_scene
from ungrasp.pushing.calibration import fitting, suggestion
from ungrasp.pushing.calibration.practice import Course
from ungrasp.pushing.calibration.selection import select
from ungrasp.pushing.control.admission import handling
from ungrasp.pushing.replay import replay
from ungrasp.robots.naming import SIMULATORS, make_robot
from ungrasp.views import calibration, canvas
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.log import Log
from ungrasp.world.outcome import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Targets(NamedTuple):
    """The files that were asked for."""

    fit: Path | None
    plot: Path | None
    log: Path | None
    overwrite: bool

    def checked(self, inputs: list[Path], appends: bool) -> "Targets":
        """Refuse what could not be saved, before any time is spent or anything moves.

        A robot `appends` to its log.
        """
        for option, path, suffix in (("--output", self.fit, ".json"), ("--log", self.log, ".csv")):
            if path and path.suffix.lower() != suffix:
                raise BadValue(option, str(path), f"must be a name that ends in {suffix}")
        if self.plot:
            canvas.check_picture_name(self.plot)
        for path in filter(None, self[:3]):
            check_not_input(path, inputs)
            check_writable(path)
        for path in filter(None, (self.fit, None if appends else self.log)):
            if os.path.lexists(path) and not self.overwrite:
                raise InvalidInput(f"{path} exists already. Choose a new name, or give --overwrite")
        return self

    def default(self, name: str, ending: str, taken: list[Path]) -> Path:
        """A file in this folder, for an object whose name may be any text. `taken` are kept."""
        path = Path((re.sub(r"[^\w-]+", "_", name)[:50].strip("_-") or "object") + ending)
        ours = path.exists() and any(path.samefile(each) for each in taken)
        return path if self.overwrite and not ours else free_name(path)


class Run:
    def __init__(self, scene_file: Path, name: str | None, targets: Targets) -> None:
        self.scene, self.name, self.targets = load_scene(scene_file, fits=False), name, targets
        with suppress(InvalidInput):  # a fit that is missing or stale is what this will renew
            self.scene = load_scene(scene_file)
        self.logs: list[Log] = []
        self.report, self._console = Report(scene_file), Console(stderr=True)

    def read(self, files: list[Path], part: str | None, tip: str | None, save: bool) -> None:
        with self._progress() as bar:
            for each in bar.track(files, description="Reading"):
                self.logs.append(load_log(each, object_topic=part, tip_topic=tip, scene=self.scene))
        if save and self.targets.log:
            named = [replay(self.scene, each, object=self.name).log for each in self.logs]
            write_log(self.targets.log, Log.join(named))  # a file's name may have said the object
            self.report.saved.append(self.targets.log)

    def practise(self, robot: str, count: int, seed: int, as_json: bool) -> None:
        course = Course(self.scene, count, self.name, seed)  # refuse what can be, before connecting
        if self.logs:  # and learn first what they show, so as to push for the rest
            name = course.part.name
            course = Course(
                fitting.calibrate(self.scene, self.logs, object=name), count, name, seed
            )
        self.name = course.part.name
        unused = self.targets._replace(overwrite=False).default(self.name, ".csv", [])
        writer = LogWriter(self.targets.log or unused)
        watch = Watch(robot, as_json, writer.path)

        def note(step: Step) -> None:
            watch.steps.append(step)
            writer(step)
            bar.update(task, completed=count - course.left + 1)

        with watch.guarding():
            made = watch.over(make_robot(robot, self.scene, seed))
            self._console.print(
                f"Logging the pushes in {writer.path}", markup=False, soft_wrap=True
            )
            with self._progress() as bar:
                task = bar.add_task("Pushing", total=count)
                outcome = course.run(made, note)
        self.report.saved.append(writer.path)
        self.report.simulated = robot in SIMULATORS
        if outcome:
            self.logs.append(load_log(writer.path))
        else:  # what stopped it may have spoilt its rows, so they are not fitted unasked
            self.logs, self.report.stopped = [], outcome.reason

    def fit(self) -> None:
        selections = select(self.scene, self.logs, self.name) if self.logs else []
        if len(selections) > 1 and (one := self.targets.fit or self.targets.plot):
            names = ", ".join(repr(each.part.name) for each in selections[:20])
            raise InvalidInput(f"{one} can hold only one of {names}. Give --object NAME")
        with self._progress() as bar:
            task = bar.add_task("Fitting", total=fitting.STEPS * len(selections))
            results = [
                fitting.fit_object(self.scene, each, lambda: bar.advance(task))
                for each in selections
            ]
        for result in results:
            name = result.fit.object
            taken = [path for _, path in self.report.fits]
            path = self.targets.fit or self.targets.default(name, ".fit.json", taken)
            save_fit(result.fit, path, overwrite=self.targets.overwrite)
            self.report.fits.append((result, path))
            self._save(calibration.plot_calibration(result), self.targets.plot, name, ".fit.png")
        self.scene = fitting.with_fits(self.scene, [each.fit for each in results])

    def suggest(self, count: int, seed: int) -> None:
        fitted = [result.fit.object for result, _ in self.report.fits]
        part = self.scene.object(fitted[0] if len(fitted) == 1 else self.name)
        paths = suggestion.suggest(self.scene, count, object=part.name, seed=seed)
        self.report.suggested = part.name, paths, handling(self.scene, part).stroke
        plot = None if fitted else self.targets.plot
        self._save(calibration.plot_suggestions(part, paths), plot, part.name, ".pushes.png")

    def _save(self, picture: "Figure", path: Path | None, name: str, ending: str) -> None:
        if path is None:
            try:
                path = self.targets.default(name, ending, self.report.saved)
                canvas.check_picture_name(path)
            except InvalidInput:  # the user's own picture, which not even --overwrite replaces
                path = self.targets._replace(overwrite=False).default(name, ending, [])
        canvas.save(picture, path)
        self.report.saved.append(path)

    def _progress(self) -> Progress:
        return Progress(
            console=self._console, transient=True, disable=not self._console.is_terminal
        )
