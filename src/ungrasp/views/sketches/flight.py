"""A throw from the side, frame by frame, with the release in slow motion."""

from collections.abc import Mapping

import numpy as np

from ungrasp.throwing import Body, Limits, Release, Target, Throw, fly
from ungrasp.throwing.aiming.unknowns import stand_in
from ungrasp.views.sketches.plain import Sketch
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table

_BEFORE, _DURING, _AFTER = 50, 121, 70
"""Frames before the release, in it, and in flight."""
_MOST_DOTS = 400


def sketch_throw(
    body: Body,
    throw: Throw,
    releases: Mapping[str, Release],
    target: Target,
    limits: Limits | None = None,
    *,
    has_bin: bool = True,
) -> Sketch:
    """`body` is the usual one, and `releases` are its own, by model. The first leads."""
    hand, first = throw.hand, next(iter(releases.values()))
    during = first.trajectory(_DURING).times
    flights = [float(each.land(target.z).time) for each in releases.values()]
    after = np.linspace(0, max(0.0, *np.nan_to_num(flights)), _AFTER + 1)[1:]
    before = np.linspace(hand.times[0], during[0], _BEFORE, endpoint=False)
    before = before[: _BEFORE * int(during[0] - before[0] > 1e-3)]
    times = np.concatenate([before, during, during[-1] + after])
    hands = hand.at(np.clip(times, *hand.times[[0, -1]]))
    held = np.column_stack([to_table(hands, body.com), hands[:, 2]])[: len(before)]
    bar = stand_in(body.com, float(body.inertia / body.mass))
    middle = target.x + target.speed * np.nan_to_num(throw.lands_at - hand.times[0])
    return {
        "outline": bar if body.outline is None else body.outline - body.com,
        "com": body.com,
        "times": times - throw.open_at,
        "release": [len(before), len(before) + _DURING - 1],
        "hands": hands,
        "path": hand.poses[:: 1 + len(hand.poses) // 300, :2],
        "models": [
            {"name": name} | _course(body, each, held, after, throw.open_at, target.z)
            for name, each in releases.items()
        ],
        "bin": {"x": middle, "z": target.z, "half_width": target.half_width * has_bin},
        "workspace": limits and limits.workspace,
        "misses": throw.misses[:_MOST_DOTS],
        "angles": throw.landings.angle[:_MOST_DOTS],
        "hit_probability": throw.hit_probability if has_bin else None,
        "spread": throw.spread,
        "angle_spread": throw.angle_spread,
        "open_at": throw.open_at,
    }


def _course(
    body: Body, released: Release, held: Array, after: Array, open_at: float, height: float
) -> Sketch:
    run, landing = released.trajectory(_DURING), released.land(height)
    flight = fly(body, released.state, np.clip(np.nan_to_num(landing.time), 0, after))
    return {
        "poses": np.concatenate([held, run.states[:, :3], flight[:, :3]]),
        "phases": [(name, time - open_at) for name, time in released.phases().named()],
        "speed": float(np.hypot(*released.state[3:5])),
        "spin": float(released.state[5]),
        "landing": landing.state[:3] if landing.reached else None,
    }
