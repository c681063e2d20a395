"""Pushing the block along one arc: each action is optimised on rollouts of the push kernel."""

import numpy as np

from ungrasp.kernels.gym.tee import TICKS
from ungrasp.robots.pusht import arena
from ungrasp.robots.pusht.servo import Tip, velocity_at_end
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table

_HORIZON = 3
_ROUNDS = 3
_NUDGE = 1e-4
"""Metres by which an action is changed to find its effect."""
_DAMPINGS = np.array([1e-4, 1e-3, 1e-2, 0.1, 1.0])
_STRIDE = 2
"""Ticks in one segment of a rollout's path."""
_ON_THE_WAY, _ON_THE_SPOT, _AT_REST = 0.3, 0.1, 0.2
"""Weights, against 1 for the last pose: of earlier poses, the contact and the last velocity."""


def track(pose: Array, tip: Tip, poses: Array, spot: Array) -> Array:
    """The next action of a push.

    Args:
        poses: (1 + TICKS * H, 3) The block's wanted pose, now and at each tick that is left.
        spot: Where the pusher should be, in the block's frame.
    """
    poses = poses[: 1 + TICKS * _HORIZON]
    nominal = to_table(poses - poses[0] + pose, spot)
    actions = tip.actions_along(nominal, stop=3.0)
    steps, size, start = len(actions), actions.size, arena.overlap(pose, tip.position)[1]
    weights = np.append(np.full(steps - 1, _ON_THE_WAY), 1.0)[:, None]

    def residuals(tried: Array) -> Array:
        paths = tip.path(tried.reshape(-1, steps, 2))
        coarse = np.ascontiguousarray(paths[:, ::_STRIDE])
        coarse[:, 0] = start
        trace = np.empty((*coarse.shape[:2], 7))
        arena.engine().run(pose[None], coarse, trace=trace)
        reached = trace[:, TICKS // _STRIDE :: TICKS // _STRIDE, :3]
        terms = (
            weights * arena.misfit(reached, poses[TICKS::TICKS]),
            _ON_THE_SPOT * (paths[:, TICKS::TICKS] - to_table(reached, spot)),
            _AT_REST * (velocity_at_end(paths) - velocity_at_end(nominal)),
        )
        return np.hstack([term.reshape(len(tried), -1) for term in terms])

    # Levenberg-Marquardt, with several dampings tried at once.
    best = actions.ravel()
    for _ in range(_ROUNDS):
        misses = residuals(best + _NUDGE * np.eye(size + 1, size, -1))
        slopes = (misses[1:] - misses[0]) / _NUDGE
        normal = slopes @ slopes.T + _DAMPINGS[:, None, None] * np.eye(size)
        tried = np.clip(best - np.linalg.solve(normal, slopes @ misses[0]), 0, arena.SIDE)
        costs = np.square(residuals(tried)).sum(axis=1)
        if costs.min() > 0.98 * np.square(misses[0]).sum():
            break
        best = tried[costs.argmin()]
    return best[:2]
