"""Fits to landings that LSODA simulated, with a camera's noise and a gripper's jitter."""

import itertools

import numpy as np

from benchmarks.throwing.reference import Swing, converged
from ungrasp.throwing import Body, Grip, Measured, fit, land

BODY = Body(0.24, 0.24 * 0.26**2 / 12, (0.06, 0))
GUESS = Grip(0.8, 0.0075, times=[0, 0.05], forces=[80, 0])
TRUTH = {"friction": 0.6, "patch_radius": 0.006, "delay": 0.035, "torsion": 0.0036}
JITTER = 0.002
SWINGS = [Swing(0.6, *each) for each in itertools.product((-1.1, -0.8), [3.0], (-20.0, 0.0, 15.0))]
HANDS = [swing.path(np.linspace(0, 0.15, 31)) for swing in SWINGS]


def measure(count, seed, noise=(0.002, 0.01), jitter=JITTER, force=80):
    random, states = np.random.default_rng(seed), []
    for n in range(count):
        times = GUESS.times + random.normal(TRUTH["delay"], jitter)
        grip = Grip(TRUTH["friction"], TRUTH["patch_radius"], times=times, forces=[force, 0])
        # It is taken to ride with the hand until the grip starts to fade.
        states.append(converged(BODY, grip, SWINGS[n % 6]))
    x, angle = (land(BODY, states, -1.0).state[:, [0, 2]] + random.normal(0, noise, (count, 2))).T
    return Measured([HANDS[n % 6] for n in range(count)], 0.0, x, -1.0, angle)


def fitting():
    fits = [fit(BODY, GUESS, measure(30, seed)) for seed in range(40)]
    for name, truth in TRUTH.items():
        _, low, high = np.transpose([getattr(each, name) for each in fits])
        covered, width = np.sum((low <= truth) & (truth <= high)), np.median(high - low) / 2 / truth
        yield (
            f"{name}, from 30 throws",
            f"±{width:.1%}; the truth is inside in {covered} of 40 fits",
        )
    yield "jitter, truly 2 ms", f"{np.mean([each.jitter for each in fits]) * 1000:.2f} ms"
    yield (
        "Fits that say that two are inseparable",
        f"{sum(bool(f.inseparable) for f in fits)} of 40",
    )
