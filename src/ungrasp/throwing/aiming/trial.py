"""Turning a result of the search into a throw, by trying it on the full model."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.release import wishes
from ungrasp.laws.pinch import felt_gravity
from ungrasp.throwing.aiming import paths
from ungrasp.throwing.aiming.starts import must_hold, tighten
from ungrasp.throwing.aiming.unknowns import Unknowns
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import kinds, number
from ungrasp.throwing.draws import take
from ungrasp.throwing.flight import fly
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.releasing import Release, release
from ungrasp.throwing.request import Limits, Target
from ungrasp.throwing.scatter import Throw, summarise
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined

LAWFUL = 2e-3
"""The greatest breach, in the search's terms, that the margins can take up."""
_ROUNDS = 8
_WATCHED = 24
"""How many draws are followed past the hand."""


class Trial:
    """Tries throws for one request. `fault` says why the last one failed."""

    def __init__(
        self, unknowns: Unknowns, target: Target, limits: Limits, ends: list[Array | None]
    ) -> None:
        self.unknowns, self.target, self.limits, self.ends = unknowns, target, limits, ends
        self.fault = ""
        order = np.argsort(unknowns.delays)
        by_com = unknowns.body.com.argmin(axis=0), unknowns.body.com.argmax(axis=0)
        self.watched = np.concatenate([order[[2, -3]], *by_com, np.arange(_WATCHED - 6)])

    def within(self, **limits: Any) -> "Trial":
        """The same request, with some limits changed."""
        return Trial(self.unknowns, self.target, replace(self.limits, **limits), self.ends)

    def settle(self, wish: Any, v: Array, knots: Array, improve: Any) -> Throw | None:
        """Move the search's target by the full model's miss, until that miss is gone."""
        best, target, last = None, self.target, np.inf
        for attempt in range(_ROUNDS):
            if attempt and not improve(wish, v, knots, 1)[1] < LAWFUL:
                break
            hand, open_at, released = self._release(v, knots, 0.0)
            if (row := self.slipping(hand, open_at)) is not None:
                self.fault = "keeps its grip until the gripper opens"
                must_hold(wish, self.unknowns, row)
                continue
            throw = summarise(hand, open_at, released, target)
            if self.ends[1] is not None and not self._clear(throw, released):
                # On its way to the last pose the hand meets the body, so it lets that land first.
                flights = throw.landings.time + (released.time - released.take_off()[0])
                wait = np.nanmax(flights, initial=0.0) + 4 * self.unknowns.delay[1]
                hand, open_at, released = self._release(v, knots, wait)
                throw = summarise(hand, open_at, released, target)
            if name := paths.breach(hand, self.limits):
                self.fault = f"stays within the limit on {name}"
                tighten(wish, hand, self.limits)
            elif not self._clear(throw, released):
                self.fault = "gets the hand clear of the released body"
                wish["clearance"] *= 1.5
            elif best is None or throw.hit_probability >= best.hit_probability - 0.001:
                best = throw
            if not throw.landings.reached.any():
                wish["z"] += 0.05
                continue
            angles = target.misses(throw.landings.state, throw.landings.time)[1]
            along, turned = np.nanmean(throw.misses), np.nanmedian(angles)
            off = np.hypot(along * wish["by_x"][0], turned * wish["by_angle"][0])
            if best is throw and (off < 0.02 or off > 0.8 * last):
                break
            wish["x"] -= along
            wish["angle"] -= turned
            last = off
        return best

    def _release(self, v: Array, knots: Array, pause: float) -> tuple[HandPath, float, Release]:
        unknowns, (start, end), swing = self.unknowns, self.ends, paths.swing(knots)
        before = [] if start is None else [paths.move(start, swing[0], self.limits, unknowns)]
        opens = (sum(map(len, before)) + paths.REST) * paths.TICK - knots[0, 0]
        opens -= unknowns.gone + unknowns.delay[0]
        soonest = min(unknowns.delay[0] - 6 * unknowns.delay[1] + unknowns.grip.times[0], 0.0)
        wait = max(v[wishes.WAIT] * bool(self.target.speed), -opens - soonest)
        before.append(paths.rest(swing[0], wait))
        after = [paths.rest(swing[-1], pause)]
        after += [] if end is None else [paths.move(swing[-1], end, self.limits)]
        covered = unknowns.grip.times[-1] - unknowns.gone + 6 * unknowns.delay[1] - knots[-1, 0]
        after.append(paths.rest(swing[-1] if end is None else end, covered))
        hand, open_at = paths.join(*before, swing, *after), opens + len(before[-1]) * paths.TICK
        delays = open_at + unknowns.delays
        return hand, float(open_at), release(unknowns.body, unknowns.grip, hand, delay=delays)

    def slipping(self, hand: HandPath, open_at: float) -> int | None:
        """The sample that the path strains the most before the grip fades, if it would slip."""
        mean, jitter = self.unknowns.delay
        _, table, rate, _ = hand.tables
        cells = int((open_at + mean + 3 * jitter + self.unknowns.fades) * rate) + 1
        return self.unknowns.slipping(table[: max(cells, 1) : max(round(0.004 * rate), 1), 0, :4])

    def _clear(self, throw: Throw, released: Release) -> bool:
        unknowns, hand, rows = self.unknowns, throw.hand, self.watched
        body, grip = take(unknowns.body, unknowns.grip, rows)
        lands = released.time[rows] + throw.landings.time[rows]
        flights = [tuple(each[rows] for each in released.take_off())]
        if (count := unknowns.knots) < len(grip.fade[0]):  # the hand leaves during a faint tail
            cut = grip.replace(times=grip.times[:count], forces=grip.forces[:count])
            early = release(body, cut, hand, delay=throw.open_at + unknowns.delays[rows])
            flights.append(early.take_off())
        shift = (body.com - unknowns.com) * (unknowns.bar is None)
        for leaves, start in flights:
            flight = np.where(np.isnan(lands), 1.0, lands - leaves).clip(0.0, 60.0)
            after = np.linspace(0, 1, int(min(flight.max(), 2.0) / 0.004) + 2)[:, None] * flight
            bodies, times = fly(body, start, after)[..., :3].swapaxes(0, 1), (leaves + after).T
            poses = np.stack([np.interp(times, hand.times, each) for each in hand.poses.T], axis=-1)
            if not paths.clears(poses, bodies, unknowns.sides(), self.limits, shift):
                return False
        return True


def prepare(
    body: Body,
    grip: Grip,
    target: Target,
    limits: Limits,
    delay: ArrayLike,
    start: ArrayLike | None,
    end: ArrayLike | None,
    seed: int,
) -> Trial:
    """Check the arguments of `aim`, and decline what no path could do."""
    kinds(body=(body, Body), grip=(grip, Grip), target=(target, Target), limits=(limits, Limits))
    first, last = ends = [limits.pose("start", start), limits.pose("end", end)]
    unknowns = Unknowns(body, grip, delay, int(number("seed", seed, 0, 2**53)))
    _check_hold(unknowns, limits, first)
    if not limits.turn_rate and first is not None and last is not None and first[2] != last[2]:
        raise Declined("start and end have different angles, and turn_rate is 0")
    return Trial(unknowns, target, limits, ends)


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
