"""Pushing a side with a round tool, and pulling with a hook. Other tools' ways derive from it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.pushing.planning.contacts import Contacts
from ungrasp.pushing.planning.goals import Goal
from ungrasp.pushing.planning.pilot import Pilot, Situation
from ungrasp.pushing.planning.router import Router
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.tools.arm import Arm
from ungrasp.pushing.tools.holds import Hold
from ungrasp.pushing.tools.sites import hook_contacts, only_safe, with_sites
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


class Job(NamedTuple):
    """One part, one hold on it, and its goal.

    Attributes:
        poses: Of every object.
        gaps: The tool's stand-off, and how far it backs off.
    """

    scene: Scene
    hold: Hold
    goal: Goal
    poses: dict[str, Array]
    around: Surroundings
    gaps: tuple[float, float]
    random: np.random.Generator


Move = tuple[Stroke, Array, Array]
"""A stroke, the pose that it should leave, and its path as the predictor should be given it."""


class Way(Pilot):
    """The planner, for a round tool that pushes only where the part cannot tip."""

    def __init__(self, job: Job) -> None:
        scene, (_, handling, _), goal, _, around, gaps, random = self.job = job
        super().__init__(scene, handling, goal, around, gaps, random)
        self.part, self.pattern = handling.part, handling.stroke
        kept = scene.memo.setdefault(type(self), {})
        if kept.get(self.part.name, (None,))[0] != gaps[0]:
            kept[self.part.name] = gaps[0], self._contacts(self.router.contacts)
        contacts = kept[self.part.name][1]
        self.router = Router(scene, contacts, self._routed_round(), self.pattern.speed, random)

    def moves(self, now: Situation, tool: Array | None) -> Iterator[Move]:
        """Strokes, the best first. `tool` is its pose, if it is down at this way's height."""
        now = now._replace(tip=None if tool is None else tool[:2])
        for path, lift, end, firm in self.propose(now):
            yield replace(self.pattern, path=path, lift=lift), end, firm

    def ends(self, pose: Array, stroke: Stroke, firm: Array, models: Array) -> Array:
        """(N, 3) Where one of `moves` leaves the part, under each model."""
        return self.job.hold.handling.engine.run(pose[None], firm[None], models=models)[0]

    def retreats(self, pose: Array, last: Stroke) -> list[Stroke] | None:
        """Strokes that would take the tool off a part at `pose`; None if it is clear already."""
        tip, angles = last.path[-1], None if last.angles is None else last.angles[-1]
        if self.travel.clearance(pose, tip) > 0.1 * self.travel.hover:
            return None
        paths = self.travel.retreats(pose, tip)
        return [replace(self.pattern, path=path, lift=False, angles=angles) for path in paths]

    def slipped(self) -> bool:
        """Note that the part did not follow. Returns whether the tool may have slipped on it."""
        return False

    def holds(self, pose: Array, last: Stroke) -> bool:
        """Whether the tool is on or in the part, so that it must be lifted out at the end."""
        return False

    def _contacts(self, plain: Contacts) -> Contacts:
        sites = only_safe(self.job.scene, self.part, self.pattern.height, plain.sites)
        return with_sites(plain, sites, plain.figures["radius"])

    def _routed_round(self) -> Surroundings:
        return self.job.around


class Hooking(Way):
    """Pushes with a hook's pin, or pulls with it in a hole: whichever is quicker, within reach."""

    def moves(self, now: Situation, tool: Array | None) -> Iterator[Move]:
        arm = Arm(self.job.scene, self.job.poses, self.part, self.pattern.height, self.travel.gap)
        for stroke, end, firm in super().moves(now, tool):
            if turned := arm.aimed(stroke, np.stack([now.pose, end]), tool):
                yield turned, end, firm

    def holds(self, pose: Array, last: Stroke) -> bool:
        outline = self.part.footprint.placed(pose)
        arm = Arm.line(self.job.scene.pusher, last.path[-1:], last.tool_angles[-1:])
        return bool(shapely.dwithin(outline.convex_hull, arm, 0.0).any())

    def _contacts(self, plain: Contacts) -> Contacts:
        return hook_contacts(self.job.scene, plain, self.part, self.pattern.height)
