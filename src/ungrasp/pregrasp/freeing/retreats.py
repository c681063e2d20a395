"""Backing the tool off, from among objects that it touches."""

from collections.abc import Iterator

import numpy as np

from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading

_CLEAR = 0.0025
"""Metres from every object, beyond which to back off is no better."""
_BACKS = np.array([0.004, 0.007, 0.012, 0.02, 0.035, 0.06, 0.1, 0.16])
_STRAIGHT, _DIRECTIONS = 4, 16
"""So many of those lengths are also tried straight, in so many directions."""


def retreats(stance: Stance, poses: Array, track: Array, standoffs: Array) -> Iterator[Array]:
    """Ways (K, 3) from the end of `track` (K, 3) to clear of the objects, the best first.

    Args:
        poses: (D, M, 3) arrangements in which the objects may be, the likeliest first.
        standoffs: As in a `Layout`.
    """
    end, back = track[-1], track[::-1]
    gone = np.append(0.0, np.cumsum(np.hypot(*np.diff(back[:, :2], axis=0).T)))
    shares = np.linspace(0, 1, 9)[1:]
    retraced = np.stack([np.interp(np.outer(_BACKS, shares), gone, x) for x in back.T], axis=-1)
    directions = heading(np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS)
    steps = np.multiply.outer(_BACKS[:_STRAIGHT], directions).reshape(-1, 1, 2) * shares[:, None]
    ways = np.concatenate([retraced, end + np.pad(steps, ((0, 0), (0, 0), (0, 1)))])
    lengths = np.append(np.minimum(_BACKS, gone[-1]), np.repeat(_BACKS[:_STRAIGHT], _DIRECTIONS))

    objects = np.where(np.arange(len(stance.widths)) < len(standoffs), stance.widths, -np.inf)
    rooms = stance.room(poses, np.broadcast_to(ways, (len(poses), *ways.shape)), objects, _CLEAR)
    shoves = np.maximum(-rooms.min(axis=2), 0).mean(axis=0)
    scores = rooms[..., -1].mean(axis=0) + 0.5 * rooms[..., -1].min(axis=0)
    scores -= 2 * shoves + 0.03 * lengths
    barred = stance.grown(0.5 * standoffs, barred_only=True) - 5e-4
    allowed = (stance.room(poses[0], ways, barred).min(axis=1) >= 0) & (lengths > 0)
    for best in np.flatnonzero(allowed)[np.argsort(-scores[allowed])][:12].tolist():
        turns = back[gone < lengths[best]] if best < len(_BACKS) else end[None]
        yield np.vstack([turns, ways[best, -1]])
