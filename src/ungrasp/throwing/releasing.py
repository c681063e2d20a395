"""`release`: how a body leaves an opening gripper."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.release import layout
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.engine import TOLERANCE, Batch
from ungrasp.throwing.flight import FURTHEST, Landing, coast, land
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.models import Model
from ungrasp.throwing.status import Status
from ungrasp.world.arrays import Array

if TYPE_CHECKING:
    from ungrasp.throwing.history import Phases, Trajectory

_MOMENT = 1e-4
"""Seconds."""


@dataclass(frozen=True)
class Release:
    """The end of each release.

    Attributes:
        state: (..., 6): x, z, theta, vx, vz and omega of the centre of mass, at `time`.
        status: (...) `Status` bits.
    """

    state: Array
    status: NDArray[np.uint8]
    _batch: Batch = field(repr=False)
    _ends: Array = field(repr=False)

    def _on_hands_clock(self, times: Array | float) -> Array:
        elapsed = times + self._batch.rows[:, layout.ROW_DELAY]
        return np.reshape(elapsed + self._batch.hand.times[0], self._batch.shape)

    @property
    def body(self) -> Body:
        """The one that was released."""
        return self._batch.body

    @property
    def time(self) -> Array:
        """(...) the grip's last time, on the hand's clock."""
        return self._on_hands_clock(self._batch.last)

    @property
    def slips_at(self) -> Array:
        """(...) when the load first passes the grip, on the hand's clock; infinite if never."""
        return self._on_hands_clock(self._ends[:, layout.SLIPS_AT])

    @property
    def _flown(self) -> Array:
        return np.reshape(self._batch.last - self._ends[:, layout.ENDS_AT], self._batch.shape)

    def take_off(self) -> tuple[Array, Array]:
        """When flight began (...), and the state then. For a held body, `time` and `state`."""
        if not (flown := self._flown).any():
            return self.time, self.state
        state = coast(np.moveaxis(self.state, -1, 0), -flown, 0.0)
        return self.time - flown, np.moveaxis(state, 0, -1)

    def land(self, height: ArrayLike, *, first_touch: bool = False) -> Landing:
        """As `ungrasp.throwing.land`, from where flight began. A held body does not land.

        The landing's time counts from `time`, so it is negative if the grip's times outlast it.
        """
        start = self.take_off()[1]
        lost = np.asarray(~(np.abs(start) <= FURTHEST).all(axis=-1))
        start = np.where(lost[..., None], 0.0, start)
        landing = land(self._batch.body, start, height, first_touch=first_touch)
        status = landing.status | self.status
        stays = lost | (status & np.uint8(Status.HELD | Status.UNRESOLVED) > 0)
        landing.state[stays] = np.nan
        time = np.where(stays, np.nan, landing.time - self._flown)
        return Landing(landing.state, time, status | stays * np.uint8(Status.NO_LANDING))

    def path_error(self) -> Array:
        """(..., 6): about how far `state` is in doubt, since the poses are few or noisy."""
        rivals = self._batch.hand.rivals(*self._batch.span()) if self.state.size else []
        others = [self._batch.along(hand).run().states for hand in rivals]
        gaps = np.reshape(others, (len(others), *self.state.shape)) - self.state
        return np.asarray(np.sqrt(np.sum(gaps**2, axis=0) / max(len(others), 1)))

    def trajectory(self, samples: int = 201) -> "Trajectory":
        """The state, phase, friction and slip at even times over the grip's."""
        from ungrasp.throwing.history import trajectory

        return trajectory(self._batch, samples)

    def phases(self) -> "Phases":
        """Each row's phases in order, and when each begins."""
        from ungrasp.throwing.history import phases

        return phases(self._batch)


def release(
    body: Body,
    grip: Grip,
    hand: HandPath,
    model: str | Model = "limit-surface",
    *,
    delay: ArrayLike = 0.0,
    tolerance: float = TOLERANCE,
    workers: int | None = None,
) -> Release:
    """Let go of a body that is at rest in the hand at the first of `grip.times`.

    Args:
        body, grip: Their batches broadcast, with that of `delay`.
        hand: It must cover the grip's times.
        model: "limit-surface", "sliding-pivot", "smoothed", "explicit" or "lugre"; or a
            `Smoothed`, `Explicit` or `LuGre` with other constants.
        delay: Seconds to add to the grip's times.
        tolerance: The numerical error in the spin, in rad/s. The rest is within a fifth of it.
        workers: Threads for a large batch; by default, one a core. Results do not depend on it.
    """
    batch = Batch(body, grip, hand, model, delay, tolerance)
    states, ends, status = batch.run(workers)
    return Release(states.reshape(*batch.shape, 6), status.reshape(batch.shape), batch, ends)


def hold_until_open(body: Body, grip: Grip, hand: HandPath, delay: ArrayLike) -> tuple[Grip, float]:
    """The grip, begun early enough to catch a slip under its first force; and the share that slip.

    It is unchanged if that force holds from the start of the path until the grip's first time.
    """
    opens, start = grip.times[0] + np.asarray(delay), hand.times[0]
    room, last = opens.min() - start, min(opens.max(), hand.times[-1])
    if room < _MOMENT or last - start < _MOMENT:
        return grip, 0.0
    # Only the first slip matters, and the loosest tolerance spends the least on what follows it.
    steady = grip.replace(times=[start, last], forces=grip.forces[[0, 0]])
    early = opens - release(body, steady, hand, tolerance=0.1).slips_at
    if early.max() <= 0:
        return grip, 0.0
    times = np.append(grip.times[0] - min(early.max() + _MOMENT, room), grip.times)
    held = grip.replace(times=times, forces=np.append(grip.forces[0], grip.forces))
    return held, float(np.mean(early > 0))
