"""What there is to play with: some parts of our own, and those of the user's scene.

The page names a part by its place here, or by an outline. It can name no file.
"""

import threading
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainValidator

from ungrasp.views.sketches.plain import Sketch, rings_of, sketch_part
from ungrasp.world.cell import Pusher
from ungrasp.world.errors import InvalidInput
from ungrasp.world.objects import Object, Obstacle
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene
from ungrasp.world.values import Number, point, rows

_outline = rows("[x, y] points", point, 3, 200)


def _kind(value: Any) -> int | tuple[Any, ...]:
    return value if isinstance(value, int) else _outline(value)


Kind = Annotated[int | tuple[Any, ...], PlainValidator(_kind)]
"""A place on the shelf, or an outline."""
Angle = Annotated[float, PlainValidator(Number("rad", -1e3, 1e3))]


def _outline_mm(*numbers: float) -> dict[str, Any]:
    return {"outline": np.reshape(numbers, (-1, 2)) / 1000}


_LOW = {
    "box": {"box": (0.12, 0.08)},
    "tee": _outline_mm(-60, 40, 60, 40, 60, 10, 15, 10, 15, -80, -15, -80, -15, 10, -60, 10),
    "ell": _outline_mm(-45, -45, 65, -45, 65, -5, -5, -5, -5, 65, -45, 65),
    "triangle": _outline_mm(-65, -35, 65, -35, 0, 70),
    "disc": {"disc": 0.05},
    "ellipse": {"outline": (heading(np.arange(96) * np.pi / 48) * (0.07, 0.045)).round(6)},
}
_TALL: dict[str, dict[str, Any]] = {
    "carton": {"box": (0.06, 0.09), "height": 0.24, "mass": 0.5},
    "can": {"disc": 0.033, "height": 0.17, "mass": 0.5},
    "crate": {"box": (0.16, 0.12), "height": 0.14, "mass": 1.5},
}
_WALLS = (0.02, 0.2), (0.08, 0.08)


class Shelf:
    """The user's parts and obstacles come first.

    Attributes:
        cell: The table, the pusher and the rest, as keys for a `Scene`.
        pusher: A round tip, as large as the user's.
        closed: Set once the page has gone.
    """

    def __init__(self, scene: Scene | None) -> None:
        self.scene, self.closed = scene, threading.Event()
        own = scene.pusher if scene else Pusher()
        self.pusher = Pusher(radius=own.radius, min_height=own.min_height)
        self.parts = [
            *(scene.objects if scene else ()),
            *(Object(name=name, height=0.03, mass=0.4, **keys) for name, keys in _LOW.items()),
            *(Object(name=name, **keys) for name, keys in _TALL.items()),
        ]
        self.obstacles = [
            *(scene.obstacles if scene else ()),
            *(Obstacle(box=size, height=0.06) for size in _WALLS),
        ]
        self.cell: dict[str, Any] = {
            "table": {"friction": (0.2, 0.4), "bounds": (-0.4, -0.3, 0.4, 0.3)}
        }

    def part(self, kind: int | tuple[Any, ...]) -> Object:
        if not isinstance(kind, int):
            return Object(name="drawn", outline=kind, height=0.03, mass=0.4)
        return self.parts[_within(kind, len(self.parts))]

    def owns(self, kind: int | tuple[Any, ...]) -> bool:
        """Whether a part is the user's."""
        return isinstance(kind, int) and kind < len(self.parts) - len(_LOW) - len(_TALL)

    def obstacle(self, kind: int) -> Obstacle:
        return self.obstacles[_within(kind, len(self.obstacles))]

    def alone(self, part: Object, friction: Any = None, **changes: Any) -> Scene:
        """The part, with those changes, under a round tip on a table without end."""
        stated = self.scene.table_friction(part) if self.scene else self.cell["table"]["friction"]
        keys: dict[str, Any] = {"table": {"friction": friction or stated}, "pusher": self.pusher}
        if self.scene:
            keys["task"] = {"safety_factor": self.scene.task.safety_factor}
        part = part.replace(pose=None, goal=None, table_friction=None, **changes)
        return Scene(**keys, objects=(part,))

    def own_bounds(self) -> tuple[float, ...]:
        """Those of the user's table; if it has none, room round all that is on it."""
        assert self.scene
        if self.scene.table.bounds:
            return self.scene.table.bounds
        parts = self.scene.objects
        spots = [(pose or (0, 0))[:2] for part in parts for pose in (part.pose, part.goal)]
        room = 0.2 + 2 * max(part.footprint.radius_about((0, 0)) for part in parts)
        return tuple(np.round([*np.min(spots, 0) - room, *np.max(spots, 0) + room], 2).tolist())

    def sketch(self) -> Sketch:
        scene, own = self.scene, len(self.parts) - len(_LOW) - len(_TALL)
        parts = [
            sketch_part(part)
            | {"own": index < own, "tall": index >= own + len(_LOW), "top": part.top}
            | {"com_height": part.centre_of_mass[2], "pose": part.pose, "goal": part.goal}
            | {"friction": scene.table_friction(part) if scene and index < own else (0.3, 0.45)}
            | {"grip": scene.pusher_friction(part).middle if scene and index < own else 0.3}
            for index, part in enumerate(self.parts)
        ]
        obstacles = [
            {"rings": rings_of(each.shape), "centre": each.shape.centroid}
            | {"own": index < len(self.obstacles) - len(_WALLS)}
            for index, each in enumerate(self.obstacles)
        ]
        bounds = {"ours": self.cell["table"]["bounds"], "own": scene and self.own_bounds()}
        names, wanted = [part.name for part in self.parts[:own]], scene and scene.task.target
        target = names.index(wanted) if isinstance(wanted, str) and wanted in names else None
        return {"parts": parts, "obstacles": obstacles, "bounds": bounds, "target": target}


def with_centre(part: Object, centre: ArrayLike) -> Object:
    try:
        return part.replace(com=centre, com_uncertainty=part.com_spread)
    except InvalidInput:
        raise InvalidInput("The centre of mass must be over the base, and under the top.") from None


def _within(kind: int, count: int) -> int:
    if not 0 <= kind < count:
        raise InvalidInput(f"kind must be from 0 to {count - 1}")
    return kind
