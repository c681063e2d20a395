"""`ungrasp/PushT-v0`: gym-pusht's task, on the quasi-static laws."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from ungrasp.kernels.gym import layout
from ungrasp.kernels.gym import pusht as kernel
from ungrasp.kernels.gym.tee import CENTRE, GYRATION, SIDE, TICK, TICKS
from ungrasp.robots.gym import settings, tee
from ungrasp.robots.gym.simulation import Batch, Flags, Images, Simulation, Words
from ungrasp.robots.gym.single import Single
from ungrasp.robots.gym.vector import Vector
from ungrasp.world.arguments import whole
from ungrasp.world.arrays import Array, Indices, finite, require
from ungrasp.world.errors import BadValue

_OBS_TYPES = ("state", "environment_state_agent_pos", "pixels", "pixels_agent_pos")
_FIRST, _CHOICES = np.array([50, 50, 100, 100]), np.array([400, 400, 300, 300], np.uint64)
"""The whole numbers from which gym-pusht draws the pusher's and the block's coordinates."""
_HALVES = np.array([0, 32, 0, 32], np.uint64)


class PushT(Simulation):
    """Takes gym-pusht's arguments, and two more.

    Args:
        friction: Between the pusher and the block. A (low, high) pair is drawn for each episode.
        friction_length: The ellipsoid's c, in pixels; or a pair, likewise.
    """

    step_keys = ("coverage",)
    rate = round(1 / (TICK * TICKS))

    def __init__(
        self,
        count: int,
        *,
        obs_type: str = "state",
        friction: float | tuple[float, float] = 0.0,
        friction_length: float | tuple[float, float] = GYRATION,
        block_cog: tuple[float, float] | None = None,
        damping: float | None = None,
        observation_width: int = 96,
        observation_height: int = 96,
        visualization_width: int = 680,
        visualization_height: int = 680,
    ) -> None:
        if damping:
            raise BadValue("damping", damping, "must be 0: a quasi-static block never coasts")
        self._kind = settings.one_of("obs_type", obs_type, _OBS_TYPES)
        self._seen = _size("observation", observation_width, observation_height)
        self._shown = _size("visualization", visualization_width, visualization_height)
        self._centre = CENTRE if block_cog is None else _pair("block_cog", block_cog, -200, 200)
        ranges = (
            _range("friction", friction, 0, 2),
            _range("friction_length", friction_length, 10, 500),
        )
        low, high = np.array([(-np.pi, np.pi), *ranges]).T
        self._low, self._spread, self._rubs = low, high - low, bool(high[1])
        self.words = 5 if self._spread[1:].any() else 3
        self.action_space = spaces.Box(0, SIDE, (2,), np.float32)
        self.observation_space = _space(obs_type, self._seen)
        self._state, self._aims = np.zeros((count, layout.COLUMNS)), np.zeros((count, 2))
        self._stepped, self._memory = np.zeros(count, bool), np.zeros(kernel.MEMORY, np.uint8)

    def read(self, options: Mapping[str, Any]) -> dict[str, Array]:
        shapes = {"reset_to_state": (5,)}
        return settings.read_options(options, len(self._state), shapes, layout.FARTHEST)

    def is_random(self, given: Mapping[str, Array]) -> bool:
        return not given or self.words > 3

    def start(self, rows: Indices, words: Words, given: Mapping[str, Array]) -> None:
        """Words become numbers as in NumPy's generator, so a seed gives gym-pusht's own starts."""
        starts = np.zeros((len(rows), 7))
        halves = (words[:, (0, 0, 1, 1)] >> _HALVES) & 0xFFFFFFFF
        starts[:, :4] = _FIRST + (halves * _CHOICES >> 32)
        starts[:, 4 : 2 + self.words] = (words[:, 2:] >> 11) * 2.0**-53
        starts[:, 4:] = self._low + self._spread * starts[:, 4:]
        if given:
            starts[:, :5] = given["reset_to_state"]
        kernel.start(self._state, self._memory, *self._centre, rows, starts)
        self._stepped[rows] = False

    def step(self, actions: Array) -> tuple[Array, Flags]:
        state, (x, y) = self._state, self._centre
        rewards, ended = np.empty(len(state)), np.empty(len(state), bool)
        if not kernel.step(state, self._memory, x, y, self._rubs, actions, rewards, ended):
            settings.refuse_actions(actions, layout.FARTHEST)
        self._aims = actions.copy()
        self._stepped.fill(True)
        return rewards, ended

    def observe(self) -> tuple[Batch, dict[str, NDArray[Any]]]:
        seen, info = self._report()
        if self._kind == "state":
            return seen, info
        tips, poses = info["pos_agent"].copy(), info["block_pose"]
        if self._kind == "environment_state_agent_pos":
            return {"environment_state": tee.keypoints(poses), "agent_pos": tips}, info
        pixels = tee.pictures(tips, poses, self._seen)
        return pixels if self._kind == "pixels" else {"pixels": pixels, "agent_pos": tips}, info

    def render(self) -> Images:
        seen, aims = self._report()[0], np.where(self._stepped[:, None], self._aims, -SIDE)
        return tee.pictures(seen[:, :2], seen[:, 2:], self._shown, aims)

    def _report(self) -> tuple[Array, dict[str, NDArray[Any]]]:
        count, empty = len(self._state), np.empty
        seen, info = (
            empty((count, 5)),
            {
                "pos_agent": empty((count, 2)),
                "vel_agent": empty((count, 2)),
                "block_pose": empty((count, 3)),
                "goal_pose": empty((count, 3)),
                "n_contacts": empty(count, np.int64),
                "is_success": empty(count, bool),
                "coverage": empty(count),
            },
        )
        kernel.report(self._state, *self._centre, self._stepped, seen, *info.values())
        return seen, info


class PushTEnv(Single):
    simulate = PushT


class PushTVectorEnv(Vector):
    simulate = PushT


def _space(obs_type: str, size: tuple[int, int]) -> Space[Any]:
    if obs_type == "state":
        return spaces.Box(np.zeros(5), np.array([*[SIDE] * 4, 2 * np.pi]), dtype=np.float64)
    tip, corners = (spaces.Box(0, SIDE, (length,), np.float64) for length in (2, 16))
    if obs_type == "environment_state_agent_pos":
        return spaces.Dict({"environment_state": corners, "agent_pos": tip})
    pixels = spaces.Box(0, 255, (size[1], size[0], 3), np.uint8)
    return pixels if obs_type == "pixels" else spaces.Dict({"pixels": pixels, "agent_pos": tip})


def _size(name: str, width: int, height: int) -> tuple[int, int]:
    most = settings.MOST_PIXELS
    return (
        whole(f"{name}_width", width, 1, most),
        whole(f"{name}_height", height, 1, most),
    )


def _pair(key: str, value: Any, least: float, most: float) -> tuple[float, float]:
    pair = finite(key, value)
    if pair.shape != (2,):
        raise BadValue(key, value, "must be two numbers")
    require(key, pair, (least <= pair) & (pair <= most), f"must be from {least} to {most}")
    return float(pair[0]), float(pair[1])


def _range(key: str, value: Any, least: float, most: float) -> tuple[float, float]:
    ends = finite(key, value)
    if ends.shape not in ((), (2,)) or not least <= ends.flat[0] <= ends.flat[-1] <= most:
        raise BadValue(key, value, f"must be a number or (low, high), from {least} to {most}")
    return float(ends.flat[0]), float(ends.flat[-1])
