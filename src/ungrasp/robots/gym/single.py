"""One row of a simulation, as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from ungrasp.robots.gym.settings import RENDER_MODES, one_of, shaped
from ungrasp.robots.gym.simulation import Simulation, draw_words, row_of

_ROWS = np.zeros(1, np.int64)


class Single(gymnasium.Env[Any, Any]):
    """It never truncates: `gymnasium.make` adds the time limit."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    simulate: ClassVar[Callable[..., Simulation]]
    """Takes the number of rows, and the `settings`."""

    def __init__(self, *, render_mode: str | None = "rgb_array", **settings: Any) -> None:
        simulation = type(self).simulate(1, **settings)
        self.render_mode = one_of("render_mode", render_mode, (*RENDER_MODES, None))
        self.metadata = self.metadata | {"render_fps": simulation.rate}
        self.observation_space = simulation.observation_space
        self.action_space = simulation.action_space
        self._simulation, self._shape = simulation, simulation.action_space.shape
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        simulation = self._simulation
        given = simulation.read(options) if options else {}
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        words = np.zeros((1, simulation.words), np.uint64)
        if simulation.is_random(given):
            words = draw_words(self.np_random, 1, simulation.words)
        simulation.start(_ROWS, words, given)
        self._started = True
        observation, info = self._observe()
        return observation, {key: info[key] for key in info if key not in simulation.step_keys}

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_reset()
        rewards, ended = self._simulation.step(shaped("action", action, self._shape)[None])
        observation, info = self._observe()
        return observation, rewards.item(), ended.item(), False, info

    def render(self) -> Any:
        self._require_reset()
        return self._simulation.render()[0] if self.render_mode else None

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        observations, infos = self._simulation.observe()
        info = {key: each[0] if each.ndim > 1 else each.item() for key, each in infos.items()}
        return row_of(observations, 0), info

    def _require_reset(self) -> None:
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset() first")
