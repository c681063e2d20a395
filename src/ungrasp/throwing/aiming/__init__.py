"""`aim`: from a body, a gripper and a bin to a hand path."""

import dataclasses
import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.release import wishes
from ungrasp.laws import GRAVITY
from ungrasp.throwing.aiming.starts import make_wish, starts
from ungrasp.throwing.aiming.trial import LAWFUL, Trial, prepare
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.request import Limits, Target
from ungrasp.throwing.scatter import Throw, if_unlikely
from ungrasp.world.errors import Declined

_ROUNDS = ((4, 0.995), (8, 0.9), (24, 0.0))
"""How many more starts to search from, and the hit probability that then suffices."""
_LEVEL = math.radians(60)


def aim(
    body: Body,
    grip: Grip,
    target: Target,
    limits: Limits,
    delay: ArrayLike = (0.0, 0.0),
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    seed: int = 0,
) -> Throw:
    """The throw most likely to hit the target, from rest to rest and within the limits.

    Args:
        body, grip: A batch is read as samples of what is unknown. The grip's times count from
            `open_at` plus the delay, and its first force holds until then.
        delay: From the command to open until the grip's time zero: mean and standard deviation.
        start, end: The hand's first and last pose. By default, wherever suits the throw.
        seed: For the draws of the unknowns, and the search.

    Raises:
        Declined: If no throw within the limits reaches the target. It says how far one can.
    """
    trial = prepare(body, grip, target, limits, delay, start, end, seed)
    palm, notes = None if limits.palm else trial.unknowns.usual_palm(), []
    palmed = _best(trial.within(palm=palm), _ROUNDS[:2]) if palm else None
    throw = palmed if palmed and palmed.hit_probability >= _ROUNDS[0][1] else _best(trial, _ROUNDS)
    if palm and palmed and _on_target(palmed, target) and not _clearly_better(throw, palmed):
        throw = palmed
        notes.append(
            f"No palm is given, so the body clears a disc of radius {palm[2] * 1000:.0f} mm at"
            f" x = {palm[0] * 1000:.0f} mm, z = {palm[1] * 1000:.0f} mm in the hand's frame."
        )
    elif not limits.palm:
        notes.append(
            "Only the pads are kept clear of the body: no palm is given, and a usual one would be"
            " in the way. Give your gripper's before you run this throw."
        )
    if throw is None or not _on_target(throw, target):
        raise Declined(_why_not(trial, throw))
    return dataclasses.replace(throw, notes=(*trial.unknowns.notes, *notes, *if_unlikely(throw)))


def _clearly_better(throw: Throw | None, other: Throw) -> bool:
    return throw is not None and throw.hit_probability > other.hit_probability + 0.01


def _best(trial: Trial, rounds: Sequence[tuple[int, float]]) -> Throw | None:
    """With the hand near level, unless it may tilt further and that hits more often."""
    throw, tilts = None, [abs(pose[2]) for pose in trial.ends if pose is not None]
    if trial.limits.tilt is None:
        throw = _search(trial.within(tilt=max([_LEVEL, *tilts])), _ROUNDS[:2])
    if throw is None or throw.hit_probability < _ROUNDS[0][1]:
        throw = max(filter(None, (throw, _search(trial, rounds))), key=_merit, default=None)
    return throw


def _search(trial: Trial, rounds: Sequence[tuple[int, float]] = _ROUNDS) -> Throw | None:
    from ungrasp.kernels.release.search import improve

    wish = make_wish(trial.unknowns, trial.target, trial.limits, trial.ends)
    guesses = starts(wish, trial.target, trial.unknowns.delay[1], trial.unknowns.seed)
    best, least = None, math.inf
    for count, enough in rounds:
        found = []
        for v, angle in islice(guesses, count):
            own, knots = wish.copy(), np.empty((wishes.KNOTS, 10))
            own["angle"] = angle
            cost, breach = improve(own, v, knots, 0)
            if (
                breach < LAWFUL
                and cost < 0.97 * least
                and knots[-1, 0] - knots[0, 0] + v[wishes.WAIT] < 120
            ):
                found.append((cost, own, v, knots))
        for cost, own, v, knots in sorted(found, key=lambda each: each[0])[:4]:
            if throw := trial.settle(own, v, knots, improve):
                best = max(filter(None, (best, throw)), key=_merit)
                if throw.hit_probability > 0.5 or cost > 30:
                    least = cost
                    break
        if best and best.hit_probability >= enough:
            break
    return best


def _merit(throw: Throw) -> tuple[float, float]:
    return throw.hit_probability, -float(np.nan_to_num(np.abs(throw.misses), nan=1e3).mean())


def _on_target(throw: Throw, target: Target) -> bool:
    """Whether the usual landing is a hit, however widely the rest scatter."""
    if throw.landings.reached.mean() < 0.5:
        return False
    turned = target.misses(throw.landings.state, throw.landings.time)[1]
    along, angle = np.nanmedian(throw.misses), np.nanmedian(turned)
    return bool(abs(along) <= target.half_width and abs(angle) <= target.angle_tolerance)


def _why_not(trial: Trial, throw: Throw | None) -> str:
    target, limits = trial.target, trial.limits
    if target.angle is not None:
        anyhow = dataclasses.replace(target, angle=None)
        trial = Trial(trial.unknowns, anyhow, limits, trial.ends)
        if (throw := _search(trial)) and _on_target(throw, anyhow):
            return (
                f"the target is in reach, but not at an angle of {math.degrees(target.angle):.0f}°."
                " Allow more turn_rate or tilt, or a longer flight"
            )
    if throw and throw.landings.reached.mean() >= 0.5:
        riding = ", on its belt," if target.speed else ""
        short = abs(np.nanmedian(throw.misses))
        return (
            f"the target at x = {target.x:g} m{riding} is out of reach. Within these limits, the"
            f" body can be thrown as far as x = {np.nanmedian(throw.landings.x):.2f} m at"
            f" z = {target.z:g} m, which misses by {short:.3g} m"
        )
    if target.z > limits.workspace[3] and (highest := _highest(trial)) is not None:
        return (
            f"the target at z = {target.z:g} m is out of reach. Within these limits, and with room"
            f" to brake, the body can be thrown as far up as z = {highest:.2f} m"
        )
    needs = trial.fault or "holds the body, stays within the limits and gets the hand clear"
    return f"no throw was found that {needs}. Allow more room, or grip harder"


def _highest(trial: Trial) -> float | None:
    """The greatest height under the target's that a throw reaches, over the workspace's middle."""
    left, low, right, top = trial.limits.workspace
    high, found = min(top + trial.limits.speed**2 / (2 * GRAVITY), trial.target.z), None
    for _ in range(6):
        target = Target((left + right) / 2, (low + high) / 2, 1.0)
        throw = _search(Trial(trial.unknowns, target, trial.limits, trial.ends), _ROUNDS[:1])
        if throw and throw.landings.reached.mean() >= 0.5:
            low = found = target.z
        else:
            high = target.z
    return found
