"""How a task ended, and how it got there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.drawable import Drawable
from ungrasp.world.grasp import Grasp
from ungrasp.world.scene import Scene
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
        poses: Where a stroke may move several objects: all that were seen before it, by name.
        scene: Where a topple may change an outline: the scene that those poses are in.
    """

    stroke: Stroke
    before: Array
    predicted: Array
    after: Array | None
    object: str
    note: str = ""
    poses: Mapping[str, Array] = field(default_factory=dict, repr=False)
    scene: Scene | None = field(default=None, repr=False)

    def as_dict(self) -> dict[str, Any]:
        return _plain(self) | {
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
class Outcome(Drawable):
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
        grasp: The one that `make_graspable` confirmed.
        scene: The task's. A part that was toppled has its outline and its support as it now lies.
    """

    reached: bool
    reason: str
    pose: Array
    error: tuple[float, float]
    robot_time: float
    history: tuple[Step, ...] = field(repr=False)
    poses: Mapping[str, Array] = field(default_factory=dict, repr=False)
    learned: Mapping[str, Learned] = field(default_factory=dict, repr=False)
    grasp: Grasp | None = None
    scene: Scene | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.reached

    def as_dict(self) -> dict[str, Any]:
        return _plain(self) | {
            "pose": self.pose.tolist(),
            "history": [step.as_dict() for step in self.history],
            "learned": {name: each.as_dict() for name, each in self.learned.items()},
            "grasp": self.grasp and self.grasp.as_dict(),
        }


def _plain(record: Step | Outcome) -> dict[str, Any]:
    """Its fields, less the scene, and with lists for its poses."""
    fields = {key: value for key, value in vars(record).items() if key != "scene"}
    return fields | {"poses": {name: pose.tolist() for name, pose in record.poses.items()}}
