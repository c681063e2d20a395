"""Friction presets for four table materials.

All were measured with a bead-blasted steel part (Yu, Bauza, Fazeli and Rodriguez, "More than a
Million Ways to Be Pushed", 2016). Friction belongs to a pair of materials, so for a part of
anything else they are only a guess: measure yours with a tilt test.
"""

from typing import NamedTuple

from ungrasp.world.values import Range


class Surface(NamedTuple):
    """Sliding friction against steel."""

    new: float
    worn: float
    spread: float
    """The standard deviation from place to place on one sheet."""
    fast: float = 0.0
    """What it rises to with speed, where it does."""
    measured_with: str = "steel"

    @property
    def friction(self) -> Range:
        """From worn to new, widened by the spread and by any rise with speed."""
        high = max(self.new + self.spread, self.fast)
        return Range(round(self.worn - self.spread, 3), round(high, 3))


SURFACES = {
    "abs": Surface(new=0.15, worn=0.13, spread=0.017),
    "delrin": Surface(new=0.16, worn=0.12, spread=0.016),
    "plywood": Surface(new=0.28, worn=0.24, spread=0.024),
    "polyurethane": Surface(new=0.29, worn=0.29, spread=0.064, fast=1.0),
}
