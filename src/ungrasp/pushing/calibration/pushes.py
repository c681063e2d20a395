"""One object's measured pushes, laid out for fitting."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ungrasp.world.arrays import Array, Indices
from ungrasp.world.log import Log
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate, to_object, to_table, wrap

FOLDS = 8
_BLOCK = 1000
_VARIED = 4.0
"""One push at each of so many places round a part counts for half."""
_STRAIGHT = 2e-5
"""Metres. A path's points that are this near to a straight line add nothing but time."""


@dataclass(frozen=True)
class Block:
    """Pushes whose paths have like lengths.

    Attributes:
        rows: (n,) their places in the log.
        weights: (n,) repeats of one push share a weight of 1. They tell of noise, not of the part.
        folds: (n,) which part of the log each is left out with, to cross-validate.
        centre: (2,) the point of the part at which errors are taken.
        period: Turns that the camera cannot tell from none, or 0 if it sees no angle at all.
    """

    rows: Indices
    poses: Array
    paths: Array
    ends: Array
    weights: Array
    folds: Indices
    centre: Array
    period: float

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, rows: Indices) -> "Block":
        arrays = (self.rows, self.poses, self.paths, self.ends, self.weights, self.folds)
        return Block(*(each[rows] for each in arrays), self.centre, self.period)  # type: ignore[arg-type,call-arg]

    def change(self, start: Array, end: Array) -> Array:
        """(..., 3) the centre's shift and the turn, from one pose to another."""
        shift = to_table(end, self.centre) - to_table(start, self.centre)
        return np.concatenate([shift, end[..., 2:] - start[..., 2:]], axis=-1)

    def errors(self, predicted: Array) -> Array:
        """(n, 3) from the predicted ends to the measured."""
        errors = self.change(predicted, self.ends)
        errors[:, 2] = wrap(errors[:, 2], self.period) if self.period else 0.0
        return errors


def blocks_of(log: Log, part: Object, length: float) -> list[Block]:
    """`length` is the part's c."""
    centre = part.shape.centroid
    blind = part.is_round and not wrap(log.ends[:, 2] - log.poses[:, 2]).round(6).any()
    period = 0.0 if blind else 2 * np.pi / part.symmetry
    _, first, group, repeats = np.unique(_signatures(log, centre, length), True, True, True, axis=0)
    # Neighbours in a log share the table's state, so they are left out together, as are repeats.
    folds = np.argsort(np.argsort(first))[group] * min(FOLDS, len(first)) // len(first)
    whole = (log.poses, log.ends, 1 / repeats[group], folds)
    blocks = []
    for rows, paths in _batches(_simplified(log)):
        poses, *rest = (each[rows] for each in whole)
        blocks.append(Block(rows, poses, paths, *rest, centre, period))  # type: ignore[arg-type,call-arg]
    return blocks


def tempered(blocks: list[Block], length: float) -> list[Block]:
    """With less weight if the pushes are few, or all touch the part in a few places.

    Their errors then share causes that the rest of the part does not have.
    """
    tips = np.concatenate([to_object(block.poses, block.paths[:, 0]) for block in blocks])
    cells = np.rint((tips - tips[0]) / length) + 0.0
    places = np.unique(cells, return_inverse=True, axis=0)[1]
    variety = np.sqrt(np.bincount(places, np.concatenate([b.weights for b in blocks]))).sum()
    share = 1 / (1 + (_VARIED / variety) ** 2)
    return [replace(block, weights=share * block.weights) for block in blocks]


def _signatures(log: Log, centre: Array, length: float) -> Array:
    """Whole numbers that agree for repeats of one push."""
    tips = to_object(log.poses[:, None], log.tips).reshape(-1, 4) - np.tile(centre, 2)
    places = to_table(log.poses, centre)
    places = (places - np.median(places, axis=0)) / length
    turns = rotate(heading(log.poses[:, 2]), -log.poses[0, 2])
    return np.rint(np.column_stack([8 * tips / length, places, turns])) + 0.0


def _simplified(log: Log) -> Log:
    if log.counts.max() == 2:
        return log
    lines = shapely.linestrings(log.points, indices=np.repeat(np.arange(len(log)), log.counts))
    simple = shapely.simplify(lines, _STRAIGHT, preserve_topology=False)
    kept = shapely.get_num_coordinates(simple) >= 2
    points, rows = shapely.get_coordinates(np.where(kept, simple, lines), return_index=True)
    return log.replace(points=points, counts=np.bincount(rows))


def _batches(log: Log) -> Iterator[tuple[Indices, Array]]:
    for rows, paths in log.batches():
        for start in range(0, len(rows), _BLOCK):
            yield rows[start : start + _BLOCK], paths[start : start + _BLOCK]
