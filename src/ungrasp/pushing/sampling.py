"""Where a push may take a part, given all that is not known."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.pushing.batch import Rows
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.prediction import push_rows
from ungrasp.pushing.preparation import engines
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.scene import Scene

_MOST_POSES = 100_000_000
_BLOCK_POINTS = 400_000
"""Path points that are pushed at once."""
_UNMODELLED = 0.05
"""The share of a part's motion that no ellipsoid explains, as a standard deviation."""
_WANDER = 0.15
"""How far an uneven table shifts the centre of friction in one push, over c, likewise."""
_REGISTRATION = 0.001
"""Metres: how well robot and camera agree until a fit has measured it, likewise."""


def sample(
    scene: Scene,
    poses: ArrayLike,
    paths: ArrayLike,
    count: int = 200,
    seed: int = 0,
    *,
    height: float | None = None,
    workers: int | None = None,
) -> Array:
    """End poses that the camera could measure after each push.

    Each draw has its own centre of friction, limit surface and pusher's friction, and meets the
    part as far from the measured pose as the camera's noise allows. So the spread is wide where
    a push is unstable, and narrow where it is not.

    Args:
        scene, poses, paths, height, workers: As for `predict`.
        count: Draws for each push.
        seed: The same seed gives the same draws.

    Returns:
        (..., count, 3); for M > 1 objects, (..., count, M, 3). Theta continues unwrapped.
    """
    ready = engines(scene, height)
    for name, value, least in (("count", count, 1), ("seed", seed, 0)):
        if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
            raise BadValue(name, value, f"must be a whole number, at least {least}")
    rows = Rows.of(poses, paths, len(ready))
    if (total := math.prod(rows.shape) * len(ready) * int(count)) > _MOST_POSES:
        raise InvalidInput(f"that is {total:,} poses, past {_MOST_POSES:,}: draw fewer at a time")
    if total:
        rows.check_values()
    starts, lines, shape = rows.filled()
    random = np.random.default_rng(seed)
    ends = np.empty((len(starts), count, *starts.shape[1:]))
    size = _BLOCK_POINTS // (count * lines.shape[1]) + 1
    for block in (slice(first, first + size) for first in range(0, len(starts), size)):
        drawn = _draw(scene, ready, starts[block], lines[block], count, random, workers)
        ends[block] = drawn.reshape(ends[block].shape)
    return ends.reshape(shape + ends.shape[1:])


def _draw(
    scene: Scene,
    ready: tuple[Engine, ...],
    poses: Array,
    paths: Array,
    count: int,
    random: np.random.Generator,
    workers: int | None,
) -> Array:
    """(N * count, M, 3)."""
    poses, paths = np.repeat(poses, count, axis=0), np.repeat(paths, count, axis=0)
    total, (position, angle) = len(poses), scene.camera.noise
    models = np.stack([draw_models(scene, part, total, random) for part in scene.objects], axis=1)
    models[..., :2] += _WANDER * models[..., 2:3] * random.standard_normal((total, len(ready), 2))
    # Moving the path instead of the parts cannot make them overlap each other.
    slips = random.normal(0, np.hypot(position, _REGISTRATION), (total, 1, 2))
    own = models[:, 0] if len(ready) == 1 else models
    ends = push_rows(scene, ready, Rows(poses, paths + slips, (total,)), workers, own)[0]
    starts, ends = poses.reshape(total, -1, 3), ends.reshape(total, -1, 3)

    centres, lengths = models[..., :2], models[..., 2]
    moved = to_table(ends, centres)
    way = np.linalg.norm(moved - to_table(starts, centres), axis=-1)
    way = np.hypot(way, lengths * (ends[..., 2] - starts[..., 2]))
    way /= np.sqrt(1 + way / lengths)  # over a long way, strays add up as a random walk
    strays = _UNMODELLED * way[..., None] * random.standard_normal(ends.shape)
    ends[..., 2] += strays[..., 2] / lengths
    ends[..., :2] = moved + strays[..., :2] - rotate(centres, ends[..., 2])
    return ends + random.normal(0, (position, position, angle), ends.shape)
