"""Finding the table among a view's points."""

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput

_NEAR, _MOST_OFF = 0.03, 0.015
"""Metres from z = 0 within which the table is sought, and within which it must lie."""
_MOST_TILT, _WARP = np.radians(0.6), 0.004
"""A camera that has turned by the first misplaces parts by 1% of their range. But a small patch of
table may seem to slope, by up to the second's metres."""
_LEAST_SHARE, _FEWEST = 0.1, 30
_ADVICE = "Check the unit, and the frame: if the camera has moved, run `ungrasp frames` again"


def fit_table(places: Array, z: Array) -> tuple[Array, float]:
    """The table's apparent height, as z = (a, b, c) · (x, y, 1), and the points' scatter about it.

    Args:
        places: (N, 2) Where a sample of the rays meet z = 0, within the table's bounds.
        z: (N,) The heights at which they were seen to end.
    """
    if len(z) < _FEWEST:
        raise InvalidInput(f"next to none of the points are within table.bounds. {_ADVICE}")
    system, near = np.column_stack([places, np.ones(len(z))]), np.abs(z) < _NEAR
    plane, noise = np.zeros(3), 0.0
    if near.any():
        plane[2] = np.median(z[near])
    for _ in range(4):
        if near.sum() < max(_FEWEST, _LEAST_SHARE * len(z)):
            raise InvalidInput(
                f"the table is not seen at z = 0: the points' median height is"
                f" {np.median(z) * 1000:.0f} mm. {_ADVICE}"
            )
        apart = np.abs(z - system @ plane)
        noise = 1.48 * float(np.median(apart[near]))
        near = apart <= 3 * noise + 1e-4
        plane = np.linalg.lstsq(system[near], z[near])[0]
    if (off := np.abs(system[near] @ plane).max()) > _MOST_OFF:
        raise InvalidInput(f"the table is seen up to {off * 1000:.0f} mm from z = 0. {_ADVICE}")
    if (tilt := np.hypot(*plane[:2])) > _MOST_TILT and np.ptp(system[near] @ plane) > _WARP:
        raise InvalidInput(f"the table is seen to slope by {np.degrees(tilt):.1f}°. {_ADVICE}")
    return plane, float(np.std((z - system @ plane)[near]))
