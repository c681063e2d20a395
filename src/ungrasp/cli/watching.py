"""Keeping count of what a robot was told to do, so that a run that is cut short can say so."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import typer

from ungrasp.cli.common import print_json, say
from ungrasp.pushing.control.dialogue import require_robot
from ungrasp.world.errors import Error
from ungrasp.world.outcome import Step
from ungrasp.world.robot import Pose, Robot, Stopped
from ungrasp.world.stroke import Stroke

_INTERRUPTED = 130


class Watch:
    """Stands between a task and its robot.

    Attributes:
        steps: Those that the task has told of. The last stroke may not be among them yet.
    """

    def __init__(self, name: str, as_json: bool, log: Path | None) -> None:
        self._name, self._as_json, self._log = name, as_json, log
        self.steps: list[Step] = []
        self._sent: list[Stroke] = []
        self._ended = 0

    def over(self, robot: Robot) -> Robot:
        require_robot(robot)
        self._robot = robot
        return self

    def observe(self) -> Mapping[str, Pose]:
        return self._robot.observe()

    def push(self, stroke: Stroke) -> Stopped | None:
        self._sent.append(stroke)
        answer = self._robot.push(stroke)
        self._ended += 1
        return answer

    def __getattr__(self, name: str) -> Any:
        """The robot's optional methods."""
        return getattr(self.__dict__.get("_robot"), name)

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """End an interruption or a fault by saying what was done, and with the status for it."""
        try:
            # What a driver prints must not spoil the JSON.
            with _interruptible(), redirect_stdout(sys.stderr if self._as_json else sys.stdout):
                yield
        except KeyboardInterrupt:
            self._tell("it was interrupted")
            raise typer.Exit(_INTERRUPTED) from None
        except Exception as error:
            if isinstance(error, Error) and not self._sent:
                raise
            # Left to Typer, a broken link to the arm would pass for a closed pipe, in silence.
            ours = isinstance(error, Error)
            if not ours:
                say(traceback.format_exc().rstrip(), err=True)
            self._tell(str(error) if ours else f"{type(error).__name__}: {error}")
            raise typer.Exit(1) from None

    def _tell(self, reason: str) -> None:
        unfinished = self._sent[-1] if len(self._sent) > self._ended else None
        if self._as_json:
            print_json(
                {
                    "reached": False,
                    "reason": reason,
                    "history": [step.as_dict() for step in self.steps],
                    "strokes_ended": self._ended,
                    "unfinished": unfinished and unfinished.as_dict(),
                    "robot": self._name,
                    "log": self._log and str(self._log),
                },
                say,
            )
        if not self._sent:
            state = "Nothing was moved."
        else:
            x, y = self._sent[-1].path[-1] * 1000
            end, number = f"({x:z.0f}, {y:z.0f}) mm", len(self._sent)
            state = (
                f"Stroke {number}, to {end}, was under way. Check that the arm has stopped."
                if unfinished
                else f"Stroke {number} was the last, and was sent to {end}."
            ) + " The tip may be against a part."
        say(f"Not reached: {reason.rstrip('.')}.\n{state}", err=True)
        if self._log and self.steps:
            say(f"Saved {self._log}", err=True)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Take a request to terminate as Ctrl-C, so that the robot's own `finally` can stop the arm."""
    usual = signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    if taken := usual and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        if taken:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
