"""Choosing among the poses at which an outline fits, or refusing to."""

import numpy as np

from ungrasp.perception.registration import Match
from ungrasp.perception.template import Template
from ungrasp.world.arrays import Array
from ungrasp.world.poses import wrap

_PIERCED, _PIERCED_SHARE = 12.0, 0.004
"""Square cells, or the share of its area, through which a part may seem to be seen."""
_COVERED, _EDGED, _BURIED = 0.5, 0.4, 0.42
_HOLDS = (4.0, 0.7)
_DISTINCT = 2.5
"""Cells by which two poses must differ, somewhere on the outline, to be rivals."""


class Unsure(Exception):
    """Why a view gives no pose."""


def shift(template: Template, pose: Array, other: Array) -> float:
    """The most that any point differs between two poses, allowing for declared symmetry."""
    turn = 0.0 if template.part.is_round else abs(wrap(pose[2] - other[2], template.period))
    return float(np.hypot(*(pose[:2] - other[:2])) + turn * template.radius)


def contradicted(template: Template, found: Match) -> bool:
    return found.pierced > max(_PIERCED, _PIERCED_SHARE * template.shape.area / found.cell**2)


def objection(template: Template, found: Match) -> str:
    """Why this pose could not be given, even if it had no rival; or empty."""
    if contradicted(template, found):
        return "nothing in view has its outline and height"
    if found.covered < _COVERED:
        return f"only {found.covered:.0%} of it would be in view"
    if found.buried > _BURIED:
        return f"{found.buried:.0%} of its outline would touch other things of its height"
    if found.edged < _EDGED:
        return f"only {found.edged:.0%} of its outline is seen"
    if found.holds[0] < _HOLDS[0]:
        return "the edges in view would let it slide"
    if found.holds[1] < _HOLDS[1] and not template.part.is_round:
        return "the edges in view would let it turn"
    return ""


def decide(template: Template, matches: list[Match], last: Array | None, reach: float) -> Match:
    """The one pose that the evidence leaves. Of several, that within `reach` of the `last`.

    Raises:
        Unsure: With the reason.
    """
    if not matches:
        raise Unsure("nothing of its height and size is in view")
    sound = [each for each in matches if not objection(template, each)]
    if not sound:
        likeliest = max(matches, key=lambda each: (not contradicted(template, each), each.edged))
        raise Unsure(objection(template, likeliest))
    # A pose that is too little seen to be given may still be the true one.
    possible = [
        each for each in matches if not contradicted(template, each) and each.covered > _COVERED / 2
    ]
    left = [each for each in possible if not any(_beats(template, a, each) for a in sound)]
    standing = [each for each in left if not objection(template, each)]
    if not standing:
        raise Unsure("it fits in several ways")
    best = max(standing, key=lambda each: each.edged)
    apart = _DISTINCT * best.cell
    rivals = [each for each in left if shift(template, each.pose, best.pose) > apart]
    if not rivals:
        return best
    if last is not None:
        near = [each for each in left if shift(template, each.pose, last) <= reach]
        kept = [each for each in near if not objection(template, each)]
        if kept and all(shift(template, each.pose, kept[0].pose) <= apart for each in near):
            return kept[0]
    if any(not _in_place(template, best, each) for each in rivals):
        raise Unsure("its outline fits in more than one place")
    turn = min(abs(float(wrap(each.pose[2] - best.pose[2]))) for each in rivals)
    raise Unsure(
        f"it fits as well turned by {np.degrees(turn):.0f}°. Either what tells the two apart is"
        " hidden, or the object needs a `symmetry`"
    )


def _in_place(template: Template, first: Match, second: Match) -> bool:
    return bool(np.hypot(*(first.pose - second.pose)[:2]) < 0.15 * template.radius)


def _beats(template: Template, first: Match, second: Match) -> bool:
    if shift(template, first.pose, second.pose) <= _DISTINCT * first.cell:
        return False
    if _in_place(template, first, second):
        own = first.pierced + first.spilt
        return second.pierced + second.spilt > 1.1 * own + 6
    overlaps = np.hypot(*(first.pose - second.pose)[:2]) < template.radius
    if overlaps and objection(template, second) and second.spilt > 3 * first.spilt + 30:
        return True  # it explains a little of the very solid that the first explains whole
    return second.buried > first.buried + 0.15
