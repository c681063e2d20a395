"""The options of `make_graspable`."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from ungrasp.pregrasp.freeing.prospects import GraspTest
from ungrasp.world.arguments import require_hook, require_hooks, whole
from ungrasp.world.errors import BadValue
from ungrasp.world.outcome import Step
from ungrasp.world.stroke import Stroke

MethodName: TypeAlias = Literal["planner", "sweep"]


class Options(NamedTuple):
    """Its keywords, and what the robot offers beside `observe` and `push`."""

    grasp_test: GraspTest | None = None
    method: MethodName = "planner"
    max_strokes: int = 30
    seed: int = 0
    on_step: Callable[[Step], None] | None = None
    can_execute: Callable[[Stroke], bool] | None = None
    confirm: Callable[[Stroke], bool] | None = None
    clock: Callable[[], float] = float

    def check(self) -> None:
        whole("max_strokes", self.max_strokes)
        whole("seed", self.seed)
        if not isinstance(self.method, str) or self.method not in ("planner", "sweep"):
            raise BadValue("method", self.method, 'must be "planner" or "sweep"')
        require_hook("grasp_test", self.grasp_test, "scene", "poses")
        require_hooks(self.on_step, self.confirm)
