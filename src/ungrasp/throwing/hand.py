"""The hand's path, and the table of it that the kernels read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws.pinch import felt_gravity
from ungrasp.throwing.checks import increasing, number, within
from ungrasp.throwing.smoothing import smooth
from ungrasp.world import limits
from ungrasp.world.arrays import Array, finite, floats, frozen
from ungrasp.world.errors import BadValue, InvalidInput

LONGEST = 300.0
"""Seconds, of a hand's path."""
_WRAP = 1.5 * math.pi
"""A greater jump from one angle to the next is a wrap."""


def interpolate(times: Array, values: Array) -> Any:
    """The spline through `values`: a quintic, or the one polynomial through fewer than six."""
    from scipy.interpolate import make_interp_spline

    return make_interp_spline(times, values, k=min(5, len(times) - 1), check_finite=False)


@dataclass(frozen=True, eq=False, init=False)
class HandPath:
    """Where the centre of the pads is, and the hand's angle, through time.

    A quintic spline passes through every pose, so acceleration and jerk are continuous. For
    poses that were measured, and so are noisy, use `HandPath.smoothed`.

    Attributes:
        times: (K,) increasing.
        poses: (K, 3): x, z and the angle, anticlockwise. An angle that wraps is unwrapped.
    """

    times: Array
    poses: Array

    def __init__(self, times: ArrayLike, poses: ArrayLike) -> None:
        times, poses = increasing("the hand's times", times, LONGEST), floats("poses", poses, (3,))
        if poses.shape != (len(times), 3):
            raise InvalidInput(f"poses has shape {poses.shape}: it must be ({len(times)}, 3)")
        if not np.abs(poses).max() < _WRAP / 2:
            within(
                "poses", finite("poses", poses), -limits.COORDINATE, limits.COORDINATE, "m or rad"
            )
            if np.abs(np.diff(poses[:, 2])).max() > _WRAP:
                poses = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2], discont=_WRAP)])
        object.__setattr__(self, "times", frozen(times))
        object.__setattr__(self, "poses", frozen(np.ascontiguousarray(poses)))

    def __repr__(self) -> str:
        return f"HandPath({len(self.times)} poses, {self.times[0]:g} to {self.times[-1]:g} s)"

    def __reduce__(self) -> tuple[Any, ...]:
        return HandPath, (self.times, self.poses)

    @classmethod
    def smoothed(
        cls, times: ArrayLike, poses: ArrayLike, *, span: float | None = None
    ) -> "HandPath":
        """The least-squares path through measured or rounded poses. Clean ones stay as they are.

        `span` is the time between its knots. By default the noise decides.
        """
        raw = cls(times, poses)
        span = None if span is None else number("span", span, 1e-4, 10.0, "s")
        return cls(raw.times, smooth(raw.elapsed, raw.poses, span))

    def at(self, times: ArrayLike, derivative: int = 0) -> Array:
        """The pose (..., 3) at `times`, or its derivative: 1 for velocity, 2 for acceleration."""
        if derivative not in range(6):
            raise BadValue("derivative", derivative, "must be a whole number, from 0 to 5")
        start, end = self.times[0], self.times[-1]
        times = within("times", times, start - self.slack, end + self.slack, "s")
        return np.asarray(self.spline(times - start, int(derivative)))

    @cached_property
    def slack(self) -> float:
        """How far a time may lie outside the path, through rounding."""
        return 1e-7 + 4 * math.ulp(max(abs(self.times[0]), abs(self.times[-1])))

    @cached_property
    def elapsed(self) -> Array:
        """The times, from the first."""
        return frozen(self.times - self.times[0])

    @cached_property
    def spline(self) -> Any:
        """SciPy's spline, of the elapsed time."""
        return interpolate(self.elapsed, self.poses)

    @cached_property
    def tables(self) -> tuple[Array, Array, float, int]:
        """The polynomial (K − 1, 6, 3) from each pose; and `Problem.table`, `rate` and `stride`."""
        return _tabulator()(self.elapsed, self.poses)

    def channels(self, elapsed: Array) -> Array:
        """(N, 4): the gravity felt in the hand's frame, the hand's spin, and its rate."""
        angle, spin = (self.spline(elapsed, n)[:, 2] for n in (0, 1))
        ax, az, rate = self.spline(elapsed, 2).T
        return np.column_stack([*felt_gravity(ax, az, np.cos(angle), np.sin(angle)), spin, rate])


@cache
def _tabulator() -> Callable[[Array, Array], tuple[Array, Array, float, int]]:
    from ungrasp.kernels.hand.table import tabulate

    return tabulate
