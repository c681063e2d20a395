"""The grasp test: whether an object can be picked up as it lies, and by how much."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.crowd.layout import World
from ungrasp.kernels.grasp.layout import BOX, HOLD
from ungrasp.kernels.layout import Records
from ungrasp.pregrasp.holds import AMPLE, doubt, holds
from ungrasp.pushing.crowd.geometry import Shapes
from ungrasp.world.arrays import Array, Indices, finite
from ungrasp.world.errors import InvalidInput
from ungrasp.world.grasp import Grasp, GraspKind
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table, wrap
from ungrasp.world.scene import Scene, require_scene

AWAY = 1500.0
"""A coordinate at which an object whose place is unknown is in nothing's way."""
_DETAIL = 5e-5
_NO_EDGE = (-1e6, -1e6, 1e6, 1e6)


class Holds(NamedTuple):
    holds: Records
    boxes: Records
    span: float


def grasp_margin(scene: Scene, poses: ArrayLike, *, object: str | None = None) -> Array:
    """Metres of room that the best grasp has to spare, for each arrangement of the objects.

    A grasp exists where this is at least 0. Below that it says how far there is to go, so a search
    can climb it. It stops at 10 mm, and is minus infinity if no arrangement would help.

    Args:
        poses: (..., 3), or (..., M, 3) for several objects, as `predict` gives them.
        object: By default, the task's target; with none, whichever is best.
    """
    rows, shape = _rows(scene, poses)
    margins = [best_holds(scene, index, rows)[0] for index in targets_of(scene, object)]
    return np.reshape(np.max(margins, axis=0), shape)


def find_grasp(
    scene: Scene,
    poses: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    object: str | None = None,
) -> Grasp | None:
    """The grasp with the most room, or None.

    Args:
        poses: By default, the scene's own. In a dict, by name, an object that `may_be_hidden` can
            be left out. It is then neither grasped nor in the way.
        object: As for `grasp_margin`.
    """
    require_scene(scene)
    if isinstance(poses, Mapping):
        poses = np.squeeze(_in_order(scene, poses))
    rows, shape = _rows(scene, np.squeeze(scene.start_poses()) if poses is None else poses)
    if len(rows) != 1:
        raise InvalidInput(f"poses holds {shape} arrangements: give one, or use grasp_margin")
    placed = [index for index in targets_of(scene, object) if rows[0, index, 0] != AWAY]
    if not (scores := {index: best_holds(scene, index, rows) for index in placed}):
        return None
    index = max(scores, key=lambda index: scores[index][0][0])
    (margin,), (chosen,) = scores[index]
    if margin < 0:
        return None
    hold, pose = holds_of(scene, index).holds[chosen], rows[0, index]
    x, y = to_table(pose, (hold["x"], hold["y"])).tolist()
    angle, kind = float(wrap(pose[2] + hold["angle"])), get_args(GraspKind)[hold["kind"]]
    return Grasp(
        scene.objects[index].name, (x, y), angle, float(hold["width"]), kind, float(margin)
    )


def far_away(scene: Scene) -> Array:
    """(M, 3) poses at which the objects are in nothing's way, nor in each other's."""
    return np.asarray(AWAY + np.outer(np.arange(len(scene.objects)), (0, 0.4, 0)))


def _in_order(scene: Scene, poses: Mapping[str, ArrayLike]) -> Array:
    rows = far_away(scene)
    for row, part in zip(rows, scene.objects, strict=True):
        if part.name in poses:
            if (pose := finite(f"the pose of {part.name!r}", poses[part.name], (3,))).ndim > 1:
                raise InvalidInput(f"the pose of {part.name!r} must be one (x, y, theta)")
            row[:] = pose
        elif not part.may_be_hidden:
            raise InvalidInput(f"poses has no pose for {part.name!r}")
    return rows


def _rows(scene: Scene, poses: ArrayLike) -> tuple[Array, tuple[int, ...]]:
    require_scene(scene)
    count = len(scene.objects)
    tail = (3,) if count == 1 else (count, 3)
    given = finite("poses", poses, tail)
    return np.ascontiguousarray(given).reshape(-1, count, 3), given.shape[: -len(tail)]


def targets_of(scene: Scene, name: str | None) -> list[int]:
    names = [part.name for part in scene.objects]
    if name is None and scene.task.target is None:
        return list(range(len(names)))
    return [names.index(scene.object(name).name)]


def best_holds(
    scene: Scene, index: int, poses: Array, edges: Array | None = None
) -> tuple[Array, Indices]:
    """Each row's margin for one object, and the index of the hold that has it.

    Args:
        poses: (N, M, 3), which are not checked.
        edges: In place of `table.bounds`, as the edges at which an overhang counts.
    """
    from ungrasp.kernels.grasp.margins import margins

    (world, reach), own, part = footprints(scene), holds_of(scene, index), scene.objects[index]
    bounds = np.array(scene.table.bounds or _NO_EDGE)
    best, chosen = np.empty(len(poses)), np.empty(len(poses), np.int64)
    edges = bounds if edges is None else edges
    margins(*world, own.holds, own.boxes, edges, reach, index, own.span, poses, best, chosen)
    # Wherever the centre of mass truly is, it must be on the table.
    centres = to_table(poses[:, index], part.centre_of_mass[:2])
    inside = np.minimum(centres - bounds[:2], bounds[2:] - centres).min(axis=1)
    return np.minimum(best, inside - part.com_spread - doubt(scene, 0.0)), chosen


def footprints(scene: Scene) -> tuple[World, int]:
    """Every footprint, and the index of the shape that is the pusher's reach."""
    if footprints not in scene.memo:
        shapes, reach = Shapes(_DETAIL), scene.pusher.reach
        solids = [(part.footprint, part.top) for part in scene.objects]
        solids += [(each.shape, each.height) for each in scene.obstacles]
        things = [(0.0, 0.0, 0.0, top, 0.0, shapes.add(shape), -1) for shape, top in solids]
        index = shapes.add(reach.shape) if reach else -1
        scene.memo[footprints] = shapes.world(things), index
    return scene.memo[footprints]  # type: ignore[no-any-return]


def holds_of(scene: Scene, index: int) -> Holds:
    """The grasps that one object would allow if it stood alone, as the kernel takes them."""
    if (Holds, index) not in scene.memo:
        part = scene.objects[index]
        bulk = part.top, part.mass, part.com_spread, *part.centre_of_mass
        key = Holds, index if part.solid else (part.shape, part.footprint), bulk
        if key not in scene.memo:  # alike parts share theirs
            scene.memo[key] = _pack(scene, part)
        scene.memo[Holds, index] = scene.memo[key]
    return scene.memo[Holds, index]  # type: ignore[no-any-return]


def _pack(scene: Scene, part: Object) -> Holds:
    records: list[tuple[float, ...]] = []
    boxes: list[tuple[float, ...]] = []
    span = 0.0
    for hold in holds(scene, part):
        arm, first = float(np.hypot(hold.x, hold.y)), len(boxes)
        boxes += hold.boxes
        error = doubt(scene, float(np.hypot(arm, hold.width / 2)))
        records.append((*hold[:5], error, hold.kind, first, len(boxes)))
        size = max(abs(along) + np.hypot(x, y) for along, x, y, _ in hold.boxes)
        span = max(span, arm + size + error + AMPLE)
    return Holds(np.array(records, HOLD), np.array(boxes, BOX), span)
