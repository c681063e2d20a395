"""What an arm may be asked to do."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput, keyed
from ungrasp.world.values import Number

MOST_SAMPLES = 1_000_000
_RANGES = {
    "speed": Number("m/s", 1e-4, 30),
    "acceleration": Number("", 1e-3, 1e3),
    "jerk": Number("", 1e-2, 1e7),
    "turn_rate": Number("", 1e-3, 100),
    "turn_acceleration": Number("", 1e-2, 1e5),
    "turn_jerk": Number("", 1e-1, 1e9),
    "deviation": Number("m", 1e-6, 2e-3),
}


@dataclass(frozen=True)
class MotionLimits:
    """Limits on the length of each vector, at the tip's centre. The defaults suit a cobot.

    Contact is slower still: see `time_stroke`.

    Attributes:
        speed, acceleration, jerk: In m/s, m/s² and m/s³.
        turn_rate, turn_acceleration, turn_jerk: In rad/s, rad/s² and rad/s³.
        deviation: Metres by which the tip may cut a corner of a stroke's path.
    """

    speed: float = 0.25
    acceleration: float = 1.0
    jerk: float = 20.0
    turn_rate: float = 1.0
    _: KW_ONLY
    turn_acceleration: float = 4.0
    turn_jerk: float = 80.0
    deviation: float = 5e-5

    def __post_init__(self) -> None:
        for name, parse in _RANGES.items():
            with keyed(name, value := getattr(self, name)):
                object.__setattr__(self, name, parse(value))


def read_period(period: object) -> float:
    with keyed("period", period):
        return Number("s", 1e-4, 0.5)(period)


def check_count(duration: float, period: float) -> None:
    if not duration / period < MOST_SAMPLES:
        raise InvalidInput(
            f"the motion takes {duration:.4g} s or more, which is over the limit of"
            f" {MOST_SAMPLES:,} samples. Give a longer period, or higher limits"
        )


def ticks(duration: float, period: float) -> Array:
    """The times of the samples that cover `duration`: two at the least."""
    check_count(duration, period)
    return np.arange(max(math.ceil(duration / period - 1e-9), 1) + 1, dtype=np.float64) * period
