"""One sensor's samples, on a clock that runs forwards."""

from typing import NamedTuple

import numpy as np

from ungrasp.world import limits
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput

MOST_SAMPLES = 20_000_000
_RESET = 0.5
"""Seconds. A clock that steps back by more was set; by less, its samples came out of order."""


class Stream(NamedTuple):
    """Rising times (N,), and values (N, 3): an object's x, y and yaw, or a tip's x, y and z."""

    times: Array
    values: Array

    @classmethod
    def of(cls, name: str, rows: Array) -> "Stream":
        """From rows (N, 4) as they were recorded, time first. One with a gap in it is a dropout."""
        rows = rows[np.isfinite(rows).all(axis=1)]
        if len(rows) < 2:
            raise InvalidInput(f"{name} has fewer than two whole samples")
        if (far := np.abs(rows[:, 1:3]).max()) > limits.COORDINATE:
            raise InvalidInput(
                f"{name} goes {far:.4g} m from the origin. Positions must be in metres"
            )
        steps = np.diff(rows[:, 0])
        lone = (np.abs(steps[1:] + steps[:-1]) < _RESET) & (np.abs(steps[1:]) > _RESET)
        rows = rows[np.concatenate([[True], ~lone, [True]])]
        steps = np.diff(rows[:, 0])
        resets = np.where(steps < -_RESET, np.median(np.abs(steps)) - steps, 0.0)
        times, first = np.unique(rows[:, 0] + np.append(0, np.cumsum(resets)), return_index=True)
        if len(times) < 2:
            raise InvalidInput(f"{name} has the same time in every sample")
        if (period := np.median(np.diff(times))) > 0.9:
            raise InvalidInput(
                f"{name} has a sample every {period:.4g} s. Times must be in seconds"
            )
        return cls(times, rows[first, 1:])

    def at(self, times: Array) -> Array:
        return np.stack([np.interp(times, self.times, each) for each in self.values.T], axis=-1)

    def between(self, start: float, end: float) -> Array:
        low, high = np.searchsorted(self.times, start), np.searchsorted(self.times, end, "right")
        return self.values[low:high]

    @property
    def noise(self) -> Array:
        """(3,) each value's standard deviation, from how it wavers between samples."""
        bends = np.abs(np.diff(self.values, 2, axis=0))
        return np.asarray(0.6 * np.median(bends, axis=0)) if len(bends) else np.zeros(3)
