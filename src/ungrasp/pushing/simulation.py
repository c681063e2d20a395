"""Pushes with their whole course: trajectories, contact modes, forces and status."""

from dataclasses import dataclass, field
from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels import layout
from ungrasp.kernels.crowd import layout as crowding
from ungrasp.mechanics.forces import push_force
from ungrasp.pushing.crowd import Swept
from ungrasp.pushing.handling import Handling
from ungrasp.pushing.interference import interfered
from ungrasp.pushing.prediction import Job, prepare
from ungrasp.pushing.preparation import TOLERANCE, LimitSurface
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import BadValue
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import facing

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
    """What happened to a part in one push. Zero means that nothing did."""

    TOUCHED = layout.TOUCHED
    """By the tool, or by another object."""
    OVERLAPPED = layout.OVERLAPPED
    """The path began inside the part, which was first moved out."""
    OFF_TABLE = 4
    """Its centre of mass was beyond the table's bounds at some sample, so it would have fallen."""
    JAMMED = crowding.JAMMED
    """The push ended early, with this part in a jam between the tool and an obstacle."""
    BLOCKED = crowding.BLOCKED
    """The push ended early, with the tool against an obstacle. Every part of the row has this."""
    CROWDED = crowding.CROWDED
    """It pressed on an obstacle or on another object."""


_OFF_TABLE = np.uint8(Status.OFF_TABLE)


@dataclass(frozen=True, eq=False)
class Simulation:
    """The course of a batch of pushes, at S samples along each path.

    With M > 1 objects, all but `pusher` and `angles` have an axis of M, after that of the samples.

    Attributes:
        poses: (..., 3) the end poses, exactly as `predict` gives them.
        status: (...) `Status` bits.
        pusher: (..., S, 2) its centre. The samples include every point of the path. If the push
            ended early, the rest of them are where it did.
        angles: (..., S) of the tool; None for a round one that pushes from the side.
        trajectory: (..., S, 3) the poses. The first is after any overlap was resolved.
        modes: (..., S) the `Mode` on reaching each sample.
        forces: (..., S, 2) of the tool on the part, in newtons, in the table's frame. A jam
            takes any force, and shows the pusher's `max_force`.
        moments: (..., S) of the pusher's force about the centre of friction, in N m.
    """

    poses: Array
    status: NDArray[np.uint8]
    pusher: Array
    angles: Array | None
    trajectory: Array
    modes: NDArray[np.uint8]
    forces: Array
    moments: Array

    @property
    def pusher_force(self) -> Array:
        """(..., S, 2) all that the tool applies."""
        return self.forces.sum(axis=-2) if self.forces.ndim > self.pusher.ndim else self.forces

    @property
    def stopped(self) -> NDArray[np.bool_]:
        """(...) whether each push ended early, at a jam or an obstacle."""
        flags = self.status & (Status.JAMMED | Status.BLOCKED) > 0
        return np.asarray(flags.any(axis=-1) if self.forces.ndim > self.pusher.ndim else flags)


def simulate(
    scene: Scene,
    poses: ArrayLike,
    paths: ArrayLike,
    *,
    samples: int | None = None,
    angles: ArrayLike | None = None,
    press: ArrayLike | None = None,
    suction: ArrayLike | None = None,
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
    job = prepare(scene, poses, paths, angles, press, suction, height, limit_surface, tolerance)
    return follow(job, samples, workers)


def follow(job: Job, samples: int | None, workers: int | None) -> Simulation:
    """Simulate pushes that have been checked."""
    scene, (starts, lines, shape), objects = job.scene, job.rows.filled(), len(job.ready)
    starts = starts.reshape(len(lines), objects, 3)
    samples = _sample_count(samples, len(lines) * objects, lines.shape[1])
    crowded = _Crowded(job, starts, lines, samples, workers)
    ends, status = job.push(workers, crowded.sweep)
    flags, turns = status.reshape(starts.shape[:2]), None
    if job.handling:
        course, pusher, turns = crowded.course, crowded.tool[..., :2], crowded.tool[..., 2]
    elif not (met := interfered(flags)).any():
        pusher = _subdivide(lines, samples)
        course = _apart(job, starts, pusher, flags, workers)
    else:
        course, pusher = np.empty((len(lines), samples, objects, 7)), _subdivide(lines, samples)
        course[~met] = _apart(job, starts[~met], pusher[~met], flags[~met], workers)
        kept = met[crowded.rows]
        course[met], pusher[met] = crowded.course[kept], crowded.tool[kept, :, :2]
    course[:, -1, :, :3] = ends.reshape(starts.shape)
    for index, part in enumerate(scene.objects if scene.table.bounds else ()):
        flags[leaves_table(scene, part, course[:, :, index, :3]), index] |= _OFF_TABLE
    course = course.reshape((*shape, samples, *ends.shape[1:-1], 7))
    return Simulation(
        poses=ends.reshape(shape + ends.shape[1:]),
        status=status.reshape(shape + status.shape[1:]),
        pusher=pusher.reshape(shape + pusher.shape[1:]),
        angles=None if turns is None else turns.reshape((*shape, samples)),
        trajectory=course[..., :3],
        modes=course[..., 6].astype(np.uint8),
        forces=course[..., 3:5],
        moments=course[..., 5],
    )


def _apart(
    job: Job, starts: Array, pusher: Array, flags: NDArray[np.uint8], workers: int | None
) -> Array:
    """The course (N, S, M, 7) of objects that meet nothing but the tip."""
    # The kernel resolves an overlap on the first segment, so give it one of no length.
    doubled = np.concatenate([pusher[:, :1], pusher], axis=1)
    courses = []
    for index, (part, engine) in enumerate(zip(job.scene.objects, job.ready, strict=True)):
        trace = np.zeros((*doubled.shape[:2], 7))
        if flags[:, index].any():
            load = float(push_force(part.mass, job.scene.table_friction(part).middle))
            engine.run(starts[:, index].copy(), doubled, trace=trace, load=load, workers=workers)
            trace[:, 1, 3:] = 0.0  # nothing moves until the pusher does
        else:
            trace[..., :3] = starts[:, None, index]
        courses.append(trace[:, 1:])
    return courses[0][:, :, None] if len(courses) == 1 else np.stack(courses, axis=2)


@dataclass
class _Crowded:
    """Runs a job's rows under many contacts, and keeps their course.

    Attributes:
        rows: (R,) those that were run.
        course: (R, S, M, 7).
        tool: (R, S, 3) its centre and its angle.
    """

    job: Job
    starts: Array
    lines: Array
    samples: int
    workers: int | None
    rows: Indices = field(init=False)
    course: Array = field(init=False)
    tool: Array = field(init=False)

    def sweep(self, rows: Indices) -> Swept:
        crowd, lines, points = self.job.crowd, self.lines[rows], self.lines.shape[1]
        handling = self.job.handling or Handling(facing(lines), np.zeros(1), np.zeros(1))
        tool = np.concatenate([lines, handling.angles[..., None]], axis=2)
        places = np.broadcast_to(np.arange(points)[:, None], (*lines.shape[:2], 1))
        scale = (1, 1, crowd.world.shapes["extent"][crowd.world.things["outline"][-1]], 0)
        marks = _subdivide(np.concatenate([tool, places], axis=2), self.samples, scale)[..., 3]
        held = handling._asdict()
        swept = crowd.run(self.starts[rows], lines, **held, marks=marks, workers=self.workers)
        marks = np.minimum(marks, swept.reached[:, None])
        before, each = marks.astype(int), np.arange(len(lines))[:, None]
        first, second = tool[each, before], tool[each, np.minimum(before + 1, points - 1)]
        self.rows, self.course = rows, swept.trace
        self.tool = first + (marks - before)[..., None] * (second - first)
        return swept


def _sample_count(samples: int | None, courses: int, points: int) -> int:
    if samples is None:
        return max(points, min(_SAMPLES, _USUAL_STATES // max(courses, 1)))
    most = max(_MOST_STATES // max(courses, 1), points)
    if not isinstance(samples, int | np.integer) or not 2 <= samples <= most:
        raise BadValue("samples", samples, f"must be a whole number from 2 to {most:,} here")
    return max(int(samples), points)


def _subdivide(paths: Array, samples: int, scale: ArrayLike = 1.0) -> Array:
    """Paths (N, K, D) as (N, samples, D), the new points going to each segment by its length."""
    count, points, size = paths.shape
    lengths = np.linalg.norm(np.multiply(np.diff(paths, axis=1), scale), axis=2) + 1e-30
    travelled = np.cumsum(lengths, axis=1)
    extra = np.rint(travelled / travelled[:, -1:] * (samples - points)).astype(int)
    parts = 1 + np.diff(extra, axis=1, prepend=0, append=extra[:, -1:]).ravel()
    steps = np.arange(count * samples, dtype=float)
    steps -= np.repeat(np.cumsum(parts, dtype=float) - parts, parts)
    fine = np.empty((count, samples, size))
    for axis, corners in enumerate(np.moveaxis(paths, 2, 0)):
        way = np.repeat(np.diff(corners, axis=1, append=corners[:, -1:]).ravel() / parts, parts)
        way *= steps
        np.add(np.repeat(corners.ravel(), parts), way, out=fine.reshape(-1, size)[:, axis])
    return fine


def leaves_table(scene: Scene, part: Object, trajectory: Array) -> NDArray[np.bool_]:
    """Whether the centre of mass is ever beyond the bounds, in each trajectory (N, S, 3)."""
    if not scene.table.bounds:
        return np.zeros(len(trajectory), dtype=bool)
    low, high = scene.table.bounds[:2], scene.table.bounds[2:]
    centres = to_table(trajectory, part.centre_of_mass[:2])
    outside = (centres < low) | (centres > high)
    return np.asarray(outside.any(axis=(1, 2)))
