"""Why a release begins with a pivot: a level bar, held at two points, as a beam."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws import GRAVITY
from ungrasp.laws.pinch import hinge_loads
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape, kinds, within
from ungrasp.world.arrays import Array


@dataclass(frozen=True)
class Hinge:
    """Each field has the batch's shape.

    Attributes:
        near_load, far_load: The upward force at the contact nearer the centre of mass, and at the
            other. Each can hold half of the friction.
        position: Of the far contact, where the hinge forms: along x from the pads' centre.
        slip_force: The normal force on each pad at which the near contact slips.
        drop_force: That at which both together no longer carry the weight.
        slips_at, drops_at: When the grip's force falls to each of those; infinite if never.
    """

    near_load: Array
    far_load: Array
    position: Array
    slip_force: Array
    drop_force: Array
    slips_at: Array
    drops_at: Array


def hinge(body: Body, grip: Grip, half_span: ArrayLike | None = None) -> Hinge:
    """The statics of a body in a still, level hand, on contacts at ± `half_span` (default: c r)."""
    kinds(body=(body, Body), grip=(grip, Grip))
    span = grip.lever if half_span is None else within("half_span", half_span, 1e-6, 1.0, "m")
    ones = np.ones(batch_shape(body=body.shape, grip=grip.shape, half_span=span.shape))
    weight, offset, rubs = body.mass * GRAVITY * ones, body.com[..., 0], grip.pads * grip.friction
    near, far = hinge_loads(weight, np.abs(offset), span)
    slip, drop = 2 * near / rubs, weight / rubs
    position = -np.sign(offset) * span * ones
    return Hinge(near, far, position, slip, drop, _falls_to(grip, slip), _falls_to(grip, drop))


def _falls_to(grip: Grip, force: Array) -> Array:
    after = np.searchsorted(-np.minimum.accumulate(grip.forces), -force)
    knot = np.clip(after, 1, len(grip.times) - 1)
    fall = np.maximum(grip.forces[knot - 1] - grip.forces[knot], 1e-300)
    share = np.clip(grip.forces[knot - 1] - force, 0.0, fall) / fall
    time = grip.times[knot - 1] + share * np.diff(grip.times)[knot - 1]
    return np.where(after < len(grip.times), time, np.inf)
