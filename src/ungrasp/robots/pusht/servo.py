"""The pusher's lag: a PD law drives it to each action in turn. Its motion is linear in them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from ungrasp.kernels.gym.tee import TICK, TICKS, servo
from ungrasp.robots.pusht.arena import SIDE
from ungrasp.world.arrays import Array


class Tip(NamedTuple):
    """The pusher's state. Its velocity is in metres a step."""

    position: Array
    velocity: Array

    def path(self, actions: Array) -> Array:
        """(..., 1 + TICKS * H, 2) Where actions (..., H, 2) take it: now, and after every tick."""
        gains = _response(actions.shape[-2])
        return gains[:, :2] @ np.array(self) + gains[:, 2:] @ actions

    def action_to(self, position: Array) -> Array:
        """The one action, allowed or not, that takes it there in a step."""
        return np.asarray((position - self.path(np.zeros((1, 2)))[-1]) / _response(1)[-1, 2])

    def after(self, action: Array) -> "Tip":
        path = self.path(action[None])
        return Tip(path[-1], velocity_at_end(path))

    def actions_along(self, path: Array, stop: float) -> Array:
        """The allowed actions (H, 2) that best follow a path like those of `Tip.path`.

        `stop` is the weight of its last position and velocity, against 1 for each of its points.
        """
        gains = _response(len(path) // TICKS)
        gains, wanted = (
            np.vstack([each, stop * each[-1], stop * velocity_at_end(each)])
            for each in (gains, path)
        )
        wanted = wanted - gains[:, :2] @ np.array(self)
        axes = [lsq_linear(gains[:, 2:], axis, (0, SIDE), method="bvls").x for axis in wanted.T]
        return np.column_stack(axes)


def velocity_at_end(path: Array) -> Array:
    return (path[..., -1, :] - path[..., -2, :]) * TICKS


def progress(steps: int) -> Array:
    """The share of a move that is done at each tick. It gains and loses speed over one step."""
    middles = (np.arange(steps * TICKS) + 0.5) / TICKS
    gone = np.cumsum(np.minimum(np.minimum(middles, steps - middles), 1.0))
    return np.append(0.0, gone / gone[-1])


@cache
def _response(steps: int) -> Array:
    """Each tick's position, as weights of the first position, first velocity and actions."""
    position, velocity, *actions = np.eye(2 + steps)
    velocity, positions = velocity / (TICKS * TICK), [position]
    for action in np.repeat(actions, TICKS, axis=0):
        position, velocity = servo(position, velocity, action)
        positions.append(position)
    return np.array(positions)
