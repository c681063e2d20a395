"""How far a short log may take a fit from the scene's own values.

A few pushes share their patch of table, which can pass for a property of the part. They then agree
with each other, so leaving some out does not show it.
"""

import numpy as np

from ungrasp.pushing.calibration.physics import COUNT
from ungrasp.pushing.calibration.regression import Regression
from ungrasp.world.arrays import Array

_PROOF = np.array([2.5, 2.5, 2.7, 1.5, 1.5, 0.5, 0.5, 1.5, 1.5, 1.5])
"""A change of so many standard deviations is taken by half, until the pushes weigh `_FEW`."""
_FEW = 7.0
_TOGETHER = np.array([0, 0, 1, 2, 3, 4, 4, 5, 5, 6])
"""The x and y of one shift are judged as one."""
_REACH = np.array([0.15, 0.15, 0.06, 0.15, 0.3, 0.5, 0.5, 0.3, 0.3, 0.3])
"""The most that `_FIVE` may change, in the prior's spreads. It grows as the weight squared."""
_FIVE = 3.0
"""The weight of five pushes from all sides."""
_FAKED = 1.0
"""The largest change that a patch of table fakes, in those spreads. What is beyond it is taken."""
_HALF = 4.0
"""The weight of pushes at which half of the correction is kept."""
_CHANCE = 0.5
"""A patch of table seldom explains more of the error. Pushes count for more if their fit does."""


def proven(state: Regression, vector: Array, covariance: Array, pushes: float) -> Array:
    """`vector`, less what may be chance, given the physics' `covariance` and the log's weight."""
    mean = state.family.mean
    changes, chance = vector[:COUNT] - mean, np.diag(covariance) * _PROOF**2
    squares, chance = (np.bincount(_TOGETHER, each)[_TOGETHER] for each in (changes**2, chance))
    changes *= squares / (squares + chance / (1 + (pushes / _FEW) ** 2))
    return state.bounded(np.append(mean + changes, vector[COUNT:]))


def within_reach(state: Regression, vector: Array, pushes: float, unexplained: float) -> Array:
    """`vector`, held near the scene's values if the log's weight is small.

    `unexplained` is the share of the scene's error that it leaves, on pushes left out.
    """
    mean, spread = state.family.mean, state.family.spread
    pushes *= max(1, _CHANCE / max(unexplained, 0.01)) ** 2
    changes = vector[:COUNT] - mean
    most = np.maximum(_REACH * (pushes / _FIVE) ** 2 * spread, np.abs(changes) - _FAKED * spread)
    weights = vector[COUNT:] / (1 + (_HALF / pushes) ** 2)
    return state.bounded(np.append(mean + changes.clip(-most, most), weights))
