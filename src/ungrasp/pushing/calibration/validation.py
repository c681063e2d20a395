"""A last step on every push, and the predictions for each part of the log when it is left out."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve

from ungrasp.pushing.calibration.physics import COUNT, ends_of
from ungrasp.pushing.calibration.pushes import Block
from ungrasp.pushing.calibration.regression import Regression, gram_of
from ungrasp.world.arrays import Array

_HONEST = 1.25
"""Reweighting hides some doubt. In simulation, intervals must be this much wider."""


class Validated(NamedTuple):
    """A finished regression. Rows are in the order of its blocks.

    Attributes:
        covariance: (10, 10) of the physical parameters.
        ends, errors: (N, 3) each push's, as predicted without its fold.
        shapes: Of the noise.
        slopes: (N, 3, 10) for the physical parameters.
    """

    state: Regression
    covariance: Array
    ends: Array
    errors: Array
    shapes: Array
    slopes: Array


def widened(covariance: Array, variances: Array) -> Array:
    """With the same correlations, and at least those variances."""
    factors = np.sqrt(np.maximum(variances / np.diag(covariance), 1))
    return np.asarray(covariance * np.outer(factors, factors))


def validated(state: Regression, blocks: list[Block]) -> Validated:
    """Every weight is fitted afresh without each fold. The variances are those of the whole log."""
    size, count = len(state.vector), 1 + max(block.folds.max() for block in blocks)
    grams, moments = (
        [np.zeros((size, size), order="F") for _ in range(count)],
        np.zeros((count, size)),
    )
    kept = []
    for block in blocks:
        linear = state.linearised(block)
        _, design, targets = state.whitened(linear, state.trusts(linear))
        for fold in np.unique(block.folds):
            rows = np.repeat(block.folds == fold, 3)
            grams[fold] += gram_of(design[rows])
            moments[fold] += targets[rows] @ design[rows]
        kept.append((linear.shapes, linear.slopes[..., :COUNT].copy()))
    shapes, slopes = (np.concatenate(each) for each in zip(*kept, strict=True))

    gram, moment = sum(grams[1:], grams[0]), moments.sum(axis=0)
    ends = [np.empty((len(block), 3)) for block in blocks]
    vectors = []
    for fold in range(count):
        vector = state.bounded(state.solved(gram - grams[fold], moment - moments[fold])[0])
        engine = state.engine(vector)
        vectors.append(vector[:COUNT])
        for block, own in zip(blocks, ends, strict=True):
            if len(rows := np.flatnonzero(block.folds == fold)):
                own[rows] = ends_of(engine, block.select(rows))
    errors = [block.errors(own) for block, own in zip(blocks, ends, strict=True)]

    best, factor = state.solved(gram, moment)
    spread = state.family.spread
    covariance = cho_solve((factor, True), np.eye(size, COUNT))[:COUNT] * np.outer(spread, spread)
    # Errors that neighbouring pushes share make the posterior too sure. The jackknife sees them.
    widest = np.maximum((count - 1) * np.var(vectors, axis=0), np.diag(covariance))
    covariance = widened(covariance, np.minimum(_HONEST**2 * widest, spread**2))
    final = state.towards(best, blocks, shapes)
    return Validated(
        final, covariance, np.concatenate(ends), np.concatenate(errors), shapes, slopes
    )
