"""Making an object graspable, by the push, drag or topple that simulation shows to be best."""

from collections.abc import Callable

from ungrasp.pregrasp.freeing.options import MethodName, Options
from ungrasp.pregrasp.freeing.phases import run_phases
from ungrasp.pregrasp.freeing.prospects import GraspTest
from ungrasp.pushing.control.dialogue import clock_of, require_robot
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


def make_graspable(
    scene: Scene,
    robot: Robot,
    *,
    grasp_test: GraspTest | None = None,
    method: MethodName = "planner",
    max_strokes: int = 30,
    seed: int = 0,
    on_step: Callable[[Step], None] | None = None,
    confirm: Callable[[Stroke], bool] | None = None,
) -> Outcome:
    """Move things until the task's target can be grasped; with no target, until any object can.

    Nothing moves if it can be already. No move takes an object off the table, or disturbs one that
    has `keep_still`. Only what has `may_topple` is toppled.

    Args:
        scene: Needs `table.bounds`.
        robot: Measures poses and carries out strokes. Its own exceptions pass through.
        grasp_test: Your own, in place of the built-in one. It takes the scene and a dict of the
            poses that are seen, and returns a `Grasp` or None. It is also asked about some
            predicted poses.
        method: "sweep" is the classic sweep through the densest region, as a baseline.
        max_strokes: The budget. Withdrawing from a topple, and at the end, may add to it.
        seed: The same seed and readings give the same strokes.
        on_step: Called after each stroke and the look that follows it.
        confirm: Asked before each stroke. If it returns false, the task ends.

    Returns:
        How it ended, with the `grasp` that two looks confirmed. If a part was toppled, its `scene`
        has that part as it lies. Once the robot has moved, every failure is an outcome.

    Raises:
        InvalidInput: Before any motion, for a scene or a reading that is incomplete or malformed.
        Declined: Before any motion, if no safe move would help, or the scene cannot be seen.
    """
    require_robot(robot)
    hooks = on_step, getattr(robot, "can_execute", None), confirm, clock_of(robot)
    return run_phases(scene, robot, Options(grasp_test, method, max_strokes, seed, *hooks))
