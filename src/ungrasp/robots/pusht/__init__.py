"""A policy for the gym-pusht benchmark, made of the planner and the push kernel."""

from ungrasp.robots.pusht.policy import Policy

__all__ = ["Policy"]
