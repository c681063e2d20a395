"""A part that lies on another face, as a new upright object; and a robot that sees it so."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pushing.control.readings import in_table_frame, parse
from ungrasp.world.arrays import Array, floats, frozen
from ungrasp.world.errors import InvalidInput
from ungrasp.world.mesh import Mesh
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate
from ungrasp.world.robot import Pose, Reading, Robot, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.shape import convex_hull
from ungrasp.world.stroke import Stroke

_KEPT = (
    "name", "mass", "table_friction", "pusher_friction", "max_press",
    "fragile", "may_topple", "keep_still", "may_be_hidden",
)  # fmt: skip
_TOUCHES = 5e-5


@dataclass(frozen=True, eq=False)
class Lying:
    """One part, on one of its faces.

    Attributes:
        standing: The part as it was.
        object: The same part as it lies, with no pose or goal. Its origin is on the table under
            its middle, and its x axis runs from the old base to the old top. A box stays a box,
            and anything else becomes a mesh.
        into: (4, 4) Takes a point from the old frame into the new.
    """

    standing: Object
    object: Object
    into: Array

    @classmethod
    def of(cls, part: Object, down: Array) -> "Lying":
        """`part`, on the face of its convex hull whose normal is nearest to `down` (3,)."""
        solid = solid_of(part)
        if solid.axis is not None:  # it may roll, so take it with its heavy side down
            x, y = (part.centre_of_mass[:2] - solid.axis).round(6) + 0.0
            down = np.append(np.hypot(*down[:2]) * heading(np.arctan2(y, x)), down[2])
        return cls._on(part, tuple(solid.nearest_face(down)))

    @classmethod
    @lru_cache(maxsize=64)
    def _on(cls, part: Object, down: tuple[float, ...]) -> "Lying":
        solid, up = solid_of(part), -np.array(down)
        along = np.eye(3)[2 if abs(up[2]) < 0.99 else 0]
        along = along - (along @ up) * up
        along /= np.linalg.norm(along)
        turn = np.array([along, np.cross(up, along), up])
        turned = solid.corners @ turn.T
        low, high = turned.min(axis=0), turned.max(axis=0)
        into = np.eye(4)
        into[:3, :3], into[:3, 3] = turn, -np.append((low + high)[:2] / 2, low[2])

        keys = {key: getattr(part, key) for key in _KEPT if key in part.model_fields_set}
        if solid.is_box:
            keys |= {"box": (high - low)[:2], "height": (high - low)[2]}
        else:
            vertices = moved(into, solid.mesh.vertices)
            keys["mesh"] = Mesh(vertices, solid.mesh.faces, solid.mesh.name)
        corners = moved(into, solid.corners)
        sole = shapely.Polygon(convex_hull(corners[corners[:, 2] < _TOUCHES, :2]))
        com = moved(into, part.centre_of_mass)
        if not shapely.contains_xy(sole.buffer(-1e-5), *com[:2]):  # it rests there all the same
            com[:2] = shapely.get_coordinates(sole.centroid)[0]
        spread = part.com_spread
        if len(part.com or ()) < 3:  # how high it was, which was a guess, now lies in the plane
            spread = max(spread, 0.2 * np.sqrt(sole.area / np.pi))
        com[2] = np.clip(com[2], 0.0, (high - low)[2] * (1 - 1e-9))
        return cls(part, Object(**keys, com=tuple(com), com_uncertainty=spread), frozen(into))

    @property
    def up(self) -> Array | None:
        """(3,) The direction in the old frame that points up; None if the part may roll."""
        return self.into[2, :3] + 0.0 if solid_of(self.standing).axis is None else None

    def as_dict(self) -> dict[str, Any]:
        part = self.object
        return {
            "up": None if self.up is None else self.up.tolist(),
            "into": self.into.tolist(),
            "outline": part.shape.rings[0].tolist(),
            "height": part.top,
            "support": part.support_hull.tolist(),
        }

    def upright(self, pose: ArrayLike) -> Array:
        """The new frame's matrix (4, 4), from the old frame's matrix or (x, y, theta).

        Of the turns that leave the part looking the same, it takes that which is most upright.
        So a round part may roll, and a camera may confuse the sides of a symmetric one.
        """
        seen, part = floats("pose", pose), self.standing
        seen = seen if seen.ndim == 2 else matrix_of(seen)
        if (centre := solid_of(part).axis) is not None:
            (x, y), (east, north) = seen[2, :2], self.into[2, :2]
            turns = np.array([np.arctan2(y, x) - np.arctan2(north, east)])
        else:
            centre, turns = part.shape.centroid, np.arange(part.symmetry) * 2 * np.pi
            turns /= part.symmetry
        spins = [matrix_of([*(centre - rotate(centre, turn)), turn]) for turn in turns]
        matrices = seen @ np.array(spins) @ np.linalg.inv(self.into)
        return np.asarray(matrices[np.argmax(matrices[:, 2, 2])])

    def translate(self, seen: Any) -> Any:
        """What `observe` returned, with this part's pose made that of the new frame.

        What is missing or malformed passes through, for the controller to judge.
        """
        if (old := pose_in(seen, self.object.name)) is None:
            return seen
        given, pose = seen[self.object.name], self.upright(old)
        new = replace(given, pose=pose) if isinstance(given, Reading) else pose
        return {**seen, self.object.name: new}


class LyingRobot:
    """Another robot, whose camera goes on reporting the old frame of a part that now lies.

    It reports that part as the upright `Lying.object`. All else is the other robot's own.

    Args:
        scene: Needed if the camera's readings are in one of its `frames`.
    """

    def __init__(self, robot: Robot, lying: Lying, scene: Scene | None = None) -> None:
        self._robot, self._lying, self._scene = robot, lying, scene

    def observe(self) -> Mapping[str, Pose]:
        seen = self._robot.observe()
        seen = in_table_frame(seen, self._scene) if self._scene else seen
        lying: Mapping[str, Pose] = self._lying.translate(seen)
        return lying

    def push(self, stroke: Stroke) -> Stopped | None:
        return self._robot.push(stroke)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._robot, name)


def pose_in(seen: Any, name: str) -> Array | None:
    """An object's pose in one frame, (3,) or (4, 4); None if it is missing or is not a pose."""
    given = seen.get(name) if isinstance(seen, Mapping) else None
    pose: Any = given.pose if isinstance(given, Reading) else given
    try:
        if parse(Reading(pose), name).pose is None:
            return None
    except InvalidInput:
        return None
    return floats("pose", pose).copy()


def matrix_of(pose: ArrayLike) -> Array:
    """(x, y, theta) as a matrix (4, 4)."""
    x, y, theta = np.asarray(pose, dtype=float)
    cos, sin = heading(theta)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])


def pose_of(matrix: Array) -> Array:
    """(x, y, theta) of an upright matrix."""
    return np.array([*matrix[:2, 3], np.arctan2(matrix[1, 0], matrix[0, 0])])


def moved(matrix: Array, points: Array) -> Array:
    """Points (..., 3), taken through a matrix."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])
