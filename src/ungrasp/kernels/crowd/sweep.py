"""The many-contact kernel's entry point."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.crowd.layout import BODY, CONTACT, STATE, WATCH, Batch, Work
from ungrasp.kernels.crowd.rows import push_row
from ungrasp.kernels.crowd.signatures import WORLD, read
from ungrasp.kernels.layout import Records


def _build(digest: int) -> Callable[..., bool]:
    def sweep(
        vertices: Records,
        nodes: Records,
        shapes: Records,
        things: Records,
        tolerance: float,
        usual_force: float,
        allowance: Any,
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
    ) -> bool:
        if digest < 0:  # see `compiling.sources_digest`
            return False
        count, states = len(things), np.empty(1, STATE)
        bodies, lists = np.empty(count, BODY), np.empty((6, count + 1), np.int64)
        room = 32 * count + min(4 * len(vertices), 50_000) + 256
        contacts, watches, state = np.empty(2 * room, CONTACT), np.empty(4 * room, WATCH), states[0]
        state.tolerance, state.objects, state.tool = tolerance, ends.shape[1], count - 1
        state.effort, world = 0, (vertices, nodes, shapes, things)
        work = Work(*world, bodies, contacts, watches, lists, allowance, state)
        batch = Batch(poses, paths, angles, models, efforts, marks, ends, status, stops, trace)
        for row in range(len(ends)):
            push_row(work, batch, row, usual_force)
            if states[0].effort > allowance[0]:
                return False
        return True

    real = types.float64
    signature = types.boolean(
        *WORLD,
        *(real, real, types.int64[::1]),
        *(read(real, dimensions) for dimensions in (3, 3, 2, 3, 2, 2)),
        *(real[:, :, ::1], types.uint8[:, ::1], real[:, ::1], real[:, :, :, ::1]),
    )
    return compiling.compile_entry(sweep, signature, "the many-contact solver")


sweep = _build(compiling.sources_digest("crowd"))
"""`sweep(*world, tolerance, usual_force, allowance, *batch)` fills the batch's outputs.

The inputs must be finite. It gives up, and returns false, once its effort passes `allowance[0]`.
A unit of effort is one contact solved once, which takes some tens of nanoseconds.
"""
