"""A task as an exchange of readings for strokes, whoever owns the loop.

A task is a generator. It yields a `Stroke` to have it carried out, or the seconds to wait before
the next reading, and is sent a `Frame` either way. It returns its `Outcome`.
"""

import time
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeAlias, TypeVar

from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.outcome import Outcome
from ungrasp.world.robot import Robot, Stopped
from ungrasp.world.stroke import Stroke


class Frame(NamedTuple):
    """What `observe` or `push` returned, the robot's clock then, and the seconds since the last."""

    answer: object
    now: float
    elapsed: float


_Result = TypeVar("_Result")
Dialogue: TypeAlias = Generator[Stroke | float, Frame, _Result]


class Stepper:
    """Runs a task one reading at a time.

    Attributes:
        outcome: None until the task has ended.
        pause: Seconds until another reading will be of use.
    """

    def __init__(self, task: Dialogue[Outcome], clock: Callable[[], float]) -> None:
        self._task, self._clock, self._then = task, clock, float("nan")
        self._pushing, self._failed, self.pause = False, False, 0.0
        self.outcome: Outcome | None = None
        next(task)

    def step(self, poses: object, *, waited: float | None = None) -> Stroke | None:
        """Take what the camera shows now, as `Robot.observe` would return it.

        Args:
            poses: Each object's pose, by name.
            waited: Seconds since the last call, if the clock does not show them.

        Returns:
            A stroke to carry out, and then call `finished`; or None, if the task wants another
            reading or has ended.
        """
        if self._pushing:
            raise InvalidInput("a stroke is still under way: call finished() once it has ended")
        return self._send(poses, waited)

    def finished(self, stopped: Stopped | None = None) -> None:
        """Say that the stroke has ended, with `Stopped` if the robot did not finish it."""
        if not self._pushing:
            raise InvalidInput("no stroke is under way: step() has not returned one")
        self._send(stopped, 0.0)

    def _send(self, answer: object, waited: float | None) -> Stroke | None:
        if self._failed:
            raise InvalidInput("this task has ended with an error: start a new one")
        if self.outcome is not None:
            return None
        now, self._failed, self._pushing = self._clock(), True, False
        elapsed = max(0.0, now - self._then) if waited is None else waited
        try:
            request = self._task.send(Frame(answer, now, elapsed))
        except StopIteration as end:
            self.outcome, request = end.value, 0.0
        self._then, self._failed, self._pushing = now, False, isinstance(request, Stroke)
        self.pause = 0.0 if isinstance(request, Stroke) else request
        return request if isinstance(request, Stroke) else None


def require_robot(robot: object) -> None:
    if not isinstance(robot, Robot):
        raise BadValue("robot", robot, "must have the methods observe() and push(stroke)")


def clock_of(robot: Robot) -> Callable[[], float]:
    return getattr(robot, "now", time.time)


def drive(stepper: Stepper, robot: Robot) -> Outcome:
    """Run a task on a robot. Its own exceptions pass through."""
    wait = getattr(robot, "wait", time.sleep)
    while stepper.outcome is None:
        if stepper.pause:
            wait(stepper.pause)
        if stroke := stepper.step(robot.observe(), waited=stepper.pause):
            stepper.finished(robot.push(stroke))
    return stepper.outcome
