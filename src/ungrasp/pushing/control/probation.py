"""Telling, from a part's first strokes, whether the camera and the robot share a frame."""

from collections.abc import Callable
from enum import Enum

import numpy as np

from ungrasp.pushing.control.belief import Trial
from ungrasp.pushing.control.tracking import Look
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import wrap


class Axes(Enum):
    """What a stroke shows of the camera's x and y."""

    RIGHT = 0
    UNSURE = 1
    SWAPPED = 2


def judge_axes(
    trial: Trial, before: Look, after: Look, compare: Callable[[Look, Look], Trial]
) -> Axes:
    """Compare the stroke again, as if x and y were swapped, with and without the angle mirrored.

    A push along the diagonal, of a part that lies on it, looks the same either way.
    """
    own, rival = trial.misses.min(), np.inf
    for signs, turn in (((1, 1, 1), 0.0), ((1, 1, -1), np.pi / 2)):
        poses = np.take([before.pose, after.pose], (1, 0, 2), axis=1) * signs + (0, 0, turn)
        looks = Look(poses[0], before.error), Look(poses[1], after.error)
        rival = min(rival, compare(*looks).misses.min())
    if own > max(2.5 * rival, 2 * trial.noise + 0.001):
        return Axes.SWAPPED
    return Axes.RIGHT if rival > 1.5 * own + trial.noise else Axes.UNSURE


def was_carried(part: Object, trial: Trial, before: Array, after: Array, path: Array) -> bool:
    """Whether a part moved more than the tip's path could have moved it, in any frame.

    The right motion at too large a scale does not count, since that is how wrong units show.
    """
    way = float(np.hypot(*np.diff(path, axis=0).T).sum()) + 3 * trial.noise
    arm, seen, pushed = part.shape.equal_area_radius, after[:2] - before[:2], path[-2] - path[0]
    shift, turn = np.hypot(*seen), abs(wrap(after[2] - before[2], 2 * np.pi / part.symmetry))
    turn = turn * (not part.is_round)
    if turn * arm > 1.5 * way:
        return True
    scaled = seen @ pushed > 0.9 * shift * np.hypot(*pushed) and trial.turns.min() < 0.1 * way
    return bool(shift > 1.2 * way + turn * np.hypot(*part.shape.centroid) and not scaled)
