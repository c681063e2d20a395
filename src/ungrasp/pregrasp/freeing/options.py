"""The options of `make_graspable`."""

import inspect
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ungrasp.pregrasp.freeing.prospects import GraspTest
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
        for key, number in (("max_strokes", self.max_strokes), ("seed", self.seed)):
            if not isinstance(number, int | np.integer) or number < 0:
                raise BadValue(key, number, "must be a whole number, at least 0")
        if self.method not in ("planner", "sweep"):
            raise BadValue("method", self.method, 'must be "planner" or "sweep"')
        for key in ("grasp_test", "on_step", "confirm"):
            if not ((hook := getattr(self, key)) is None or callable(hook)):
                raise BadValue(key, hook, "must be a function")
        try:
            if self.grasp_test:
                inspect.signature(self.grasp_test).bind("scene", "poses")
        except TypeError:
            raise BadValue("grasp_test", self.grasp_test, "must take (scene, poses)") from None
        except ValueError:  # a compiled function may show no signature
            pass
