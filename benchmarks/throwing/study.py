"""36 throwing conditions, each with 6,000 draws of the pads. It is all simulated.

No measured throws were available. So each model's error is its distance from the limit surface
at a hundredth of the usual tolerance, on the same draw.
"""

import itertools
import time

import numpy as np

from benchmarks.throwing.reference import Swing
from ungrasp.throwing import MODELS, Body, Grip, release

OFFSETS = (0.04, 0.1)
PITCHES = (-60, -45, -30)
"""Of the arm, in degrees, when the grip starts to fade."""
SPIN_RATES = (20.0, 10.0, 0.0, -10.0, -20.0, -30.0)
DRAWS = {
    "limit-surface": 6000,
    "sliding-pivot": 6000,
    "smoothed": 600,
    "explicit": 600,
    "lugre": 100,
}
FLOOR = -1.2
"""Metres under the shoulder."""


def _landings(count, model, **options):
    """x and the angle (36, count, 2), and the seconds that each condition took."""
    random, found, costs = np.random.default_rng(0), [], []
    for offset, pitch, rate in itertools.product(OFFSETS, PITCHES, SPIN_RATES):
        hand = Swing(0.6, np.radians(pitch), 3.0, rate).path(np.linspace(0, 0.05, 26))
        pads = random.uniform((0.6, 0.005), (1.0, 0.01), (6000, 2))[:count].T
        start = time.process_time()
        body = Body(0.24, 0.24 * 0.26**2 / 12, (offset, 0))
        grip = Grip(*pads, times=[0, 0.05], forces=[80, 0])
        found.append(
            release(body, grip, hand, model, workers=1, **options).land(FLOOR).state[:, [0, 2]]
        )
        costs.append(time.process_time() - start)
    return np.array(found) * (1000, 180 / np.pi), np.array(costs)


def study():
    truth = _landings(6000, "limit-surface", tolerance=1e-5)[0]
    yield "The draws' own spread", "{:.1f} mm, {:.1f}°".format(*truth.std(axis=1).mean(axis=0))
    for model in MODELS:
        _landings(1, model)
        found, costs = _landings(count := DRAWS[model], model)
        error, each = found - truth[:, :count], costs / count * 1e6
        by_pitch = np.abs(error[..., 0]).reshape(2, 3, -1).mean(axis=(0, 2))
        yield (
            f"{model}: {36 * count:,} predictions",
            f"{costs.sum():.2f} s; {each.mean():.1f} ± {each.std():.1f} µs each",
        )
        yield "  mean error", "{:.3f} mm, {:.3f}°".format(*np.abs(error).mean(axis=(0, 1)))
        yield "  bias", "{:+.3f} mm, {:+.3f}°".format(*error.mean(axis=(0, 1)))
        yield "  error at -60°, -45°, -30°", "{:.3f}, {:.3f}, {:.3f} mm".format(*by_pitch)
