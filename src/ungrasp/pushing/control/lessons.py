"""Putting a stroke in the form that footings are weighed by: a few touches, and their errors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ungrasp.kernels.footing.layout import TOUCH
from ungrasp.kernels.layout import Records
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.planning.footing import Rim
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate

_ROUGHNESS = 0.015
"""The error in a turn that the right footing leaves, as a share of the motion."""
_REHEARSALS = 16


class Lesson(NamedTuple):
    """One stroke: its touches, and the errors in its slide and its turn."""

    touches: Records
    errors: tuple[float, float]


def lesson_of(
    part: Object, rim: Rim, path: Array, course: Array, end: Array, noise: float
) -> Lesson | None:
    """None if the part moved too little to show anything.

    Args:
        course: (K, 3) The poses that were expected along the path (K, 2). The part is taken to have
            strayed evenly from them, to the `end` that was seen.
        noise: Metres that the looks' errors may add to its motion.
    """
    arm = part.shape.equal_area_radius
    steps = np.linalg.norm(np.diff(course, axis=0) * (1, 1, arm), axis=1)
    if (moved := steps.sum()) < 2 * noise + 1e-6:
        return None
    shares = np.append(0.0, np.cumsum(steps)) / moved
    course = course + shares[:, None] * (equivalent(part, end, course[-1]) - course[-1])
    legs, count = rim.retrace(path, course), 1 + (moved > 0.3 * arm) + (moved > arm)
    places = np.minimum((0.5 * count * (shares[1:] + shares[:-1])).astype(int), count - 1)
    groups = (places == np.arange(count)[:, None]) & (legs["way"] > 1e-5)
    if not (groups := groups[groups.any(axis=1)]).size:
        return None
    touches, weights = np.zeros(len(groups), TOUCH), groups * legs["way"]
    table, rows = (each.view(float).reshape(len(each), -1) for each in (touches, legs))
    table[:, :5] = weights @ rows[:, :5] / weights.sum(axis=1, keepdims=True)  # where, and how
    table[:, 5:8] = groups @ rows[:, 5:8]  # how far
    table[:, 2:4] /= np.hypot(table[:, 2], table[:, 3])[:, None]
    floor, rough = 0.35 * noise + 1e-4, _ROUGHNESS * moved
    turn = np.inf if part.is_round else np.hypot(floor, rough) / arm
    return Lesson(touches, (np.hypot(1.6 * floor, 2 * rough), turn))


def rehearsals(part: Object, rim: Rim, engine: Engine, model: Array) -> Iterator[Lesson]:
    """What pushes all round a part would show, if it moved as an engine has it for a model (4,)."""
    arm, turns = part.shape.equal_area_radius, np.arange(_REHEARSALS, dtype=np.float64)
    tips, normals = rim.around((turns * 0.618) % 1)
    ways = rotate(normals, 0.25 * np.cos(2.4 * turns))
    paths = tips[:, None] + ways[:, None] * np.array([-0.002, 0, 0.14 * arm, 0.28 * arm])[:, None]
    trace = np.empty((*paths.shape[:2], 7))
    engine.run(np.zeros((1, 3)), paths - engine.offset, models=model[None].copy(), trace=trace)
    for path, course in zip(paths, trace[..., :3], strict=True):
        if lesson := lesson_of(part, rim, path, course, course[-1], 0.03 * arm):
            yield lesson
