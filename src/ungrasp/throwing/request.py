"""What a throw is asked to do, and what it may not."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.throwing.checks import number, numbers
from ungrasp.world import limits
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput

_FAR = limits.COORDINATE


def _check(owner: object, *ranges: tuple[str, float, float, str]) -> None:
    for name, low, high, unit in ranges:
        optional = getattr(type(owner), name, 0.0) is None
        if (value := getattr(owner, name)) is not None or not optional:
            object.__setattr__(owner, name, number(name, value, low, high, unit))


@dataclass(frozen=True)
class Limits:
    """What the robot allows, at the centre of the pads.

    Attributes:
        speed: In m/s.
        acceleration: In m/s². Gravity is not counted.
        turn_rate: In rad/s.
        workspace: x min, z min, x max, z max.
        tilt: How far the hand's angle may be from zero, either way. By default 60°, or up to a
            half turn where that hits more often.
        jerk: In m/s³. By default, the full acceleration in 20 ms.
        turn_acceleration: In rad/s². By default, the full turn rate in 50 ms.
        clearance: How far the pads' centre must get from the released body, and stay.
        palm: x, z and radius of a disc in the hand's frame, which the body must never touch.
            By default, `aim` assumes a usual gripper's.
    """

    speed: float
    acceleration: float
    turn_rate: float
    workspace: tuple[float, ...]
    _: KW_ONLY
    tilt: float | None = None
    jerk: float | None = None
    turn_acceleration: float | None = None
    clearance: float = 0.02
    palm: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        _check(
            self,
            ("speed", 0.01, 30.0, "m/s"),
            ("acceleration", 0.1, 1000.0, "m/s²"),
            ("turn_rate", 0.0, 100.0, "rad/s"),
            ("tilt", 0.0, 2 * math.pi, "rad"),
            ("jerk", 1.0, 1e7, "m/s³"),
            ("turn_acceleration", 0.01, 1e5, "rad/s²"),
            ("clearance", 0.001, 1.0, "m"),
        )
        box = numbers("workspace", self.workspace, "x min, z min, x max, z max")
        if not all(0.01 <= box[axis + 2] - box[axis] <= 20 for axis in (0, 1)):
            allowed = "must be (x min, z min, x max, z max), from 0.01 to 20 m each way"
            raise BadValue("workspace", box, allowed)
        object.__setattr__(self, "workspace", box)
        if self.palm is not None:
            object.__setattr__(self, "palm", palm := numbers("palm", self.palm, "x, z, radius"))
            number("the palm's radius", palm[2], 0.001, 1.0, "m")

    @property
    def most_tilt(self) -> float:
        return math.pi if self.tilt is None else self.tilt

    @property
    def most_jerk(self) -> float:
        return self.jerk or self.acceleration / 0.02

    @property
    def most_turn_acceleration(self) -> float:
        return self.turn_acceleration or max(self.turn_rate / 0.05, 0.01)

    def pose(self, name: str, value: ArrayLike | None) -> Array | None:
        """A pose that the user names, which must lie within the limits."""
        if value is None:
            return None
        (x, z, angle), box = numbers(name, value, "x, z, angle"), self.workspace
        if not (box[0] <= x <= box[2] and box[1] <= z <= box[3] and abs(angle) <= self.most_tilt):
            raise InvalidInput(f"{name} = {(x, z, angle)} is outside the workspace or the tilt")
        return np.array([x, z, angle])


@dataclass(frozen=True)
class Target:
    """A hit is the centre of mass coming down through `z` within `half_width` of `x`.

    Attributes:
        angle: The body's wanted angle then, give or take whole turns; None for any.
        angle_tolerance: Either way.
        speed: Of a belt along x. The target is at `x` when the hand's path starts.
    """

    x: float
    z: float
    half_width: float
    _: KW_ONLY
    angle: float | None = None
    angle_tolerance: float = math.radians(15)
    speed: float = 0.0

    def __post_init__(self) -> None:
        _check(
            self,
            ("x", -_FAR, _FAR, "m"),
            ("z", -_FAR, _FAR, "m"),
            ("half_width", 1e-4, 5.0, "m"),
            ("angle", -13.0, 13.0, "rad"),
            ("angle_tolerance", 1e-3, math.pi, "rad"),
            ("speed", -5.0, 5.0, "m/s"),
        )

    def misses(self, states: Array, times: Array) -> tuple[Array, Array]:
        """How far landings (..., 6) at `times` are from the target, along x and in angle."""
        turned = states[..., 2] - (states[..., 2] if self.angle is None else self.angle)
        return states[..., 0] - self.x - self.speed * times, (turned + np.pi) % (2 * np.pi) - np.pi

    def hits(self, states: Array, times: Array) -> NDArray[np.bool_]:
        along, turned = self.misses(states, times)
        return (np.abs(along) <= self.half_width) & (np.abs(turned) <= self.angle_tolerance)
