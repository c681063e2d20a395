"""Where a push may take a part, given all that is not known."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.crowd.layout import CROWDED, JAMMED
from ungrasp.pushing.batch import Rows
from ungrasp.pushing.fitted import shares
from ungrasp.pushing.prediction import Job, check_workers, prepare, push_rows
from ungrasp.pushing.variation import FREEDOM, changed_models, draw_models, stray_shapes
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.fit import Fit, Scatter
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.scene import Scene

_MOST_POSES = 100_000_000
_BLOCK_POINTS = 400_000
"""Path points that are pushed at once."""
_WILDEST = 4.0
"""Times the usual scatter. Past this, a push has gone wrong in a way that no model foresees."""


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
    a push is unstable, and narrow where it is not. A fit sets all of these from its log.

    Args:
        scene, poses, paths, height, workers: As for `predict`.
        count: Draws for each push.
        seed: The same seed gives the same draws.

    Returns:
        (..., count, 3); for M > 1 objects, (..., count, M, 3). Theta continues unwrapped.
    """
    job = prepare(scene, poses, paths, None, None, None, height)
    check_workers(workers)
    ready, rows = job.ready, job.rows
    for name, value, least in (("count", count, 1), ("seed", seed, 0)):
        if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
            raise BadValue(name, value, f"must be a whole number, at least {least}")
    if (total := (math.prod(rows.shape) or 1) * len(ready) * int(count)) > _MOST_POSES:
        raise InvalidInput(f"that is {total:,} poses, past {_MOST_POSES:,}: draw fewer at a time")
    if math.prod(rows.shape):
        rows.check_values()
    starts, lines, shape = rows.filled()
    random = np.random.default_rng(seed)
    ends = np.empty((len(starts), count, *starts.shape[1:]))
    size = _BLOCK_POINTS // (count * lines.shape[1]) + 1
    for block in (slice(first, first + size) for first in range(0, len(starts), size)):
        drawn = _draw(job, starts[block], lines[block], count, random, workers)
        ends[block] = drawn.reshape(ends[block].shape)
    return ends.reshape(shape + ends.shape[1:])


def _draw(
    job: Job,
    poses: Array,
    paths: Array,
    count: int,
    random: np.random.Generator,
    workers: int | None,
) -> Array:
    """(N * count, M, 3)."""
    scene, ready = job.scene, job.ready
    total, scatters = len(poses) * count, [_scatter(scene, part) for part in scene.objects]
    places = poses.reshape(len(poses), -1, 3).swapaxes(0, 1)
    draws = [
        _conditions(scene, part, at, paths, count, random)
        for part, at in zip(scene.objects, places, strict=True)
    ]
    models, scales, tails = (np.stack(each, axis=1) for each in zip(*draws, strict=True))
    poses, paths = np.repeat(poses, count, axis=0), np.repeat(paths, count, axis=0)
    # Moving the path instead of the parts cannot make them overlap each other.
    slips = (scales * [each.contact for each in scatters]).mean(axis=1)
    paths += slips[:, None, None] * random.standard_normal((total, 1, 2))
    starts = poses.reshape(total, -1, 3)
    if job.handling is None:
        rows, own = Rows(poses, paths, (total,)), models[:, 0] if len(ready) == 1 else models
        ends, status = push_rows(scene, ready, rows, workers, own, height=job.height)
    else:
        ends, status, *_ = job.crowd.run(starts, paths, models=models, workers=workers)
    ends = ends.reshape(starts.shape)
    # A part that pressed on something is guided by it, and must not be drawn inside it.
    scales *= status.reshape(scales.shape) & (CROWDED | JAMMED) == 0

    centres, lengths = np.split(np.concatenate([each.model[:, :3] for each in ready]), [2], axis=1)
    ends[..., :2] = to_table(ends, centres)
    motions = ends - starts
    motions[..., :2] -= rotate(centres, starts[..., 2])
    spreads = [(s.shift, s.shift, s.drift, s.spin, s.swing) for s in scatters]
    sizes = scales[..., None] * spreads * random.standard_normal((*scales.shape, 5))
    ends += np.einsum("...ij,...j->...i", stray_shapes(motions, lengths[:, 0]), sizes)
    ends[..., :2] -= rotate(centres, ends[..., 2])
    noises = [(s.position, s.position, s.angle) for s in scatters]
    return np.asarray(ends + tails[..., None] * noises * random.standard_normal(ends.shape))


def _scatter(scene: Scene, part: Object) -> Scatter:
    """The fit's; or else that of measured parts about the best ellipsoid, on a careful rig."""
    if fit := scene.fit(part):
        return fit.scatter
    position, angle = scene.camera.noise
    camera = {"contact": math.hypot(position, 0.001), "position": position, "angle": angle}
    return Scatter(
        centre=0.15, length=0, friction=0, shift=0.05, drift=0, spin=0.05, swing=0, **camera
    )


def _conditions(
    scene: Scene, part: Object, poses: Array, paths: Array, count: int, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Each draw's model, and how many times the usual its push and its camera's reading stray."""
    total = len(poses) * count
    models, fit = draw_models(scene, part, total, random), scene.fit(part)
    if fit is None:  # an uneven table shifts the centre of friction from push to push
        wander = _scatter(scene, part).centre * models[:, 2:3]
        models[:, :2] += wander * random.standard_normal((total, 2))
        return models, np.ones(total), np.ones(total)
    tails = np.minimum(np.sqrt(FREEDOM / random.chisquare(FREEDOM, total)), _WILDEST)
    scales = tails * np.repeat(_strangeness(fit, poses, paths), count)
    middle = fit.physics.vector[:4]
    models[:, 2:] = np.log(models[:, 2:])
    return changed_models(middle, scales[:, None] * (models - middle)), scales, tails


def _strangeness(fit: Fit, poses: Array, paths: Array) -> Array:
    """(N,) 1 for a push within the part of the table that was logged, and more outside it."""
    layers = fit.correction.layers if fit.correction else ()
    if (table := next((each for each in layers if each.over == "table"), None)) is None:
        return np.ones(len(poses))
    start = to_table(poses, fit.physics.centre)
    places = np.stack([start, start + 0.7 * (paths[:, -1] - paths[:, 0])])
    known = shares(table, places).sum(axis=-1).mean(axis=0)
    return np.asarray(known + (1 - known) * fit.scatter.elsewhere)
