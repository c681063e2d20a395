"""The policy: plan a route, go to its first contact, push along its first arc, and plan again."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.kernels.gym.tee import TICKS
from ungrasp.pushing.planning.router import load_kernels
from ungrasp.robots.pusht import arena
from ungrasp.robots.pusht.routing import Guide, Push, clear_spot
from ungrasp.robots.pusht.servo import Tip
from ungrasp.robots.pusht.tracking import track
from ungrasp.robots.pusht.transit import direct
from ungrasp.world.arrays import Array, finite, require
from ungrasp.world.errors import InvalidInput

_EMBEDDED = 0.004
"""Metres. A pusher that is deeper than this in the block gets out before it does anything else."""
_NUDGED, _ASTRAY = 0.002, 0.02
"""How far from the plan things may be, in a transit and in a push, before it is dropped."""
_FORM = '[agent_x, agent_y, block_x, block_y, block_angle], as obs_type="state" gives'


class Policy:
    """Plays gym-pusht's `PushT-v0`, with `obs_type="state"`, in one environment.

    Call `reset` before each episode, and `act` once for each step.
    """

    def __init__(self) -> None:
        load_kernels(routes=True)
        self.reset()

    def reset(self) -> None:
        """Forget the last episode. The same observations will then give the same actions."""
        self._guide = Guide()
        self._push: Push | None = None
        self._tip: Tip | None = None
        self._expected = np.zeros(2)

    def act(self, observation: ArrayLike) -> NDArray[np.float32]:
        """The pusher's next target (2,), in pixels from 0 to 512.

        Args:
            observation: The pusher's x and y, then the block's x, y and angle.

        Raises:
            InvalidInput: If it is not five finite numbers, with positions in or near the arena.
        """
        position, pose = _read(observation)
        tip = self._tip = self._follow(position)
        action = np.clip(self._choose(pose, tip), 0, arena.SIDE)
        self._expected = tip.after(action).position
        return (action / arena.PIXEL).astype(np.float32)

    def _follow(self, position: Array) -> Tip:
        """The velocity is not observed, but two positions tell the action that led to it."""
        if self._tip is not None:
            action = self._tip.action_to(position)
            if np.abs(action - arena.SIDE / 2).max() < 0.6 * arena.SIDE:
                return self._tip.after(action)
            self.reset()  # no action moves it so, and so this is another episode
        return Tip(position, np.zeros(2))

    def _choose(self, pose: Array, tip: Tip) -> Array:
        if self._push is None or not self._holds(self._push, pose, tip):
            self._push = None
            if arena.overlap(pose, tip.position)[0] < _EMBEDDED and not arena.solved(pose):
                self._push = self._guide.next_push(arena.settled(pose, tip.position), tip)
        if self._push is None:
            return np.asarray(direct(tip, clear_spot(pose, tip.position))[0])
        transit, poses, spot = self._push
        if len(transit):
            self._push = Push(transit[1:], poses, spot)
            return np.asarray(transit[0])
        self._push = Push(transit, poses[TICKS:], spot) if len(poses) > 1 + TICKS else None
        return track(pose, tip, poses, spot)

    def _holds(self, push: Push, pose: Array, tip: Tip) -> bool:
        errors = np.append(arena.misfit(pose, push.poses[0]), tip.position - self._expected)
        return bool(np.linalg.norm(errors) < (_NUDGED if len(push.transit) else _ASTRAY))


def _read(observation: ArrayLike) -> tuple[Array, Array]:
    """The pusher's position and the block's pose, in metres."""
    if isinstance(observation, Mapping):
        raise InvalidInput(f"observation is a dict: it must be {_FORM}")
    values = finite("observation", observation)
    if values.shape != (5,):
        raise InvalidInput(f"observation has shape {values.shape}: it must be {_FORM}")
    places = values[:4] * arena.PIXEL
    near = np.abs(places - arena.SIDE / 2) <= 1.5 * arena.SIDE
    require("observation", values[:4], near, "must be pixels in or near the arena, 0 to 512")
    return places[:2], np.append(places[2:], values[4] % (2 * np.pi))
