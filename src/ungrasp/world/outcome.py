"""How a task ended, and how it got there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.stroke import Stroke


@dataclass(frozen=True, eq=False)
class Step:
    """One stroke, and the pushed object's poses round it.

    Attributes:
        stroke: What the robot was asked to do.
        before: As measured.
        predicted: Where the stroke was expected to leave it.
        after: As measured; None if the task ended without a good reading.
        object: Its name.
        note: Anything odd that it did, with the likely cause.
    """

    stroke: Stroke
    before: Array
    predicted: Array
    after: Array | None
    object: str
    note: str = ""

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "stroke": self.stroke.as_dict(),
            "before": self.before.tolist(),
            "predicted": self.predicted.tolist(),
            "after": None if self.after is None else self.after.tolist(),
        }


@dataclass(frozen=True, eq=False)
class Learned:
    """What strokes have shown of how one object slides.

    Attributes:
        models: (N, 4) Equally likely values of the centre of friction, c and the pusher's friction.
        outline: Identifies the shape.
    """

    models: Array = field(repr=False)
    outline: bytes = field(repr=False)

    @property
    def centre_of_friction(self) -> Array:
        return np.asarray(self.models[:, :2].mean(axis=0))

    @property
    def friction_length(self) -> float:
        return float(np.median(self.models[:, 2]))

    @property
    def pusher_friction(self) -> float:
        return float(np.median(self.models[:, 3]))

    def as_dict(self) -> dict[str, Any]:
        return {
            "centre_of_friction": self.centre_of_friction.tolist(),
            "friction_length": self.friction_length,
            "pusher_friction": self.pusher_friction,
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    """The end of a task. It is true if the goal was reached.

    Attributes:
        reached: Whether fresh readings confirmed the goal.
        reason: Why the task ended, in words.
        pose: The last good measurement; of several objects, that of the furthest from its goal.
        error: Its distance and angle from the goal.
        robot_time: Seconds, from the strokes' lengths and the pusher's lift and stop times.
        history: Every stroke that the robot was given.
        poses: The last good measurement of every object, by name.
        learned: By name, for the next call's `learned`.
    """

    reached: bool
    reason: str
    pose: Array
    error: tuple[float, float]
    robot_time: float
    history: tuple[Step, ...] = field(repr=False)
    poses: Mapping[str, Array] = field(default_factory=dict, repr=False)
    learned: Mapping[str, Learned] = field(default_factory=dict, repr=False)

    def __bool__(self) -> bool:
        return self.reached

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "pose": self.pose.tolist(),
            "history": [step.as_dict() for step in self.history],
            "poses": {name: pose.tolist() for name, pose in self.poses.items()},
            "learned": {name: each.as_dict() for name, each in self.learned.items()},
        }
