"""The Throw view: a bar in a parallel gripper, and a bin."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import PlainValidator

from ungrasp.apps.playground.shelf import Shelf
from ungrasp.throwing import MODELS, Body, Grip, HandPath, Limits, Target, aim, assess, release
from ungrasp.views.sketches.flight import sketch_throw
from ungrasp.views.sketches.plain import Sketch
from ungrasp.world.section import Section
from ungrasp.world.values import Flag, Number

LIMITS = Limits(3.5, 20, 6, workspace=(-0.6, 0.1, 0.3, 1.0), tilt=1.05)
GRIP = Grip(friction=0.8, patch_radius=0.0075, times=[0, 0.05], forces=[80, 0])
_DELAY = 0.04
_SAMPLES = 200
_LETS_GO = 0.63
"""The share of a swing by which the grip has gone."""


def _between(unit: str, low: float, high: float) -> PlainValidator:
    return PlainValidator(Number(unit, low, high))


class Question(Section):
    """The bar's centre of mass is `offset` ahead of the pads, give or take 5 mm."""

    motion: Literal["aimed", "swing"] = "aimed"
    offset: Annotated[float, _between("m", -0.12, 0.12)]
    x: Annotated[float, _between("m", -3, 3)]
    z: Annotated[float, _between("m", -1, 2)]
    half_width: Annotated[float, _between("m", 0.005, 0.5)]
    jitter: Annotated[float, _between("s", 0, 0.02)]
    compare: Flag = False


class ThrowView:
    def __init__(self, _: Shelf) -> None:
        random = np.random.default_rng(0)
        self._slips = np.outer(random.uniform(-0.005, 0.005, _SAMPLES), (1, 0))
        self._grips = GRIP.replace(friction=random.uniform(0.6, 1.0, _SAMPLES))

    def answer(self, keys: dict[str, Any]) -> Sketch:
        asked = Question(**keys)
        body = Body.bar(mass=0.24, length=0.26, offset=asked.offset)
        bodies = body.replace(com=body.com + self._slips)
        target, delay = Target(asked.x, asked.z, asked.half_width), (_DELAY, asked.jitter)
        if asked.motion == "aimed":
            throw = aim(bodies, self._grips, target, LIMITS, delay)
        else:
            throw = assess(bodies, self._grips, *_swing_at(body, target), target, delay)
        releases = {
            name: release(body, GRIP, throw.hand, name, delay=throw.open_at + _DELAY)
            for name in (MODELS if asked.compare else ["limit-surface"])
        }
        return sketch_throw(
            body, throw, releases, target, LIMITS if asked.motion == "aimed" else None
        )


def _swing(seconds: float) -> tuple[HandPath, float]:
    """An underarm swing of a 0.55 m arm, from rest to rest, and when the gripper is to open."""
    share = np.linspace(0, 1, 201)
    angle = -0.55 + 1.7 * share**3 * (10 - 15 * share + 6 * share**2)
    poses = np.column_stack([-0.25 + 0.55 * np.sin(angle), 0.85 - 0.55 * np.cos(angle), angle])
    return HandPath(seconds * share, poses), _LETS_GO * seconds - _DELAY - GRIP.times[-1]


def _swing_at(body: Body, target: Target) -> tuple[HandPath, float]:
    """The swing whose pace takes the usual body to the target, or as near as any does."""
    quick, slow = 0.45, 1.5
    for _ in range(14):
        hand, open_at = _swing(middle := (quick + slow) / 2)
        landing = release(body, GRIP, hand, delay=open_at + _DELAY).land(target.z)
        quick, slow = (middle, slow) if landing.x > target.x else (quick, middle)
    return _swing(quick)
