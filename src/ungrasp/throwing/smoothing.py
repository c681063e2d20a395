"""Taking the noise, or the rounding, out of recorded poses."""

import numpy as np

from ungrasp.world.arrays import Array

_HARMLESS = (0.02, 0.02, 0.2)
"""Noise that adds less acceleration than this, in m/s² and rad/s², is left alone."""
_FEWEST = 16


def _fitted(times: Array, values: Array, pieces: int) -> Array:
    """The least-squares quintic spline, with that many pieces of equally many samples."""
    from scipy.interpolate import make_lsq_spline

    joints = times[np.linspace(0, len(times) - 1, pieces + 1).round().astype(int)]
    # The default method's time grows as the square of the count.
    spline = make_lsq_spline(
        times, values - values[0], np.pad(joints, 5, "edge"), k=5, method="norm-eq"
    )
    return np.asarray(spline(times) + values[0])


def smooth(times: Array, poses: Array, span: float | None) -> Array:
    """Poses (K, 3) on a spline with a knot every `span` seconds, or as few as the noise allows."""
    count, gap = len(times), float(np.median(np.diff(times)))
    if count < _FEWEST:
        return poses
    most = (count - 6) // 3
    if span:
        return _fitted(times, poses, min(max(round(times[-1] / span), 1), most))
    noise = np.sqrt(np.sum((_fitted(times, poses, most) - poses) ** 2, axis=0) / (count - most - 5))
    if not (noisy := noise > np.multiply(_HARMLESS, gap**2)).any():
        return poses
    ladder = np.unique(np.geomspace(1, most, 24).round().astype(int))
    fits = np.array([_fitted(times, poses, pieces) for pieces in ladder])
    # Schwarz's criterion: a piece must explain more than noise would.
    misfit = count * np.log(np.sum((fits - poses) ** 2, axis=1) + 1e-300)
    chosen = np.argmin(misfit + np.log(count) * ladder[:, None], axis=0)
    return np.where(noisy, fits[chosen, :, range(3)].T, poses)
