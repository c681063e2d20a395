"""Learning how a part slides from logged pushes, and choosing pushes to learn from."""

from ungrasp.pushing.calibration.fitting import calibrate

__all__ = ["calibrate"]
