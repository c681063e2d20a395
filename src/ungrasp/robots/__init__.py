"""Robots that implement `ungrasp.Robot`."""
