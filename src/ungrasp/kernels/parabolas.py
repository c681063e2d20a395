"""The parabola through three values, at the shares 0, 1/2 and 1 of a step."""

from math import sqrt

from ungrasp.kernels.compiling import inlined


@inlined
def _parabola(start: float, middle: float, end: float) -> tuple[float, float]:
    """(b, a) such that start + b f + a f² has these values at f = 0, 1/2 and 1."""
    return 4.0 * middle - 3.0 * start - end, 2.0 * (start + end) - 4.0 * middle


@inlined
def value(start: float, middle: float, end: float, share: float) -> float:
    b, a = _parabola(start, middle, end)
    return start + share * (b + share * a)


@inlined
def integral(start: float, middle: float, end: float, share: float) -> float:
    """The integral of that parabola from 0 to `share`. At 1, this is Simpson's rule."""
    b, a = _parabola(start, middle, end)
    return share * (start + share * (0.5 * b + share * (1 / 3) * a))


@inlined
def trips(start: float, middle: float, end: float) -> float:
    """Where the parabola through a guard's three values rises through zero."""
    b, a = _parabola(min(start, 0.0), middle, end)
    return rises(min(start, 0.0), b, a)


@inlined
def rises(start: float, b: float, a: float) -> float:
    """Where start + b f + a f² rises through zero, from start ≤ 0; or 2, if it never does."""
    square = b * b - 4.0 * a * start
    root = sqrt(max(square, 0.0))
    above = -2.0 * start if b > 0.0 else root - b
    below = b + root if b > 0.0 else 2.0 * a
    share = above / below
    return share if (square >= 0.0) & (below > 0.0) else 2.0
