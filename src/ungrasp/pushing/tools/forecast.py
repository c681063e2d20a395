"""What a stroke with any tool does to one part, under many models."""

import numpy as np

from ungrasp.pushing.crowd import Crowd, Swept, _kernel, crowd_of
from ungrasp.pushing.preparation import TOLERANCE
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.robot import Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


def load_solver() -> None:
    _kernel()


class Forecast:
    """The many-contact solver, for a part that is alone on the table.

    Args:
        walls: Whether the obstacles are there too.
        tolerance: As for `predict`.
    """

    def __init__(
        self, scene: Scene, part: Object, *, walls: bool = False, tolerance: float = TOLERANCE
    ) -> None:
        kept, key = scene.memo.setdefault(Forecast, {}), (part.name, walls)
        if key not in kept:
            obstacles = scene.obstacles if walls else ()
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
