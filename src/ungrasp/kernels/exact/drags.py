"""Coulomb friction at each point of a support, as a drag.

It is a viscous drag with the coefficient load / speed. For fixed coefficients, the drags at all
points sum to an ellipsoidal law, about their weighted centre and with their radius of gyration
for c.
"""

from math import sqrt

from numba.extending import register_jitable

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.exact.layout import Footing
from ungrasp.laws.contact import point_velocity

_CREEP = 2e-3
"""A point that is slower than this share of the whole is taken to be the pivot."""


# The sums may be taken in any order, so that the loop uses vector instructions.
@register_jitable(_nrt=False, fastmath={"contract", "reassoc", "nsz"}, error_model="numpy")
def ellipsoid_of(footing: Footing, vx: float, vy: float, w: float) -> tuple[float, ...]:
    """The drags' centre, their c and their sum, for a twist about the centre of friction."""
    floor = _CREEP**2 * (vx * vx + vy * vy + (footing.length * w) ** 2) + 1e-200
    feet, total, sum_x, sum_y, spread = footing.feet, 0.0, 0.0, 0.0, 0.0
    for foot in range(feet.shape[1]):
        x, y = feet[0, foot], feet[1, foot]
        ux, uy = point_velocity(x, y, vx, vy, w)
        drag = feet[2, foot] / sqrt(ux * ux + uy * uy + floor)
        total, spread = total + drag, spread + drag * (x * x + y * y)
        sum_x, sum_y = sum_x + drag * x, sum_y + drag * y
    x, y = sum_x / total, sum_y / total
    return x, y, sqrt(spread / total - x * x - y * y), total


@inlined
def wrench_of(footing: Footing, vx: float, vy: float, w: float) -> tuple[float, float, float]:
    """The wrench, over μ m g, that keeps up a twist. Both are about the centre of friction."""
    x, y, c, total = ellipsoid_of(footing, vx, vy, w)
    ux, uy = point_velocity(x, y, vx, vy, w)
    return total * ux, total * uy, total * (c * c * w + x * uy - y * ux)
