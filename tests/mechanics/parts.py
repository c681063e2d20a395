"""Scenes that the tests of mechanics share."""

import numpy as np

import ungrasp

T = np.array([[-60, 0], [60, 0], [60, 30], [15, 30], [15, 120], [-15, 120], [-15, 30], [-60, 30]])
T = T / 1000
U = np.array([[-50, 0], [50, 0], [50, 100], [40, 100], [40, 10], [-40, 10], [-40, 100], [-50, 100]])
U = U / 1000
TRIPOD = [[0.04, 0.0], [-0.02, 0.035], [-0.02, -0.035]]


def part(**keys):
    """An 80 mm square, 300 mm high, unless the keys say otherwise."""
    shape = {} if keys.keys() & set(ungrasp.Object.KINDS) else {"box": [0.08, 0.08]}
    return ungrasp.Object(**({"name": "part", "height": 0.3, "mass": 1.0} | shape | keys))


def scene(friction=(0.2, 0.4), pusher=None, task=None, **keys):
    table = {"surface" if isinstance(friction, str) else "friction": friction}
    return ungrasp.Scene(table=table, pusher=pusher or {}, task=task or {}, objects=[part(**keys)])
