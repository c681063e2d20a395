"""Recorded pushes: where each began, the pusher's path, and where the object was seen to end."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices, finite, floats, frozen, require
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.outcome import Step
from ungrasp.world.scene import Cell, require_cell

_BATCH_POINTS = 100_000
_FARTHEST = (limits.COORDINATE, limits.COORDINATE, limits.ANGLE)


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """N pushes, as read-only arrays. `ungrasp.load_log` reads one, and `Log.of` builds one.

    Attributes:
        poses: (N, 3) of the object, before each push.
        points: (P, 2) the points of every path, one path after another. See `paths`.
        counts: (N,) how many points each path has.
        ends: (N, 3) measured after each push. Here and below, NaN is "not logged".
        objects: (N,) the names of the objects pushed, or "".
        heights: (N,) of the contact.
        speeds: (N,) of the pusher.
        forces: (N, 2) in the table's frame.
        lines: (N,) each row's line in its file, from 1.
        name: What messages call the log.
        frame: The frame that a recording named; "" stands for the table's.
    """

    poses: Array
    points: Array
    counts: Indices
    ends: Array
    objects: NDArray[np.object_]
    heights: Array
    speeds: Array
    forces: Array
    lines: Indices
    name: str = "log"
    frame: str = ""

    def __post_init__(self) -> None:
        count = np.size(self.counts)
        shapes = {"poses": (count, 3), "ends": (count, 3), "forces": (count, 2)}
        shapes["points"] = (int(np.sum(self.counts)), 2)
        for key, value in self._arrays().items():
            if np.shape(value) != (shape := shapes.get(key, (count,))):
                raise InvalidInput(f"{key} has shape {np.shape(value)}: it must be {shape}")
            object.__setattr__(self, key, frozen(value))
        finite("poses", self.poses)
        finite("points", self.points)
        require(
            "counts", self.counts.astype(float), self.counts >= 2, "a path needs two points or more"
        )
        whole = (np.abs(self.ends) <= _FARTHEST) | np.isnan(self.ends).all(axis=1, keepdims=True)
        allowed = f"must be finite and within {limits.COORDINATE:g} m, or NaN for the whole pose"
        require("ends", self.ends, whole, allowed)

    @classmethod
    def of(
        cls,
        poses: ArrayLike,
        paths: Sequence[ArrayLike] | Array,
        ends: ArrayLike | None = None,
        *,
        objects: Sequence[str] | None = None,
        heights: ArrayLike | None = None,
        speeds: ArrayLike | None = None,
        forces: ArrayLike | None = None,
    ) -> "Log":
        """A log of poses (N, 3) and N paths (K, 2), which may differ in length."""
        each = [floats("paths", path, (2,)) for path in paths] if np.iterable(paths) else []
        if not each or any(path.ndim != 2 for path in each):
            raise InvalidInput("paths must be one or more lists of [x, y] points")

        def logged(name: str, value: ArrayLike | None, *tail: int) -> Array:
            return np.full((len(each), *tail), np.nan) if value is None else floats(name, value)

        return cls(
            poses=floats("poses", poses),
            points=np.concatenate(each),
            counts=np.array([len(path) for path in each]),
            ends=logged("ends", ends, 3),
            objects=np.array([""] * len(each) if objects is None else objects, dtype=object),
            heights=logged("heights", heights),
            speeds=logged("speeds", speeds),
            forces=logged("forces", forces, 2),
            lines=np.arange(1, len(each) + 1),
        )

    @classmethod
    def of_steps(cls, steps: Sequence[Step]) -> "Log":
        """The log of an `Outcome`'s history."""
        steps = _each("steps", steps, Step, "steps, as in outcome.history")
        unseen = np.full(3, np.nan)
        return cls.of(
            [step.before for step in steps],
            [step.stroke.path for step in steps],
            [unseen if step.after is None else step.after for step in steps],
            objects=[step.object for step in steps],
            heights=[step.stroke.height for step in steps],
            speeds=[step.stroke.speed for step in steps],
        )

    @classmethod
    def join(cls, logs: Sequence["Log"]) -> "Log":
        """The rows of several logs, in order. Each keeps its line in its own file."""
        logs = _each("logs", logs, Log, "logs, such as ungrasp.load_log(path) gives")
        arrays = [log._arrays() for log in logs]
        name = logs[0].name + (f" and {len(logs) - 1} more" if len(logs) > 1 else "")
        if len(frames := {log.frame or "table" for log in logs}) > 1:
            listed = " and ".join(map(repr, sorted(frames)))
            raise InvalidInput(f"{name}: the logs are in {listed}. Join each `.on_table(scene)`")
        joined = {key: np.concatenate([a[key] for a in arrays]) for key in arrays[0]}
        return cls(**joined, name=name, frame=max(log.frame for log in logs))

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<Log {self.name!r}: {len(self):,} pushes, {self.measured.sum():,} measured>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Log, (*self._arrays().values(), self.name, self.frame)

    @cached_property
    def measured(self) -> NDArray[np.bool_]:
        """(N,) whether the row has an end pose."""
        return frozen(~np.isnan(self.ends[:, 0]))

    @cached_property
    def paths(self) -> Array:
        """(N, K, 2), as `predict` takes them: a shorter path repeats its last point."""
        padded = len(self) * int(self.counts.max(initial=2))
        if padded > max(limits.PADDED_POINTS, len(self.points)):
            raise InvalidInput(
                f"{self.name}: padded to the longest, the paths would hold {padded:,} points,"
                f" past {limits.PADDED_POINTS:,}. Take them from `batches()` instead"
            )
        return frozen(self._padded(np.arange(len(self))))

    @property
    def tips(self) -> Array:
        """(N, 2, 2) the first and the last point of each path."""
        lasts = self._firsts + self.counts - 1
        return np.stack([self.points[self._firsts], self.points[lasts]], axis=1)

    def batches(self) -> Iterator[tuple[Indices, Array]]:
        """Rows (n,) and their paths (n, K, 2), grouped so that padding never doubles a path."""
        sizes = np.ceil(np.log2(self.counts)).astype(int)
        for size in np.flatnonzero(np.bincount(sizes)):
            rows, step = np.flatnonzero(sizes == size), max(1, _BATCH_POINTS >> int(size))
            for start in range(0, len(rows), step):
                yield rows[start : start + step], self._padded(rows[start : start + step])

    def replace(self, **changes: Any) -> "Log":
        """A copy with some attributes changed, checked afresh."""
        return dataclasses.replace(self, **changes)

    def select(self, rows: ArrayLike | slice) -> "Log":
        """The log of some rows, given as a mask, indices or a slice."""
        try:
            kept = np.atleast_1d(np.arange(len(self))[rows])  # type: ignore[index]
            (_,) = kept.shape
        except (IndexError, TypeError, ValueError):
            allowed = f"must be a mask, indices or a slice, of {len(self):,} rows"
            raise BadValue("rows", rows, allowed) from None
        arrays = {key: value[kept] for key, value in self._arrays().items() if key != "points"}
        counts = arrays["counts"]
        shifts = np.repeat(self._firsts[kept] - (np.cumsum(counts) - counts), counts)
        return self.replace(**arrays, points=self.points[shifts + np.arange(len(shifts))])

    def on_table(self, scene: Cell) -> "Log":
        """The same pushes in the table's frame. Refuses a `frame` that the scene does not know."""
        require_cell(scene)
        with keyed(f"{self.name}: the frame", self.frame):
            if (transform := scene.transform(self.frame or None)) is None:
                return self.replace(frame="") if self.frame else self
            poses, ends = transform.poses_to_table([self.poses, self.ends])
        if transform.matrix[2, 2] < 0:
            raise InvalidInput(f"{self.name}: the object is upside down on the scene's table")
        turns = self.ends[:, 2] - self.poses[:, 2]  # which may be more than half a turn
        ends[:, 2] += 2 * np.pi * np.round((poses[:, 2] + turns - ends[:, 2]) / (2 * np.pi))
        points = transform.poses_to_table(np.pad(self.points, ((0, 0), (0, 1))))[:, :2]
        forces = self.forces @ transform.matrix[:2, :2].T
        return self.replace(poses=poses, ends=ends, points=points, forces=forces, frame="")

    @cached_property
    def _firsts(self) -> Indices:
        return np.cumsum(self.counts) - self.counts

    def _padded(self, rows: Indices) -> Array:
        counts = self.counts[rows, None]
        steps = np.minimum(np.arange(counts.max(initial=2)), counts - 1)
        return np.take(self.points, self._firsts[rows, None] + steps, axis=0)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        keys = (each.name for each in dataclasses.fields(self))
        return {key: getattr(self, key) for key in keys if key not in ("name", "frame")}


def _each(name: str, values: Any, kind: type, what: str) -> list[Any]:
    listed = list(values) if isinstance(values, Iterable) else []
    if not listed or not all(isinstance(each, kind) for each in listed):
        raise BadValue(name, None, f"must be a list of one or more {what}")
    return listed


def require_log(log: object) -> None:
    if not isinstance(log, Log):
        raise BadValue("log", log, "must be a Log, such as ungrasp.load_log(path) gives")
