"""The hand's path, and the table of it that the kernels read."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws.pinch import felt_gravity
from ungrasp.throwing.checks import increasing, number, within
from ungrasp.throwing.smoothing import smooth
from ungrasp.world import limits
from ungrasp.world.arrays import Array, finite, frozen
from ungrasp.world.errors import InvalidInput

LONGEST = 300.0
"""Seconds, of a hand's path."""
_CELL = 0.002
"""Seconds. The widest cell of a table."""
_MOST_CELLS = 300_000
_THIRDS = np.linalg.inv(np.vander(np.arange(4) / 3, increasing=True))
"""From values at a cell's ends and thirds to the cubic through them."""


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
        times, poses = increasing("the hand's times", times, LONGEST), finite("poses", poses, (3,))
        if poses.shape != (len(times), 3):
            raise InvalidInput(f"poses has shape {poses.shape}: it must be ({len(times)}, 3)")
        within("poses", poses, -limits.COORDINATE, limits.COORDINATE, "m or rad")
        turns = np.abs(np.diff(poses[:, 2]))
        if turns.max() > 1.5 * np.pi:
            poses = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2], discont=1.5 * np.pi)])
        object.__setattr__(self, "times", frozen(times))
        object.__setattr__(self, "poses", frozen(poses))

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
        start, end = self.times[0], self.times[-1]
        times = within("times", times, start - self.slack, end + self.slack, "s")
        return np.asarray(self.spline(times - start, derivative))

    @cached_property
    def slack(self) -> float:
        """How far a time may lie outside the path, through rounding."""
        return 1e-7 + 4 * float(np.spacing(np.abs(self.times).max()))

    @cached_property
    def elapsed(self) -> Array:
        """The times, from the first."""
        return frozen(self.times - self.times[0])

    @cached_property
    def spline(self) -> Any:
        """SciPy's spline, of the elapsed time."""
        return interpolate(self.elapsed, self.poses)

    @cached_property
    def pieces(self) -> Array:
        """(K − 1, degree + 1, 3): the polynomial that starts at each pose."""
        powers = range(self.spline.k + 1)
        return np.stack([self.spline(self.elapsed[:-1], n) / math.factorial(n) for n in powers], 1)

    def channels(self, elapsed: Array) -> Array:
        """(N, 4): the gravity felt in the hand's frame, the hand's spin, and its rate."""
        angle, spin = (self.spline(elapsed, n)[:, 2] for n in (0, 1))
        ax, az, rate = self.spline(elapsed, 2).T
        return np.column_stack([*felt_gravity(ax, az, np.cos(angle), np.sin(angle)), spin, rate])

    @cached_property
    def table(self) -> tuple[Array, float, int]:
        """`Problem.table`, `rate` and `stride`. Its cells are no wider than the poses are apart."""
        duration, gaps = float(self.elapsed[-1]), np.diff(self.elapsed)
        if np.ptp(gaps) < 1e-3 * gaps[0]:
            cells = len(gaps) * math.ceil(gaps[0] / _CELL - 1e-3)
        else:
            cells = math.ceil(duration / min(max(gaps.min(), np.median(gaps) / 8) / 2, _CELL))
        table = self._tabulate(cells := min(max(cells, 1), _MOST_CELLS))
        # On a smooth path, the search for a slip may pass over cells.
        stride, values = max(int(1.001 * _CELL * cells / duration), 1), table[:, 0, :4]
        bend = np.abs(np.diff(values, 2, axis=0)).max(axis=0, initial=0.0) * stride**2 / 8
        return table, cells / duration, stride if np.all(bend < (0.01, 0.01, 0.01, 0.1)) else 1

    def _tabulate(self, cells: int) -> Array:
        width = self.elapsed[-1] / cells
        values = self.channels(np.linspace(0, self.elapsed[-1], 3 * cells + 1))
        table = np.empty((cells, 4, 6))
        table[..., :4] = _THIRDS @ values[3 * np.arange(cells)[:, None] + np.arange(4)]
        # The integral of a cubic, as the cubic that meets it at the thirds.
        powers = np.arange(1, 5)
        rises = ((np.arange(4) / 3)[:, None] ** powers / powers * width) @ table[..., :2]
        table[..., 4:] = _THIRDS @ rises
        table[:, 0, 4:] = np.cumsum(rises[:, 3], axis=0) - rises[:, 3]
        return table
