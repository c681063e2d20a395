"""Replacing runs of tiny facets by the arcs that they approximate.

The kernel spends a step on each piece that the pusher crosses, so without this, a push would
cost in proportion to how finely a curved outline was drawn. Nothing here depends on where a
loop starts or which way it runs, so a mirrored shape gets the mirrored arcs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.track.arcs import Arcs, norm
from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross

_TIE = 1e-9
_MOST_SEEDS = 12


class Smoothed(NamedTuple):
    """A loop of arcs that stands for a finer one.

    Attributes:
        arcs: The new loop.
        fine: The old loop, starting where the new one does.
        counts: How many of `fine` each of `arcs` stands for.
    """

    arcs: Arcs
    fine: Arcs
    counts: NDArray[np.intp]

    @property
    def roughness(self) -> Array:
        """For each new arc, the most that a normal of the old loop differs from its own."""
        covering = self.arcs.take(np.repeat(np.arange(len(self.counts)), self.counts))
        tilts = [
            np.abs(cross(covering.normal_at(end), self.fine.normal_at(end)))
            for end in self.fine[:2]
        ]
        return np.maximum.reduceat(np.maximum(*tilts), np.cumsum(self.counts) - self.counts)


def smoothed(loop: Arcs, deviation: float, tilt: float) -> Smoothed:
    """A loop of fewer arcs, within `deviation` metres of the given one.

    Only corners and notches that turn by less than `tilt` radians are smoothed over.
    """
    sharp = np.abs(loop.turn) > tilt
    breaks = np.flatnonzero(sharp | np.roll(sharp, 1) | (np.abs(loop.kink) > tilt))
    if not len(breaks):
        reach = norm(loop.start)
        breaks = np.flatnonzero(reach > reach.max() - _TIE)
        breaks = breaks if len(breaks) <= _MOST_SEEDS else breaks[:1]
    count = len(loop.turn)
    if len(breaks) == count:
        return Smoothed(loop, loop, np.ones(count, np.intp))
    loop = loop.take(np.roll(np.arange(count), -breaks[0]))
    breaks = np.append(breaks - breaks[0], count)
    travelled = np.append(0.0, np.cumsum(loop.length))
    while True:
        first, last = breaks[:-1], breaks[1:]
        halfway = (travelled[first] + travelled[last]) / 2
        central = np.clip(np.searchsorted(travelled, halfway) - 1, first, last - 1)
        before, after = halfway - travelled[central], travelled[central + 1] - halfway
        middle = loop.take(central).point(before / (before + after))
        fitted = Arcs.through(loop.start[first], middle, loop.end[last - 1])
        poor = (last - first > 1) & _strays(loop, fitted, breaks, deviation)
        if not poor.any():
            return Smoothed(fitted, loop, last - first)
        # Split at the joint nearest to halfway, and on a tie at both.
        splits = [
            central[poor & (before < after + _TIE)],
            central[poor & (after < before + _TIE)] + 1,
        ]
        breaks = np.union1d(breaks, np.concatenate(splits))


def _strays(
    loop: Arcs, fitted: Arcs, breaks: NDArray[np.intp], deviation: float
) -> NDArray[np.bool_]:
    """Whether each fitted arc is too far from the run of the loop that it stands for."""
    covering = fitted.take(np.repeat(np.arange(len(breaks) - 1), np.diff(breaks)))
    with np.errstate(all="ignore"):  # a run that closes on itself has no chord
        gaps = np.maximum(np.abs(covering.gap(loop.start)), np.abs(covering.gap(loop.middle)))
        return ~(np.maximum.reduceat(gaps, breaks[:-1]) <= deviation) | (np.abs(fitted.turn) > 1.6)
