"""One motion of the pusher."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ungrasp.world.arrays import Array, finite, frozen
from ungrasp.world.errors import BadValue, InvalidInput

TURNING = 0.05
"""Metres. A tool turns no faster than takes a point this far out at the stroke's speed."""


def facing(paths: Array) -> Array:
    """A tool's default angles (..., K) on paths (..., K, 2): the way that it first moves."""
    steps = np.diff(paths, axis=-2)
    first = steps.any(axis=-1).argmax(axis=-1)[..., None, None]
    step = np.take_along_axis(steps, first, axis=-2)
    return np.repeat(np.arctan2(step[..., 1], step[..., 0]), paths.shape[-2], axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Stroke:
    """Everything that a robot needs for one push. Heights are those of the tip's centre.

    Attributes:
        path: (K, 2) The polyline for the tip's centre, in the table's frame.
        height: Above the table, along the whole path.
        speed: Along the path, in m/s.
        max_force: Newtons. A robot that feels more should stop, and return `Stopped`.
        lift: If true, first rise to `travel_height`, travel to above `path[0]`, and lower.
            If false, the tip is at `path[0]` and `height` already.
        travel_height: Clears everything in the scene.
        until_force: If true, meeting `max_force` is the stroke's purpose, and not a fault.
        angles: (K,) The way that the tool faces at each point, unwrapped; it turns evenly between
            them. None for a tool whose angle does not matter.
        press: Newtons with which a pad or a cup bears down on the object under `path[0]`, whose
            top is then `height`. Zero for a push from the side.
        suction: Newtons with which a cup pulls on that object, for the length of the stroke.
    """

    path: Array
    height: float
    speed: float
    max_force: float
    lift: bool
    travel_height: float
    until_force: bool = False
    angles: Array | None = None
    press: float = 0.0
    suction: float = 0.0

    def __post_init__(self) -> None:
        path = finite("path", self.path, (2,))
        if path.ndim != 2 or len(path) < 2:
            raise InvalidInput(f"path has shape {path.shape}: it must be (K, 2), with K ≥ 2")
        object.__setattr__(self, "path", frozen(path))
        if self.angles is not None:
            angles = finite("angles", self.angles)
            if angles.shape not in ((), (len(path),)):
                allowed = f"must be one angle, or one for each of the path's {len(path)} points"
                raise BadValue("angles", self.angles, allowed)
            object.__setattr__(self, "angles", frozen(np.broadcast_to(angles, len(path))))
        for name in ("height", "speed", "max_force", "travel_height", "press", "suction"):
            value = finite(name, getattr(self, name))
            if (
                value.ndim
                or value < 0
                or (value == 0 and name not in ("height", "press", "suction"))
            ):
                raise BadValue(name, getattr(self, name), "must be one positive number")
            object.__setattr__(self, name, float(value))

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.path, axis=0), axis=1).sum())

    @property
    def tool_angles(self) -> Array:
        """(K,) `angles`; if there are none, the way that the path first moves."""
        return facing(self.path) if self.angles is None else self.angles

    @property
    def legs(self) -> Array:
        """(K - 1,) Seconds from each point to the next: at `speed`, or slower for a sharp turn."""
        ways = np.linalg.norm(np.diff(self.path, axis=0), axis=1)
        turns = 0.0 if self.angles is None else np.abs(np.diff(self.angles))
        return np.asarray(np.maximum(ways, TURNING * turns) / self.speed)

    def duration(self, lift_time: float, stop_time: float) -> float:
        """Seconds of robot time, with the lift before it and the look after it."""
        moving = self.length / self.speed if self.angles is None else float(self.legs.sum())
        return moving + self.lift * lift_time + stop_time

    def as_dict(self) -> dict[str, Any]:
        angles = None if self.angles is None else self.angles.tolist()
        return vars(self) | {"path": self.path.tolist(), "angles": angles}
