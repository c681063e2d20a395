"""The node's parameters. They are read once, as it starts."""

import math
from difflib import get_close_matches
from typing import Any, NamedTuple, Self

from rcl_interfaces.msg import ParameterDescriptor

from ungrasp.robots.timing import MotionLimits
from ungrasp.robots.timing.limits import read_period
from ungrasp.world.errors import BadValue
from ungrasp.world.scene import Scene

_FLANGE = "Strokes are for the flange, in the base's frame, and ungrasp/tip has the flange's pose"


def parameter(node: Any, name: str, default: float, words: str) -> float:
    """Declare a positive number. `:=2` serves as well as `:=2.0`."""
    about = ParameterDescriptor(description=words, read_only=True, dynamic_typing=True)
    value = node.declare_parameter(name, default, about).value
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise BadValue(f"the parameter {name}", value, f"must be a positive number. {words}")
    return float(value)


def _refuse_misspelt(node: Any, names: list[str], limits: list[str]) -> None:
    """ROS would pass over them. Other names are let be: a file for `/**` serves every node."""
    for name in node._parameter_overrides:
        if name.startswith("limits.") and name.removeprefix("limits.") not in limits:
            raise BadValue(f"the parameter {name}", None, f"must be one of {', '.join(limits)}")
        known = [*names, *(f"limits.{each}" for each in limits)]
        meant = [f"limits.{name}"] * (name in limits) or get_close_matches(
            name.lower(), known, 1, 0.85
        )
        if meant and name not in known:
            raise BadValue(f"the parameter {name}", None, f"is not known. Is it {meant[0]}?")


class Settings(NamedTuple):
    max_pose_age: float
    robot_timeout: float
    stroke_timeout: float
    tip_tolerance: float
    period: float
    limits: MotionLimits
    flange: bool

    @classmethod
    def declare(cls, node: Any, scene: Scene) -> Self:
        rows = {
            "max_pose_age": (scene.camera.delay + 0.5, "Seconds for a pose to arrive"),
            "robot_timeout": (1.0, "Seconds for which the tip's pose may be missing"),
            "stroke_timeout": (10.0, "Seconds by which a stroke may overrun"),
            "tip_tolerance": (0.002, "Metres by which the tip may miss a stroke's end"),
            "period": (0.02, "Seconds between a trajectory's points"),
        }
        usual = vars(MotionLimits())
        _refuse_misspelt(node, [*rows, "flange", "use_sim_time"], list(usual))
        limits = {
            key: parameter(node, f"limits.{key}", float(value), "Of the tool's motion, in SI units")
            for key, value in usual.items()
        }
        numbers = {name: parameter(node, name, *row) for name, row in rows.items()}
        read_period(numbers["period"])
        about = ParameterDescriptor(description=_FLANGE, read_only=True, dynamic_typing=True)
        if not isinstance(flange := node.declare_parameter("flange", False, about).value, bool):
            raise BadValue("the parameter flange", flange, "must be true or false")
        if flange and not (scene.frames.base and scene.frames.tip):
            raise BadValue("the parameter flange", True, "needs the scene's frames.base and .tip")
        return cls(**numbers, limits=MotionLimits(**limits), flange=flange)
