"""How far a push may differ from its prediction, as a sum of the causes in `Scatter`."""

from typing import NamedTuple

import numpy as np

from ungrasp.pushing.variation import FREEDOM, stray_shapes
from ungrasp.world.arrays import Array

CAUSES = (
    *("centre", "length", "friction", "contact"),
    *("shift", "drift", "spin", "swing", "position", "angle"),
)
_USUAL = (0.04, 0.06, 0.15, 2e-4, 0.006, 0.008, 0.008, 0.008)
"""The scales of all but the camera's, on measured steel parts, once a correction is applied."""


class Variances(NamedTuple):
    """Logarithms of variances that may each differ from the usual, and all together."""

    usual: Array
    prior: Array
    """Their precision matrix."""
    value: Array

    @classmethod
    def about(cls, spreads: Array, each: float, together: Array) -> "Variances":
        """`each` is the spread of a logarithm alone, and `together` (K, n) those of K sets."""
        prior = np.linalg.inv(each**2 * np.eye(len(spreads)) + together.T @ together)
        return cls(2 * np.log(spreads), np.asarray(prior, float), 2 * np.log(spreads))

    def updated(self, found: Array, expected: Array) -> "Variances":
        """One step of MacKay's rule, under the prior.

        Each variance has explained `found` in squares, where `expected` would bear it out.
        """
        pull = expected / 2 * np.log((found + 1e-9) / (expected + 1e-9))
        pull -= self.prior @ (self.value - self.usual)
        step = np.linalg.solve(np.diag(expected / 2) + self.prior, pull)
        return self._replace(value=np.maximum(self.value + np.clip(step, -3, 3), self.usual - 10))


def usual_noise(camera: tuple[float, float], scale: float = 1.0) -> Variances:
    spreads = np.array([*np.multiply(_USUAL, scale), max(camera[0], 1e-4), max(camera[1], 1e-3)])
    together = np.array([[1.5] * len(_USUAL) + [0, 0], [0] * len(_USUAL) + [2.0, 2.0]])
    return Variances.about(spreads, 1.1, together)


def shapes_of(slopes: Array, motion: Array, length: float) -> Array:
    """(n, 10, 3, 3) each cause's covariance at a scale of 1.

    `slopes` (n, 3, 10) are for the physical parameters, and `motion` (n, 3) is the part's.
    """
    strays = stray_shapes(motion, np.full(len(motion), length))
    camera = np.broadcast_to(np.eye(3), strays[..., :3].shape)
    roots = [length * slopes[..., :2], slopes[..., 2:3], slopes[..., 3:4], slopes[..., 5:7]]
    roots += [*np.split(strays, [2, 3, 4], axis=-1), camera[..., :2], camera[..., 2:]]
    return np.stack([root @ root.mT for root in roots], axis=1)


def covariances(shapes: Array, noise: Variances) -> Array:
    return np.asarray(np.einsum("k,nkij->nij", np.exp(noise.value), shapes))


def trust(squares: Array) -> Array:
    """Student's weights, for errors that are so many standard deviations, squared."""
    return (FREEDOM + 3) / (FREEDOM + squares)


def relearnt(
    noise: Variances, shapes: Array, pulls: Array, precisions: Array, trusts: Array, weights: Array
) -> Variances:
    """Given each error times its precision, `pulls` (n, 3), and that precision (n, 3, 3)."""
    share, sizes = weights / trusts, np.exp(noise.value)
    found = np.einsum(
        "nij,nkij->k", share[:, None, None] * pulls[:, None] * pulls[..., None], shapes
    )
    expected = np.einsum("nij,nkij->k", share[:, None, None] * precisions, shapes)
    return noise.updated(sizes * found, sizes * np.maximum(expected, 0))
