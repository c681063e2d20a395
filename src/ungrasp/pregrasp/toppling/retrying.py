"""What to try after an attempt that was not seen to work."""

from collections.abc import Mapping, Sequence

from ungrasp.pregrasp.toppling.choosing import Chooser
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pregrasp.toppling.verdicts import Verdict
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading

_FURTHER = 0.8
"""The share of the travel to balance that is added for a part that may have rocked back."""


def next_option(
    chooser: Chooser, attempts: Sequence[Option], verdict: Verdict, poses: Mapping[str, Array]
) -> Option | None:
    """None if there is nothing more to try, or no room for it.

    A part that slid is pushed another way: its mass is then likely to be nearer to the pivot.
    Otherwise the stroke is repeated, but longer. That fells a part that rocked back, and changes
    nothing for one that lies already, which confirms it. A part that may have reeled round its
    rim is pushed where it now would stand, if the tip is sure to pass over it should it lie.
    """
    last, tried = attempts[-1], [each.fall for each in attempts]
    if verdict == "slid":
        others = [each for each in chooser.clear(poses)[0] if each.fall not in tried]
        away = -heading(last.direction)
        return min(others, key=lambda each: float(each.fall.grip(away)), default=None)
    if any(last.fall.veer) and verdict != "stayed":
        widest = 2 * last.fall.part.footprint.radius_about(last.fall.part.shape.centroid)
        high = (each for each in chooser.clear(poses)[0] if each.stroke.height > 1.5 * widest)
        return next(high, None)
    if tried.count(last.fall) > 1:
        return None
    if verdict != "stayed":
        poses = {**poses, last.fall.part.name: last.start}
    for further in (_FURTHER, 0.0)[: 1 + (verdict != "stayed")]:
        for option in chooser.clear(poses, further)[0]:
            if option.fall is last.fall:
                return option
    return None
