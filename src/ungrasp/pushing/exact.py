"""Pushing under the exact limit surface of a part's support, by way of the ellipsoid's kernel.

Coulomb friction at a point is a viscous drag with the coefficient load / speed. For fixed
coefficients, the drags at all points sum to an ellipsoidal law, about their weighted centre and
with their radius of gyration for c. So each short step is repeated, with the ellipsoid that its
last motion implies, until the two agree: iteratively reweighted least squares.
"""

from dataclasses import dataclass

import numpy as np

from ungrasp.kernels.layout import INVALID
from ungrasp.laws.contact import point_velocity
from ungrasp.mechanics.support import Feet
from ungrasp.pushing.engine import NO_TRACE, Engine, Pushed
from ungrasp.world.arrays import Array
from ungrasp.world.poses import rotate, to_table

_CREEP = 2e-3
"""A point that is slower than this share of the mean is taken to be the pivot."""
_ROUNDS, _SETTLED = 60, 3e-4
_CELLS = 1_000_000
"""Rows times support points, at once."""


@dataclass(frozen=True)
class ExactEngine(Engine):
    """An `Engine` for a part on `feet`, which takes steps of `stride` metres.

    `extent` is the distance from the feet's centre to the part's farthest point.
    """

    feet: Feet
    stride: float
    extent: float

    def run(
        self,
        poses: Array,
        paths: Array,
        *,
        models: Array | None = None,
        trace: Array = NO_TRACE,
        workers: int | None = None,
    ) -> Pushed:
        ends, status, seen = super().run(poses, paths, trace=trace, workers=workers)
        if seen & INVALID:
            return ends, status, seen
        poses = np.broadcast_to(poses, ends.shape)
        paths = np.broadcast_to(paths, (len(ends), *paths.shape[1:]))
        touched, size = np.flatnonzero(status), _CELLS // len(self.feet.loads) + 1
        for rows in np.split(touched, range(size, len(touched), size)):
            # Until the first touch the limit surface plays no part, so the status stands.
            at = super().run(poses[rows], paths[rows][:, [0, 0]].copy())[0]
            models = np.repeat(self.model, len(rows), axis=0)
            for point in range(1, paths.shape[1]):
                last = self._segment(at, paths[rows, point - 1], paths[rows, point], models)
                if len(trace):
                    trace[rows, point] = last
            ends[rows] = at
        return ends, status, seen

    def wrench(self, twists: Array, angles: Array) -> Array:
        own = np.concatenate([rotate(twists[..., :2], -angles), twists[..., 2:]], axis=-1)
        x, y = (self.feet.points - self.feet.centre).T
        fx, fy = self._drags(own) * point_velocity(x, y, *np.moveaxis(own, -1, 0)[..., None])
        force = rotate(np.stack([fx.sum(axis=-1), fy.sum(axis=-1)], axis=-1), angles)
        return np.concatenate([force, (fy @ x - fx @ y)[..., None]], axis=-1)

    def _drags(self, twists: Array) -> Array:
        """Each point's load over its speed (..., F), for twists (..., 3) in the part's frame."""
        arms = self.feet.points - self.feet.centre
        speeds = np.hypot(*point_velocity(*arms.T, *np.moveaxis(twists, -1, 0)[..., None]))
        floor = _CREEP * (speeds @ self.feet.loads)[..., None] + 1e-200
        return np.asarray(self.feet.loads / np.maximum(speeds, floor))

    def _segment(self, poses: Array, start: Array, end: Array, models: Array) -> Array:
        """Push along one segment, changing `poses` and `models`. Returns the trace at its end."""
        tip, last = start.copy(), np.zeros((len(poses), 7))
        last[:, :3] = poses
        extent, centre = self.extent + self.track.radius, self.feet.centre
        while len(rows := np.flatnonzero(np.any(tip != end, axis=1))):
            way = end[rows] - tip[rows]
            away = np.linalg.norm(tip[rows] - to_table(poses[rows], centre), axis=1) - extent
            share = (np.maximum(away, self.stride) / np.linalg.norm(way, axis=1))[:, None]
            target = np.where(share < 1, tip[rows] + share * way, end[rows])
            paths = np.stack([tip[rows], target], axis=1)
            last[rows], models[rows] = self._step(poses[rows], paths, models[rows])
            poses[rows], tip[rows] = last[rows, :3], paths[:, 1]
        return last

    def _step(self, poses: Array, paths: Array, models: Array) -> tuple[Array, Array]:
        """The trace at the end of one short step, and the ellipsoids that agree with it."""
        last, rows = np.zeros((len(poses), 7)), np.arange(len(poses))
        last[:, :3], centre, length = poses, self.feet.centre, self.feet.length
        for _ in range(_ROUNDS):
            trace = np.empty((len(rows), 2, 7))
            ends = super().run(poses[rows], paths[rows], models=models[rows], trace=trace)[0]
            # The kernel's twist is that of the ellipsoid's centre; ours is the support's.
            state, arm = trace[:, 1], rotate(centre - models[rows, :2], ends[:, 2])
            state[:, 3], state[:, 4] = point_velocity(*arm.T, *state[:, 3:6].T)
            change = self._twist(last[rows, :3], ends) * (1, 1, length)
            last[rows], twists = state, self._twist(poses[rows], ends)
            going = np.linalg.norm(change, axis=1) > _SETTLED * self.stride
            if not going.any():
                break
            rows, drags = rows[going], self._drags(twists[going])
            drags /= drags.sum(axis=1, keepdims=True)
            models[rows, :2] = drags @ self.feet.points
            spread = np.sum((self.feet.points - models[rows, None, :2]) ** 2, axis=-1)
            models[rows, 2] = np.sqrt(np.sum(drags * spread, axis=1))
        return last, models

    def _twist(self, start: Array, end: Array) -> Array:
        """The motion (N, 3) between two poses, about the support's centre, in the part's frame."""
        shift = to_table(end, self.feet.centre) - to_table(start, self.feet.centre)
        halfway = (start[:, 2] + end[:, 2]) / 2
        return np.column_stack([rotate(shift, -halfway), end[:, 2] - start[:, 2]])
