"""How far the tip creeps along a face while the model has it sticking.

A soft contact creeps in proportion to its sideways force. That force differs from the planned one
by an amount that is peculiar to each stretch of the outline, since no limit surface is quite an
ellipsoid. So the creep over a push's length is `bias(site) - softness * angle`. Both are learnt,
by Gaussian-process regression.
"""

import numpy as np

from ungrasp.kernels.layout import Records
from ungrasp.world.arrays import Array

_MEMORY = 12
_BIAS, _SOFTNESS, _SCATTER = 0.09, 0.4, 0.04
"""Standard deviations: of the two unknowns, and from one push to the next."""
_REACH = 0.8
"""Over how much of the part's extent a bias holds."""


class Creep:
    """For one part's sites.

    Args:
        softness: What to expect before any push.
        blur: The error in one measure of creep, in metres.

    Attributes:
        bias: (N,) At each site.
    """

    def __init__(self, sites: Records, extent: float, softness: float, blur: float) -> None:
        self._points = np.column_stack([sites["px"], sites["py"]]) / extent
        self._normals = np.column_stack([sites["nx"], sites["ny"]])
        self._prior = self.softness = softness
        self._blur, self.bias = blur, np.zeros(len(sites))
        self._seen: list[tuple[int, float, float, float]] = []

    @property
    def skew(self) -> Array:
        """(N,) Part of the angle at which each site's force is truly along its normal."""
        return np.clip(0.25 * self.bias / max(self.softness, 0.5), -0.3, 0.3)

    def expected(self, site: int, angle: float) -> float:
        """How far a part lags the tip, anticlockwise of the normal, for each metre that it goes."""
        return float(np.clip(self.bias[site] - self.softness * angle, -0.3, 0.3))

    def note(self, site: int, angle: float, length: float, crept: float) -> None:
        """Learn from a push that went `length`, in which the part crept that far past the tip."""
        self._seen = [*self._seen[1 - _MEMORY :], (site, angle, length, crept / length)]
        places, angles, lengths, shares = np.transpose(self._seen)
        at = places.astype(int)
        apart = np.sum((self._points[:, None] - self._points[at]) ** 2, axis=2)
        facing = np.maximum(self._normals @ self._normals[at].T, 0.0)
        alike = _BIAS**2 * facing**8 * np.exp(-apart / _REACH**2)
        covariance = alike[at] + _SOFTNESS**2 * np.outer(angles, angles)
        covariance += np.diag(_SCATTER**2 + (self._blur / lengths) ** 2)
        weights = np.linalg.solve(covariance, np.clip(shares, -0.5, 0.5) + self._prior * angles)
        self.softness = float(np.clip(self._prior - _SOFTNESS**2 * angles @ weights, 0.0, 1.0))
        self.bias = alike @ weights
