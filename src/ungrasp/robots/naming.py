"""Finding the robot that a command names."""

import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from ungrasp.robots.arm import ArmRobot
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.robots.simulated import SimulatedRobot
from ungrasp.world.errors import BadValue
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene

SIMULATORS: dict[str, Callable[..., Robot]] = {
    "sim": SimulatedRobot,
    "mujoco": MujocoRobot,
    "arm": ArmRobot,
}


def make_robot(name: str, scene: Scene, seed: int) -> Robot:
    """One of the `SIMULATORS`; or for "module:factory", what that makes of the scene."""
    if name in SIMULATORS:
        return SIMULATORS[name](scene, seed=seed)
    module, _, attribute = name.partition(":")
    if not all(word.isidentifier() for word in [*module.split("."), attribute]):
        raise BadValue(
            "--robot", name, "must be sim, mujoco, arm or MODULE:FACTORY, as in my_cell:connect"
        )
    sys.path.append(str(Path.cwd()))
    try:
        factory = getattr(import_module(module), attribute, None)
    except ModuleNotFoundError as error:
        raise BadValue("--robot", name, f"cannot be imported: {error}") from None
    if not callable(factory):
        raise BadValue("--robot", name, f"{module} has no function or class {attribute!r}")
    try:
        inspect.signature(factory).bind(scene)
    except (TypeError, ValueError):
        raise BadValue("--robot", name, "must take one argument, the scene") from None
    robot: Robot = factory(scene)
    return robot
