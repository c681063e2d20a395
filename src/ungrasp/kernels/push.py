"""The push kernel: one part, one round pusher, many rows.

Rows take turns in a block of lanes. All lanes step together, in vector loops; then the few
that met an event are seen to one by one, and a lane whose row has ended takes the next row.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types

from ungrasp.kernels import compiling, layout
from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.events import FACE, FREE, JOINT, at_joint, fly, lift_off, refine, run_off
from ungrasp.kernels.face import press
from ungrasp.kernels.layout import LANES, WIDTH, Batch, Records, Track
from ungrasp.kernels.masks import pop
from ungrasp.kernels.rows import load, next_segment, pose_at_point, trace_motion
from ungrasp.kernels.stepper import ATTENTION, NOTHING, VACANT, step


@inlined
def _settle(
    lanes: Records, i: int, place: int, track: Track, batch: Batch, tolerance: float
) -> bool:
    """Carry lane `i` on until it presses on a face (true) or its row has ended (false)."""
    while True:
        lanes.budget[i] -= 1
        if lanes.budget[i] < 0:
            lanes.status[i] |= layout.UNRESOLVED
            lanes.left[i], place = 0.0, FREE
        if lanes.left[i] <= 0.0:
            row, point = lanes.row[i], lanes.point[i]
            last = point + 1 == batch.paths.shape[1]
            if last or len(batch.trace) > 0:
                x, y, theta = pose_at_point(lanes, i, track, batch)
                if len(batch.trace) > 0:
                    batch.trace[row, point, 0], batch.trace[row, point, 1] = x, y
                    batch.trace[row, point, 2] = theta
                    trace_motion(lanes, i, place, track, batch)
                if last:
                    batch.ends[row, 0], batch.ends[row, 1], batch.ends[row, 2] = x, y, theta
                    batch.status[row] = lanes.status[i]
                    return False
            next_segment(lanes, i, batch)
            if place != FREE and lanes.left[i] <= 0.0:
                continue
        if place == FREE:
            place = fly(lanes, i, track)
        elif place == JOINT:
            place = at_joint(lanes, i, track, tolerance)
        else:
            if lanes.band[i] > 0.0:
                refine(lanes, i, track)
            if press(lanes, i) >= layout.LEAVING:
                lanes.status[i] |= layout.TOUCHED
                return True
            place = lift_off(lanes, i, track.pieces, tolerance)


@inlined
def _run(lanes: Records, words: Any, track: Track, batch: Batch, tolerance: float) -> int:
    """Push every row. `words` is the lanes' memory, as integers. Returns all status bits seen."""
    rows = len(batch.ends)
    count, waiting, seen = min(rows, WIDTH), 0, 0
    for i in range(count):
        lanes.event[i] = VACANT
    while count > 0:
        due = 0
        for i in range(count):
            due |= (lanes.event[i] != NOTHING) << i
        while due:
            i, rest = pop(due)
            event = lanes.event[i]
            if event == ATTENTION:
                place = FACE
            elif event != VACANT:
                place = run_off(lanes, i, track, event > 0.0)
            elif waiting < rows:
                if not load(lanes, i, waiting, track, batch):
                    return layout.INVALID
                waiting, place = waiting + 1, FREE
            else:  # no row is left, so the last lane closes the gap, and is still due if it was
                count -= 1
                for word in range(0, len(words), WIDTH):
                    words[word + i] = words[word + count]
                due = (rest | (rest >> count & 1) << i) & ~(1 << count)
                continue
            if _settle(lanes, i, place, track, batch, tolerance):
                due = rest
            else:
                lanes.event[i], seen = VACANT, seen | lanes.status[i]
        step(lanes, count, track.radius, tolerance)
    return seen


def _build(digest: int) -> Callable[..., int]:
    def push(
        pieces: Records,
        nodes: Records,
        radius: float,
        origin_x: float,
        origin_y: float,
        tolerance: float,
        poses: Any,
        paths: Any,
        models: Any,
        ends: Any,
        status: Any,
        trace: Any,
    ) -> int:
        if digest < 0:  # see `compiling.sources_digest`
            return 0
        block = np.empty(1, LANES)
        track = Track(pieces, nodes, radius, origin_x, origin_y)
        batch = Batch(poses, paths, models, ends, status, trace)
        return _run(block[0], block.view(np.int64), track, batch, tolerance)

    def read(kind: Any, dimensions: int) -> Any:
        return types.Array(kind, dimensions, "C", readonly=True)

    real = types.float64
    signature = types.int64(
        *(read(numba.from_dtype(record), 1) for record in (layout.PIECE, layout.NODE)),
        *[real] * 4,
        *(read(real, dimensions) for dimensions in (2, 3, 2)),
        *(real[:, ::1], types.uint8[::1], real[:, :, ::1]),
    )
    return compiling.compile_entry(push, signature, "the push predictor")


push = _build(compiling.sources_digest())
"""`push(*track, tolerance, *batch)` fills the batch's outputs, and returns all status bits seen.

`tolerance` is the error allowed in one step, in metres.
"""
