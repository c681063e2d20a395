"""Checking a batch of releases, and running the kernel on it, with threads if it is large."""

import copy
import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.release import layout
from ungrasp.kernels.release.layout import Problem
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape, kinds, number
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.models import Explicit, Model, choose
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, InvalidInput

TOLERANCE = 1e-3
_STEP_ERROR = 0.1
"""The error allowed in one step, as a share of the tolerance."""
_CHUNK = 4096
"""The most rows in one call of the kernel."""
_CHUNK_STEPS, _TAPE_STEPS = 2_000_000, 200_000
"""About the most steps in one call, so that Ctrl-C is prompt; and on a tape, to keep it small."""
_MOST_STEPS = 1_000_000
_NO_TAPE, _NO_OUTLINE = np.empty((0, layout.RECORD)), np.empty((0, 2))


class Ran(NamedTuple):
    states: Array
    ends: Array
    status: NDArray[np.uint8]


@cache
def _kernel(law: str, few: bool) -> tuple[Any, int]:
    from ungrasp.kernels.release.compiled import compiled_step
    from ungrasp.kernels.release.run import run

    return run, compiled_step(law, "narrow" if few else "wide").address


@lru_cache(maxsize=64)
def _constants(model: Model, tolerance: float) -> Array:
    allowed = _STEP_ERROR * number("tolerance", tolerance, 1e-8, 0.1, "rad/s")
    return np.array([0.0 if isinstance(model, Explicit) else allowed, *model.constants])


class Batch:
    """Releases that share a hand and a force curve, as the kernels take them."""

    def __init__(
        self,
        body: Body,
        grip: Grip,
        hand: HandPath,
        model: str | Model,
        delay: ArrayLike,
        tolerance: float,
    ) -> None:
        kinds(body=(body, Body), grip=(grip, Grip), hand=(hand, HandPath))
        self.body, self.grip, self.hand, self.model = body, grip, hand, choose(model)
        if isinstance(delay, float) and math.isfinite(delay):
            delays, early, late = (), delay, delay
        else:
            delay = finite("delay", delay)
            delays, (early, late) = (
                delay.shape,
                (delay.min(), delay.max()) if delay.size else (0, 0),
            )
        self.shape = batch_shape(body=body.shape, grip=grip.shape, delay=delays)
        start, (times, normals), opens = hand.times.item(0), grip.fade, grip.times.item(0)
        first, last = opens + early, opens + times.item(-1) + late
        if not start - hand.slack <= first <= last <= hand.times.item(-1) + hand.slack:
            raise InvalidInput(
                f"the hand's path runs from {start:.10g} to {hand.times[-1]:.10g} s. It must cover"
                f" the grip's times, {first:.10g} to {last:.10g} s with any delay"
            )
        if times.item(-1) > _MOST_STEPS * self.model.longest:
            raise InvalidInput(
                f"the grip lasts {times[-1]:g} s, which is over {_MOST_STEPS:,} of that step"
            )
        rows = np.empty((*self.shape, 7))
        rows[..., layout.ROW_MASS], rows[..., layout.ROW_INERTIA] = body.mass, body.inertia
        rows[..., layout.ROW_FRICTION] = grip.friction
        rows[..., layout.ROW_LEVER] = grip.lever
        rows[..., layout.ROW_DX : layout.ROW_DZ + 1] = body.com
        # The grip's own clock starts at zero, so that Unix times cost no digits in the steps.
        rows[..., layout.ROW_DELAY] = delay + (opens - start)
        self.rows, self.last = rows.reshape(-1, 7), grip.times.item(-1) - opens
        if not isinstance(tolerance, float):
            tolerance = number("tolerance", tolerance, 1e-8, 0.1, "rad/s")
        self.problem = Problem(
            *hand.tables[1:],
            times,
            normals,
            _NO_OUTLINE if body.outline is None else body.outline,
            _constants(self.model, tolerance),
            self.model.coupling,
            self.model.longest,
            self.model.size,
        )
        self.kernel, self.address = _kernel(self.model.law, len(self.rows) <= layout.FEW)

    def _rows_in(self, steps: int) -> int:
        times, stride = self.problem.times, self.problem.stride
        each = times.item(-1) * (1 / self.model.longest + self.problem.rate / (10 * stride))
        return max(int(steps / (each + len(times) + 10)), 1)

    def blocks(self, most: int) -> list[slice]:
        """Runs of at most that many rows, which are few enough to `record`."""
        size = min(most, self._rows_in(_TAPE_STEPS))
        return [slice(first, first + size) for first in range(0, len(self.rows), size)]

    def span(self) -> tuple[float, float]:
        """The part of the hand's elapsed time that the releases take up."""
        delays = self.rows[:, layout.ROW_DELAY]
        return float(delays.min()), float(delays.max() + self.problem.times[-1])

    def along(self, hand: HandPath) -> "Batch":
        """The same releases, on another path that covers them."""
        other = copy.copy(self)
        other.hand, other.problem = hand, Problem(*hand.tables[1:], *self.problem[3:])
        other.rows = self.rows.copy()
        other.rows[:, layout.ROW_DELAY] -= hand.times[0] - self.hand.times[0]
        return other

    def _call(self, rows: Array, *outputs: Any) -> int:
        hand = self.hand.elapsed, self.hand.tables[0]
        used = self.kernel(*self.problem, self.address, *hand, self.last, rows, *outputs)
        if isinstance(self.model, Explicit):  # its steps check no error, and can overflow
            states, _, status, _ = outputs
            status[~np.isfinite(states).all(axis=1)] |= layout.UNRESOLVED
        return int(used)

    def hand_at(self, rows: Array, times: Array, derivative: int = 0) -> Array:
        """The hand's pose and velocity (..., 6), at the rows' own times; or their derivative."""
        elapsed = times + rows[..., layout.ROW_DELAY]
        return np.concatenate([self.hand.spline(elapsed, derivative + n) for n in (0, 1)], axis=-1)

    def _blank(self, count: int) -> Ran:
        return Ran(np.empty((count, 6)), np.empty((count, layout.END)), np.empty(count, np.uint8))

    def run(self, workers: int | None = None) -> Ran:
        if workers is not None and (not isinstance(workers, int | np.integer) or workers < 1):
            raise BadValue("workers", workers, "must be a whole number, 1 or more")
        ran = self._blank(len(self.rows))
        size = min(self._rows_in(_CHUNK_STEPS), _CHUNK) if self.shape else 1
        if len(self.rows) <= size:
            self._call(self.rows, *ran, _NO_TAPE)
            return ran
        from ungrasp.pushing.threads import cores

        def run_chunk(start: int) -> None:
            rows = slice(start, start + size)
            self._call(self.rows[rows], *(each[rows] for each in ran), _NO_TAPE)

        pool = ThreadPoolExecutor(workers or cores())
        try:
            list(pool.map(run_chunk, range(0, len(self.rows), size)))
        finally:
            pool.shutdown(cancel_futures=True)
        return ran

    def record(self, rows: Array) -> tuple[Ran, Array]:
        """Run some of the rows, and keep each one's steps together and in order."""
        ran, needed, room = self._blank(len(rows)), 40 * len(rows), -1
        while needed > room:
            room = needed
            tape = np.empty((room, layout.RECORD))
            needed = self._call(rows, *ran, tape)
        return ran, tape[np.argsort(tape[:needed, layout.ROW].astype(np.int16), kind="stable")]
