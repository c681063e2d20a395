"""A whole arm in MuJoCo: the pattern for putting ungrasp on an arm of your own."""

from ungrasp.robots.arm.robot import ArmRobot

__all__ = ["ArmRobot"]
