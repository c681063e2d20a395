"""Which footings explain a part's strokes: their likelihood, and Metropolis moves among them."""

from math import exp, floor, log, sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.footing.chance import uniform
from ungrasp.kernels.footing.layout import AXES, FIRM, FRICTION, PAD, SOFTNESS
from ungrasp.kernels.footing.twists import (
    LANES,
    NX,
    NY,
    PX,
    PY,
    SLANT,
    SLIDE,
    TURN,
    load,
    settle,
)
from ungrasp.kernels.layout import Records

_FREEDOM = 6.0
"""Of the Student's t that a stroke's errors follow, so that one odd stroke rules nothing out."""


@separate
def unfold(prior: Records, spots: Any, point: Any, footing: Any) -> bool:
    """Write the footing for a point of the unit cube. False if the part could not stand on it."""
    x, y = 2.0 * point[3] - 1.0, 2.0 * point[4] - 1.0
    far = x * x + y * y
    reach = prior.spread + prior.tail * far**12
    cx, cy, area = prior.x + reach * x, prior.y + reach * y, 0.0
    for foot in range(3):
        spot = spots[int(point[foot] * len(spots))]
        footing[3 * foot], footing[3 * foot + 1] = spot[0] - cx, spot[1] - cy
    for foot in range(3):
        a, b = 3 * ((foot + 1) % 3), 3 * ((foot + 2) % 3)
        footing[3 * foot + 2] = part = footing[a] * footing[b + 1] - footing[a + 1] * footing[b]
        side = (footing[a] - footing[b]) ** 2 + (footing[a + 1] - footing[b + 1]) ** 2
        if far > 1.0 or part * area < 0.0 or part * part <= prior.stance**2 * side:
            return False
        area += part
    mean = 0.0
    for row in range(0, PAD, 3):
        footing[row + 2] /= area
        mean += footing[row + 2] * sqrt(footing[row] ** 2 + footing[row + 1] ** 2)
    # Most parts stand on small feet. The rest are anything from that to an ellipsoid.
    blend, odd = min(max(1.3 * point[5] ** 3, 0.06), 1.0), 2.0 * point[6] - 1.0
    size = exp(0.5 * odd**9) * (prior.length / mean if prior.length else 1.0)
    footing[PAD], size = size * blend * mean, size * sqrt(1.0 - blend * blend)
    for row in range(0, PAD, 3):
        footing[row], footing[row + 1] = cx + size * footing[row], cy + size * footing[row + 1]
    rare = (2.0 * point[7] - 1.0) ** 25  # a scene may be quite wrong about the friction
    rare = exp(min(rare, 3.0 * rare))
    footing[FRICTION] = rare * (prior.low + point[7] * (prior.high - prior.low))
    footing[SOFTNESS] = FIRM + 0.38 * sqrt(max(point[8] - 0.1, 0.0))
    return True


@separate
def draw(prior: Records, spots: Any, points: Any, footings: Any) -> None:
    """Fill `points` from the prior. If they are hard to find, it asks for less of a stance."""
    for i in range(len(points)):
        for attempt in range(1, 100_000):
            for axis in range(AXES):
                points[i, axis] = uniform(prior)
            if unfold(prior, spots, points[i], footings[i]):
                break
            if attempt % 1000 == 0:
                prior.stance, prior.tail = 0.5 * prior.stance, 1.1 * prior.tail


@separate
def weigh(touches: Records, errors: Any, block: Any, sums: Any) -> None:
    """Write, in `sums[2]`, each lane's log-likelihood. `errors` (S, 2) are of slide and turn."""
    for i in range(LANES):
        sums[0, i] = sums[1, i] = sums[2, i] = 0.0
    for index in range(len(touches)):
        touch = touches[index]
        for i in range(LANES):
            block[PX + i], block[PY + i] = touch.px, touch.py
            block[NX + i], block[NY + i], block[SLANT + i] = touch.nx, touch.ny, touch.slant
            block[SLIDE + i], block[TURN + i] = touch.slide / touch.way, touch.turn / touch.way
        settle(block, 7)
        for i in range(LANES):
            sums[0, i] += touch.way * block[SLIDE + i] - touch.slide
            sums[1, i] += touch.way * block[TURN + i] - touch.turn
        if index + 1 == len(touches) or touches[index + 1].stroke != touch.stroke:
            slide, turn = errors[touch.stroke, 0], errors[touch.stroke, 1]
            for i in range(LANES):
                miss = (sums[0, i] / slide) ** 2 + (sums[1, i] / turn) ** 2
                miss = miss if miss < 1e6 else 1e6  # which catches a NaN too
                sums[2, i] -= (0.5 * _FREEDOM + 1.0) * log(1.0 + miss / _FREEDOM)
                sums[0, i] = sums[1, i] = 0.0


@inlined
def _nudge(prior: Records, point: Any, moved: Any) -> None:
    """Move some of the axes, by a margin that is itself of any size."""
    scale = uniform(prior)
    for axis in range(AXES):
        chance, to = uniform(prior), point[axis]
        if chance < 0.35:
            to += (chance / 0.175 - 1.0) * (0.4 * scale**3 if axis < 3 else 0.6 * scale)
        moved[axis] = min(abs(to - 2.0 * floor(0.5 * to + 0.5)), 1.0 - 1e-12)


@separate
def stir(prior: Records, spots: Any, cloud: Any, evidence: Any, moves: int, scratch: Any) -> None:
    """Score a cloud of points and their footings, and give each so many Metropolis moves."""
    (points, footings, scores), (touches, errors) = cloud, evidence
    block, sums, moved, trials = scratch
    for first in range(0, len(points), LANES):
        for move in range(moves + 1):
            for i in range(LANES):
                # Many nudges would topple the part, so a lane tries a few before it sits idle.
                stands, tries = False, 0
                while move > 0 and tries < 3 and not stands:
                    _nudge(prior, points[first + i], moved[i])
                    stands, tries = unfold(prior, spots, moved[i], trials[i]), tries + 1
                load(block, i, trials[i] if stands else footings[first + i])
                sums[3, i] = 1.0 * stands
            weigh(touches, errors, block, sums)
            for i in range(LANES):
                if move == 0:
                    scores[first + i] = sums[2, i]
                elif sums[3, i] > 0.0 and uniform(prior) < exp(sums[2, i] - scores[first + i]):
                    scores[first + i] = sums[2, i]
                    for axis in range(AXES):
                        points[first + i, axis] = moved[i, axis]
                    for row in range(footings.shape[1]):
                        footings[first + i, row] = trials[i, row]
