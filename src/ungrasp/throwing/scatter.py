"""Where a throw lands, over draws of what is unknown."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import kinds, number
from ungrasp.throwing.draws import draw, read_delay, take
from ungrasp.throwing.flight import Landing
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.models import Model
from ungrasp.throwing.releasing import Release, hold_until_open, release
from ungrasp.throwing.request import Target
from ungrasp.world.arrays import Array
from ungrasp.world.drawable import Drawable

LIKELY = 0.9
"""The least hit probability of a good throw."""
_IN_DOUBT = 0.005
"""In rad/s. A path that leaves the spin more in doubt than this is too coarse or noisy."""


@dataclass(frozen=True)
class Throw(Drawable):
    """A throw, with what became of 2,000 draws of the unknowns.

    Attributes:
        hand: From `aim`, it runs from rest to rest, with a pose every millisecond from time zero.
        open_at: When to command the gripper to open.
        hit_probability: The share of the draws that hit.
        spread: The standard deviation of the landing, along x from the target.
        angle_spread: That of its angle.
        lands_at: The mean time of the landing.
        misses: (2000,) each draw's landing, along x from the target's middle.
        landings: Each draw's `Landing`.
        released, target: Each draw's `Release`, and what it was judged against.
        notes: What was assumed, in words.
    """

    hand: HandPath
    open_at: float
    hit_probability: float
    spread: float
    angle_spread: float
    lands_at: float
    misses: Array = field(repr=False)
    landings: Landing = field(repr=False)
    released: Release = field(repr=False)
    target: Target = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def impact(self) -> float:
        """The median speed of the landing, in m/s, against any belt's."""
        vx, vz = self.landings.state[self.landings.reached, 3:5].T
        return float(np.median(np.hypot(vx - self.target.speed, vz))) if len(vx) else np.nan


def summarise(hand: HandPath, open_at: float, released: Release, target: Target) -> Throw:
    landings = released.land(target.z)
    times, down = released.time - hand.times[0] + landings.time, landings.reached
    misses, figures = target.misses(landings.state, times)[0], [np.nan] * 3
    if down.any():
        figures = [
            misses[down].std(),
            landings.angle[down].std(),
            times[down].mean() + hand.times[0],
        ]
    spread, angle_spread, lands_at = map(float, figures)
    probability = float(target.hits(landings.state, times).mean())
    draws = misses, landings, released, target
    return Throw(hand, open_at, probability, spread, angle_spread, lands_at, *draws)


def if_unlikely(throw: Throw) -> tuple[str, ...]:
    """A note for a planned throw that may well miss."""
    if throw.hit_probability >= LIKELY:
        return ()
    return (
        f"The best that was found hits only {throw.hit_probability:.0%} of the time. Widen the"
        " target, allow the hand more, or narrow what is unknown.",
    )


def assess(
    body: Body,
    grip: Grip,
    hand: HandPath,
    open_at: float,
    target: Target,
    delay: ArrayLike = (0.0, 0.0),
    *,
    model: str | Model = "limit-surface",
    seed: int = 0,
) -> Throw:
    """Judge a hand path of your own, as `aim` judges its throws, with the same arguments.

    The grip's first force holds from the start of the path, so the body may slip on the way.
    """
    kinds(body=(body, Body), grip=(grip, Grip), hand=(hand, HandPath), target=(target, Target))
    open_at, seed = (
        number("open_at", open_at, -1e11, 1e11, "s"),
        int(number("seed", seed, 0, 2**53)),
    )
    body, grip, delays = draw(body, grip, read_delay(delay), seed)
    grip, early = hold_until_open(body, grip, hand, open_at + delays)
    released = release(body, grip, hand, model, delay=open_at + delays)
    slips = f"In {early:.1%} of the draws, the body slips before the gripper opens."
    notes = [slips] if early else []
    few = release(*take(body, grip, slice(9)), hand, delay=open_at + delays[:9])
    if (doubt := np.median(few.path_error(), axis=0))[5] > _IN_DOUBT:
        notes.append(
            "The hand's poses are so few or so noisy that the release is in doubt by about"
            f" {np.hypot(*doubt[3:5]) * 1000:.1f} mm/s and {doubt[5]:.3f} rad/s."
        )
    return replace(summarise(hand, open_at, released, target), notes=tuple(notes))
