"""Fitting an object's physical parameters, then a correction for what they leave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ungrasp.pushing.calibration import summary
from ungrasp.pushing.calibration.basis import Basis
from ungrasp.pushing.calibration.noise import CAUSES, usual_noise
from ungrasp.pushing.calibration.physics import COUNT, Family
from ungrasp.pushing.calibration.pushes import Block, blocks_of, tempered
from ungrasp.pushing.calibration.regression import Regression, usual_sizes
from ungrasp.pushing.calibration.selection import Selection, select
from ungrasp.pushing.calibration.serial import serial_blas
from ungrasp.pushing.calibration.validation import Validated, validated, widened
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.fit import PARAMETERS, Errors, Fit, Physics, Scatter
from ungrasp.world.log import Log
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.scene import Scene

STEPS = 4
"""How often `fit_object` reports progress."""
_ENOUGH = 1000
"""Pushes from which to learn the variances. The weights are learnt from all."""
_ROUNDS = (5, 2), (7, 1)
"""Linearisations, and turns at the variances in each: for the physics, and for the correction."""
_UNMOVED = 0.7
"""A parameter whose spread is still this share of the prior's is undetermined."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """A fit, and how it does on each push of `selection.log` when that is left out.

    Attributes:
        ends: (N, 3) as predicted.
        errors: (3, N, 2) metres and radians: with no fit, with its physics, and with all of it.
        surprises: (N,) each error, in scales of the scatter.
    """

    fit: Fit
    selection: Selection
    ends: Array
    errors: Array
    means: Errors
    surprises: Array


def calibrate(scene: Scene, log: Log | Sequence[Log], *, object: str | None = None) -> Scene:
    """The scene, with a fit for each object whose pushes the log has measured.

    The same scene and log always give the same fit. It replaces any that the object had.

    Args:
        log: One, or a list of them.
        object: Fit only this object, to the rows that name it or name none.

    Raises:
        InvalidInput: If the log has no measured push that touches the object.
        Declined: If no fit explains the log, as with the wrong outline or swapped axes.
    """
    return with_fits(scene, [fit_object(scene, each).fit for each in select(scene, log, object)])


def with_fits(scene: Scene, fits: list[Fit]) -> Scene:
    return scene.replace(fits=[*{fit.object: fit for fit in (*scene.fits, *fits)}.values()])


@serial_blas()
def fit_object(
    scene: Scene, selection: Selection, progress: Callable[[], object] = lambda: None
) -> Calibration:
    part, height, log, files, before, _ = selection
    family = Family(scene, part, height)
    blocks = blocks_of(log, part, family.length)
    plain, full = _regress(family, tempered(blocks, family.length), scene.camera.noise, progress)
    rows = np.concatenate([block.rows for block in blocks])
    weights, order = np.concatenate([block.weights for block in blocks]), np.argsort(rows)
    whole = replace(blocks[0], rows=rows, ends=log.ends[rows])
    motions = whole.change(log.poses[rows], before[rows]) + whole.errors(before[rows])
    _check_explained(selection, full.errors, motions, weights, family.length)

    # The offsets are best told apart with the correction. The rest must serve without it.
    vector = np.append(plain.state.vector[:4], full.state.vector[4:COUNT])
    shift = full.state.vector[:4] - vector[:4]
    covariance = widened(plain.covariance, np.diag(full.covariance) * (np.arange(COUNT) >= 4))
    unknown, usual = covariance[:4, :4], usual_noise(scene.camera.noise, 2.0)
    scales, surprises = summary.scatter_of(full, unknown, weights, usual)
    sizes = [np.linalg.norm(each.errors * (1, 1, family.length), axis=1) for each in (plain, full)]
    sums = sizes @ (weights * (surprises <= summary.WILD)) + 1e-6
    elsewhere = np.clip(sums[0] / sums[1], 1, 10)
    predictions = (before[rows], plain.ends, full.ends)
    errors = np.stack([_errors(whole, each) for each in predictions])[:, order]
    means = _means(selection, errors)
    assert full.state.basis
    fit = Fit(
        object=part.name,
        pushes=len(log),
        physics=Physics.of(vector),
        load=summary.load_of(log.forces[rows], motions, float(np.exp(vector[2]))),
        undetermined=np.compress(
            np.diag(covariance) > (_UNMOVED * family.spread) ** 2, PARAMETERS
        ).tolist(),
        errors=means if weights.sum() > 2.5 else None,
        distrusted=tuple(
            f"{Path(files[row]).name}, row {log.lines[row]}"
            for row in np.flatnonzero(surprises[order] > summary.WILD)
        ),
        scatter=Scatter(**dict(zip(CAUSES, scales.clip(0, 10), strict=True)), elsewhere=elsewhere),
        frame=scene.table.frame,
        surface=scene.table.surface,
        pusher_radius=scene.pusher.radius,
        pusher_friction=scene.pusher.friction,
        height=height,
        outline=tuple(ring.round(7).tolist() for ring in family.shape.rings),
        covariance=covariance.tolist(),
        correction=full.state.basis.correction(full.state.vector[COUNT:], shift),
    )
    return Calibration(fit, selection, full.ends[order], errors, means, surprises[order])


def _regress(
    family: Family, blocks: list[Block], camera: tuple[float, float], progress: Callable[[], object]
) -> tuple[Validated, Validated]:
    """With physics alone, and then with a correction."""
    every = -(-sum(map(len, blocks)) // _ENOUGH)
    some = [block.select(np.arange(0, len(block), every)) for block in blocks]
    state = Regression(family, None, family.mean, usual_noise(camera, 2.5), usual_sizes())
    state = state.learnt(some, *_ROUNDS[0])
    progress()
    plain = validated(state, blocks)
    progress()
    basis = Basis(plain.state.engine(), some, family.length)
    vector = np.append(plain.state.vector, np.zeros(len(basis.groups)))
    noise = usual_noise(camera)._replace(value=state.noise.value - 1)
    state = Regression(family, basis, vector, noise, state.sizes).learnt(some, *_ROUNDS[1])
    progress()
    if every > 1:
        state = validated(state, blocks).state
    full = validated(state, blocks)
    progress()
    return plain, full


def _errors(block: Block, predicted: Array) -> Array:
    """(N, 2) the distance between the origins, and the angle, with no regard to symmetric turns."""
    errors = block.errors(predicted)
    measured = to_table(predicted, block.centre) + errors[:, :2]
    measured -= rotate(block.centre, predicted[:, 2] + errors[:, 2])
    return np.column_stack([np.hypot(*(measured - predicted[:, :2]).T), np.abs(errors[:, 2])])


def _means(selection: Selection, errors: Array) -> Errors:
    """A wild reading must not swamp them, so none counts for more than a push could be out by."""
    strokes = np.ptp(selection.log.tips, axis=1).sum(axis=1)
    most = 2 * selection.part.footprint.radius_about((0, 0)) + strokes
    means = np.minimum(errors, np.column_stack([most, np.full_like(most, np.pi)])).mean(axis=1)
    return Errors(**dict(zip(Errors.model_fields, means.tolist(), strict=True)))


def _check_explained(
    selection: Selection, errors: Array, motions: Array, weights: Array, length: float
) -> None:
    left, moved = (np.linalg.norm(each * (1, 1, length), axis=1) for each in (errors, motions))
    large = np.maximum(left, moved) > 0.15 * length
    unexplained = weights @ (large & (left > 0.6 * moved))
    if unexplained > max(3.5, 0.5 * weights @ large):
        raise Declined(
            f"{selection.log.name}: no fit explains how {selection.part.name!r} moved. The errors"
            f" stay at {1000 * np.median(left[large]):.1f} mm, for moves of"
            f" {1000 * np.median(moved[large]):.1f} mm. Check the outline, the units, the sense of"
            " the angles, and that the poses and the pusher's path are in one frame"
        )
