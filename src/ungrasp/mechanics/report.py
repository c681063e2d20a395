"""The answer to "can this be pushed?", as data."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from ungrasp.mechanics.verdicts import Verdicts
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene


@dataclass(frozen=True)
class Check:
    """What one force does to an object; over all directions, what the worst does. SI units.

    Attributes:
        direction: Of the force, in the object's frame. Its line passes over the centre of mass.
        verdict: What holds over the whole range of table friction, or else "undecided".
        slides_below: h* at the highest table friction, for exactly this force, with no margin.
        tips_above: h* at the lowest. Either is 0 if the part tips even from the table's level.
        safe_height: With every uncertainty in the scene, and over its safety factor.
        topple_above: `tips_above`, with the pusher's friction holding the part down.
        tips_back_below: Under this, pressing on an overhang may tip it backward. Usually 0.
        ahead: d, from the centre of mass to where the force's line leaves the support's hull.
        behind: s − d, from the centre of mass back to the contact; NaN if the line meets nothing.
        height: Of the contact.
        pitch: Of the force, positive downward.
        force: What slides the part, at the lowest and at the highest table friction.
        safe_speed: For a level push at `height`.
        objections: Why the scene's pusher should not try at any height; empty if it may.
        directions: With no direction given, the answers for each.
    """

    scene: Scene = field(repr=False)
    part: Object = field(repr=False)
    direction: float
    verdict: Literal["slides", "tips", "undecided", "jams"]
    slides_below: float
    tips_above: float
    safe_height: float
    topple_above: float
    tips_back_below: float
    ahead: float
    behind: float
    height: float
    pitch: float
    force: tuple[float, float]
    safe_speed: float
    objections: tuple[str, ...]
    directions: Verdicts | None = field(repr=False, compare=False)

    @property
    def pushable(self) -> bool:
        """Whether the scene's pusher can slide the part this way, at some safe height."""
        return not self.objections

    def as_dict(self) -> dict[str, Any]:
        """Plain data for strict JSON: a number that is not finite becomes None."""
        keys = [*Verdicts._fields, "height", "pitch", "force", "safe_speed", "pushable"]
        report = {"object": self.part.name} | {key: _plain(getattr(self, key)) for key in keys}
        if self.directions:
            rows = zip(*(_plain(column.tolist()) for column in self.directions), strict=True)
            report["directions"] = [dict(zip(Verdicts._fields, row, strict=True)) for row in rows]
        return report


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
