"""The twists of many footings at once, each under its own contact.

A block is one flat array, with a row of `LANES` for each number. Its offsets are constants, so the
loops compile to vector instructions.
"""

from math import sqrt
from typing import Any

from numpy import float32

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.footing.layout import FRICTION, PAD, SOFTNESS, WIDTH

LANES = 64
PX, PY, NX, NY, SLANT, SLIDE, TURN, BLOCK = (row * LANES for row in range(WIDTH, WIDTH + 8))
"""Offsets of rows, as in `layout.TOUCH`, for a way of 1. The footings come first."""

_ONE, _LIGHT, _TINY = float32(1.0), float32(0.05), float32(1e-10)
_NEWTON = float32(0.45)
"""From 0, for reweighted least squares, to 1, for Newton's method. Over a half, it can diverge."""


@inlined
def load(block: Any, lane: int, footing: Any) -> None:
    for row in range(WIDTH):
        block[row * LANES + lane] = footing[row]


@inlined
def _foot(block: Any, row: int, i: int) -> tuple[Any, Any, Any, Any, Any, Any]:
    """One foot's normal force, then its power's gradient and curvature in slide and turn."""
    dx, dy = block[row * LANES + i] - block[PX + i], block[(row + 1) * LANES + i] - block[PY + i]
    ahead, aside = dx * block[NX + i] + dy * block[NY + i], dy * block[NX + i] - dx * block[NY + i]
    turn, pad = block[TURN + i], block[PAD * LANES + i] * block[PAD * LANES + i]
    vn, vt = _ONE - turn * aside, block[SLIDE + i] + turn * ahead
    slowness = _ONE / sqrt(vn * vn + vt * vt + pad * turn * turn + _TINY)
    drag, give = block[(row + 2) * LANES + i] * slowness, _NEWTON * slowness * slowness
    moment = ahead * vt - aside * vn + pad * turn
    return (
        drag * vn,
        drag * vt,
        drag * moment,
        drag * (_ONE - give * vt * vt),
        drag * (ahead - give * vt * moment),
        drag * (ahead * ahead + aside * aside + pad - give * moment * moment),
    )


@separate
def settle(block: Any, rounds: int) -> None:
    """Move each lane's slide and turn towards those that waste the least power."""
    for _ in range(rounds):
        for i in range(LANES):
            a, b, c = _foot(block, 0, i), _foot(block, 3, i), _foot(block, 6, i)
            slant, soft = block[SLANT + i], block[SOFTNESS * LANES + i]
            slip, normal = block[SLIDE + i] - slant, a[0] + b[0] + c[0]
            slowness = _ONE / sqrt(slip * slip + soft * soft * (_ONE + slant * slant))
            drag = (normal if normal > _LIGHT else _LIGHT) * block[FRICTION * LANES + i] * slowness
            force, moment = a[1] + b[1] + c[1] + drag * slip, a[2] + b[2] + c[2]
            ss = a[3] + b[3] + c[3] + drag * (_ONE - _NEWTON * slip * slip * slowness * slowness)
            st, tt = a[4] + b[4] + c[4], a[5] + b[5] + c[5]
            scale = _ONE / (ss * tt - st * st)
            block[SLIDE + i] -= scale * (tt * force - st * moment)
            block[TURN + i] -= scale * (ss * moment - st * force)


@separate
def mean_wrenches(footings: Any, x: float, y: float, twists: Any, sums: Any) -> None:
    """Sum the wrenches (3, N) that twists (3, N) take. Both are at the point (x, y)."""
    vx, vy, turns, fx, fy, moments = twists[0], twists[1], twists[2], sums[0], sums[1], sums[2]
    for footing in footings:
        pad = float32(footing[PAD] ** 2)
        for row in range(0, PAD, 3):
            rx, ry = float32(footing[row] - x), float32(footing[row + 1] - y)
            share = float32(footing[row + 2])
            for i in range(len(turns)):
                ux, uy, spin = vx[i] - turns[i] * ry, vy[i] + turns[i] * rx, pad * turns[i]
                drag = share / sqrt(ux * ux + uy * uy + spin * turns[i] + _TINY)
                fx[i] += drag * ux
                fy[i] += drag * uy
                moments[i] += drag * (rx * uy - ry * ux + spin)
