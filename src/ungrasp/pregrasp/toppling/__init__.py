"""Laying a part down on purpose.

`topple` does it, and its outcome has the `scene` and the `robot` to go on with. `options` lists
the feasible topples without a robot.
"""

from ungrasp.pregrasp.toppling.choosing import options
from ungrasp.pregrasp.toppling.faces import Rest
from ungrasp.pregrasp.toppling.lying import Lying, LyingRobot
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pregrasp.toppling.outcome import ToppleOutcome
from ungrasp.pregrasp.toppling.task import topple

__all__ = ["Lying", "LyingRobot", "Option", "Rest", "ToppleOutcome", "options", "topple"]
