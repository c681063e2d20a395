"""The many-contact kernel's entry point."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.crowd.layout import BODY, CONTACT, STATE, Batch, Work
from ungrasp.kernels.crowd.rows import push_row
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.layout import Records


def _build(digest: int) -> Callable[..., int]:
    def sweep(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        tolerance: float,
        usual_force: float,
        poses: Any,
        paths: Any,
        angles: Any,
        models: Any,
        efforts: Any,
        marks: Any,
        ends: Any,
        status: Any,
        stops: Any,
        trace: Any,
    ) -> int:
        if digest < 0:  # see `compiling.sources_digest`
            return 0
        count, states = len(things), np.empty(1, STATE)
        bodies, lists = np.empty(count, BODY), np.empty((6, count + 1), np.int64)
        contacts = np.empty(2 * (32 * count + min(4 * len(vertices), 50_000) + 256), CONTACT)
        state = states[0]
        state.tolerance, state.objects, state.tool = tolerance, ends.shape[1], count - 1
        state.sweeps = 0
        work = Work(vertices, nodes, shapes, things, bodies, contacts, lists, state)
        batch = Batch(poses, paths, angles, models, efforts, marks, ends, status, stops, trace)
        for row in range(len(ends)):
            push_row(work, batch, row, usual_force)
        return int(states[0].sweeps)

    real = types.float64
    signature = types.int64(
        *WORLD,
        *[real] * 2,
        *(read(real, dimensions) for dimensions in (3, 3, 2, 3, 2, 2)),
        *(real[:, :, ::1], types.uint8[:, ::1], real[:, ::1], real[:, :, :, ::1]),
    )
    return compiling.compile_entry(sweep, signature, "the many-contact solver")


sweep = _build(compiling.sources_digest("crowd"))
"""`sweep(*world, tolerance, usual_force, *batch)` fills the batch's outputs, from finite inputs.

It returns how many sweeps the solver took.
"""
