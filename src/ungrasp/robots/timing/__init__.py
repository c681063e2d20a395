"""Strokes, plans and throws as poses against time, with speed, acceleration and jerk limited."""

from ungrasp.files.trajectory import load_trajectory, save_trajectory
from ungrasp.robots.timing.limits import MotionLimits
from ungrasp.robots.timing.strokes import time_plan, time_stroke
from ungrasp.robots.timing.throws import time_throw
from ungrasp.world.trajectory import Trajectory

__all__ = [
    "MotionLimits",
    "Trajectory",
    "load_trajectory",
    "save_trajectory",
    "time_plan",
    "time_stroke",
    "time_throw",
]
