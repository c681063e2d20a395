"""How a topple ended."""

from dataclasses import dataclass, field
from typing import Any

from ungrasp.pregrasp.toppling.faces import Rest
from ungrasp.pregrasp.toppling.lying import Lying
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.world.outcome import Outcome
from ungrasp.world.robot import Robot


@dataclass(frozen=True, eq=False, kw_only=True)
class ToppleOutcome(Outcome):
    """It is `reached` if the part lies on another face, showing any that was asked for.

    Once the part lies, `pose` and `poses` are for the objects of `scene`, and `error` is from
    where it was expected to land. To go on, use `scene` and `robot` together:
    `ungrasp.push_to_pose(outcome.scene, outcome.robot, goal=...)`.

    Attributes:
        attempts: The options that were tried, in order.
        lying: How the part was seen to lie; None if it was not.
        scene: As it was last seen. A part that lies is a new upright object of the same name,
            with its new outline, height and support, and no goal or fit. None if the part may
            be down but was not seen to rest on a face, as with a camera that gives no matrices.
        robot: The same robot, which reports poses for `scene`. None if that is.
    """

    attempts: tuple[Option, ...] = field(repr=False)
    lying: Lying | None = field(repr=False)
    robot: Robot | None = field(repr=False)

    @property
    def angle(self) -> float:
        """The tilt, in radians, at which the part balances in the last attempt."""
        return self.attempts[-1].angle

    @property
    def energy(self) -> float:
        """The work, in joules, that brings it to that tilt."""
        return self.attempts[-1].energy

    @property
    def rests(self) -> tuple[Rest, ...]:
        """The ways that it was expected to lie, the likeliest first."""
        return self.attempts[-1].rests

    def as_dict(self) -> dict[str, Any]:
        report = super().as_dict()
        del report["robot"]
        last = self.attempts[-1].as_dict()
        return (
            report
            | {key: last[key] for key in ("angle", "energy", "rests")}
            | {"attempts": [each.as_dict() for each in self.attempts]}
            | {"lying": self.lying and self.lying.as_dict()}
        )
