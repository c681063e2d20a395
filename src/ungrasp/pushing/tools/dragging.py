"""Dragging a part by its top.

A tool that resists enough twist carries the part straight to its goal. A small pad cannot turn it,
so it holds the part ahead of its centre and steers it like a trailer.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.laws.crowding import pressed_length
from ungrasp.pushing.planning.contacts import Contacts
from ungrasp.pushing.planning.pilot import Situation
from ungrasp.pushing.planning.router import Model
from ungrasp.pushing.planning.surroundings import Surroundings, grown
from ungrasp.pushing.tools.carrying import MARKS, Carrying
from ungrasp.pushing.tools.seats import compose
from ungrasp.pushing.tools.sites import points_of, top_contacts
from ungrasp.pushing.tools.sweeps import nearest_turn
from ungrasp.pushing.tools.ways import Job, Move
from ungrasp.world.arrays import Array
from ungrasp.world.poses import rotate, to_object, to_table
from ungrasp.world.stroke import Stroke

_SWING = 1.2
"""The friction that stands for how far a route may pull to either side of straight ahead."""
_BOWS = np.array([0, -0.02, 0.02, -0.05, 0.05, -0.1, 0.1, -0.17, 0.17, -0.27, 0.27])
"""How far the tool's path may bow out, as shares of its length, to steer the part's last angle."""
_CENTRAL = 0.4
"""Of the equal-area radius, from the centre of friction."""
_SHARES = np.linspace(0, 1, MARKS)


class Dragging(Carrying):
    """For a pad or a suction cup."""

    def __init__(self, job: Job) -> None:
        assert job.hold.grip is not None
        self._grip = job.hold.grip
        super().__init__(job)
        self._firm = replace(self.pattern, press=self._grip.firm)
        self._targets, self._straight = np.empty((0, 5)), False
        self._slips, self._afresh = 0, False

    def find_route(self, pose: Array, tip: Array | None, model: Model) -> bool:
        """The press draws the centre of friction to the tool, which leaves it less leverage."""
        weight, sites = self.part.mass * GRAVITY, self.router.contacts.sites
        own = weight / (weight + self._grip.light)
        hitches = points_of(sites) + self.router.contacts.pivot
        shift = (1 - own) * np.linalg.norm(hitches - model.centre, axis=1).mean()
        length = pressed_length(model.length, shift) / np.sqrt(own)
        return super().find_route(pose, tip, model._replace(length=length, friction=_SWING))

    def moves(self, now: Situation, tool: Array | None) -> Iterator[Move]:
        tool, self._straight = None if self._afresh else tool, True
        yield from self._direct(now, tool)
        self._straight = False
        yield from super().moves(now, tool)

    def taken(self, after: Array | None) -> float:
        self._afresh &= after is None
        return np.inf if self._straight else super().taken(after)

    def retreats(self, pose: Array, last: Stroke) -> list[Stroke] | None:
        return None

    def slipped(self) -> bool:
        """Once is put down to the hold, which is then taken afresh, and trusted less."""
        self._slips, self._afresh = self._slips + 1, True
        return self._slips == 1

    def holds(self, pose: Array, last: Stroke) -> bool:
        return bool(last.press or last.suction)

    def _contacts(self, plain: Contacts) -> Contacts:
        return top_contacts(plain, self.part, self._grip.area)

    def _routed_round(self) -> Surroundings:
        """The planner tests a point up to one stand-off behind the tool."""
        around = copy(self.job.around)
        if not around.barred.is_empty:
            around.barred = grown(around.barred, self.job.gaps[0])
        return around

    def _held_at(self, pose: Array, tool: Array | None) -> list[Array]:
        """Where the tool is on the part, if it is, and may go on from there."""
        if tool is None:
            return []
        hitch = to_object(pose, tool[:2])
        return [hitch] * self._grip.area.dwithin(shapely.Point(hitch), 0.6 * self.travel.hover)

    def _direct(self, now: Situation, tool: Array | None) -> Iterator[Move]:
        """One stroke to the goal, if under most models it would leave little to do."""
        goal, pose, c = self.job.goal, now.pose, now.model.length
        if not len(self._targets):
            self._targets = goal.targets(self.router, pose, self.job.around.solid)
        if not len(self._targets):
            return
        changes = self._targets[:, :3] - pose
        changes[:, 2] = (changes[:, 2] + np.pi) % (2 * np.pi) - np.pi
        best = np.linalg.norm(changes * (1, 1, c), axis=1).argmin()
        change, (position, angle) = changes[best], self._targets[best, 3:]
        if angle > 3:
            pivot = self.router.contacts.pivot
            end = to_table(pose + change, pivot) - rotate(pivot, pose[2])
            change = np.append(end - pose[:2], 0.0)
        centres = to_table(np.stack([pose, pose + change]), now.model.centre)
        angles = pose[2] + _SHARES * change[2]
        line = centres[0] + _SHARES[:, None] * (centres[1] - centres[0])
        course = np.column_stack([line - rotate(now.model.centre, angles), angles])
        rooms, gap = self.router.rooms(course), self.travel.gap
        least = np.minimum(gap, np.minimum(rooms[0], rooms[-1]) - 0.001)
        fine = np.linspace(0, 1, 8 * MARKS)
        dense = np.column_stack([np.interp(fine, _SHARES, each) for each in course.T])
        if np.any(self.router.rooms(dense) < least):
            return
        middle = shapely.shortest_line(self._grip.area, shapely.Point(now.model.centre)).coords[0]
        far = float(np.hypot(*(centres[1] - centres[0])))
        weights = np.array([1 / position, 1 / position, 1 / angle])
        off = np.linalg.norm(change * weights)
        held, radius = self._held_at(pose, tool), self.part.base_shape.equal_area_radius
        # A hold that is near its limit in twist creeps, so ask for some to spare.
        models = now.doubt.models * (1, 1, 1.3 + 0.7 * self._slips, 1)
        for hitch in [*held, np.array(middle)]:
            # A part may rest on a few high spots, and a firm press outside them would rock it.
            central = np.hypot(*(hitch - now.model.centre)) < _CENTRAL * radius
            firm = central and self._grip.firm > self._grip.light
            for pattern in (self._firm, self.pattern)[not firm :]:
                tools, _ = self._steered(pattern, hitch, course, now)
                ends = self.forecast.run(pattern, pose[None], models, tools[None]).poses
                misses = np.abs(ends[:, 0] - course[-1]) * weights
                # An error in position is soon mended, and one in angle is not.
                shift, turn = np.hypot(*misses[:, :2].T).mean(), misses[:, 2].mean()
                if turn > 0.7 + 0.05 * abs(change[2]) / angle or shift > 0.5 + 0.15 * off:
                    continue
                most = far + c * abs(change[2])
                count = self._trusted(pattern, tools, course, now.doubt, np.inf)
                count = min(count, 1 + int(np.clip(now.longest / most * (MARKS - 1), 1, MARKS)))
                lift = not (held and hitch is held[0])
                yield from self._offer(pattern, tools[:count], None if lift else tool, now)

    def _along(
        self, now: Situation, tool: Array | None, course: Array, share: float
    ) -> Iterator[tuple[Move, float]]:
        contacts, arcs, c = self.router.contacts, self.router.arcs, now.model.length
        planned = points_of(contacts.sites)[int(arcs[0]["site"])] + contacts.pivot
        left = arcs["length"].sum()
        best, least = self._steered(self.pattern, planned, course, now)
        options: list[tuple[Array, Array | None]] = [(best, None)]
        for hitch in self._held_at(now.pose, tool):
            tools, miss = self._steered(self.pattern, hitch, course, now)
            later = left - share * arcs[0]["length"]
            if miss <= least + min(0.3 * c * self.job.goal.tolerance[1] + 0.06 * later, 0.2 * c):
                options.insert(0, (tools, tool))
        for tools, down in options:
            run = self.forecast.run(self.pattern, now.pose[None], now.doubt.mean, tools[None], True)
            expected = run.trace[0, :, 0, :3]
            count = self._trusted(self.pattern, tools, expected, now.doubt, left)
            rooms = self.router.rooms(np.stack([expected, course]))
            clear = np.all(rooms[0] > np.minimum(rooms[1] - 0.001, 0.5 * self.travel.gap), axis=1)
            count = min(count, int(np.logical_and.accumulate(clear).sum()))
            for move in self._offer(self.pattern, tools[:count], down, now) if count > 1 else ():
                yield move, (count - 1) / (MARKS - 1)

    def _steered(
        self, pattern: Stroke, hitch: Array, course: Array, now: Situation
    ) -> tuple[Array, float]:
        """The poses of a tool at `hitch` that best end the part as `course` does, and the miss."""
        rigid = compose(course, np.append(hitch, 0.0))
        steps = np.gradient(rigid[:, :2], axis=0) * (MARKS - 1)
        bow = np.sin(np.pi * _SHARES)[:, None] * np.c_[-steps[:, 1], steps[:, 0], np.zeros(MARKS)]
        tools = rigid + _BOWS[:, None, None] * bow
        ends = self.forecast.run(pattern, now.pose[None], now.doubt.mean, tools).poses[:, 0]
        lever = now.model.length * (self.job.goal.tolerance[1] < 3)
        misses = np.linalg.norm((ends - course[-1]) * (1, 1, lever), axis=1)
        best = np.argmin(misses + 0.03 * np.abs(_BOWS) * np.hypot(*steps.mean(axis=0)))
        return tools[best], float(misses[best])

    def _offer(
        self, pattern: Stroke, tools: Array, down: Array | None, now: Situation
    ) -> Iterator[Move]:
        """The move, if it is within reach. `down` is the tool's pose, if it does not lift."""
        if down is None:
            tools = nearest_turn(tools - (0, 0, tools[:, 2].mean()), 0.0)
        else:
            tools = np.add(tools, (0, 0, down[2] - tools[0, 2]))
            tools[0] = down
        if not self.job.around.bars(tools[:, :2]):
            yield self._move(pattern, tools, down is None, now)
