"""Moving a scene's tool for one step, on the many-contact solver."""

from typing import Any

import numpy as np
import shapely

from ungrasp.kernels.crowd.layout import BLOCKED
from ungrasp.kernels.gym import rules
from ungrasp.kernels.layout import OVERLAPPED
from ungrasp.pushing.batch import some
from ungrasp.pushing.crowd import crowd_of, solver
from ungrasp.robots.gym.settings import refuse_actions
from ungrasp.robots.gym.simulation import Flags
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene

_HEAD_START = 1e-3
"""Metres: several times as far as a turning tool sinks into an obstacle."""
_NO_MARKS = np.empty((1, 0))
_ENDLESS = np.array([2**62])
"""The solver's allowance. A step is short, so it is never given up."""


class Tool:
    """An action is the tool's velocity over its greatest and, unless it is round, its turning.

    Attributes:
        stride: The furthest that it goes in a step. Turning moves its ends as far again.
        box: Where its centre may go: far enough off the table to get behind what overhangs.
        models: (1, M, 4) the objects' usual ones.
    """

    def __init__(self, scene: Scene, table: tuple[float, ...], seconds: float) -> None:
        pusher, self._crowd = scene.pusher, crowd_of(scene)
        self.models, self.turns = self._crowd.models, not pusher.tool.is_round
        self.stride, self._arm = pusher.max_speed * seconds, pusher.footprint.radius_about((0, 0))
        self._turn = self.turns * self.stride / self._arm
        self._lead = min(_HEAD_START, pusher.radius if pusher.tips else pusher.tool.thickness)
        self._reach = pusher.reach.shape.geometry if pusher.reach else None
        room = max(a.footprint.radius_about(a.centre_of_mass[:2]) for a in scene.objects)
        room += 2 * self._arm
        self.box = (table[0] - room, table[1] - room, table[2] + room, table[3] + room)

    def in_reach(self, places: Array) -> Flags:
        if self._reach is None:
            return np.ones(len(places), bool)
        return np.asarray(shapely.intersects_xy(self._reach, places))

    def move(
        self, actions: Array, tools: Array, poses: Array, models: Array, efforts: Array
    ) -> tuple[Array, Array]:
        """Advance `tools` (N, 3). Returns the new poses, and each row's share done and force."""
        paths, angles = np.empty((len(tools), 2, 2)), np.empty((len(tools), 2))
        if not rules.steer(self.stride, self._turn, self.box, actions, tools, paths, angles):
            refuse_actions(actions)
        if self._reach is not None:
            beyond = ~self.in_reach(paths[:, 1])
            paths[beyond, 1] = paths[beyond, 0]
        ends, status, stops = self._sweep(poses, paths, angles, models, efforts)
        rules.follow(paths, angles, stops, tools)
        if self.turns and len(
            rows := np.flatnonzero((stops[:, 0] == 0) & (status[:, 0] == BLOCKED))
        ):
            given = (some(each, rows) for each in (poses, paths, angles, models, efforts))
            freed, *results = self._free(*given)
            tools[rows[freed]], ends[rows[freed]], stops[rows[freed]] = (a[freed] for a in results)
        if self._reach is not None:
            stops[beyond, 0] = 0.0
        return ends, stops

    def _free(self, poses: Array, paths: Array, angles: Array, *rest: Array) -> tuple[Any, ...]:
        """Let a tool leave an obstacle that it has turned into, which the solver never would.

        It tries again from a little way along its path, and that stands if it starts clear.
        Returns where it does, and the tools' poses, the ends and the stops.
        """
        ways, turns = paths[:, 1] - paths[:, 0], angles[:, 1] - angles[:, 0]
        shares = self._lead / np.hypot(np.hypot(*ways.T), self._arm * turns).clip(1.1 * self._lead)
        paths[:, 0] += shares[:, None] * ways
        angles[:, 0] += shares * turns
        ends, status, stops = self._sweep(poses, paths, angles, *rest)
        tools = np.column_stack([paths[:, 0], angles[:, 0]])
        rules.follow(paths, angles, stops, tools)
        return (stops[:, 0] > 0.0) & ~(status & OVERLAPPED).any(axis=1), tools, ends, stops

    def _sweep(self, poses: Array, *inputs: Array) -> tuple[Any, ...]:
        """The ends, status and stops. `Crowd.run` would cost several times as much as a step."""
        crowd, (count, objects, _) = self._crowd, poses.shape
        outputs = np.empty(poses.shape), np.empty((count, objects), np.uint8), np.empty((count, 2))
        batch = poses, *inputs, _NO_MARKS, *outputs, np.empty((count, 0, objects, 7))
        solver()(*crowd.world, crowd.tolerance, crowd.usual_force, _ENDLESS, *batch)
        return outputs
