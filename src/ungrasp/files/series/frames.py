"""A bag's tree of transforms, and following it from one frame to another."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.frames import Transform

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

_RESET = 0.5
"""Seconds. A link whose clock steps back by more cannot be looked up by time."""


class Placed(NamedTuple):
    """Poses in a frame: times (N,), positions (N, 3) and quaternions (N, 4), w last."""

    frame: str
    times: Array
    positions: Array
    turns: Array

    @property
    def is_fixed(self) -> bool:
        return not (np.ptp(self.positions, axis=0).any() or np.ptp(self.turns, axis=0).any())

    @property
    def tilt(self) -> float:
        """The usual angle between the poses' z axis and the frame's."""
        x, y, z, w = self.turns.T
        return float(np.median(2 * np.arctan2(np.hypot(x, y), np.hypot(z, w))))

    @property
    def yaws(self) -> Array:
        x, y, z, w = self.turns.T
        return np.asarray(np.arctan2(2 * (w * z + x * y), w**2 + x**2 - y**2 - z**2))

    def through(self, transform: Transform) -> "Placed":
        """From that transform's frame into the table's."""
        from scipy.spatial.transform import Rotation

        turns = Rotation.from_matrix(transform.matrix[:3, :3].copy()) * Rotation.from_quat(
            self.turns
        )
        return self._replace(positions=transform.to_table(self.positions), turns=turns.as_quat())

    def at(self, times: Array) -> tuple[Array, "Rotation"]:
        """Interpolated. The positions are NaN more than a moment outside the recording."""
        from scipy.spatial.transform import Rotation, Slerp

        if self.is_fixed:
            return self.positions[0], Rotation.from_quat(self.turns[0])
        known, first = np.unique(self.times, return_index=True)
        if len(known) < 2 or np.diff(self.times).min() < -_RESET:
            raise InvalidInput(f"the clock of a transform from {self.frame!r} stops or steps back")
        within = times.clip(known[0], known[-1])
        positions = np.column_stack([np.interp(within, known, a) for a in self.positions[first].T])
        positions[np.abs(within - times) > _RESET] = np.nan
        return positions, Slerp(known, Rotation.from_quat(self.turns[first]))(within)


class Tree:
    """Each frame's poses in its parents. One that has two cannot be followed."""

    def __init__(self, links: Mapping[str, list[Placed]]) -> None:
        self._links = links

    def chain(self, frame: str) -> list[Placed]:
        """The links from a frame up to its root."""
        links: list[Placed] = []
        while above := self._links.get(frame):
            if len(above) > 1 or len(links) > len(self._links):
                raise InvalidInput(f"its transforms are no tree: {frame!r} has two parents")
            links.append(above[0])
            frame = above[0].frame
        return links

    def root(self, frame: str) -> str:
        return links[-1].frame if (links := self.chain(frame)) else frame

    def origin(self, frame: str) -> Placed:
        """A frame's own origin, whenever the nearest link that moves was recorded."""
        links = self.chain(frame)
        if not links[0].is_fixed:
            return links[0]
        times = next((each for each in links if not each.is_fixed), links[0]).times
        own = (np.repeat(each[:1], len(times), axis=0) for each in links[0][2:])
        return Placed(links[0].frame, times, *own)

    def into(self, frame: str, poses: Placed) -> Placed:
        """`frame` must have the same root as the poses' own."""
        from scipy.spatial.transform import Rotation

        up, down = self.chain(poses.frame), self.chain(frame)
        while up and down and up[-1] is down[-1]:
            up, down = up[:-1], down[:-1]
        positions, turns = poses.positions, Rotation.from_quat(poses.turns)
        for shift, turn in (link.at(poses.times) for link in up):
            positions, turns = turn.apply(positions) + shift, turn * turns
        for shift, turn in (link.at(poses.times) for link in reversed(down)):
            positions, turns = turn.apply(positions - shift, inverse=True), turn.inv() * turns
        return Placed(frame, poses.times, positions, turns.as_quat())
