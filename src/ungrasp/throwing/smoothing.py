"""Taking the noise, or the rounding, out of poses. Times count from zero."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ungrasp.world.arrays import Array

_MOST_NOISE = np.array([0.001, 0.001, 0.02])
"""In m and rad. Poses that wander more than this are taken to mean it."""
_SLOWEST = 0.04
"""Seconds. Poses further apart are waypoints, and not a recording."""
_HARMLESS = 2e-6
"""In m/s or rad/s. Noise that adds less velocity than this is left alone."""
_FEWEST = 16
_SIXTH = np.array([1, -6, 15, -20, 15, -6, 1]) / math.sqrt(924)
_SIXTH_OF_ROWS = np.kron(_SIXTH, (1, 0, 0))[:-2]


def plainly_clean(times: Array, poses: Array) -> bool:
    """A quick test that seven or more poses have no noise, no jump and nothing but numbers."""
    if len(times) < len(_SIXTH):
        return False
    a, b = np.correlate(poses.ravel(), _SIXTH_OF_ROWS), np.correlate(times, _SIXTH)
    allowed = (_HARMLESS * min(times.item(-1) / len(times), _SLOWEST)) ** 2 * len(b) / 4
    return float(np.vdot(a, a)) + 100.0 * float(np.vdot(b, b)) < allowed


def _spline(times: Array, values: Array, pieces: int) -> Array:
    """The least-squares quintic spline, with that many pieces of equally many samples."""
    from scipy.interpolate import make_lsq_spline

    joints = times[np.linspace(0, len(times) - 1, pieces + 1).round().astype(int)]
    # The default method's time grows as the square of the count.
    try:
        spline = make_lsq_spline(
            times, values - values[0], np.pad(joints, 5, "edge"), k=5, method="norm-eq"
        )
    except np.linalg.LinAlgError:  # the times are too bunched for so many pieces
        return _spline(times, values, pieces // 2) if pieces > 1 else polynomial(times, values, 5)
    return np.asarray(spline(times) + values[0])


def polynomial(times: Array, values: Array, degree: int) -> Array:
    """The least-squares one, at `times`."""
    basis = np.linalg.qr(np.polynomial.legendre.legvander(2 * times / times[-1] - 1, degree))[0]
    return np.asarray(basis @ (basis.T @ (values - values[0])) + values[0])


def _most_pieces(times: Array) -> int:
    return (len(times) - 6) // 3


def _fits(times: Array, values: Array) -> Iterator[tuple[int, Array]]:
    """Ever closer curves, each with how many numbers it has."""
    for degree in range(8):
        yield degree + 1, polynomial(times, values, degree)
    for pieces in np.unique(np.geomspace(1, _most_pieces(times), 24).round().astype(int))[1:]:
        yield pieces + 5, _spline(times, values, pieces)


def _simplest(times: Array, poses: Array, noisy: Array) -> Array:
    """By Schwarz's criterion: each number of a curve must explain more than noise would."""
    count, best, least = len(times), poses.copy(), np.full(3, np.inf)
    for size, fit in _fits(times, poses) if noisy.any() else ():
        cost = count * np.log(np.sum((fit - poses) ** 2, axis=0) + 1e-300)
        cost += np.log(count) * size * count / (count - size)
        better = (noisy > 0) & (cost < least)
        best[:, better], least[better] = fit[:, better], cost[better]
    return best


def _roughness(times: Array, poses: Array, order: int) -> Array:
    """(3,) the usual divided difference where the hand moves, scaled to give white noise's size."""
    at = sliding_window_view(times, order + 1)
    at = (at - at[:, :1]) / (at[:, -1:] - at[:, :1])
    weights = np.column_stack(
        [1 / np.delete(at - at[:, [n]], n, axis=1).prod(axis=1) for n in range(order + 1)]
    )
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    found = np.zeros(3)
    for axis, values in enumerate(poses.T):
        near = sliding_window_view(values, order + 1)
        moves = near[:, order // 2] != near[:, order // 2 + 1]
        if moves.sum() >= _FEWEST // 2:
            sizes = np.einsum("nk,nk->n", weights[moves], near[moves] - near[moves, :1])
            found[axis] = np.median(np.abs(sizes)) / 0.6745
    return found


def _noise(times: Array, poses: Array, flatness: float) -> Array:
    """(3,) its size, or 0. Higher differences shrink a motion, and leave noise as it is."""
    sixth, eighth = (_roughness(times, poses, order) for order in (6, 8))
    harms = eighth > _HARMLESS * np.median(np.diff(times))
    return np.where(harms & (eighth > flatness * sixth), eighth, 0.0)


def _unrounded(times: Array, values: Array) -> Array:
    """The lowest polynomial that a few rounded values allow. They are too few to show noise."""
    places = next((n for n in range(9) if np.abs(values.round(n) - values).max() < 1e-13), 0)
    fits = [polynomial(times, values, degree) for degree in range(min(len(times) - 2, 8))]
    gaps = np.abs(fits - values).max(axis=1)
    if places < 4 or gaps[-1] < 1e-12 or not (within := gaps < 0.7 * 10.0**-places).any():
        return values
    return fits[int(within.argmax())]


def _if_near(found: Array, poses: Array, most: Array) -> Array:
    """A curve that is further from the poses than their noise has cut off some of the motion."""
    return np.where(np.std(found - poses, axis=0) < most, found, poses)


def denoise(times: Array, poses: Array, most: Array = _MOST_NOISE) -> Array:
    """Poses (K, 3) less any white noise or rounding, of up to `most`, that is on all of them."""
    if len(times) < len(_SIXTH) or np.median(np.diff(times)) > _SLOWEST:
        return poses
    if len(times) < _FEWEST:
        found = np.column_stack([_unrounded(times, values) for values in poses.T])
        return _if_near(found, poses, most)
    noise = _noise(times, poses, 0.5)
    return _if_near(_simplest(times, poses, noise * (noise < most)), poses, 10 * noise)


def smooth(times: Array, poses: Array, span: float | None) -> Array:
    """Recorded poses on a spline with a knot every `span` seconds, or as few as the noise allows.

    Unlike `denoise`, it also removes noise that is large, or that a sensor has filtered.
    """
    if len(times) < _FEWEST:
        return denoise(times, poses)
    if span:
        return _spline(times, poses, min(max(round(times[-1] / span), 1), _most_pieces(times)))
    noise = _noise(times, poses, 0.3)
    return _if_near(_simplest(times, poses, noise), poses, 50 * noise)
