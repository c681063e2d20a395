"""What a fit's errors on unseen pushes say: its scatter, the rows to distrust, and the load."""

import numpy as np
from scipy import special

from ungrasp.pushing.calibration import noise as causes
from ungrasp.pushing.calibration.noise import Variances
from ungrasp.pushing.calibration.validation import Validated
from ungrasp.pushing.variation import FREEDOM
from ungrasp.world.arrays import Array
from ungrasp.world.fit import Load

_COVERED = 0.905
"""Of unseen pushes, by a 90% interval. A later day, or another speed, differs a little more."""
_CENTRE = 0.65
"""Of the likeliest scatter of the centre of friction. Draws of it also make a tip slip or leave
the part, which slopes do not show, so the whole of it makes stable pushes' intervals too wide."""
_FEW = 10
"""So many pushes count as much as the belief that errors are those of a Student's t."""
WILD = 12.0
"""A push is distrusted past so many scales from its prediction: one in 1,600 is, by chance."""


def scatter_of(
    result: Validated, unknown: Array, weights: Array, noise: Variances
) -> tuple[Array, Array]:
    """The scale of each cause (10,), and how many scales each push is from its prediction (N,).

    `unknown` (4, 4) is the covariance of the centre, c and the friction, which is drawn as well.
    """
    slopes, errors = result.slopes[..., :4], result.errors
    fixed = slopes @ unknown @ slopes.mT
    for _ in range(15):
        precisions = np.linalg.inv(causes.covariances(result.shapes, noise) + fixed)
        pulls = (precisions @ errors[..., None])[..., 0]
        squares, scales = (pulls * errors).sum(axis=1), np.exp(noise.value / 2)
        trusts = causes.trust(squares)
        scaled = pulls * trusts[:, None], precisions * trusts[:, None, None]
        noise = causes.relearnt(noise, result.shapes, *scaled, trusts, weights)
    scales[causes.CAUSES.index("centre")] *= _CENTRE
    total = causes.covariances(result.shapes, noise._replace(value=2 * np.log(scales))) + fixed
    reaches = np.abs(errors) / np.sqrt(np.einsum("nii->ni", total))
    shares = np.broadcast_to(weights[:, None], reaches.shape)
    reach = np.quantile(reaches, _COVERED, weights=shares, method="inverted_cdf")
    needed, count = reach / special.stdtrit(FREEDOM, 0.95), weights.sum()
    # A scale from few pushes is itself in doubt, and they show few of the ways to go astray.
    doubt = 1 + 10 / (count + 6)
    return scales * doubt * (count * needed + _FEW * 1.1) / (count + _FEW), np.sqrt(squares)


def load_of(forces: Array, motions: Array, length: float) -> Load | None:
    """μ m g, from each push's mean force (N, 2) and its motion (N, 3), if enough are logged.

    A part that turns as it goes needs only the ellipsoid's share of that force.
    """
    shifts, sizes = np.hypot(*motions[:, :2].T), np.hypot(*forces.T)
    ways = np.hypot(shifts, length * motions[:, 2])
    useful = (shifts > 0.05 * length) & (shifts > 0.5 * ways) & (sizes > 1e-6) & (sizes < 1e5)
    if useful.sum() < 3:
        return None
    logarithms = np.log(sizes[useful] * ways[useful] / shifts[useful])
    middle = np.median(logarithms)
    spread = 1.4826 * np.median(np.abs(logarithms - middle))
    margin = np.hypot(1.645 * 1.2533 * spread / np.sqrt(useful.sum()), 0.03)
    force, low, high = np.exp(middle + min(margin, 1.0) * np.array([0, -1, 1])).tolist()
    return Load(force=force, low=low, high=high)
