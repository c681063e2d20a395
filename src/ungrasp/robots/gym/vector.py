"""All the rows of a simulation, as a Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from ungrasp.robots.gym.settings import RENDER_MODES, one_of, shaped
from ungrasp.robots.gym.simulation import Batch, Flags, Simulation, row_of
from ungrasp.robots.gym.streams import Streams
from ungrasp.world.arguments import whole
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.errors import BadValue

_MOST_ROWS = 2**20
_MODES = (*AutoresetMode, *(mode.value for mode in AutoresetMode))


class Vector(VectorEnv[Any, Any, Any]):
    """Returns what `SyncVectorEnv` would, over single environments with a time limit."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    simulate: ClassVar[Callable[..., Simulation]]
    """Takes the number of rows, and the `settings`."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = 300,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = "rgb_array",
        **settings: Any,
    ) -> None:
        self.num_envs = count = whole("num_envs", num_envs, 1, _MOST_ROWS)
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, _MODES))
        self.render_mode = one_of("render_mode", render_mode, (*RENDER_MODES, None))
        endless = max_episode_steps in (None, -1)
        self._limit = 2**62 if endless else whole("max_episode_steps", max_episode_steps, 1)
        self._simulation = simulation = type(self).simulate(count, **settings)
        facts = {"autoreset_mode": self.autoreset_mode, "render_fps": simulation.rate}
        self.metadata = self.metadata | facts
        self.single_observation_space = simulation.observation_space
        self.single_action_space = simulation.action_space
        self.observation_space = batch_space(simulation.observation_space, count)
        self.action_space = batch_space(simulation.action_space, count)
        self._shape = (count, *simulation.action_space.shape)
        self._streams, self._started = Streams(count, simulation.words), False
        self._steps, self._done = np.zeros(count, np.int64), np.zeros(count, bool)
        self._all = np.ones(count, bool)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Batch, dict[str, Any]]:
        """Start all rows, or those in `options["reset_mask"]`."""
        simulation, mask = self._simulation, self._read_mask((options or {}).get("reset_mask"))
        rows = mask.nonzero()[0]
        given = {key: each[rows] for key, each in simulation.read(options or {}).items()}
        self._streams.seed(seed, rows)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        words = np.zeros((len(rows), simulation.words), np.uint64)
        simulation.start(
            rows, self._streams.take(rows) if simulation.is_random(given) else words, given
        )
        self._steps[rows], self._done[rows], self._started = 0, False, True
        observations, infos = simulation.observe()
        kept = {key: infos[key] for key in infos if key not in simulation.step_keys}
        return observations, _masked(kept, mask)

    def step(self, actions: ArrayLike) -> tuple[Batch, Array, Flags, Flags, dict[str, Any]]:
        self._require_reset()
        mode, rows = self.autoreset_mode, self._done.nonzero()[0]
        if len(rows) and mode is AutoresetMode.DISABLED:
            raise ResetNeeded(f"row {rows[0]} has ended: reset it with options={{'reset_mask': m}}")
        rewards, terminated = self._simulation.step(shaped("actions", actions, self._shape))
        self._steps += 1
        if len(rows):
            self._restart(rows)
            rewards[rows], terminated[rows] = 0.0, False
        truncated = self._steps >= self._limit
        self._done, final = terminated | truncated, {}
        if mode is AutoresetMode.SAME_STEP and len(rows := self._done.nonzero()[0]):
            final = self._final(rows)
            self._restart(rows)
            self._done[rows] = False
        observations, values = self._simulation.observe()
        infos = values | {f"_{key}": self._all.copy() for key in values}
        for key in self._simulation.step_keys if len(rows) else ():
            infos[key][rows], infos[f"_{key}"][rows] = 0, False
        return observations, rewards, terminated, truncated, infos | final

    def render(self) -> Any:
        """A frame for each row."""
        self._require_reset()
        return tuple(self._simulation.render()) if self.render_mode else None

    def _restart(self, rows: Indices) -> None:
        self._simulation.start(rows, self._streams.take(rows), {})
        self._steps[rows] = 0

    def _final(self, rows: Indices) -> dict[str, Any]:
        observations, infos = self._simulation.observe()
        last = np.full(self.num_envs, None, object)
        for row in rows.tolist():
            own = row_of(observations, row)  # a view would keep the whole batch in memory
            last[row] = {key: own[key].copy() for key in own} if type(own) is dict else own.copy()
        return {
            "final_obs": last,
            "_final_obs": self._done.copy(),
            "final_info": _masked(infos, self._done),
            "_final_info": self._done.copy(),
        }

    def _read_mask(self, given: ArrayLike | None) -> Flags:
        mask = self._all if given is None else np.asarray(given)
        if mask.dtype != bool or mask.shape != self._all.shape:
            raise BadValue("reset_mask", given, f"must be {self.num_envs} booleans")
        if not mask.all():
            self._require_reset()
        return mask

    def _require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("call reset() for all rows first")


def _masked(infos: dict[str, Any], mask: Flags) -> dict[str, Any]:
    """Gymnasium's form: zeros in the rows that lack a key, and `_key` to say which have it."""
    for each in infos.values():
        each[~mask] = 0
    return infos | {f"_{key}": mask.copy() for key in infos}
