"""A `Check` in words: what happens, and what to do next."""

import math
import textwrap
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.forces import lift_force
from ungrasp.mechanics.rays import distance_ahead
from ungrasp.mechanics.report import Check
from ungrasp.mechanics.safety import safe_height, safe_speed
from ungrasp.mechanics.tilt import tilt_test_limit
from ungrasp.mechanics.toppling import topple_angle, try_topple
from ungrasp.world.objects import Object
from ungrasp.world.surfaces import SURFACES

_MEASURED = 1.25
"""A friction range whose ends are within this ratio is as narrow as a tilt test would make it."""


def describe(check: Check) -> str:
    """The whole answer, laid out for a terminal."""
    rows = [f"  {name:<17}{value:>15}   {why}" for name, value, why in _figures(check)]
    steps = [
        textwrap.fill(step, 88, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        for step in advise(check)
    ]
    return "\n".join([textwrap.fill(headline(check), 88), "", *rows, "", *steps])


def headline(check: Check) -> str:
    """One sentence: the push, and its verdict."""
    outcome = check.verdict
    if outcome == "undecided":
        may_jam = math.isinf(check.force[1])
        said = f"may {'jam' if may_jam else 'slide or tip'} (undecided)"
    elif outcome == "tips" and check.height < min(check.tips_back_below, check.tips_above):
        said = "tips backward"
    else:
        said = outcome
    push = f"pushed at a height of {mm(check.height)}"
    if check.pitch:
        push += f", pitched {_degrees(abs(check.pitch))} {'down' if check.pitch > 0 else 'up'}"
    way = _degrees(math.fmod(check.direction, math.tau))
    if check.directions is None:
        return f"{check.part.name!r} {said} when {push}, towards {way}."
    where = _share(check.directions.verdict == check.verdict)
    return f"{check.part.name!r} {said} in {where} when {push}. The worst is {way}."


def advise(check: Check) -> list[str]:
    """What to do next, a step an item, the most pressing first."""
    steps = (_aim(check), check.objections, _height(check), _toppling(check), _measuring(check))
    return list(chain(*steps, _reading(check.part)))


def _reading(part: Object) -> Iterator[str]:
    """A mesh's file does not say which way is up, nor whether its origin was meant."""
    if part.mesh and not part.mesh_up:
        length, width = map(mm, np.ptp(part.shape.hull, axis=0))
        yield (
            f"With z up, its mesh is {length} by {width}, and {mm(part.top)} high. If it stands"
            ' another way, say which axis is up, as in mesh_up = "y".'
        )
    if part.far_origin:
        yield f"{part.far_origin}."


def _figures(check: Check) -> Iterator[tuple[str, str, str]]:
    scene, part = check.scene, check.part
    low, high = scene.table_friction(part)
    factor, grip = scene.task.safety_factor, scene.pusher_friction(part).high
    if check.verdict != "jams":
        if check.tips_back_below:
            yield "tips back below", mm(check.tips_back_below), "the force presses on an overhang"
        safe = _up_to(check.safe_height, down=True)
        yield "safe up to", safe, f"at worst, over a safety factor of {factor:g}"
        yield "slides below", _up_to(check.slides_below), f"at a table friction of {high:g}"
        yield "tips above", mm(check.tips_above), f"at a table friction of {low:g}"
        sure = mm(check.topple_above)
        yield "topples above", sure, f"with a pusher friction of {grip:g} holding it down"
    least, most, weight = map(_newtons, (*check.force, float(lift_force(part.mass))))
    if math.isinf(check.force[1]):
        span = "infinite" if math.isinf(check.force[0]) else f"{least} N or more"
    else:
        span = f"{most} N" if least == most else f"{least} to {most} N"
    yield "force to push", span, f"against {weight} N to lift"


def _aim(check: Check) -> Iterator[str]:
    """What is amiss with the force that was asked about, and not with the part."""
    scene, rows = check.scene, check.directions or check
    if abs(check.direction) > math.tau + 0.01:
        yield (
            f"The direction, {check.direction:g} rad, is more than a whole turn. For degrees,"
            f' write --direction "{check.direction:g} deg".'
        )
    if check.pitch < 0 and check.safe_height < max(check.height, scene.pusher.lowest_contact):
        level = float(np.min(safe_height(scene, check.part, rows.direction)))
        if level > check.safe_height:
            yield f"Pushing upward helps it tip. A level push is safe up to {mm(level, down=True)}."


def _height(check: Check) -> Iterator[str]:
    scene, part = check.scene, check.part
    lowest, highest = scene.pusher.lowest_contact, min(check.safe_height, part.top)
    if check.pushable:
        best = max(lowest, (check.tips_back_below + highest) / 2 if check.tips_back_below else 0)
        ways = check.direction if check.directions is None else None
        if lowest <= check.height <= highest and check.verdict == "slides":
            best, start = check.height, "Go ahead: push"
        elif check.verdict == "slides" and check.safe_height < check.height <= part.top:
            start = "That leaves too little margin. Push"
        else:
            start = "Instead, push"
        speed = safe_speed(scene, part, best, ways)
        pace = f"at up to {mm(speed, down=True)}/s" if speed else "and touch it very gently"
        limit = "its top" if part.top <= check.safe_height else mm(highest, down=True)
        yield f"{start} at {mm(best)}, {pace}. It is safe as high as {limit}."
    elif check.directions is not None:
        safe = check.directions.safe_height
        if safe.max() >= lowest > safe.min() and not check.tips_back_below:
            best_way = check.directions.direction[np.argmax(safe)]
            yield (
                f"At {mm(lowest)} it is safe from tipping in {_share(safe >= lowest)}."
                f" The best is {_degrees(best_way)}, up to {mm(safe.max(), down=True)}."
            )
    if check.height > part.top >= lowest:
        yield f"It is only {mm(part.top)} high, so a pusher at {mm(check.height)} passes over it."
    elif check.height < lowest:
        yield f"The pusher cannot touch at {mm(check.height)}: its lowest contact is {mm(lowest)}."
    elif math.isnan(check.behind):
        yield (
            "At this height, the line over its centre of mass passes through a gap. The figures"
            " are for a force at that centre, which needs a wide tool."
        )


def _toppling(check: Check) -> Iterator[str]:
    scene, part = check.scene, check.part
    if check.pitch or math.isnan(check.behind) or not (part.may_topple or check.verdict == "tips"):
        return
    if check.topple_above >= part.top:
        if part.may_topple:
            yield f"No push this way is sure to topple it, as it is only {mm(part.top)} high."
        return
    if part.fragile:
        yield "It is fragile, so do not let it fall."
        return
    if part.solid:  # Its faces may slope, and the pusher's way over them is not a straight line.
        yield f"To tip it on purpose, push on an upright face above {mm(check.topple_above)}."
        return
    heights = np.linspace(check.topple_above, part.top, 201)[1:]
    low, grip = scene.table_friction(part).low, scene.pusher_friction(part).high
    com_height = part.centre_of_mass[2]
    attempt = try_topple(
        check.ahead, com_height, low, grip, behind=check.behind, height=heights, top=part.top
    )
    if len(works := np.flatnonzero(attempt.topples)):
        middle = works[len(works) // 2]
        yield (
            f"To topple it on purpose, push at {mm(heights[middle])} for more than"
            f" {mm(attempt.travel[middle])}. It falls from a tilt of"
            f" {_degrees(float(topple_angle(check.ahead, com_height)))}."
        )
    else:
        yield "A level push can tilt it, but it may slip before it falls over."


def _measuring(check: Check) -> Iterator[str]:
    """Advice to measure something, only where the answer would gain by it."""
    scene, part = check.scene, check.part
    low, high = scene.table_friction(part)
    wanted = max(min(check.height, part.top), scene.pusher.lowest_contact)
    may_tip = check.safe_height < wanted and check.verdict != "tips" and check.force[1] < math.inf
    may_stall = check.force[0] <= scene.pusher.max_force < check.force[1]
    preset = None if part.table_friction else scene.table.surface
    if preset:
        rises = ", and it rises with speed" if SURFACES[preset].fast else ""
        yield (
            f"The friction is the {preset} preset, {low:g} to {high:g}. It was measured with a"
            f" {SURFACES[preset].measured_with} part{rises}, so yours may differ."
        )
    if preset or ((may_tip or may_stall) and high > _MEASURED * low):
        longest = distance_ahead(part, np.radians(np.arange(360.0))).max()
        step = (
            "Measure the friction with a tilt test: stand the part on a board of the table's"
            " material, and raise one end until it slides. The friction is the angle's tangent."
        )
        if tilt_test_limit(longest, part.centre_of_mass[2]) < high:
            step += " This part may tip first, so use a low piece with the same base."
        yield step
    if may_tip and part.com is None and part.com_spread:
        yield (
            f"Its centre of mass is known only to {mm(part.com_spread)}. Measure it and give `com`,"
            " to raise the safe height."
        )


def _share(chosen: NDArray[np.bool_]) -> str:
    if chosen.all():
        return "every direction"
    return f"{np.clip(chosen.mean(), 0.01, 0.99):.0%} of directions"


def _up_to(height: float, down: bool = False) -> str:
    return "any height" if math.isinf(height) else mm(height, down=down)


def _degrees(angle: float) -> str:
    return f"{math.degrees(angle) + 0.0:.1f}".removesuffix(".0") + "°"


def _newtons(force: float) -> str:
    return f"{force:,.0f}" if force >= 100 else f"{force:.3g}"
