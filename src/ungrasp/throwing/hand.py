"""The hand's path, and the table of it that the kernels read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws.pinch import felt_gravity
from ungrasp.throwing.checks import MOST_KNOTS, flag, increasing, number, within
from ungrasp.throwing.smoothing import denoise, plainly_clean, polynomial, smooth
from ungrasp.world import limits
from ungrasp.world.arrays import Array, finite, floats, frozen
from ungrasp.world.errors import BadValue, InvalidInput

LONGEST = 300.0
"""Seconds, of a hand's path."""
_NEAR = 1000
"""Poses further than this from a release do not bear on it, however they are smoothed."""
_WRAP = 1.5 * math.pi
"""A greater jump from one angle to the next is a wrap."""


def interpolate(times: Array, values: Array, degree: int = 5) -> Any:
    """The spline through `values`: a quintic, or the one polynomial through fewer than six."""
    from scipy.interpolate import make_interp_spline

    return make_interp_spline(times, values, k=min(degree, len(times) - 1), check_finite=False)


@dataclass(frozen=True, eq=False, init=False)
class HandPath:
    """Where the centre of the pads is, and the hand's angle, through time.

    A quintic spline passes through every pose, so acceleration and jerk are continuous. Noise or
    rounding would become acceleration, so it is first taken out, unless the poses are `exact`.

    Attributes:
        times: (K,) increasing.
        poses: (K, 3): x, z and the angle, anticlockwise. An angle that wraps is unwrapped.
        given: (K, 3) the poses with their noise; None if they are `exact`.
        elapsed: (K,) the times, from the first.
        slack: How far a time may lie outside the path, through rounding.
    """

    times: Array
    poses: Array
    given: Array | None
    elapsed: Array
    slack: float

    def __init__(self, times: ArrayLike, poses: ArrayLike, *, exact: bool = False) -> None:
        times, poses = increasing("the hand's times", times, LONGEST), floats("poses", poses, (3,))
        if poses.shape != (len(times), 3):
            raise InvalidInput(f"poses has shape {poses.shape}: it must be ({len(times)}, 3)")
        exact = exact is not False and flag("exact", exact)
        first, last, far = times.item(0), times.item(-1), limits.COORDINATE
        elapsed, given = times - first, poses.copy()
        clean, poses = plainly_clean(elapsed, given), given
        if not (clean and np.vdot(given, given) < far**2):
            within("poses", finite("poses", given), -far, far, "m or rad")
            if np.abs(np.diff(given[:, 2])).max() > _WRAP:
                given[:, 2] = np.unwrap(given[:, 2], discont=_WRAP)
            poses = given if clean or exact else np.ascontiguousarray(denoise(elapsed, given))
        for each in (times := times.copy(), poses, given, elapsed):
            each.setflags(write=False)
        slack = 1e-7 + 4 * math.ulp(max(-first, last))
        vars(self).update(
            times=times, poses=poses, given=None if exact else given, elapsed=elapsed, slack=slack
        )

    def __repr__(self) -> str:
        return f"HandPath({len(self.times)} poses, {self.times[0]:g} to {self.times[-1]:g} s)"

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_noise, (self.times, self.poses, self.given)

    @classmethod
    def smoothed(
        cls, times: ArrayLike, poses: ArrayLike, *, span: float | None = None
    ) -> "HandPath":
        """The least-squares path through recorded poses, however large their noise.

        `span` is the time between its knots. By default the noise decides.
        """
        raw = cls(times, poses, exact=True)
        span = None if span is None else number("span", span, 1e-4, 10.0, "s")
        return _with_noise(raw.times, smooth(raw.elapsed, raw.poses, span), raw.poses)

    def rivals(self, first: float, last: float) -> list["HandPath"]:
        """Other paths that the given poses could as well have come from, over that elapsed time."""
        low, high = np.searchsorted(self.elapsed, (first, last))
        near = slice(max(low - _NEAR, 0), high + _NEAR)
        times, poses = self.times[near], self.poses[near]
        elapsed, count = times - times[0], len(times)
        if self.given is None or count < 4:
            return []
        if (noise := self.given[near] - poses).any():
            signs = np.random.default_rng(0).choice([-1.0, 1.0], (4, count, 1))
            return [HandPath.smoothed(times, poses + sign * noise) for sign in signs]
        if count < 8:
            return [HandPath(times, polynomial(elapsed, poses, count - 2), exact=True)]
        shares = np.linspace(0, count - 1, min(3 * count - 2, MOST_KNOTS))
        finer = np.unique(np.interp(shares, np.arange(count), times))
        return [HandPath(finer, interpolate(elapsed, poses, 7)(finer - times[0]), exact=True)]

    def at(self, times: ArrayLike, derivative: int = 0) -> Array:
        """The pose (..., 3) at `times`, or its derivative: 1 for velocity, 2 for acceleration."""
        if not isinstance(derivative, int | np.integer) or not 0 <= derivative <= 5:
            raise BadValue("derivative", derivative, "must be a whole number, from 0 to 5")
        start, end = self.times[0], self.times[-1]
        times = within("times", times, start - self.slack, end + self.slack, "s")
        return np.asarray(self.spline(times - start, int(derivative)))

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


def _with_noise(times: Array, poses: Array, given: Array | None) -> HandPath:
    hand = HandPath(times, poses, exact=True)
    vars(hand)["given"] = None if given is None else frozen(given)
    return hand


@cache
def _tabulator() -> Callable[[Array, Array], tuple[Array, Array, float, int]]:
    from ungrasp.kernels.hand.table import tabulate

    return tabulate
