"""The grasps that an object would allow if it stood alone, and the room that each needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.kernels.grasp.layout import OVERHANG, PINCH, SUCTION
from ungrasp.laws import GRAVITY
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import cross, rotate, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

AMPLE = 0.01
"""Metres. More room than this is no better."""
_STANDOFF, _SPARE, _END = 0.001, 0.002, 0.005
"""An open finger's distance from its face, the stroke left over, and a face's unusable ends."""
_THINNEST, _BITE = 0.004, 0.015
"""The lowest part that fingers can pinch from above, and how much of a part they take."""
_PAD, _LEVELS = 0.003, 10
"""The height of a finger that must meet a mesh, and how many cross-sections above that count."""
_SIGMAS = 2.5
_SPACING, _MOST = 0.003, 300
"""Metres between the places that are tried, and how many at most."""
_CORNER = 0.5


class Hold(NamedTuple):
    """As `kernels.grasp.layout.HOLD`, with its boxes."""

    x: float
    y: float
    angle: float
    width: float
    best: float
    kind: int
    boxes: list[tuple[float, float, float, float]]


def doubt(scene: Scene, arm: float) -> float:
    """The error to allow for between two measured things, at `arm` from their origins."""
    position, angle = scene.camera.noise
    return float(_SIGMAS * np.sqrt(2) * np.hypot(position, angle * arm))


def holds(scene: Scene, part: Object) -> list[Hold]:
    """The nearest to the centre of mass first. Only a part with no pinch is taken by its edge."""
    found = list(_suction(scene, part))
    if part.mass <= scene.gripper.payload:
        found += list(_pinches(scene, part)) or _overhangs(scene, part)
    x, y, _ = part.centre_of_mass
    return sorted(found, key=lambda hold: round(float(np.hypot(hold.x - x, hold.y - y)), 6))


def _smoothed(shape: Shape) -> Shape:
    """Without the raggedness of a traced outline, which a finger's pad would not feel."""
    return shape if shape.circle else Shape(shapely.simplify(shape.geometry, 2e-4))


def _outline(shape: Shape) -> tuple[Array, Array, Array, shapely.Geometry]:
    """Edges' starts and vectors (E, 2), their inward normals, and the sharp corners."""
    starts = np.concatenate(shape.rings)
    edges = np.concatenate([np.roll(ring, -1, axis=0) - ring for ring in shape.rings])
    before = np.concatenate([ring - np.roll(ring, 1, axis=0) for ring in shape.rings])
    turns = np.arctan2(cross(before, edges), np.sum(before * edges, axis=1))
    normals = rotate(edges, np.pi / 2) / np.linalg.norm(edges, axis=1, keepdims=True)
    return starts, edges, normals, shapely.multipoints(starts[np.abs(turns) > _CORNER])


def _places(starts: Array, edges: Array, normals: Array) -> tuple[Array, Array]:
    """Points round an outline, with each long edge's middle among them, and their normals."""
    lengths = np.linalg.norm(edges, axis=1)
    spacing = max(_SPACING, lengths.sum() / _MOST)
    counts = np.diff(np.floor(np.cumsum(lengths) / spacing), prepend=0).astype(int)
    counts = np.where(counts > 0, counts | 1, 0)
    edge = np.repeat(np.arange(len(edges)), counts)
    share = (np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge] + 0.5) / counts[edge]
    return starts[edge] + share[:, None] * edges[edge], normals[edge]


def _pinches(scene: Scene, part: Object) -> Iterator[Hold]:
    """Fingers meet a mesh where it is widest, as far down as they go: a bite, or all the way."""
    if part.top < _THINNEST:
        return
    if part.solid is None:
        yield from _pinches_of(scene, part, part.footprint, None, _BITE)
        return
    for most in (_BITE, scene.gripper.finger_length - _SPARE):
        depth = min(max(most, _THINNEST), part.top)
        levels = part.top - np.append(depth - 2e-4, np.linspace(depth - _PAD, 2e-4, _LEVELS))
        lowest, *others = (part.section(level).geometry for level in levels)
        padded = shapely.union_all(others)
        yield from _pinches_of(scene, part, Shape(shapely.union(lowest, padded)), padded, depth)
        if depth == part.top:
            return


def _pinches_of(
    scene: Scene, part: Object, outline: Shape, padded: shapely.Geometry | None, depth: float
) -> Iterator[Hold]:
    """`padded` is what lies above the fingers' very ends. A face that slopes away misses it."""
    gripper, weight = scene.gripper, part.mass * GRAVITY * scene.task.safety_factor
    shape, half_cone = _smoothed(outline), np.arctan(gripper.friction.low) / 2
    starts, edges, normals, corners = _outline(shape)
    (wide, thick), grip = gripper.finger, 2 * gripper.friction.low * gripper.force
    slack = doubt(scene, 0.0) / np.sqrt(2)
    palm = max(part.top - depth, 0.0) + gripper.finger_length
    body = (0.0, gripper.body[0] / 2, gripper.body[1] / 2, palm)
    for point, normal in zip(*_places(starts, edges, normals), strict=True):
        with np.errstate(divide="ignore", invalid="ignore"):
            ways = cross(starts - point, edges) / cross(normal, edges)
            shares = cross(starts - point, normal) / cross(normal, edges)
        ways = np.where((ways > 1e-6) & (shares >= 0) & (shares <= 1), ways, np.inf)
        if not np.isfinite(width := ways.min()):
            continue
        slant = np.arccos(min(-normals[ways.argmin()] @ normal, 1.0))
        if slant > half_cone:
            continue
        # The far finger meets a slanted face with its edge, unless the face curves away.
        reach = width + (0.0 if corners.is_empty else np.tan(slant) * wide / 2)
        centre, ends = (
            point + normal * reach / 2,
            shapely.multipoints([point, point + width * normal]),
        )
        lever = abs(cross(normal, part.centre_of_mass[:2] - centre)) + part.com_spread
        # Its weight also pries the fingers apart, against their height and their friction.
        pry = abs(normal @ (part.centre_of_mass[:2] - centre)) + part.com_spread
        if (
            reach + 2 * _STANDOFF + _SPARE > gripper.stroke + 1e-9
            or weight * np.hypot(1, lever / (0.3 * wide)) > grip
            or weight * pry > (gripper.force * min(part.top, _BITE) + grip * width) / 2
            or shapely.distance(corners, ends) < _END + slack
            or (padded and shapely.distance(padded, ends.geoms).max() > _PAD * np.tan(half_cone))
        ):
            continue
        angle, along = np.arctan2(normal[1], normal[0]), reach / 2 + _STANDOFF + thick / 2
        fingers = [(side * along, thick / 2, wide / 2, 0.0) for side in (-1, 1)]
        hold = Hold(centre[0], centre[1], angle, reach, AMPLE, PINCH, [*fingers, body])
        if not any(shape.geometry.intersects(_drawn(hold, *box[:3])) for box in fingers):
            yield hold


def _overhangs(scene: Scene, part: Object) -> Iterator[Hold]:
    gripper, weight = scene.gripper, part.mass * GRAVITY * scene.task.safety_factor
    if not scene.table.bounds or part.top + 2 * _STANDOFF + _SPARE > gripper.stroke:
        return
    shape = _smoothed(part.footprint)
    half = gripper.finger[0] / 2
    boxes = [
        (0.0, _BITE / 2, half, 0.0),
        (-gripper.finger_length / 2, gripper.finger_length / 2, half, 0.0),
    ]
    for point, normal in zip(*_places(*_outline(shape)[:3]), strict=True):
        centre, angle = point + normal * _BITE / 2, np.arctan2(normal[1], normal[0])
        hold = Hold(centre[0], centre[1], angle, part.top, AMPLE, OVERHANG, boxes)
        lever = np.linalg.norm(part.centre_of_mass[:2] - centre) + part.com_spread
        covered = shape.geometry.intersection(_drawn(hold, *boxes[0][:3])).area
        way_in = _drawn(hold, boxes[1][0] - _BITE, *boxes[1][1:3])
        holds_up = weight * lever <= gripper.force * _BITE / 2
        if holds_up and covered > 0.8 * _BITE * 2 * half and not shape.geometry.intersects(way_in):
            yield hold


def _suction(scene: Scene, part: Object) -> Iterator[Hold]:
    radius, weight = scene.pusher.radius, part.mass * GRAVITY * scene.task.safety_factor
    if scene.pusher.max_suction < weight:
        return
    top = part.section(part.top - min(2e-4, part.top / 2)).geometry
    seats = top.buffer(-radius - doubt(scene, 0.0))
    if not seats.is_empty:
        line = shapely.shortest_line(seats, shapely.Point(part.centre_of_mass[:2]))
        # The cup peels off when the weight's moment about its rim beats the suction's.
        if weight * (line.length + part.com_spread + radius) <= scene.pusher.max_suction * radius:
            x, y = line.coords[0]
            yield Hold(x, y, 0.0, 2 * radius, AMPLE, SUCTION, [(0.0, radius, radius, part.top)])


def _drawn(hold: Hold, along: float, half_length: float, half_width: float) -> shapely.Geometry:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (half_length, half_width)
    return shapely.Polygon(to_table(hold[:3], np.add(corners, (along, 0.0))))
