"""Learning how a part slides from logged pushes, and choosing and making pushes to learn from."""

from ungrasp.pushing.calibration.fitting import calibrate
from ungrasp.pushing.calibration.practice import practise
from ungrasp.pushing.calibration.suggestion import suggest

__all__ = ["calibrate", "practise", "suggest"]
