"""Shaping a push so that it takes a part to a pose. The tip shifts along the face as it goes."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ungrasp.pushing.planning.faces import Face
from ungrasp.world.arrays import Array

_ROUNDS = 4
_NUDGE = 3e-4
"""Metres, for the slopes."""
_PULL = 2.0
"""The cost of a square metre of change from the route's own push."""
_SETTLED = 3e-4
"""A round that gains less than this is the last."""


class Wish(NamedTuple):
    """What a push should do. Costs are in metres of the tip's travel, as a route's are.

    Attributes:
        course, shifts: The part's poses (K, 3) on the route, and the contact's shifts (K,) there.
        way: How far the tip goes meanwhile, in even steps.
        scale: (3, E) Takes an error in the last pose to a vector whose square is its cost.
        start: The shift that the tip is at, if it is down and near.
        onward: The shift that the next push will want, if that is near.
    """

    course: Array
    shifts: Array
    way: float
    scale: Array
    start: float | None
    onward: float | None


class Steered(NamedTuple):
    """The tips and the normals (K,), which are complex, and the poses (M, K, 3) of M footings."""

    tips: Array
    normals: Array
    poses: Array


@cache
def _layout(knots: int, points: int) -> tuple[Array, Array, Array, Array]:
    """For a push whose unknowns are the shift at each knot, and how much deeper it ends.

    Returns:
        Each knot's share (knots, K) in each point, and the depth's (K,); the nudges that give
        slopes; and the rows that give the first shift, each change of shift, and the last shift.
    """
    places, unit = np.linspace(0, knots - 1, points), np.eye(knots, knots + 1)
    basis = np.maximum(1 - np.abs(places - np.arange(knots)[:, None]), 0)
    ties = np.vstack([unit[0], np.diff(unit, axis=0), unit[-1]])
    return basis, places / (knots - 1), _NUDGE * np.eye(knots + 2, knots + 1, -1), ties


def steer(face: Face, wish: Wish, roll: Callable[[Array, Array], Array], gap: float) -> Steered:
    """The push that costs least, in the tip's travel and the part's errors, by Gauss-Newton steps.

    `roll` gives the poses (P, M, K, 3) for tips and normals (P, K).
    """
    course, shifts, way, scale, start, onward = wish
    knots = 4 if way > 0.012 else 2
    basis, deeper, nudges, ties = _layout(knots, len(course))
    # Each tie is a leg of the tip's travel: so far along the face, and `across` at right angles.
    inner = knots - 1
    anchors = np.array([start or 0.0, *[0.0] * inner, onward or 0.0])
    prices = np.array([start is not None, *[0.85] * inner, 0.6 * (onward is not None)])
    across = np.array([0.5 * gap, *[way / inner] * inner, 0.008])
    bounds = np.array([(face.low, face.high)] * knots + [(-0.5 * way, 0.5 * way)]).T
    unknowns = kept = planned = np.append(basis @ shifts / basis.sum(axis=1), 0.0)
    least, best = np.inf, None
    for left in range(_ROUNDS, -1, -1):
        tried = unknowns + (nudges if left else nudges[:1])
        tips, normals = face.place(course, tried[:, :-1] @ basis)
        tips += tried[:, -1:] * deeper * normals
        misses = _misses(((poses := roll(tips, normals))[:, :, -1] - course[-1]) @ scale)
        gaps, change = ties @ unknowns - anchors, unknowns - planned
        legs = np.hypot(gaps, across)
        cost = misses[0] @ misses[0] + prices @ legs + _PULL * change @ change
        if best is not None and not cost < least:
            unknowns = 0.5 * (unknowns + kept)
            continue
        gain, least, kept = least - cost, cost, unknowns
        best = Steered(tips[0], normals[0], poses[0])
        if gain < _SETTLED or not left:
            break
        slopes, tied = (misses[1:] - misses[0]) / _NUDGE, ties.T * (0.5 * prices / legs)
        curvature = slopes @ slopes.T + tied @ ties + _PULL * np.eye(knots + 1)
        gradient = slopes @ misses[0] + tied @ gaps + _PULL * change
        unknowns = unknowns + _step(curvature, gradient, *(bounds - unknowns))
    assert best is not None
    return best


def _misses(errors: Array) -> Array:
    """From errors (P, M, E) to rows whose squares are the costs of their mean and scatter."""
    means = errors.mean(axis=1, keepdims=True)
    scatter = (errors - means) * np.sqrt(0.5 / errors.shape[1])
    return np.concatenate([2.0 * means, scatter], axis=1).reshape(len(errors), -1)


def _step(curvature: Array, gradient: Array, low: Array, high: Array) -> Array:
    """Newton's step. Unknowns that would pass their bounds are held there."""
    step = np.linalg.solve(curvature, -gradient)
    if ((held := np.clip(step, low, high)) != step).any():
        stiff = 1e6 * (held != step)
        step = np.linalg.solve(curvature + np.diag(stiff), stiff * held - gradient)
    return np.asarray(np.clip(step, low, high))
