"""What a stroke with any tool does to one part, under many models."""

import numpy as np
import shapely

from ungrasp.pushing.crowd import Crowd, Swept, crowd_of, solver
from ungrasp.pushing.preparation import TOLERANCE
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.robot import Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


def load_solver() -> None:
    solver()


class Forecast:
    """The many-contact solver, for a part that is alone on the table.

    Args:
        walls: If given, the obstacles are there too, with this friction. Those that touch are
            merged, so that no corner catches in a seam.
        tolerance: As for `predict`.
    """

    def __init__(
        self,
        scene: Scene,
        part: Object,
        *,
        walls: float | None = None,
        tolerance: float = TOLERANCE,
    ) -> None:
        kept, key = scene.memo.setdefault(Forecast, {}), (part.name, walls)
        if key not in kept:
            obstacles = [] if walls is None else _merged(scene, walls)
            kept[key] = scene.replace(objects=[part], obstacles=obstacles, task={})
        self._scene: Scene = kept[key]
        self._tolerance = tolerance

    def crowd(self, stroke: Stroke) -> Crowd:
        held = stroke.press or stroke.suction
        return crowd_of(self._scene, None if held else stroke.height, self._tolerance)

    def run(
        self,
        stroke: Stroke,
        poses: Array,
        models: Array | None = None,
        tools: Array | None = None,
        trace: bool = False,
    ) -> Swept:
        """Each argument has N rows, or one.

        Args:
            stroke: Gives all but the path, if there are `tools`.
            poses: (N, 3).
            models: (N, 4).
            tools: (N, K, 3) The tool's poses.
            trace: Whether to keep the part's pose at each of those.
        """
        tools = course_of(stroke)[None] if tools is None else tools
        return self.crowd(stroke).run(
            poses[:, None],
            tools[..., :2],
            angles=tools[..., 2],
            models=None if models is None else models[:, None],
            max_force=stroke.max_force if stroke.until_force else np.inf,
            press=stroke.press,
            suction=stroke.suction,
            marks=np.arange(tools.shape[1] * trace, dtype=float)[None],
            workers=1,
        )

    def outcome(self, pose: Array, stroke: Stroke) -> tuple[Array, Stopped | None]:
        """The pose after a stroke, and what a robot would return."""
        swept, path = self.run(stroke, pose[None]), stroke.path
        at = [np.interp(swept.reached[0], range(len(path)), column) for column in path.T]
        early = swept.reached[0] < len(path) - 1 - 1e-6
        return swept.poses[0, 0], Stopped(at, "the force limit was met") if early else None


def course_of(stroke: Stroke) -> Array:
    """(K, 3) The tool's poses."""
    return np.column_stack([stroke.path, stroke.tool_angles])


def wall_frictions(scene: Scene) -> tuple[float, float]:
    """The least and the most that any obstacle may have. One number is good to about a half."""
    ranges = [each.friction or scene.pusher.friction for each in scene.obstacles]
    wide = [(low, high) if low < high else (0.5 * low, 1.5 * low) for low, high in ranges]
    return float(np.min(wide, initial=10.0)), min(float(np.max(wide, initial=0.0)), 10.0)


def _merged(scene: Scene, friction: float) -> list[dict[str, object]]:
    grown = shapely.buffer(
        [each.shape.geometry for each in scene.obstacles], 1e-6, join_style="mitre"
    )
    whole = shapely.union_all(grown).buffer(-1e-6, join_style="mitre").simplify(1e-6)
    return [
        {
            "outline": shapely.get_coordinates(piece.exterior),
            "holes": [{"outline": shapely.get_coordinates(ring)} for ring in piece.interiors],
            "height": min(
                each.height for each in scene.obstacles if piece.dwithin(each.shape.geometry, 1e-5)
            ),
            "friction": friction,
        }
        for piece in shapely.get_parts(whole)
        if not piece.is_empty
    ]
