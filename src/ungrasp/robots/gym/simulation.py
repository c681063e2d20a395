"""What an environment needs of a world, whether it has one row or many."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from ungrasp.world.arrays import Array, Indices

Words: TypeAlias = NDArray[np.uint64]
Flags: TypeAlias = NDArray[np.bool_]
Images: TypeAlias = NDArray[np.uint8]
Batch: TypeAlias = NDArray[Any] | dict[str, NDArray[Any]]


class Simulation(ABC):
    """N independent rows. Every array that a method returns is new.

    Attributes:
        words: How many random words start one episode.
        step_keys: The keys of the info that a reset leaves out.
        rate: Steps a second.
    """

    observation_space: Space[Any]
    action_space: spaces.Box
    words: int
    step_keys: tuple[str, ...] = ()
    rate: float

    @abstractmethod
    def read(self, options: Mapping[str, Any]) -> dict[str, Array]:
        """What a reset's options fix, checked, with N rows each."""

    @abstractmethod
    def start(self, rows: Indices, words: Words, given: Mapping[str, Array]) -> None:
        """Begin an episode in each of `rows`. `words` and `given` are for those rows alone."""

    @abstractmethod
    def step(self, actions: Array) -> tuple[Array, Flags]:
        """The rewards, and which rows have terminated. Bad values raise, and change nothing."""

    @abstractmethod
    def observe(self) -> tuple[Batch, dict[str, NDArray[Any]]]:
        """The observations and the infos."""

    @abstractmethod
    def render(self) -> Images:
        """(N, H, W, 3)."""

    def is_random(self, given: Mapping[str, Array]) -> bool:
        """Whether such a start uses its words. One that does not leaves the stream as it was."""
        return True


def draw_words(random: np.random.Generator, *shape: int) -> Words:
    """The generator's raw output, which is the same however it is split between calls."""
    return random.integers(0, 2**64, shape, np.uint64)


def row_of(batch: Batch, row: int) -> Any:
    return {key: batch[key][row] for key in batch} if isinstance(batch, dict) else batch[row]
