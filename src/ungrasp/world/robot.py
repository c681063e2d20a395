"""What ungrasp asks of a robot."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Protocol, TypeAlias, runtime_checkable

from numpy.typing import ArrayLike

from ungrasp.world.stroke import Stroke


@dataclass(frozen=True, eq=False)
class Reading:
    """A measured pose, with when it was captured and which frame it is in.

    Attributes:
        pose: (x, y, theta), or a 4 x 4 matrix whose frame has its origin on the part's base.
        time: Of the capture, in seconds, on the robot's clock: `now()`, or else `time.time()`.
        frame: If given, it must be the scene's `table.frame`, or one of its `frames`.
    """

    pose: ArrayLike
    _: KW_ONLY
    time: float | None = None
    frame: str | None = None


Pose: TypeAlias = ArrayLike | Reading
"""(x, y, theta), a 4 x 4 matrix, or a `Reading` of either. Only a matrix can show a fall."""


@dataclass(frozen=True, eq=False)
class Stopped:
    """What `Robot.push` returns if it did not finish the stroke.

    Attributes:
        at: (x, y) of the tip's centre.
        reason: In the robot's own words.
    """

    at: ArrayLike
    reason: str


@runtime_checkable
class Robot(Protocol):
    """All that a user must write.

    A robot may also offer `now()` and `wait(seconds)`, in place of the wall clock, and
    `can_execute(stroke)`, which is asked before each stroke.
    """

    def observe(self) -> Mapping[str, Pose]:
        """The latest measured pose of each object, by name."""
        ...

    def push(self, stroke: Stroke) -> Stopped | None:
        """Carry out the stroke, and return when it is done."""
        ...
