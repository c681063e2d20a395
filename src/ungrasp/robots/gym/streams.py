"""A random stream for each row of a vector environment."""

from collections.abc import Iterable, Sequence
from math import inf

import numpy as np

from ungrasp.robots.gym.simulation import Words, draw_words
from ungrasp.world.arguments import whole
from ungrasp.world.arrays import Indices
from ungrasp.world.errors import BadValue

_AHEAD = 64
"""Episodes that are drawn at once. A call of a generator costs as much as twenty steps."""


class Streams:
    """Each row has the generator that a single environment with its seed would have."""

    def __init__(self, count: int, words: int) -> None:
        self._generators: dict[int, np.random.Generator] = {}
        self._stock = np.empty((count, _AHEAD, words), np.uint64)
        self._used = np.full(count, _AHEAD)

    def seed(self, seed: int | Sequence[int | None] | None, rows: Indices) -> None:
        """One number stands for itself in the first row, and one more in each after."""
        if seed is None:
            return
        count, seeds = len(self._used), list[int | None]()
        if isinstance(seed, Iterable):
            seeds += (None if each is None else whole("seed", each, 0, inf) for each in seed)
        else:
            seeds += range(first := whole("seed", seed, 0, inf), first + count)
        if len(seeds) != count:
            raise BadValue("seed", seed, f"must be one number, or a list of {count}")
        for row in rows.tolist():
            if seeds[row] is not None:
                self._generators[row], self._used[row] = np.random.default_rng(seeds[row]), _AHEAD

    def take(self, rows: Indices) -> Words:
        """(R, words) for the next episode of each."""
        for row in rows[self._used[rows] == _AHEAD].tolist():
            if row not in self._generators:
                self._generators[row] = np.random.default_rng()
            self._stock[row] = draw_words(self._generators[row], *self._stock.shape[1:])
            self._used[row] = 0
        used = self._used[rows]
        self._used[rows] = used + 1
        return np.asarray(self._stock[rows, used])
