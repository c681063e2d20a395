"""Robust Gauss-Newton on all weights at once, with the evidence choosing how far to shrink each."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_solve, cholesky, lapack

from ungrasp.pushing.calibration import noise as scatter
from ungrasp.pushing.calibration.basis import Basis
from ungrasp.pushing.calibration.noise import Variances
from ungrasp.pushing.calibration.physics import COUNT, Family, ends_of
from ungrasp.pushing.calibration.pushes import Block
from ungrasp.pushing.calibration.terms import GROUPS
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.fitted import FittedEngine
from ungrasp.pushing.variation import FREEDOM
from ungrasp.world.arrays import Array


class Linear(NamedTuple):
    """Pushes, linearised: errors (n, 3), slopes (n, 3, F), noise shapes and weights (n,)."""

    errors: Array
    slopes: Array
    shapes: Array
    weights: Array


def usual_sizes() -> Variances:
    table = np.array([group.over in ("table", "region") for group in GROUPS.values()])
    spreads = np.array([group.spread for group in GROUPS.values()])
    return Variances.about(spreads, 1.0, np.array([3.0 * table, 2.0 * ~table]))


@dataclass(frozen=True)
class Regression:
    """A fit in progress.

    Attributes:
        basis: The correction's, or None while only physics is fitted.
        vector: The physical parameters, then the correction's weights.
        noise, sizes: The variances of each cause of scatter, and of each group's weights.
    """

    family: Family
    basis: Basis | None
    vector: Array
    noise: Variances
    sizes: Variances

    def engine(self, vector: Array | None = None) -> Engine:
        vector = self.vector if vector is None else vector
        field = self.basis.field(vector[COUNT:]) if self.basis else None
        return self.family.engine(vector[:COUNT], field)

    def linearised(self, block: Block) -> Linear:
        engine = self.engine()
        field = engine.field if isinstance(engine, FittedEngine) else None
        ends, slopes = ends_of(engine, block), self.family.slopes(self.vector[:COUNT], field, block)
        shapes = scatter.shapes_of(slopes, block.change(block.poses, ends), self.family.length)
        if self.basis and isinstance(engine, FittedEngine):
            slopes = np.concatenate([slopes, self.basis.slopes(engine, block)], axis=-1)
        if not block.period:
            slopes[:, 2], shapes[:, :-1, 2], shapes[:, :-1, :, 2] = 0.0, 0.0, 0.0
        return Linear(block.errors(ends), slopes, shapes, block.weights)

    def learnt(self, blocks: list[Block], rounds: int, turns: int) -> "Regression":
        """After so many linearisations, with so many turns at the variances in each."""
        state, trusts = self, None
        for _ in range(rounds):
            linear = Linear(*map(np.concatenate, zip(*map(state.linearised, blocks), strict=True)))
            if trusts is None:
                trusts = state.trusts(linear)
            for _ in range(turns):
                state, target, trusts = state._turn(linear, trusts)
            state = state.towards(target, blocks, linear.shapes)
        return state

    def trusts(self, linear: Linear) -> Array:
        whitened = self._whiteners(linear.shapes) @ linear.errors[..., None]
        return scatter.trust((whitened**2).sum(axis=(1, 2)))

    def whitened(self, linear: Linear, trusts: Array) -> tuple[Array, Array, Array]:
        """Whiteners (n, 3, 3), and slopes (3 n, F) and targets (3 n,) for a standard prior."""
        mean, spread = self.prior
        whiteners = self._whiteners(linear.shapes) * np.sqrt(trusts * linear.weights)[:, None, None]
        design = whiteners @ linear.slopes
        targets = (whiteners @ linear.errors[..., None])[..., 0] + design @ (self.vector - mean)
        design *= spread
        return whiteners, design.reshape(-1, len(mean)), targets.ravel()

    @property
    def prior(self) -> tuple[Array, Array]:
        sizes = np.exp(self.sizes.value / 2)[self.basis.groups] if self.basis else np.empty(0)
        return np.append(self.family.mean, 0 * sizes), np.append(self.family.spread, sizes)

    def solved(self, gram: Array, moments: Array) -> tuple[Array, Array]:
        """The best vector, and the Cholesky factor of its precision over the prior's."""
        mean, spread = self.prior
        factor = cholesky(
            gram + np.eye(len(gram)), lower=True, overwrite_a=True, check_finite=False
        )
        return mean + spread * cho_solve((factor, True), moments, check_finite=False), factor

    def bounded(self, vector: Array) -> Array:
        return np.append(self.family.bounded(vector[:COUNT]), vector[COUNT:].clip(-10, 10))

    def towards(self, target: Array, blocks: list[Block], shapes: Array) -> "Regression":
        """Moved as far to `target` as truly helps."""
        (mean, spread), whiteners = self.prior, self._whiteners(shapes)
        weights = np.concatenate([block.weights for block in blocks])

        def cost(vector: Array) -> float:
            engine = self.engine(vector)
            errors = np.concatenate([block.errors(ends_of(engine, block)) for block in blocks])
            squares = ((whiteners @ errors[..., None]) ** 2).sum(axis=(1, 2))
            misfit = (FREEDOM + 3) * weights @ np.log1p(squares / FREEDOM)
            return float(misfit + (((vector - mean) / spread) ** 2).sum())

        before = cost(self.vector)
        for share in (1.0, 0.5, 0.2):
            if cost(vector := self.bounded(self.vector + share * (target - self.vector))) < before:
                return replace(self, vector=vector)
        return self

    def _whiteners(self, shapes: Array) -> Array:
        return np.linalg.inv(np.linalg.cholesky(scatter.covariances(shapes, self.noise)))

    def _turn(self, linear: Linear, trusts: Array) -> tuple["Regression", Array, Array]:
        """New variances, the best vector under the old ones, and new trusts."""
        (mean, spread), (whiteners, design, targets) = self.prior, self.whitened(linear, trusts)
        best, factor = self.solved(gram_of(design), targets @ design)
        standard = (best - mean) / spread
        left = (targets - design @ standard).reshape(-1, 3, 1)
        inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        reach = blas.dtrmm(1.0, inverse, design.T, lower=True, overwrite_b=True).T
        reach = reach.reshape(len(left), 3, -1)
        leverage = reach @ reach.mT

        sizes = self.sizes
        if self.basis:
            members = np.eye(len(GROUPS))[self.basis.groups]
            determined = 1 - np.einsum("ij,ij->j", inverse, inverse)
            sizes = sizes.updated(standard[COUNT:] ** 2 @ members, determined[COUNT:] @ members)
        # A repeat counts for less, but its noise is no larger.
        pulls = (whiteners.mT @ left)[..., 0] / linear.weights[:, None]
        precisions = (
            whiteners.mT @ (np.eye(3) - leverage) @ whiteners / linear.weights[:, None, None]
        )
        noise = scatter.relearnt(
            self.noise, linear.shapes, pulls, precisions, trusts, linear.weights
        )
        squares = (left**2).sum(axis=(1, 2)) + np.trace(leverage, axis1=1, axis2=2)
        trusts = scatter.trust(squares / (trusts * linear.weights))
        return replace(self, noise=noise, sizes=sizes), best, trusts


def gram_of(design: Array) -> Array:
    """The lower triangle of designᵀ design."""
    return np.asarray(blas.dsyrk(1.0, design.T, lower=True))
