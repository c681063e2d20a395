"""Batches of strokes of three straight legs, as the search varies them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ungrasp.world.arrays import Array, Indices
from ungrasp.world.poses import heading

LEGS = 3


class Courses(NamedTuple):
    """N ways for the tool to go, from the moment that it is in place.

    Attributes:
        starts: (N, 3) its position and its angle.
        headings: (N, 3) of the legs.
        legs: (N, 3) their lengths.
        twists: (N,) radians that the tool turns for each metre.
        stays: (N,) whether it is at the start already.
    """

    starts: Array
    headings: Array
    legs: Array
    twists: Array
    stays: NDArray[np.bool_]

    @classmethod
    def joined(cls, batches: Sequence["Courses"]) -> Self:
        return cls(*(np.concatenate(each) for each in zip(*batches, strict=True)))

    @property
    def lengths(self) -> Array:
        return np.asarray(self.legs.sum(axis=1))

    def pick(self, rows: Indices | NDArray[np.bool_]) -> "Courses":
        return Courses._make(each[rows] for each in self)

    def cut(self, lengths: Array) -> "Courses":
        """Ended after `lengths` (N,). To go further, the last leg runs on."""
        return self._replace(legs=self._done(lengths[:, None])[:, 0])

    def at(self, ways: Array) -> Array:
        """The tool's position and angle (N, S, 3), once it has gone `ways` (N, S)."""
        shifts = self._done(ways) @ heading(self.headings)
        return self.starts[:, None] + np.dstack([shifts, ways * self.twists[:, None]])

    def corners(self) -> Array:
        """(N, 4, 3) as `at`, for the start and each leg's end."""
        return self.at(np.column_stack([0 * self.twists, np.cumsum(self.legs, axis=1)]))

    def places(self, ways: Array) -> Array:
        """`ways` (N, S) as the kernel has them: a leg's index, plus the share of it done."""
        return np.asarray((self._done(ways) / np.maximum(self.legs, 1e-12)[:, None]).sum(axis=2))

    def ways(self, places: Array) -> Array:
        """The inverse of `places`, for one (N,) on each course."""
        return np.asarray(
            (np.clip(places[:, None] - np.arange(LEGS), 0, 1) * self.legs).sum(axis=1)
        )

    def _done(self, ways: Array) -> Array:
        begun, most = np.cumsum(self.legs, axis=1) - self.legs, self.legs.copy()
        most[:, -1] = np.inf
        return np.asarray(np.clip(ways[..., None] - begun[:, None], 0, most[:, None]))
