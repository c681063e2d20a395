"""The closed loop, for those who own theirs and those who do not."""

import time
from collections.abc import Callable, Mapping

from ungrasp.pushing.control.dialogue import Stepper, clock_of, drive, require_robot
from ungrasp.pushing.control.task import MethodName, Options, PushTask
from ungrasp.pushing.planning.goals import Wanted
from ungrasp.world.outcome import Learned, Outcome, Step
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


class Controller(Stepper):
    """`push_to_pose`, step by step: give `step` each reading, and carry out what it returns.

    It takes that function's options, raises what it raises, and ends with the same `outcome`.

    Args:
        clock: The time in seconds, on the clock that stamps the readings.
        can_execute: Says whether the robot can carry out a stroke.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        goal: Wanted | None = None,
        learned: Mapping[str, Learned] | None = None,
        method: MethodName = "planner",
        max_strokes: int | None = None,
        seed: int = 0,
        on_step: Callable[[Step], None] | None = None,
        confirm: Callable[[Stroke], bool] | None = None,
        clock: Callable[[], float] = time.time,
        can_execute: Callable[[Stroke], bool] | None = None,
    ) -> None:
        hooks = on_step, can_execute, confirm, clock
        options = Options(goal, learned, method, max_strokes, seed, *hooks)
        super().__init__(PushTask(scene, options).run(), clock)


def push_to_pose(
    scene: Scene,
    robot: Robot,
    *,
    goal: Wanted | None = None,
    learned: Mapping[str, Learned] | None = None,
    method: MethodName = "planner",
    max_strokes: int | None = None,
    seed: int = 0,
    on_step: Callable[[Step], None] | None = None,
    confirm: Callable[[Stroke], bool] | None = None,
) -> Outcome:
    """Push each object that has a goal to it, replanning after every look.

    Args:
        scene: Needs `table.bounds`. Objects without a goal are left where they are.
        robot: Measures poses and carries out strokes. Its own exceptions pass through.
        goal: In place of the scene's: (x, y, theta); (x, y), for any angle; or a `Region` that the
            whole object must end inside. For several objects, a dict of those by name.
        learned: An earlier outcome's `learned`, to start from what its strokes showed.
        method: "textbook" is the classic loop of short, straight pushes, as a baseline.
        max_strokes: The budget. By default, 100 for each object that has a goal.
        seed: The same seed and readings give the same strokes.
        on_step: Called after each stroke and the look that follows it.
        confirm: Asked before each stroke. If it returns false, the task ends.

    Returns:
        How it ended. Once the robot has moved, every failure is an outcome, with its reason.

    Raises:
        InvalidInput: Before any motion, for a scene or a reading that is incomplete or malformed.
        Declined: Before any motion, if the task is unsafe, has no plan, or cannot be seen.
    """
    require_robot(robot)
    controller = Controller(
        scene,
        goal=goal,
        learned=learned,
        method=method,
        max_strokes=max_strokes,
        seed=seed,
        on_step=on_step,
        confirm=confirm,
        clock=clock_of(robot),
        can_execute=getattr(robot, "can_execute", None),
    )
    return drive(controller, robot)
