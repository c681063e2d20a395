"""The scene, for RViz."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ungrasp.robots.ros.messages import pose_message
from ungrasp.world.arrays import Array
from ungrasp.world.grasp import Grasp
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_COLOURS = {
    "table": (0.8, 0.8, 0.8),
    "obstacles": (0.55, 0.6, 0.65),
    "objects": (0.25, 0.6, 0.95),
    "names": (1.0, 1.0, 1.0),
    "goals": (0.2, 0.75, 0.4),
    "stroke": (0.95, 0.55, 0.1),
    "grasp": (0.85, 0.3, 0.85),
}
_LINE, _TEXT, _DETAIL = 0.002, 0.02, 0.0005


class Markers:
    """Wire frames in the table's frame, with a namespace for each kind of thing.

    Attributes:
        path: (N, 3) Of the tip, in the stroke under way.
        grasp: That the last task found, and the top of its object.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._parts = {part.name: _cage(part.footprint, part.top) for part in scene.objects}
        self._walls = [_cage(each.shape, each.height) for each in scene.obstacles]
        bounds = scene.table.bounds
        self._table = _cage(Shape(shapely.box(*bounds)), 0.0) if bounds else None
        self.path: Array | None = None
        self.grasp: tuple[Grasp, float] | None = None

    def draw(self, seen: Mapping[str, Array], goals: Mapping[str, Array]) -> MarkerArray:
        """All that there is now. `seen` and `goals` have matrices."""
        markers = [self._marker("", 0, action=Marker.DELETEALL)]
        markers += [self._marker("table", 0, points=self._table)] if self._table else []
        markers += [self._marker("obstacles", i, points=wall) for i, wall in enumerate(self._walls)]
        for index, part in enumerate(self._scene.objects):
            name, cage = part.name, self._parts[part.name]
            if name in goals:
                markers.append(self._marker("goals", index, goals[name], points=cage))
            if name in seen:
                markers.append(self._marker("objects", index, seen[name], points=cage))
                above = np.eye(4)
                above[:3, 3] = (seen[name] @ (*part.shape.centroid, part.top + _TEXT, 1))[:3]
                label = {"type": Marker.TEXT_VIEW_FACING, "text": name, "scale": Vector3(z=_TEXT)}
                markers.append(self._marker("names", index, above, **label))
        if (path := self.path) is not None:
            markers.append(self._marker("stroke", 0, type=Marker.LINE_STRIP, points=_points(path)))
        if found := self.grasp:
            grasp, top = found
            ends = grasp.centre + np.outer((-0.5, 0.5), grasp.width * heading(grasp.angle))
            markers.append(self._marker("grasp", 0, points=_points(np.insert(ends, 2, top, 1))))
        return MarkerArray(markers=markers)

    def _marker(self, kind: str, index: int, at: Array | None = None, **fields: Any) -> Marker:
        red, green, blue = _COLOURS.get(kind, (0.0, 0.0, 0.0))
        usual = {"type": Marker.LINE_LIST, "scale": Vector3(x=_LINE)}
        return Marker(
            header=Header(frame_id=self._scene.table.frame),
            ns=kind,
            id=index,
            pose=pose_message(np.eye(4) if at is None else at),
            color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
            **usual | fields,
        )


def _cage(shape: Shape, height: float) -> list[Point]:
    """A prism's edges, as pairs of points."""
    edges = []
    for ring in Shape(shapely.simplify(shape.geometry, _DETAIL)).rings:
        low, high = (np.insert(ring, 2, level, axis=1) for level in (0.0, height))
        edges.append(np.stack([low, np.roll(low, 1, axis=0)], axis=1))
        if height:
            edges += [np.stack([high, other], axis=1) for other in (low, np.roll(high, 1, axis=0))]
    return _points(np.concatenate(edges))


def _points(points: Array) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in points.reshape(-1, 3).tolist()]
