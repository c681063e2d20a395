"""The tasks that the node offers, and how their endings are told."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from ungrasp.robots.ros.robot import RosRobot
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene

NAMES = ("push", "free", "topple")


def load_everything(scene: Scene) -> None:
    """Compile the kernels, or load them, so that no task waits for that with an old look."""
    from ungrasp.pregrasp.freeing import planner
    from ungrasp.pushing.planning import router

    router.load_kernels(True)
    planner.load_kernels()
    kernels = ["crowd.screen", "crowd.skirting"] + ["fit.advance"] * bool(scene.fits)
    for module in [*(f"ungrasp.kernels.{each}" for each in kernels), "scipy.interpolate"]:
        import_module(module)


def prepare(
    name: str, scene: Scene, robot: Robot, goal: Any, seed: int, on_step: Callable[[Step], None]
) -> Callable[[], Outcome]:
    from ungrasp.pregrasp.freeing import make_graspable
    from ungrasp.pregrasp.toppling import topple
    from ungrasp.pushing.control.loop import push_to_pose

    return {
        "push": lambda: push_to_pose(scene, robot, goal=goal, seed=seed, on_step=on_step),
        "free": lambda: make_graspable(scene, robot, seed=seed, on_step=on_step),
        "topple": lambda: topple(scene, robot, on_step=on_step),
    }[name]


def explain(reason: str, robot: RosRobot) -> str:
    """The controller knows only that a pose is missing. The topic knows why."""
    seen = robot.seen()
    troubles = [feed.trouble() for name, feed in robot.feeds.items() if name not in seen]
    if not (troubles and reason.startswith("no usable pose")):
        return reason
    return ". ".join([reason.rpartition(" s: ")[0] + " s", *troubles[:3]])
