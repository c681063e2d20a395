"""A plan is the controller's run on a robot that does just what the predictor says."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.pushing.control.dialogue import Stepper, drive
from ungrasp.pushing.control.task import MethodName, Options, PushTask
from ungrasp.pushing.planning.goals import Wanted
from ungrasp.pushing.planning.surroundings import parking_spot
from ungrasp.pushing.tools.forecast import Forecast, wall_frictions
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.outcome import Learned, Step
from ungrasp.world.plan import Plan
from ungrasp.world.robot import Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


def plan_push(
    scene: Scene,
    *,
    goal: Wanted | None = None,
    poses: Mapping[str, ArrayLike] | None = None,
    tip: ArrayLike | None = None,
    learned: Mapping[str, Learned] | None = None,
    method: MethodName = "planner",
    can_execute: Callable[[Stroke], bool] | None = None,
    seed: int = 0,
) -> Plan:
    """Plan the strokes that bring each object that has a goal to it, in the least robot time.

    `goal`, `learned` and `method` are as for `push_to_pose`. The same seed gives the same plan.

    Args:
        poses: Where objects are, by name, in place of the scene's `pose`.
        tip: Where a pusher that cannot lift starts. By default, a clear spot by the first object.
        can_execute: Says whether the robot can carry out a stroke.

    Raises:
        InvalidInput: For a scene that lacks a pose, a goal or the table's bounds.
        Declined: If the task is unsafe or there is no plan. The message says why.
    """
    options = Options(goal, learned, method, seed=seed, can_execute=can_execute)
    task = PushTask(scene, options, creeps=False)
    start = _start(scene, poses or {})
    robot = _Ideal(task, start)
    for tracker in task.session.sensor.trackers.values():
        tracker.may_be_zero = True
    if not scene.pusher.can_lift:
        spot = parking_spot(scene, start) if tip is None else finite("tip", tip, (2,))
        robot.seen["pusher"] = np.append(spot, 0.0)
    outcome = drive(Stepper(task.run(), float), robot)
    if not outcome.reached:
        raise Declined(f"there is no plan: {outcome.reason}")
    end = {name: robot.seen[name] for name in start}
    return Plan(tuple(robot.steps), outcome.robot_time, start, end, scene)


def _start(scene: Scene, given: Mapping[str, ArrayLike]) -> dict[str, Array]:
    if not isinstance(given, Mapping):
        raise BadValue("poses", given, 'must be a dict, such as {"name": (x, y, theta)}')
    poses: dict[str, ArrayLike | None] = {part.name: part.pose for part in scene.objects}
    poses |= {scene.object(name).name: pose for name, pose in given.items()}
    start = {}
    for index, (name, pose) in enumerate(poses.items()):
        if pose is None:
            raise BadValue(f"objects[{index}].pose", None, "is required to plan: [x, y, theta]")
        start[name] = finite(f"the pose of {name!r}", pose, (3,))
        if start[name].ndim != 1:
            raise BadValue(f"the pose of {name!r}", pose, "must be one (x, y, theta)")
    return start


class _Ideal:
    """A robot with a perfect camera, whose objects move just as `predict` has them."""

    def __init__(self, task: PushTask, start: dict[str, Array]) -> None:
        self._task, self.seen = task, dict(start)
        self.steps: list[Step] = []

    def observe(self) -> dict[str, Array]:
        return self.seen

    def wait(self, seconds: float) -> None:
        pass

    def push(self, stroke: Stroke) -> Stopped | None:
        task, stopped = self._task, None
        name = task.session.history[-1].object
        before, (part, engine, *_) = self.seen[name], task.handlings[name]
        if task.scene.pusher.tool.kind == "tip" and name not in task.fixtures:
            after = engine.run(before[None], stroke.path[None])[0][0]
        else:
            walls = float(np.mean(wall_frictions(task.scene))) if stroke.until_force else None
            forecast = Forecast(task.scene, part, walls=walls, tolerance=5e-5)
            after, stopped = forecast.outcome(before, stroke)
        self.seen[name] = after
        self.steps.append(Step(stroke, before, after, after, name))
        return stopped
