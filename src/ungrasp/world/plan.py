"""A plan: the strokes that a task is expected to take."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.drawable import Drawable
from ungrasp.world.outcome import Step
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


@dataclass(frozen=True, eq=False)
class Plan(Drawable):
    """The run that the controller expects, if every object is just as the scene says.

    Pushing is unstable, so the strokes are not for running blind: `push_to_pose` plans each anew
    from what it sees.

    Attributes:
        steps: Each stroke, whose object it pushes, and its pose before and predicted after.
        robot_time: Seconds, from the strokes' lengths and the pusher's lift and stop times.
        start, end: Every object's pose, by name.
        scene: The one that was planned in. A plan from a file has none.
    """

    steps: tuple[Step, ...] = field(repr=False)
    robot_time: float
    start: Mapping[str, Array]
    end: Mapping[str, Array]
    scene: Scene | None = field(default=None, repr=False)

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        return tuple(step.stroke for step in self.steps)

    @property
    def poses(self) -> Array:
        """(S, 3) The pushed object's predicted pose after each stroke."""
        return np.reshape([step.predicted for step in self.steps], (-1, 3))

    def as_dict(self) -> dict[str, Any]:
        return {
            "robot_time": self.robot_time,
            "start": {name: pose.tolist() for name, pose in self.start.items()},
            "end": {name: pose.tolist() for name, pose in self.end.items()},
            "steps": [step.as_dict() for step in self.steps],
        }
