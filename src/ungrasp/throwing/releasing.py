"""`release`: how a body leaves an opening gripper."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.release import layout
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.engine import TOLERANCE, Batch
from ungrasp.throwing.flight import Landing, land
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.models import Model
from ungrasp.throwing.status import Status
from ungrasp.world.arrays import Array

if TYPE_CHECKING:
    from ungrasp.throwing.history import Phases, Trajectory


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
    def time(self) -> Array:
        """(...) the grip's last time, on the hand's clock."""
        return self._on_hands_clock(self._batch.last)

    @property
    def slips_at(self) -> Array:
        """(...) when the load first passes the grip, on the hand's clock; infinite if never."""
        return self._on_hands_clock(self._ends[:, layout.SLIPS_AT])

    def land(self, height: ArrayLike, *, first_touch: bool = False) -> Landing:
        """As `ungrasp.throwing.land`, from `state`. A body that is still held does not land."""
        landing = land(self._batch.body, self.state, height, first_touch=first_touch)
        status = landing.status | self.status
        stays = status & np.uint8(Status.HELD | Status.UNRESOLVED) > 0
        landing.state[stays], landing.time[stays] = np.nan, np.nan
        return Landing(landing.state, landing.time, status | stays * np.uint8(Status.NO_LANDING))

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
