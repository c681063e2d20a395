"""`ungrasp/Scene-v0`: pushing any scene's objects to their goals, on the many-contact solver."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ungrasp.files.scene import load_scene
from ungrasp.kernels.gym import rules
from ungrasp.kernels.gym.layout import DISTURBED, FELL, SUCCEEDED
from ungrasp.kernels.layout import COORDINATE_LIMIT
from ungrasp.pushing.variation import draw_models
from ungrasp.robots.gym import settings
from ungrasp.robots.gym.pictures import Easel
from ungrasp.robots.gym.simulation import Batch, Flags, Images, Simulation, Words
from ungrasp.robots.gym.single import Single
from ungrasp.robots.gym.task import Task
from ungrasp.robots.gym.tool import Tool
from ungrasp.robots.gym.vector import Vector
from ungrasp.world.arguments import whole
from ungrasp.world.arrays import Array, Indices, floats
from ungrasp.world.errors import BadValue
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene
from ungrasp.world.values import Number

_PRIZE = 10.0
"""Earned by success, and lost by failure."""
_BONUSES = np.array([0.0, _PRIZE, *[-_PRIZE] * 6])
"""By verdict."""
_MODELS = 4096
"""Drawn once for each object. An episode with random friction takes one of them."""


class Pushing(Simulation):
    """The tool stays down, and each action is its velocity for one step.

    Args:
        scene: Or the path of its file.
        step_time: Seconds.
        random_start: Put the objects anywhere, rather than at their poses.
        random_goal: Likewise for their goals.
        random_friction: Draw each episode's friction from what the scene leaves unknown.
        render_size: Pixels along a picture's longer side.
    """

    def __init__(
        self,
        count: int,
        *,
        scene: Scene | str | os.PathLike[str] | None = None,
        step_time: float | str = 0.2,
        random_start: bool = False,
        random_goal: bool = False,
        random_friction: bool = False,
        render_size: int = 512,
    ) -> None:
        scene = load_scene(scene) if isinstance(scene, str | os.PathLike) else scene
        if not isinstance(scene, Scene):
            raise BadValue("scene", scene, "must be given, as a Scene or the path of a scene file")
        flags = {"start": random_start, "goal": random_goal, "friction": random_friction}
        for name, flag in flags.items():
            settings.one_of(f"random_{name}", flag, (True, False))
        seconds = settings.parsed("step_time", step_time, Number("s", 1e-3, 10))
        self._pixels = whole("render_size", render_size, 16, settings.MOST_PIXELS)
        self._task = task = Task(scene, random_start, random_goal)
        self._tool = tool = Tool(scene, task.table, seconds)
        parts = scene.objects
        self._pool = None
        if random_friction:
            random = np.random.default_rng(0)
            self._pool = np.stack([draw_models(scene, a, _MODELS, random) for a in parts], axis=1)
            told = scene.table_friction(parts[task.movers[0]])
            self._levels = random.uniform(*told, _MODELS).clip(1e-6) / max(told.middle, 1e-6)
        self.rate, self.words = 1 / seconds, 1 + random_friction * (len(parts) // 4 + 1)

        self._centres = np.array([part.centre_of_mass[:2] for part in parts])
        spare = 2 * (tool.box[2] - task.table[2] + tool.stride) + np.hypot(*self._centres.T).max()
        low = [tool.box[0] - spare, tool.box[1] - spare, -1, -1]
        high = [tool.box[2] + spare, tool.box[3] + spare, 1, 1]
        shown = len(parts) + len(task.movers)
        least, most = (np.array(end[: 2 + 2 * tool.turns] + shown * end) for end in (low, high))
        self.observation_space = spaces.Box(least, most, dtype=np.float64)
        self.action_space = spaces.Box(-1, 1, (2 + tool.turns,), np.float32)

        self._tools, self._poses = np.zeros((count, 3)), np.zeros((count, len(parts), 3))
        self._goals = np.zeros((count, len(task.aims), 3))
        self._models = np.repeat(tool.models, count if random_friction else 1, axis=0)
        # To multiply every table friction is to multiply every force, and to change no motion.
        self._roughness = np.ones(len(self._models))
        self._efforts = np.outer(self._roughness, (scene.pusher.max_force, 0.0, 0.0))
        self._away, self._verdicts = np.zeros(count), np.zeros(count, np.uint8)
        self._stops = np.zeros((count, 2))

    def read(self, options: Mapping[str, Any]) -> dict[str, Array]:
        (count, objects, _), task = self._poses.shape, self._task
        shapes = {"poses": (objects, 3), "goals": (len(task.movers), 3)}
        spelt: dict[str, tuple[int, ...]] = {**shapes, "pusher": self.action_space.shape}
        for key, shape in shapes.items():  # as in `predict`, a lone object needs no axis of its own
            if shape[0] == 1 and floats(key, options.get(key, ())).shape[-2:] != shape:
                spelt[key] = (3,)
        given = settings.read_options(options, count, spelt, COORDINATE_LIMIT)
        for key, centres in (("poses", self._centres), ("goals", self._centres[task.movers])):
            if key in given:
                given[key] = given[key].reshape(count, *shapes[key])
                if not _within(to_table(given[key], centres), task.table):
                    allowed = f"must put each centre of mass on the table, {list(task.table)}"
                    raise BadValue(key, options[key], allowed)
        if "pusher" in given:
            places = given["pusher"][:, :2]
            if not (_within(places, self._tool.box) and self._tool.in_reach(places).all()):
                raise BadValue("pusher", options["pusher"], "must be over the table, and in reach")
        task.check(given)
        return given

    def start(self, rows: Indices, words: Words, given: Mapping[str, Array]) -> None:
        poses, goals, tools = self._task.draw(words, given)
        away, verdicts = np.empty(len(rows)), np.empty(len(rows), np.uint8)
        rules.judge(self._task.aims, self._centres, self._task.table, poses, goals, away, verdicts)
        self._poses[rows], self._goals[rows], self._tools[rows] = poses, goals, tools
        self._away[rows], self._verdicts[rows], self._stops[rows] = away, 0, (1.0, 0.0)
        if self._pool is not None:
            objects = np.arange(poses.shape[1])
            picks = np.ascontiguousarray(words[:, 1:]).view(np.uint16) % _MODELS
            self._models[rows] = self._pool[picks[:, objects], objects]
            self._roughness[rows] = self._levels[picks[:, -1]]
            self._efforts[rows, 0] = self._task.scene.pusher.max_force / self._roughness[rows]

    def step(self, actions: Array) -> tuple[Array, Flags]:
        task, before, away = self._task, self._away, np.empty(len(actions))
        state = self._tools, self._poses, self._models, self._efforts
        poses, self._stops = self._tool.move(actions, *state)
        rules.judge(task.aims, self._centres, task.table, poses, self._goals, away, self._verdicts)
        self._poses, self._away = poses, away
        rewards = (before - away) / self._tool.stride + _BONUSES[self._verdicts]
        return rewards, self._verdicts.astype(bool)

    def observe(self) -> tuple[Batch, dict[str, NDArray[Any]]]:
        (length,), verdicts = self.observation_space.shape or (), self._verdicts
        seen = np.empty((len(verdicts), length))
        rules.observe(self._tools, self._poses, self._goals, len(self._task.movers), seen)
        return seen, {
            "is_success": verdicts == SUCCEEDED,
            "fell": (verdicts & FELL).astype(bool),
            "disturbed": (verdicts & DISTURBED).astype(bool),
            "stopped": self._stops[:, 0] < 1.0,
            "force": self._stops[:, 1] * self._roughness,
            "distance": self._away.copy(),
            "poses": self._poses.copy(),
        }

    def render(self) -> Images:
        goals = self._goals[:, : len(self._task.movers)]
        return self._easel.paint(np.concatenate([goals, self._poses, self._tools[:, None]], axis=1))

    @cached_property
    def _easel(self) -> Easel:
        from ungrasp.robots.gym.tabletop import easel

        return easel(self._task, self._pixels)


class SceneEnv(Single):
    simulate = Pushing


class SceneVectorEnv(Vector):
    simulate = Pushing


def _within(points: Array, box: tuple[float, ...]) -> bool:
    return bool(np.all((box[:2] < points) & (points < box[2:])))
