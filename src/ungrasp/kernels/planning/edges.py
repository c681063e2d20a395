"""How far a part's support is from the table's edge. Plain Python, which the kernel compiles."""

from math import inf
from typing import Any


def room_inside(bounds: Any, hull: Any, x: float, y: float, c: float, s: float) -> float:
    """Metres from a hull (V, 2) to the nearest of the bounds; negative if it hangs over.

    The hull is at (x, y), at an angle whose cosine is c and whose sine is s.
    """
    (x0, y0, x1, y1), least = bounds, inf
    for i in range(len(hull)):
        px, py = x + c * hull[i][0] - s * hull[i][1], y + s * hull[i][0] + c * hull[i][1]
        least = min(least, px - x0, x1 - px, py - y0, y1 - py)
    return least
