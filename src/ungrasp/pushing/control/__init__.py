"""Pushing one object to a pose, in closed loop."""
