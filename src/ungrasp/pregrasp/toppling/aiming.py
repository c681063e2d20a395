"""A part seen from above: which ways it can fall, where to touch it, and how far it may veer."""

from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.mechanics.polygons import edges_of
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate, wrap
from ungrasp.world.shape import Shape

_APART = np.radians(25)
"""The least angle between two directions that are both tried."""
_MOST_SKEW = np.radians(30)
_LEAST_SPREAD = 0.001
_LEAST_EDGE = 0.004


class Aim(NamedTuple):
    """Where to touch. The frame is the object's, turned so that x is along the push.

    Attributes:
        aside: The y of the tip's path.
        touch: The x of the tip's centre as it meets the part.
        strain: The friction that the pivot needs, over that for a square push through the mass.
        square: Whether it is such a push, on a flat face.
    """

    aside: float
    touch: float
    strain: float
    square: bool


def stance(part: Object) -> Array:
    """(V, 2) The hull of what the part tips over: a mesh's sole, or a prism's lower edge."""
    return part.support_hull if part.solid else part.footprint.hull


def directions(part: Object) -> list[float]:
    """The ways to fall squarely over an edge of the stance, from the easiest."""
    if solid_of(part).axis is not None:
        return [turn * np.pi / 6 for turn in range(12)]
    corners = stance(part) - part.centre_of_mass[:2]
    along = np.roll(corners, -1, axis=0) - corners
    angles = np.arctan2(-along[:, 0], along[:, 1])
    lengths, gaps = np.hypot(*along.T), np.sum(corners * heading(angles), axis=1)
    foot = -np.sum(corners * along, axis=1) / lengths
    under = (foot > -_LEAST_SPREAD) & (foot < lengths + _LEAST_SPREAD)
    kept: list[float] = []
    for angle in angles[under][np.argsort((gaps - 0.05 * lengths)[under], kind="stable")]:
        if np.all(np.abs(wrap(np.subtract(kept, angle))) > _APART):
            kept.append(float(angle))
    return kept


def veer(part: Object, direction: float) -> tuple[float, float]:
    """The most that the fall may turn clockwise (negative) and anticlockwise from `direction`.

    On a straight edge it does not. On a curved or short one the part rolls round its rim, as
    far as the edge of its stance may be no further from the centre of mass than straight ahead.
    """
    turns = np.radians(np.arange(0, 181, 4))
    corners = stance(part) - part.centre_of_mass[:2]
    slack = 2 * max(part.com_spread, _LEAST_SPREAD) * np.sin(turns / 2)
    limits = []
    for sign in (-1, 1):
        gaps = (heading(direction + sign * turns) @ corners.T).max(axis=1)
        higher = gaps > gaps[0] + slack + 1e-9
        limits.append(sign * float(turns[higher.argmax() - 1] if higher.any() else np.pi))
    return limits[0], limits[1]


def aim(part: Object, track: Shape, direction: float, error: float) -> Aim | None:
    """The contact that strains the pivot least; None if the tip meets every one askew.

    Args:
        track: The section that is pushed, grown by the tip's radius.
        error: Metres by which the tip may be to one side.
    """
    (com_x, com_y), corners = (
        rotate(each, -direction) for each in (part.centre_of_mass[:2], stance(part))
    )
    front = corners[:, 0].max()
    edge = corners[corners[:, 0] > front - 5e-4, 1]
    outline = rotate(track.hull, -direction)
    rearmost = outline[outline[:, 0] < outline[:, 0].min() + 1e-5, 1].mean()
    asides = np.r_[com_y, rearmost, np.linspace(outline[:, 1].min(), outline[:, 1].max(), 61)]
    touches, skews = meet(track, direction, asides[:, None] + (0.0, -error, error))
    sure = np.isfinite(touches).all(axis=1) & (np.abs(skews).max(axis=1) < _MOST_SKEW)
    if not sure.any():
        return None
    asides, touches, slopes = asides[sure], touches[sure, 0], np.tan(skews[sure])
    # The pivot bears the weight at one point, and the push's line crosses it at another.
    borne = com_y + (front - com_x) * slopes
    crossed = asides[:, None] + (front - touches[:, None]) * slopes
    room = np.maximum(np.minimum(borne - edge.min(), edge.max() - borne), _LEAST_EDGE)
    strains = np.hypot(1, slopes) * np.hypot(1, (crossed - borne) / room)
    best = int(strains.mean(axis=1).argmin())
    square = bool(strains[best].max() < 1.0005)
    return Aim(float(asides[best]), float(touches[best]), float(strains[best, 0]), square)


def meet(track: Shape, direction: float, asides: Array) -> tuple[Array, Array]:
    """Where lines along `direction` first meet a shape, and the angles of its normals there."""
    start, end = np.moveaxis(rotate(edges_of(track.rings), -direction), 1, 0)
    step = end - start
    along = (asides[..., None] - start[:, 1]) / np.where(step[:, 1] == 0, 1e-30, step[:, 1])
    meets = np.where((along >= 0) & (along <= 1), start[:, 0] + along * step[:, 0], np.inf)
    facing = step[meets.argmin(axis=-1)]
    return meets.min(axis=-1), np.arctan2(facing[..., 0], -facing[..., 1])


def track_of(shape: Shape, radius: float) -> Shape:
    """Where the centre of a tip that touches the shape can be."""
    return Shape(shapely.simplify(shape.geometry, 1e-5).buffer(radius, quad_segs=16))
