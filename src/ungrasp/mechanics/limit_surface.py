"""The exact limit surface of any `Support`, from Coulomb's law at each of its points.

A wrench (fx, fy, τ) is what is applied to the part, and a twist (vx, vy, ω) is its motion, both
about `support.centre`. `max_force` is μ m g.
"""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.ellipsoid import ON_SURFACE, metric
from ungrasp.mechanics.inputs import checked, unit
from ungrasp.mechanics.support import Support
from ungrasp.world.arrays import Array

_CUTS = 200
"""Each leaves 77% of the search's area, so its width falls to about 1e-11."""


def exact_wrench(support: Support, twist: ArrayLike, max_force: ArrayLike) -> Array:
    """The wrench (..., 3) that keeps up a twist (..., 3): μ ∫ p (v, r × v) / |v| dA.

    A foot that the part pivots on can hold any force up to its limit, so the surface has a flat
    facet there, and the answer is one point of it.
    """
    twist, max_force = checked(twist=twist, max_force=max_force)
    return max_force[..., None] * support.resistance(unit("twist", twist))


def exact_load(support: Support, wrench: ArrayLike, max_force: ArrayLike) -> Array:
    """A wrench (..., 3) as a fraction (...) of the one, in its direction, that slides the part."""
    return _give_way(support, wrench, max_force)[1]


def exact_twist(support: Support, wrench: ArrayLike, max_force: ArrayLike) -> Array:
    """The twist (..., 3) under a wrench (..., 3): the surface's normal, with |v|² + (c ω)² = 1.

    Inside the surface it is exactly zero. A wrench outside counts only for its direction.
    On feet, a whole facet of wrenches gives the same twist: a pivot about one foot.
    """
    twist, load = _give_way(support, wrench, max_force)
    return np.where((load >= ON_SURFACE)[..., None], twist, 0.0)


def _give_way(support: Support, wrench: ArrayLike, max_force: ArrayLike) -> tuple[Array, Array]:
    """Of all twists that take the same power from the wrench, the one that dissipates least.

    The dissipation is convex, and the friction wrench is its gradient. It has a kink wherever
    the pivot is on a foot, which would stall Newton's method, so the plane of those twists is
    searched by the ellipsoid method: cut an ellipse through its centre, and enclose the half.
    """
    wrench, max_force = checked(wrench=wrench, max_force=max_force)
    scale = metric(support.length)
    applied = wrench / scale / max_force[..., None]
    size = np.hypot.reduce(applied, axis=-1)
    twist = unit("wrench", np.where(size[..., None] > 0, applied, 1.0))
    # In these units the dissipation is from |t|/√5 to √2 |t|, so the best is within 3 of here.
    axes = 3 * np.linalg.svd(twist[..., None, :])[2][..., 1:, :]
    for _ in range(_CUTS):
        slope = np.einsum("...ij,...j->...i", axes, support.resistance(twist / scale) / scale)
        steepness = np.hypot.reduce(slope, axis=-1, keepdims=True)
        slope = slope / np.where(steepness > 0, steepness, np.inf)
        uphill = np.einsum("...i,...ij->...j", slope, axes)
        twist = twist - uphill / 3
        grown = np.where(steepness > 0, 2 / np.sqrt(3), 1.0)[..., None]
        axes = grown * axes + (2 / 3 - grown) * slope[..., None] * uphill[..., None, :]
    dissipation = np.sum(support.resistance(twist / scale) * twist / scale, axis=-1)
    return unit("twist", twist) / scale, size / dissipation
