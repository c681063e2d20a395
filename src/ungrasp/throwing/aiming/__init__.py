"""`aim`: from a body, a gripper and a bin to a hand path."""

import dataclasses
import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.release import wishes
from ungrasp.laws import GRAVITY
from ungrasp.laws.pinch import felt_gravity
from ungrasp.throwing.aiming.starts import make_wish, starts
from ungrasp.throwing.aiming.trial import LAWFUL, Trial
from ungrasp.throwing.aiming.unknowns import Unknowns
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import kinds, number
from ungrasp.throwing.request import Limits, Target
from ungrasp.throwing.scatter import Throw
from ungrasp.world.arrays import Array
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
    kinds(body=(body, Body), grip=(grip, Grip), target=(target, Target), limits=(limits, Limits))
    ends = [limits.pose("start", start), limits.pose("end", end)]
    seed = int(number("seed", seed, 0, 2**53))
    unknowns = Unknowns(body, grip, delay, seed)
    _check_hold(unknowns, limits, ends[0])
    tilts = [abs(pose[2]) for pose in ends if pose is not None]
    if not limits.turn_rate and len(tilts) == 2 and np.ptp(np.array(ends), axis=0)[2]:
        raise Declined("start and end have different angles, and turn_rate is 0")
    trial, throw = Trial(unknowns, target, limits, ends), None
    if limits.tilt is None:
        level = dataclasses.replace(limits, tilt=max([_LEVEL, *tilts]))
        throw = _search(Trial(unknowns, target, level, ends), seed, _ROUNDS[:2])
    if throw is None or throw.hit_probability < _ROUNDS[0][1]:
        throw = max(filter(None, (throw, _search(trial, seed))), key=_merit, default=None)
    if throw is None or not _on_target(throw, target):
        raise Declined(_why_not(trial, throw, seed))
    if unknowns.bar is None:
        return throw
    note = f"The body has no outline, so the hand clears a uniform bar {unknowns.bar:.3f} m long."
    return dataclasses.replace(throw, notes=(note,))


def _check_hold(unknowns: Unknowns, limits: Limits, start: Array | None) -> None:
    angles = np.linspace(-limits.most_tilt, limits.most_tilt, 73) if start is None else start[2:]
    felt = felt_gravity(0.0, 0.0, np.cos(angles), np.sin(angles))
    still = np.column_stack([*felt, 0 * angles, 0 * angles])
    if (strain := unknowns.strain(still, np.array(unknowns.hardest)).max(axis=0).min()) >= 1.0:
        where = "at any tilt allowed" if start is None else "at the start pose"
        force = unknowns.grip.forces[0]
        raise Declined(
            f"the grip cannot hold the body still {where}. In the worst sample that takes"
            f" {strain * force:.3g} N on each pad, and it has {force:.3g} N"
        )


def _search(trial: Trial, seed: int, rounds: Sequence[tuple[int, float]] = _ROUNDS) -> Throw | None:
    from ungrasp.kernels.release.search import improve

    wish = make_wish(trial.unknowns, trial.target, trial.limits, trial.ends)
    guesses = starts(wish, trial.target, trial.unknowns.delay[1], seed)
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


def _why_not(trial: Trial, throw: Throw | None, seed: int) -> str:
    target, limits = trial.target, trial.limits
    if target.angle is not None:
        anyhow = dataclasses.replace(target, angle=None)
        trial = Trial(trial.unknowns, anyhow, limits, trial.ends)
        if (throw := _search(trial, seed)) and _on_target(throw, anyhow):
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
    if target.z > limits.workspace[3] and (highest := _highest(trial, seed)) is not None:
        return (
            f"the target at z = {target.z:g} m is out of reach. Within these limits, and with room"
            f" to brake, the body can be thrown as far up as z = {highest:.2f} m"
        )
    needs = trial.fault or "holds the body, stays within the limits and gets the hand clear"
    return f"no throw was found that {needs}. Allow more room, or grip harder"


def _highest(trial: Trial, seed: int) -> float | None:
    """The greatest height under the target's that a throw reaches, over the workspace's middle."""
    left, low, right, top = trial.limits.workspace
    high, found = min(top + trial.limits.speed**2 / (2 * GRAVITY), trial.target.z), None
    for _ in range(6):
        target = Target((left + right) / 2, (low + high) / 2, 1.0)
        throw = _search(Trial(trial.unknowns, target, trial.limits, trial.ends), seed, _ROUNDS[:1])
        if throw and throw.landings.reached.mean() >= 0.5:
            low = found = target.z
        else:
            high = target.z
    return found
