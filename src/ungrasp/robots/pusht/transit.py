"""Taking the pusher to a contact in few steps, without disturbing the block."""

import numpy as np
import shapely

from ungrasp.robots.pusht import arena
from ungrasp.robots.pusht.servo import Tip, progress, velocity_at_end
from ungrasp.world.arrays import Array

_FASTEST = 0.13
"""Metres a step. The lag and the action space seldom allow more."""
_MOST_STEPS = 24
_RETIMINGS = 3
_STOP = 10.0
_ARRIVED, _UNDISTURBED = 0.002, 0.0003


def timed(pose: Array, tip: Tip, way: Array) -> Array | None:
    """The fewest actions (H, 2) found to take the pusher along a way (K, 2) and stop at its end."""
    marks = np.append(0.0, np.cumsum(np.hypot(*np.diff(way, axis=0).T)))
    line, start = shapely.linestrings(way), arena.overlap(pose, tip.position)[1]
    for steps in range(1 + int(marks[-1] / _FASTEST), _MOST_STEPS):
        gone = progress(steps) * marks[-1]
        for _ in range(_RETIMINGS):
            wanted = np.column_stack([np.interp(gone, marks, axis) for axis in way.T])
            actions = tip.actions_along(wanted, _STOP)
            path = tip.path(actions)
            path[0] = start
            miss = np.hypot(*(path[-1] - way[-1])) + 0.2 * np.hypot(*velocity_at_end(path))
            if miss < _ARRIVED and _spares(pose, path):
                return actions
            # Where it fell behind, at a corner or near the ends of the action space, allow for it.
            gone[1:-2] = shapely.line_locate_point(line, shapely.points(path[1:-2]))
    return None


def direct(tip: Tip, end: Array) -> Array:
    """Two actions that take the pusher straight to a place nearby, whatever is in the way."""
    return tip.actions_along(tip.position + progress(2)[:, None] * (end - tip.position), _STOP)


def _spares(pose: Array, path: Array) -> bool:
    left = arena.engine().run(pose[None], path[None])[0][0]
    return bool(np.linalg.norm(arena.misfit(left, pose)) < _UNDISTURBED)
