"""What many runs add up to."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

from ungrasp.apps.rehearsal.runs import Cause, Run
from ungrasp.world.arrays import Array, frozen

_LEVEL = 0.95
_QUANTILES = {"min": 0.0, "p5": 0.05, "median": 0.5, "p95": 0.95, "max": 1.0}
_MOST_SEEDS = 20


@dataclass(frozen=True)
class Failure:
    """The runs that failed for one cause. `seed`, `reason` and `fingerprint` are the first one's.

    Attributes:
        seeds: Of the first 20.
    """

    cause: Cause
    count: int
    seed: int
    reason: str
    fingerprint: str
    seeds: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """The result of `rehearse`. All of it is simulated.

    Attributes:
        runs: How many were judged.
        times: The cycle time of each success, in seconds, in the order of their seeds.
        strokes: The number that each of those took.
        failures: By cause, the commonest first.
        settings: The robot, task, shift, turn and surface, as `replay_run` takes them.
        fingerprint: A hash of every run, to the last bit.
        resumed: How many of the runs came from the journal.
        journal: Its path, if there is one.
    """

    runs: int
    times: Array = field(repr=False)
    strokes: Array = field(repr=False)
    failures: tuple[Failure, ...]
    settings: Mapping[str, Any]
    fingerprint: str
    resumed: int
    journal: Path | None

    @property
    def successes(self) -> int:
        return len(self.times)

    @property
    def rate(self) -> float:
        return self.successes / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's two-sided 95% score interval for `rate`."""
        rate, pull = self.rate, NormalDist().inv_cdf((1 + _LEVEL) / 2) ** 2 / self.runs
        middle, half = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        low, high = (middle - half) / (1 + pull), (middle + half) / (1 + pull)
        return low if rate else 0.0, high if rate < 1 else 1.0

    @property
    def cycle_time(self) -> dict[str, float] | None:
        """The spread of `times`: min, p5, median, p95, max and mean. None with no success."""
        return _spread(self.times)

    def as_dict(self) -> dict[str, Any]:
        """All that is the same however the job was run."""
        low, high = self.interval
        return {
            **self.settings,
            "simulated": True,
            "runs": self.runs,
            "successes": self.successes,
            "success_rate": self.rate,
            "interval": {"method": "Wilson", "level": _LEVEL, "low": low, "high": high},
            "cycle_time": self.cycle_time,
            "strokes": _spread(self.strokes),
            "failures": [vars(each) | {"seeds": list(each.seeds)} for each in self.failures],
            "fingerprint": self.fingerprint,
        }


def _spread(values: Array) -> dict[str, float] | None:
    if not len(values):
        return None
    marks = np.quantile(values, list(_QUANTILES.values())).tolist()
    return dict(zip(_QUANTILES, marks, strict=True)) | {"mean": float(values.mean())}


class Tally:
    """Takes the runs of `count` seeds from `first`, in any order, and keeps 13 bytes of each."""

    def __init__(self, first: int, count: int) -> None:
        self._first, self.done = first, 0
        self._codes = np.zeros(count, np.uint8)  # 0 until it is done, and 1 for a success
        self._times, self._strokes = np.zeros(count), np.zeros(count, np.int32)
        self._counts = Counter[Cause]()
        self._earliest: dict[Cause, Run] = {}
        self._mixed = 0

    @property
    def failed(self) -> int:
        return self._counts.total()

    def missing(self) -> Iterator[int]:
        return (self._first + at for at in range(len(self._codes)) if not self._codes[at])

    def add(self, run: Run) -> None:
        """A run that is not wanted, or is here already, is passed over."""
        at = run.seed - self._first
        if not 0 <= at < len(self._codes) or self._codes[at]:
            return
        self.done += 1
        self._codes[at], self._times[at], self._strokes[at] = _code(run.cause), *run[3:5]
        self._mixed ^= int.from_bytes(
            hashlib.sha256(f"{at} {run.fingerprint}".encode()).digest()[:8]
        )
        if run.cause:
            self._counts[run.cause] += 1
            self._earliest[run.cause] = min(self._earliest.get(run.cause, run), run)

    def rehearsal(self, settings: Mapping[str, Any], resumed: int, path: Path | None) -> Rehearsal:
        failures = []
        for cause, count in sorted(self._counts.items(), key=lambda pair: (-pair[1], pair[0])):
            run, places = self._earliest[cause], np.flatnonzero(self._codes == _code(cause))
            seeds = tuple(self._first + at for at in places[:_MOST_SEEDS].tolist())
            failures.append(Failure(cause, count, run.seed, run.reason, run.fingerprint, seeds))
        good = self._codes == _code(None)
        spreads = frozen(self._times[good]), frozen(self._strokes[good])
        fingerprint = f"{self._mixed:016x}"
        return Rehearsal(self.done, *spreads, tuple(failures), settings, fingerprint, resumed, path)


def _code(cause: Cause | None) -> int:
    return 1 + (None, *Cause).index(cause)
