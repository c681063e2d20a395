"""Finding the pushes in a recording: a push is what the tip does, while down, between two rests.

Poses are read while all is at rest, so that the sensors' clocks need not agree closely.
"""

import numpy as np
import shapely

from ungrasp.files.series.streams import Stream
from ungrasp.world import limits
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import InvalidInput
from ungrasp.world.log import Log

_REST = 0.1
"""Seconds. The least for which the tip stands between two pushes."""
_LOOK, _SETTLE, _GAP = 0.3, 0.4, 0.5
"""Seconds: of poses to average; for a late camera to catch up; and of silence that ends a push."""
_STILL, _MOVED, _TURNED, _LIFTED = 1e-4, 5e-4, 0.01, 0.003
"""For the tip over `_REST`; for the object, in metres and radians; over the pushing height."""


def cut(part: Stream, tip: Stream, name: str) -> Log:
    """A row for each stroke in which the object moved, or for the recording's only stroke."""
    _check_clocks(part, tip)
    part = Stream(part.times, np.column_stack([part.values[:, :2], np.unwrap(part.values[:, 2])]))
    least = np.maximum(6 * part.noise, (_MOVED, _MOVED, _TURNED))
    still = max(_STILL, 6 * tip.noise[:2].max())
    strokes = _strokes(part, tip, still, least)
    rows = [_push(part, tip, each, still) for each in strokes]
    if len(rows) > 1:
        rows = [row for row in rows if not (np.abs(row[2] - row[0]) <= least).all()]
    if not rows:
        raise InvalidInput("holds no push: the tip and the object never move together")
    poses, paths, ends, speeds = zip(*rows, strict=True)
    log = Log.of(poses, paths, ends, speeds=speeds).replace(name=name)
    _check_angles(log)
    return log


def _check_clocks(part: Stream, tip: Stream) -> None:
    (a, b), (c, d) = part.times[[0, -1]], tip.times[[0, -1]]
    if min(b, d) - max(a, c) < 0.5 * min(b - a, d - c):
        raise InvalidInput(
            f"the object is recorded from {a:.2f} to {b:.2f} s, and the tip from {c:.2f} to"
            f" {d:.2f} s. Their clocks must agree to within a rest between pushes"
        )


def _strokes(part: Stream, tip: Stream, still: float, least: Array) -> Indices:
    """(S, 4) samples of the tip: where a rest begins, its stroke, and where the next rest ends."""
    times, (x, y, z) = tip.times, tip.values.T
    reach = max(_REST / 2, 0.75 * float(np.median(np.diff(times))))
    middles = (times[1:] + times[:-1]) / 2
    ways = tip.at(middles + reach) - tip.at(middles - reach)
    moving = np.hypot(*ways[:, :2].T) > still
    # Samples that arrive in a bunch have times too close to give a speed.
    steps, lapses = np.hypot(np.diff(x), np.diff(y)), np.maximum(np.diff(times), 0.003)
    broken = (lapses > max(_GAP, 4 * reach)) & (steps > still)
    if np.median(steps[moving] / lapses[moving] if moving.any() else 0) > limits.SPEED:
        raise InvalidInput(
            f"the tip goes at over {limits.SPEED:g} m/s. Positions must be in metres"
        )
    broken |= steps > limits.SPEED * lapses
    pushing = moving & (np.abs(part.at(middles + reach) - part.at(middles - reach)) > least).any(1)
    if np.ptp(z) > _LIFTED and pushing.any():
        level = pushing & (np.abs(ways[:, 2]) < np.hypot(*ways[:, :2].T) / 4)
        moving &= (
            np.maximum(z[1:], z[:-1]) < np.quantile(z[1:][level | ~level.any()], 0.9) + _LIFTED
        )
    edges = np.flatnonzero(np.diff(moving & ~broken, prepend=False, append=False))
    starts, ends, breaks = edges[::2], edges[1::2], np.flatnonzero(broken)
    opens = np.sort(np.concatenate([[0], ends, breaks + 1]))
    closes = np.sort(np.concatenate([starts, breaks, [len(times) - 1]]))
    before = opens[np.searchsorted(opens, starts, "right") - 1]
    strokes = np.column_stack([before, starts, ends, closes[np.searchsorted(closes, ends)]])
    spans = [
        np.ptp(tip.values[first : last + 1, :2], axis=0).max() for first, last in strokes[:, 1:3]
    ]
    return strokes[np.array(spans) > 3 * still]


def _push(
    part: Stream, tip: Stream, stroke: Indices, still: float
) -> tuple[Array, Array, Array, float]:
    """The start pose, the path, the end pose (NaN if either was not seen) and the speed."""
    (rested, start, end, resumed), (first, last) = tip.times[stroke], stroke[1:3]
    pose = _pose(part, max(start - _LOOK, (rested + start) / 2), start, rested, start)
    settled = min(end + _SETTLE, (end + resumed) / 2)
    final = _pose(part, settled, min(settled + _LOOK, resumed), end, resumed)
    if np.isnan(pose[0]):
        pose, final = part.at(start), np.full(3, np.nan)
    points = tip.values[first : last + 1, :2]
    path = shapely.get_coordinates(
        shapely.linestrings(points).simplify(1.5 * still, preserve_topology=False)
    )
    way = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    return pose, path, final, min(way / max(end - start - _REST, (end - start) / 2), limits.SPEED)


def _pose(part: Stream, start: float, end: float, earliest: float, latest: float) -> Array:
    """The median over a time; or else the last in the whole rest; or else from just outside it."""
    if len(seen := part.between(start, end)) or len(seen := part.between(earliest, latest)[-1:]):
        return np.asarray(np.median(seen, axis=0))
    near = len(part.between(end - _REST, end + _REST))
    return part.at(np.array(end)) if near else np.full(3, np.nan)


def _check_angles(log: Log) -> None:
    spans = np.linalg.norm(log.tips[:, 1] - log.tips[:, 0], axis=1)
    turns = np.abs(log.ends[:, 2] - log.poses[:, 2])
    if np.mean(turns > np.maximum(2 * np.pi + 1, spans / 0.02)) > 0.2:
        raise InvalidInput(
            f"the object turns by {np.nanmax(turns):.4g} rad. Angles must be in radians"
        )
