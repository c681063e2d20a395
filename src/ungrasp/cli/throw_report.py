"""What `ungrasp throw` finds, as facts for JSON and as words."""

import dataclasses
import math
import time
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ungrasp.throwing import (
    MODELS,
    GripFit,
    Release,
    Setup,
    Status,
    Target,
    Throw,
    aim,
    assess,
    place,
    release,
)
from ungrasp.throwing.releasing import hold_until_open
from ungrasp.world.errors import InvalidInput

_WARNINGS = {
    Status.WEAK: "the grip is too weak to hold the body when it starts to open",
    Status.HELD: "the grip never lets go",
    Status.LEFT: "the pads slide off the body",
    Status.UNRESOLVED: "the release could not be resolved",
    Status.NO_LANDING: "the body never comes down through the height",
}
_STATE = ("x", "z", "angle", "vx", "vz", "omega")


class Run(NamedTuple):
    """A throw, and by model, the usual body's release and the seconds that it took."""

    throw: Throw
    target: Target
    releases: dict[str, Release]
    costs: dict[str, float]


def run(setup: Setup, model: str, compare: bool) -> Run:
    target, hand, open_at = setup.target or Target(0.0, 0.0, 1.0), setup.hand, setup.open_at or 0.0
    throw = None
    if hand is None:
        if not (setup.target and setup.limits):
            raise InvalidInput("needs [target] and [limits] to aim, or a [hand] path to predict")
        plan = aim if setup.gap is None else partial(place, gap=setup.gap)
        asked = setup.body, setup.grip, target, setup.limits, setup.delay
        throw = plan(*asked, start=setup.start, end=setup.end)
        hand, open_at = throw.hand, throw.open_at
    if throw is None or model != "limit-surface":
        judged = assess(setup.body, setup.grip, hand, open_at, target, setup.delay, model=model)
        throw = dataclasses.replace(judged, notes=(throw or judged).notes)
    releases, costs, delay = {}, {}, open_at + setup.delay[0]
    grip = hold_until_open(setup.usual_body, setup.usual_grip, hand, delay)[0]
    for name in [model, *MODELS] if compare else [model]:
        for _ in range(3):  # the first loads the model
            start = time.perf_counter()
            releases[name] = release(setup.usual_body, grip, hand, name, delay=delay)
            costs[name] = time.perf_counter() - start
    return Run(throw, target, releases, costs)


def _number(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


def _of_release(released: Release, height: float) -> dict[str, Any]:
    landing = released.land(height)
    down = dict(zip(_STATE, landing.state.tolist(), strict=True)) if landing.reached else None
    time, state = released.take_off()
    return {
        "release": dict(zip(_STATE, state.tolist(), strict=True), time=float(time)),
        "phases": [{"phase": name, "time": at} for name, at in released.phases().named()],
        "landing": down and down | {"time": float(released.time + landing.time)},
        "status": [str(flag.name).lower() for flag in Status(int(landing.status))],
    }


def of_throw(setup: Setup, run: Run) -> dict[str, Any]:
    throw, hand = run.throw, run.throw.hand
    models = {
        name: _of_release(released, run.target.z) | {"seconds": run.costs[name]}
        for name, released in run.releases.items()
    }
    shares = {words: np.mean(throw.landings.status & flag > 0) for flag, words in _WARNINGS.items()}
    facts: dict[str, Any] = {
        "task": "predict" if setup.hand else "aim" if setup.gap is None else "place",
        "model": next(iter(models)),
        "open_at": throw.open_at,
        "hit_probability": throw.hit_probability if setup.target else None,
        "spread": _number(throw.spread),
        "angle_spread": _number(throw.angle_spread),
        "impact": _number(throw.impact),
        **next(iter(models.values())),
        "models": models,
        "hand": {"times": hand.times.tolist(), "poses": hand.poses.tolist()},
        "peak_speed": float(np.hypot(*hand.at(hand.times, 1).T[:2]).max()),
        "peak_acceleration": float(np.hypot(*hand.at(hand.times, 2).T[:2]).max()),
        "notes": [
            *throw.notes,
            *(f"In {p:.1%} of the draws, {w}." for w, p in shares.items() if p),
        ],
    }
    if setup.plane and (landing := facts["landing"]):
        landing["room"] = setup.plane.to_room([landing["x"], landing["z"]]).tolist()
    return facts


def of_fit(found: GripFit) -> dict[str, Any]:
    estimates = ("friction", "patch_radius", "torsion", "delay")
    facts = {
        name: getattr(found, name)
        for name in ("jitter", "inseparable", "undetermined", "outliers", "notes")
    }
    kept = np.delete(found.misses[:, 0], found.outliers)
    facts |= {"task": "fit", "throws": len(kept), "miss": float(np.sqrt(np.mean(kept**2)))}
    return {name: getattr(found, name)._asdict() for name in estimates} | facts


def in_words(facts: dict[str, Any]) -> Iterator[str]:
    yield from _fit_in_words(facts) if facts["task"] == "fit" else _throw_in_words(facts)
    yield from facts["notes"]
    yield from (f"Saved {name}" for name in facts["saved"])


def _fit_in_words(facts: dict[str, Any]) -> Iterator[str]:
    yield f"Fitted to {facts['throws']} throws, with an RMS miss of {facts['miss'] * 1000:.1f} mm."
    for name, scale, unit in (
        ("friction", 1, ""),
        ("patch_radius", 1e3, " mm"),
        ("torsion", 1e3, " mm"),
        ("delay", 1e3, " ms"),
    ):
        value, low, high = (scale * each for each in facts[name].values())
        label = "friction × radius" if name == "torsion" else name
        yield f"  {label:19}{f'{value:.3g}{unit}':10}95% within {low:.3g} to {high:.3g}"
    yield f"  {'jitter':19}{facts['jitter'] * 1000:.2g} ms"


def _throw_in_words(facts: dict[str, Any]) -> Iterator[str]:
    times, opens, left = facts["hand"]["times"], facts["open_at"], facts["release"]
    yield (
        f"The hand moves for {times[-1] - times[0]:.2f} s, at up to {facts['peak_speed']:.2f} m/s"
        f" and {facts['peak_acceleration']:.1f} m/s². Command the gripper to open at {opens:.4f} s."
    )
    # Of phases that begin at the same shown time, only the last lasts.
    begun = {f"{(each['time'] - opens) * 1000:.1f}": each["phase"] for each in facts["phases"]}
    phases = [f"{phase} at {when} ms" for when, phase in begun.items()]
    shown = phases if len(phases) < 9 else [*phases[:4], "...", phases[-1]]
    yield f"After that command: {', '.join(shown)}."
    if landing := facts["landing"]:
        yield (
            f"The body leaves at {math.hypot(left['vx'], left['vz']):.2f} m/s, spinning at"
            f" {left['omega']:.2f} rad/s, and flies for {landing['time'] - left['time']:.2f} s."
        )
        along, turned = facts["spread"] or 0, facts["angle_spread"] or 0
        yield (
            f"It lands at x = {landing['x'] * 1000:.1f} ± {along * 1000:.1f} mm and"
            f" {math.degrees(landing['angle']):.1f} ± {math.degrees(turned):.1f}°"
            f" (one standard deviation), at {facts['impact'] or 0:.2f} m/s."
        )
    if facts["hit_probability"] is not None:
        yield f"It hits the target in {facts['hit_probability']:.1%} of 2,000 simulated throws."
    if len(facts["models"]) > 1:
        yield "  model           spin (rad/s)  lands at (mm)  angle (°)  cost (µs)"
        for name, each in facts["models"].items():
            end = each["landing"] or dict.fromkeys(_STATE, math.nan)
            yield (
                f"  {name:15}{each['release']['omega']:13.3f}{end['x'] * 1000:15.1f}"
                f"{math.degrees(end['angle']):11.1f}{each['seconds'] * 1e6:11.0f}"
            )
