"""Simulated robots, timed trajectories, ROS 2, Gymnasium and a policy for gym-pusht."""

from importlib import import_module
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """Lets `ungrasp.robots.mujoco` and the like work after `import ungrasp`."""
    if name not in ("arm", "depth", "gym", "mujoco", "pusht", "ros", "timing"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
