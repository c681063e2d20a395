"""gym-pusht's world, in its own pixels and seconds. Needs no Numba."""

from math import pi

from ungrasp.laws import Real

SIDE = 512.0
"""Actions lie between 0 and this."""
WALLS = (7.0, 504.0)
"""Their inner faces, along both axes. They stop the block, and not the pusher."""
RADIUS = 15.0

BOXES = ((60.0, 0.0, 30.0), (15.0, 30.0, 120.0))
"""The T's bar and its stem: half of the width, the least y and the greatest y."""
_HALF = [(x, y) for x, *ends in BOXES for y in ends]
OUTLINE = (*_HALF, *((-x, y) for x, y in reversed(_HALF)))
"""Anticlockwise."""
HULL = (*OUTLINE[:2], *OUTLINE[3:5], *OUTLINE[6:])
"""The outline without its two notches."""
AREA = sum(2 * half * (high - low) for half, low, high in BOXES)

CENTRE = (0.0, 45.0)
"""Of gravity. That world has no table friction, and this acts as the centre of friction."""
GYRATION = 3000**0.5
"""The radius of gyration, which acts as the ellipsoid's c."""

GOAL = (256.0, 256.0, pi / 4)
COVERED = 0.95
"""The block has arrived when it covers more than this share of the goal."""

TICKS, TICK = 10, 0.01
"""Of the integrator: how many make a step, and how long each is."""
STIFFNESS, DAMPING = 100.0, 20.0
"""Of the PD law that drives the pusher."""
SLOP, MENDING = 0.1, 1 - 0.9 ** (60 * TICK)
"""An overlap of more than `SLOP` is undone by this share in each tick."""


def servo(position: Real, velocity: Real, aim: Real) -> tuple[Real, Real]:
    """One coordinate of the pusher, and its velocity, a tick later."""
    velocity = velocity + TICK * (STIFFNESS * (aim - position) - DAMPING * velocity)
    return position + TICK * velocity, velocity
