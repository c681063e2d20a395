"""How a task ended, and how it got there."""

from dataclasses import dataclass, field
from typing import Any

from ungrasp.world.arrays import Array
from ungrasp.world.stroke import Stroke


@dataclass(frozen=True, eq=False)
class Step:
    """One stroke, and the object's poses round it.

    Attributes:
        stroke: What the robot was asked to do.
        before: As measured.
        predicted: Where the stroke was expected to leave it.
        after: As measured; None if the task ended without a good reading.
    """

    stroke: Stroke
    before: Array
    predicted: Array
    after: Array | None

    def as_dict(self) -> dict[str, Any]:
        return {
            "stroke": self.stroke.as_dict(),
            "before": self.before.tolist(),
            "predicted": self.predicted.tolist(),
            "after": None if self.after is None else self.after.tolist(),
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    """The end of a task. It is true if the goal was reached.

    Attributes:
        reached: Whether fresh readings confirmed the goal.
        reason: Why the task ended, in words.
        pose: The last good measurement.
        error: Its distance and angle from the goal.
        robot_time: Seconds, from the strokes' lengths and the pusher's lift and stop times.
        history: Every stroke that the robot was given.
    """

    reached: bool
    reason: str
    pose: Array
    error: tuple[float, float]
    robot_time: float
    history: tuple[Step, ...] = field(repr=False)

    def __bool__(self) -> bool:
        return self.reached

    def as_dict(self) -> dict[str, Any]:
        steps = [step.as_dict() for step in self.history]
        return vars(self) | {"pose": self.pose.tolist(), "history": steps}
