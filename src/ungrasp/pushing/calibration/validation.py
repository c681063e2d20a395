"""A last step on every push, and the predictions for each part of the log when it is left out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve

from ungrasp.pushing.calibration.caution import proven, within_reach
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
    vectors = [
        state.bounded(state.solved(gram - grams[fold], moment - moments[fold])[0])
        for fold in range(count)
    ]
    best, factor = state.solved(gram, moment)
    spread = state.family.spread
    covariance = cho_solve((factor, True), np.eye(size, COUNT))[:COUNT] * np.outer(spread, spread)
    # Errors that neighbouring pushes share make the posterior too sure. The jackknife sees them.
    widest = np.maximum((count - 1) * np.var(vectors, axis=0)[:COUNT], np.diag(covariance))
    covariance = widened(covariance, np.minimum(_HONEST**2 * widest, spread**2))
    bold = state.towards(best, blocks, shapes).vector

    pushes = sum(block.weights.sum() for block in blocks)
    final, *vectors = (proven(state, each, covariance, pushes) for each in (bold, *vectors))
    after, before = (
        np.linalg.norm(_left_out(state, each, blocks)[1] * (1, 1, state.family.length), axis=1)
        for each in (vectors, [state.prior[0]] * count)
    )
    unexplained = after.sum() / (before.sum() + 1e-9)
    final, *vectors = (within_reach(state, each, pushes, unexplained) for each in (final, *vectors))
    covariance = widened(covariance, np.diag(covariance) + (bold - final)[:COUNT] ** 2)
    left_out = _left_out(state, vectors, blocks)
    return Validated(replace(state, vector=final), covariance, *left_out, shapes, slopes)


def _left_out(state: Regression, vectors: list[Array], blocks: list[Block]) -> tuple[Array, Array]:
    """Every push's end and error (N, 3), as predicted with the vector of its fold."""
    ends = [np.empty((len(block), 3)) for block in blocks]
    for fold, engine in enumerate(map(state.engine, vectors)):
        for block, own in zip(blocks, ends, strict=True):
            if len(rows := np.flatnonzero(block.folds == fold)):
                own[rows] = ends_of(engine, block.select(rows))
    errors = [block.errors(own) for block, own in zip(blocks, ends, strict=True)]
    return np.concatenate(ends), np.concatenate(errors)
