"""Pushes with their whole course: trajectories, contact modes, forces and status."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels import layout
from ungrasp.mechanics.forces import push_force
from ungrasp.pushing.batch import Rows
from ungrasp.pushing.prediction import push_rows
from ungrasp.pushing.preparation import TOLERANCE, LimitSurface, engines
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

_SAMPLES = 101
_USUAL_STATES, _MOST_STATES = 2_000_000, 30_000_000
"""Samples times rows times objects: by default, and on request. Each takes about 200 bytes."""


class Mode(IntEnum):
    """How the pusher meets a part at one instant."""

    APART = layout.APART
    STICKING = layout.STICKING
    SLIDING = layout.SLIDING
    WEDGED = layout.WEDGED
    """In a notch, on two faces at once."""


class Status(IntFlag):
    """What happened to a part in one push. Zero means that the pusher missed it."""

    TOUCHED = layout.TOUCHED
    OVERLAPPED = layout.OVERLAPPED
    """The path began inside the part, which was first moved out by the shortest way."""
    OFF_TABLE = 4
    """Its centre of mass was beyond the table's bounds at some sample, so it would have fallen."""


@dataclass(frozen=True, eq=False)
class Simulation:
    """The course of a batch of pushes, at S samples along each path.

    With M > 1 objects, all but `pusher` have an axis of M, after that of the samples.

    Attributes:
        poses: (..., 3) the end poses, exactly as `predict` gives them.
        status: (...) `Status` bits.
        pusher: (..., S, 2) its centre. The samples include every point of the path.
        trajectory: (..., S, 3) the poses. The first is after any overlap was resolved.
        modes: (..., S) the `Mode` on reaching each sample.
        forces: (..., S, 2) on the part, in newtons, in the table's frame.
        moments: (..., S) of the pusher's force about the centre of friction, in N m.
    """

    poses: Array
    status: NDArray[np.uint8]
    pusher: Array
    trajectory: Array
    modes: NDArray[np.uint8]
    forces: Array
    moments: Array


def simulate(
    scene: Scene,
    poses: ArrayLike,
    paths: ArrayLike,
    *,
    samples: int | None = None,
    height: float | None = None,
    limit_surface: LimitSurface = "ellipsoid",
    tolerance: float = TOLERANCE,
    workers: int | None = None,
) -> Simulation:
    """Like `predict`, with the whole course of each push.

    Args:
        samples: How many along each path, or the path's own points if there are more of those.
            By default 101, and fewer in a batch of over 20,000.
    """
    ready = engines(scene, height, tolerance, limit_surface)
    rows = Rows.of(poses, paths, len(ready))
    ends, status = push_rows(scene, ready, rows, workers)
    starts, lines, shape = rows.filled()
    count, objects = len(ends), len(ready)
    pusher = _subdivide(lines, _sample_count(samples, count * objects, lines.shape[1]))
    starts, flags = starts.reshape(count, objects, 3), status.reshape(count, objects)

    # The kernel resolves an overlap on the first segment, so give it one of no length.
    doubled = np.concatenate([pusher[:, :1], pusher], axis=1)
    courses = []
    for index, (part, engine) in enumerate(zip(scene.objects, ready, strict=True)):
        trace = np.empty((*doubled.shape[:2], 7))
        engine.run(starts[:, index].copy(), doubled, trace=trace, workers=workers)
        trace[:, 1, 3:] = 0.0  # nothing moves until the pusher does
        trace[:, -1, :3] = ends.reshape(starts.shape)[:, index]
        flags[_leaves_table(scene, part, trace[:, 1:, :3]), index] |= np.uint8(Status.OFF_TABLE)
        load = push_force(part.mass, scene.table_friction(part).middle)
        trace[..., 3:6] = load * engine.wrench(trace[..., 3:6], trace[..., 2])
        courses.append(trace[:, 1:])
    course = courses[0] if objects == 1 else np.stack(courses, axis=2)
    course = course.reshape(shape + course.shape[1:])
    return Simulation(
        poses=ends.reshape(shape + ends.shape[1:]),
        status=status.reshape(shape + status.shape[1:]),
        pusher=pusher.reshape(shape + pusher.shape[1:]),
        trajectory=course[..., :3],
        modes=course[..., 6].astype(np.uint8),
        forces=course[..., 3:5],
        moments=course[..., 5],
    )


def _sample_count(samples: int | None, courses: int, points: int) -> int:
    if samples is None:
        return max(points, min(_SAMPLES, _USUAL_STATES // max(courses, 1)))
    most = max(_MOST_STATES // max(courses, 1), points)
    if not isinstance(samples, int | np.integer) or not 2 <= samples <= most:
        raise BadValue("samples", samples, f"must be a whole number from 2 to {most:,} here")
    return max(int(samples), points)


def _subdivide(paths: Array, samples: int) -> Array:
    """Paths (N, K, 2) as (N, samples, 2), the new points going to each segment by its length."""
    count, points, _ = paths.shape
    lengths = np.linalg.norm(np.diff(paths, axis=1), axis=2) + 1e-30
    travelled = np.cumsum(lengths, axis=1)
    extra = np.rint(travelled / travelled[:, -1:] * (samples - points)).astype(int)
    parts = 1 + np.diff(extra, axis=1, prepend=0).ravel()
    segment = np.repeat(np.arange(len(parts)), parts)
    share = (np.arange(len(segment)) - (np.cumsum(parts) - parts)[segment]) / parts[segment]
    start, end = paths[:, :-1].reshape(-1, 2)[segment], paths[:, 1:].reshape(-1, 2)[segment]
    inner = (start + share[:, None] * (end - start)).reshape(count, samples - 1, 2)
    return np.concatenate([inner, paths[:, -1:]], axis=1)


def _leaves_table(scene: Scene, part: Object, trajectory: Array) -> NDArray[np.bool_]:
    if not scene.table.bounds:
        return np.zeros(len(trajectory), dtype=bool)
    centres = to_table(trajectory, part.centre_of_mass[:2])
    outside = (centres < scene.table.bounds[:2]) | (centres > scene.table.bounds[2:])
    return np.asarray(outside.any(axis=(1, 2)))
