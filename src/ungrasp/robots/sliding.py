"""A stroke over uneven `Ground`, by the many-contact solver, a short leg at a time.

Place, wear and speed give each part that moves a new centre of friction, c and force for each leg.

The solver knows of no grain. But a grain only adds a drift to the motion that a force gives, so a
leg is solved as seen from that drift, in which the tool's path is bent the other way. That is
exact for a part that meets nothing but the tool. While parts meet each other or an obstacle, or
several move at once, the grain is left out.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from ungrasp.mechanics.support import Feet, support_of
from ungrasp.pushing.crowd import Swept
from ungrasp.pushing.prediction import Job
from ungrasp.pushing.simulation import Simulation, Status
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table
from ungrasp.world.stroke import TURNING, Stroke

if TYPE_CHECKING:
    from ungrasp.robots.ground import Ground

_SPACING, _MOST_SAMPLES, _LEG = 0.001, 2000, 10
"""Metres between samples, their number in a long stroke, and their number in a leg."""
_AGREED, _ROUNDS = 2e-5, 8
"""Metres within which a leg's drift must agree with its motion, and the tries to get there."""
_STOPS = int(Status.JAMMED | Status.BLOCKED)
_MEETS = _STOPS | int(Status.CROWDED)


class Slid(NamedTuple):
    """A stroke's course, with an axis for the objects, and their table frictions (S, M) on it."""

    run: Simulation
    frictions: Array


def slide(job: Job, ground: "Ground", stroke: Stroke) -> Slid:
    """Simulate the one stroke that `job` was prepared for."""
    tool, times = _samples(stroke)
    slider = _Slider(job, ground, stroke)
    count = len(slider.poses)
    trace, frictions = np.zeros((len(tool), count, 7)), np.empty((len(tool), count))
    status = np.zeros(count, np.uint8)
    for first in range(0, len(tool) - 1, _LEG):
        leg, new = slice(first, first + _LEG + 1), int(first > 0)
        swept, friction = slider.advance(tool[leg], times[leg] - times[first])
        filled = slice(first + new, leg.stop)
        trace[filled], frictions[filled] = swept.trace[0, new:], friction[new:]
        status |= swept.status[0]
        if (status & _STOPS).any():
            trace[leg.stop :], frictions[leg.stop :] = swept.trace[0, -1], friction[-1]
            places = np.arange(len(tool))
            reached = np.minimum(places, first + swept.reached[0])
            tool = np.column_stack([np.interp(reached, places, each) for each in tool.T])
            break
    course = trace[..., :3], trace[..., 6].astype(np.uint8), trace[..., 3:5], trace[..., 5]
    return Slid(Simulation(slider.poses, status, tool[:, :2], tool[:, 2], *course), frictions)


def _samples(stroke: Stroke) -> tuple[Array, Array]:
    """The tool's poses (S, 3), which include every point of the path, and their times (S,)."""
    points = np.column_stack([stroke.path, stroke.tool_angles])
    ways = np.linalg.norm(np.diff(points, axis=0) * (1, 1, TURNING), axis=1)
    counts = np.ceil(ways / max(_SPACING, ways.sum() / _MOST_SAMPLES)).clip(1).astype(int)
    knots = np.append(0, counts.cumsum())
    columns = (*points.T, np.append(0, stroke.legs.cumsum()))
    table = np.column_stack([np.interp(np.arange(knots[-1] + 1), knots, each) for each in columns])
    return table[:, :3], table[:, 3]


class _Slider:
    """The parts, in the middle of a stroke."""

    def __init__(self, job: Job, ground: "Ground", stroke: Stroke) -> None:
        self._scene, self._ground, self._stroke, crowd = job.scene, ground, stroke, job.crowd
        self._even, things = crowd.models[0], crowd.world.things.copy()
        self._usual, self._frictions = crowd.world.things["table"], things["table"]
        world = crowd.world._replace(things=things)
        self._crowd = replace(crowd, world=world, models=crowd.models.copy())
        self._veer = np.eye(2) - np.linalg.inv(ground.mobility)
        self.poses = job.rows.poses.reshape(-1, 3).copy()
        self._twists: dict[int, Array] = {}  # of the parts that moved in the last leg
        self._around: tuple[int, shapely.Geometry] | None = None

    def advance(self, tool: Array, times: Array) -> tuple[Swept, Array]:
        """One leg, and the parts' table frictions (S, M) on it."""
        took, ready = max(times[-1], 1e-9), set(self._twists)
        for index, twist in self._twists.items():
            self._grip(index, twist, took)
        drift, drifting = np.zeros((len(tool), 2)), -1
        if grained := self._ground.ratio != 1:
            for drifting in self._twists if len(ready) == 1 else ():
                drift = np.outer(times, self._veer @ self._twists[drifting][:2])
        for left in range(_ROUNDS, -1, -1):
            swept = self._solve(tool, drift)
            moved = np.flatnonzero((swept.poses[0] != self.poses).any(axis=1)).tolist()
            alone = len(moved) == 1 and not (swept.status & _MEETS).any()
            if drifting >= 0:
                swept.trace[0, :, drifting, :2] += drift
                swept.poses[0, drifting, :2] += drift[-1]
                if not (alone and moved == [drifting]) or self._fouls(drifting, swept.poses[0]):
                    drift, drifting, grained = 0 * drift, -1, False
                    continue
            fresh = set(moved) - ready
            for index in fresh:
                self._grip(index, self._twist(index, swept, times), took)
            ready |= fresh
            if grained and alone and left > 1:
                wanted = self._ways(moved[0], swept.trace[0, :, moved[0], :3]) @ self._veer
                if np.abs(wanted - drift).max() > _AGREED:
                    drift, drifting = wanted, moved[0]
                    continue
            if not fresh:
                break
        frictions = np.tile(self._frictions[: len(self.poses)], (len(tool), 1))
        if grained and alone:
            frictions[:, moved[0]] *= self._against_grain(moved[0], swept.trace[0, :, moved[0]])
        if self._around and set(moved) - {self._around[0]}:
            self._around = None
        self._twists = {index: self._twist(index, swept, times) for index in moved}
        self.poses = swept.poses[0]
        return swept, frictions

    def _solve(self, tool: Array, drift: Array) -> Swept:
        return self._crowd.run(
            self.poses[None],
            (tool[:, :2] - drift)[None],
            angles=tool[None, :, 2],
            press=self._stroke.press,
            suction=self._stroke.suction,
            marks=np.arange(len(tool), dtype=float)[None],
            workers=1,
        )

    def _grip(self, index: int, twist: Array, took: float) -> None:
        """Give a part the friction that it will have half way through the leg."""
        memo = self._scene.memo
        if (Feet, index) not in memo:
            memo[Feet, index] = support_of(self._scene.objects[index]).as_feet()
        feet, pose = memo[Feet, index], self.poses[index]
        middle = pose + twist * took / 2
        middle[:2] -= to_table((*pose[:2], middle[2]), feet.centre) - to_table(pose, feet.centre)
        grip, model = self._ground.grip(feet, middle, twist), self._crowd.models[0, index]
        model[:2], model[2] = (
            self._even[index, :2] + grip.shift,
            self._even[index, 2] * grip.stretch,
        )
        self._frictions[index] = self._usual[index] * grip.level

    def _ways(self, index: int, poses: Array) -> Array:
        """How far (S, 2) a part's centre of friction has gone in this leg, at each of `poses`."""
        centres = to_table(np.vstack([self.poses[index], poses]), self._crowd.models[0, index, :2])
        return np.asarray(centres[1:] - centres[0])

    def _twist(self, index: int, swept: Swept, times: Array) -> Array:
        """A part's mean twist while it moved. It may have set off between two samples."""
        poses = swept.trace[0, :, index, :3]
        steps = np.flatnonzero((poses[1:] != poses[:-1]).any(axis=1))
        first, last = (steps[0] + (len(steps) > 1), steps[-1] + 1) if len(steps) else (0, -1)
        ways, turn = self._ways(index, poses[[first, last]]), poses[last, 2] - poses[first, 2]
        twist: Array = np.append(ways[1] - ways[0], turn) / max(times[last] - times[first], 1e-9)
        return twist

    def _against_grain(self, index: int, trace: Array) -> Array:
        """Scale a part's wrenches onto the grain's limit surface, and return the factors (S,)."""
        force, turning = trace[:, 3:5], (trace[:, 5] / self._crowd.models[0, index, 2]) ** 2 + 1e-30
        grained = (force @ self._ground.mobility * force).sum(axis=1)
        factors = np.sqrt(((force * force).sum(axis=1) + turning) / (grained + turning))
        trace[:, 3:6] *= factors[:, None]
        return np.asarray(factors)

    def _fouls(self, index: int, poses: Array) -> bool:
        """Whether its drift has taken a part into something."""
        scene = self._scene
        if len(poses) == 1 and not scene.obstacles:
            return False
        if not self._around or self._around[0] != index:
            shapes = [each.shape.geometry for each in scene.obstacles]
            others = (other for other in range(len(poses)) if other != index)
            shapes += [scene.objects[other].footprint.placed(poses[other]) for other in others]
            self._around = index, shapely.union_all(shapes)
            shapely.prepare(self._around[1])
        return bool(self._around[1].intersects(scene.objects[index].footprint.placed(poses[index])))
