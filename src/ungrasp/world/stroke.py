"""One motion of the pusher."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ungrasp.world.arrays import Array, finite, frozen
from ungrasp.world.errors import BadValue, InvalidInput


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
    """

    path: Array
    height: float
    speed: float
    max_force: float
    lift: bool
    travel_height: float
    until_force: bool = False

    def __post_init__(self) -> None:
        path = finite("path", self.path, (2,))
        if path.ndim != 2 or len(path) < 2:
            raise InvalidInput(f"path has shape {path.shape}: it must be (K, 2), with K ≥ 2")
        object.__setattr__(self, "path", frozen(path))
        for name in ("height", "speed", "max_force", "travel_height"):
            value = finite(name, getattr(self, name))
            if value.ndim or value < 0 or (value == 0 and name != "height"):
                raise BadValue(name, getattr(self, name), "must be one positive number")
            object.__setattr__(self, name, float(value))

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.path, axis=0), axis=1).sum())

    def duration(self, lift_time: float, stop_time: float) -> float:
        """Seconds of robot time, with the lift before it and the look after it."""
        return self.length / self.speed + self.lift * lift_time + stop_time

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"path": self.path.tolist()}
