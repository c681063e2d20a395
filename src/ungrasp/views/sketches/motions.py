"""Predicted and measured motions, in terms that can be compared across pushes."""

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.log import Log
from ungrasp.world.poses import rotate, wrap

MOTIONS = ("Motion along the stroke", "mm"), ("Motion across it", "mm"), ("Turn", "°")


def motions(starts: Array, tips: Array, measured: Array, predicted: Array) -> Array:
    """(N, 2, 3): measured, then predicted, in `MOTIONS`. `tips` (N, 2, 2) are the strokes' ends."""
    chords = tips[:, 1] - tips[:, 0]
    changes = np.stack([measured, predicted], axis=1) - starts[:, None]
    # A log's angles may wrap, so a measured turn is the one nearest to the predicted.
    changes[:, 0, 2] = changes[:, 1, 2] + wrap(changes[:, 0, 2] - changes[:, 1, 2])
    changes[..., :2] = rotate(changes[..., :2], -np.arctan2(chords[:, 1:], chords[:, :1]))
    return np.asarray(changes * (1000, 1000, 180 / np.pi))


def logged_motions(log: Log, predicted: Array) -> Array:
    return motions(log.poses, log.tips, log.ends, predicted)
