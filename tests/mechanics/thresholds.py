"""Prints each tipping height beside MuJoCo's: `python -m tests.mechanics.thresholds`."""

from functools import partial

import numpy as np

import ungrasp
from tests.mechanics.parts import TRIPOD, scene
from tests.mechanics.rigs import tilt_under_pusher, tips_under_force

PUSHES = [  # The object's keys, then the direction and the pitch in degrees.
    ({}, 0, -30),
    ({}, 0, 0),
    ({}, 0, 30),
    ({}, 25, 0),
    ({"com": [0.015, 0]}, 0, 0),
    ({"com": [0.015, 0]}, 180, 20),
    ({"com": [0.01, -0.01]}, 115, -20),
    ({"feet": TRIPOD}, 180, 0),
    ({"feet": TRIPOD}, 100, 0),
]
GRIPS = [0.1, 0.3, 0.8]


def show(label, predicted, tips):
    low, high = 0.8 * predicted, 1.2 * predicted
    while high - low > 2e-5:
        middle = (low + high) / 2
        low, high = (low, middle) if tips(middle) else (middle, high)
    print(f"{predicted * 1000:6.1f} mm, MuJoCo {high * 1000:6.1f} mm: {label}")


def rod_tips(part, grip, height):
    return tilt_under_pusher(part, 0.28, grip, height, 0.005, 0.01) * height / 0.01 > 0.5


if __name__ == "__main__":
    for keys, direction, pitch in PUSHES:
        way, slope = np.radians([direction, pitch])
        answer = ungrasp.check(scene(0.28, **keys), direction=way, pitch=slope)
        tips = partial(tips_under_force, answer.part, 0.28, way, behind=answer.behind, pitch=slope)
        show(f"towards {direction}°, pitch {pitch}° {keys or ''}", answer.tips_above, tips)
    for grip in GRIPS:
        answer = ungrasp.check(scene(0.28, pusher={"friction": grip}), direction=0)
        show(f"pusher friction {grip}", answer.topple_above, partial(rod_tips, answer.part, grip))
