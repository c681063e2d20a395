"""Stable pushes: between two contacts a part cannot turn, so it goes where the tool takes it."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np
import shapely

from ungrasp.pushing.planning.contacts import Contacts
from ungrasp.pushing.planning.pilot import Situation
from ungrasp.pushing.planning.router import Model, Router
from ungrasp.pushing.planning.surroundings import Surroundings, grown
from ungrasp.pushing.planning.travel import Travel
from ungrasp.pushing.tools.carrying import MARKS, Carrying
from ungrasp.pushing.tools.forecast import course_of
from ungrasp.pushing.tools.seats import backed, compose, find_seats
from ungrasp.pushing.tools.sites import hull_contacts, normals_of, only_safe, points_of, with_sites
from ungrasp.pushing.tools.sweeps import Transit, nearest_turn, width_of
from ungrasp.pushing.tools.ways import Job, Move
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.poses import rotate
from ungrasp.world.shape import Shape
from ungrasp.world.stroke import Stroke

_GRIP = 0.7
"""The share of the friction that a route counts on. Near its limit, a part creeps along a blade."""
_AMPLE = 0.015
"""Metres from the force's line to the nearer contact, past which more is no better."""


def widened(around: Surroundings, by: float) -> Surroundings:
    """The same, for a tool whose centre must stay that far from solid things."""
    wider = copy(around)
    if not around.solid.is_empty:
        wider.barred = shapely.union(around.barred, grown(around.solid, by))
        shapely.prepare(wider.barred)
    return wider


def transit_for(
    pusher: Pusher, section: Shape, around: Surroundings, gaps: tuple[float, float]
) -> Transit:
    width = width_of(pusher)
    travel = Travel(section, width, *gaps, widened(around, width + 0.5 * gaps[0]))
    return Transit(pusher, section.geometry, around, travel)


class FlatPushing(Carrying):
    """For a blade or two fingertips. Routes that leave room for its whole width come first."""

    def __init__(self, job: Job) -> None:
        self._section = job.hold.handling.part.section(job.hold.handling.stroke.height)
        super().__init__(job)
        self._transit = transit_for(job.scene.pusher, self._section, job.around, job.gaps)
        self._roomy = not job.around.solid.is_empty

    def find_route(self, pose: Array, tip: Array | None, model: Model) -> bool:
        model = model._replace(friction=_GRIP * model.friction)
        if (found := super().find_route(pose, tip, model)) or not self._roomy:
            return found
        scene, *_, around, _, random = self.job
        self.router = Router(scene, self.router.contacts, around, self.pattern.speed, random)
        self.router.refuse(self._refusals)
        self._roomy = self._aimed = False
        return super().find_route(pose, tip, model)

    def retreats(self, pose: Array, last: Stroke) -> list[Stroke] | None:
        tool = course_of(last)[-1]
        if self._transit.from_part(pose, tool[None]) > 0.1 * self.travel.hover:
            return None
        ways = (np.stack([tool, backed(tool, k * self.travel.gap)]) for k in (1, 2, 0.5))
        return [
            replace(self.pattern, path=way[:, :2], angles=way[:, 2], lift=False)
            for way in ways
            if self._transit.is_clear(way)
        ]

    def _routed_round(self) -> Surroundings:
        return widened(self.job.around, width_of(self.job.scene.pusher))

    def _contacts(self, plain: Contacts) -> Contacts:
        scene, height = self.job.scene, self.pattern.height
        behind = scene.pusher.radius if scene.pusher.tips else scene.pusher.tool.thickness / 2
        hull = hull_contacts(plain, self.part, height, behind)
        sites = only_safe(scene, self.part, height, hull.sites)
        lines = points_of(sites) + hull.pivot, normals_of(sites)
        rooms = find_seats(scene.pusher, self._section, *lines)[1].max(axis=1)
        sites["room"] = np.minimum(sites["room"], np.minimum(rooms, 2 * _AMPLE))
        return with_sites(hull, sites, behind)

    def _along(
        self, now: Situation, tool: Array | None, course: Array, share: float
    ) -> Iterator[tuple[Move, float]]:
        contacts, arcs, pusher = self.router.contacts, self.router.arcs, self.job.scene.pusher
        site, gap, hover = contacts.sites[[int(arcs[0]["site"])]], *self.job.gaps
        lines = points_of(site) + contacts.pivot, normals_of(site)
        (seats,), (rooms,) = find_seats(pusher, self._section, *lines)
        worth = np.minimum(rooms, _AMPLE)
        if tool is not None:  # of equally good seats, the nearest
            worth -= 0.05 * np.hypot(*(compose(now.pose, seats)[:, :2] - tool[:2]).T)
        order = np.argsort(-worth.round(4), kind="stable")
        back = np.column_stack([-rotate(lines[1], course[:, 2]), np.zeros(MARKS)])
        for seat in seats[order[rooms[order] > 0.4 * min(rooms.max(), _AMPLE)]]:
            tools = compose(course, seat)
            start = tools[0] + gap * back[0]
            if not self._transit.is_clear(np.vstack([start, tools[:3]])):
                continue
            whole, left = np.vstack([start, tools]), arcs["length"].sum()
            count = self._trusted(self.pattern, whole, course, now.doubt, left)
            rest = np.vstack([tools[:count], tools[count - 1] + hover * back[count - 1]])
            if not self._transit.is_clear(rest):
                continue
            done, near = (count - 1) / (MARKS - 1), tools[0] + hover * back[0]
            if tool is not None:
                angle = near[2] if np.isnan(tool[2]) else tool[2]
                turned = nearest_turn(np.vstack([near, rest]), angle)
                way = self._transit.way(now.pose, tool, turned[0], self._lift)
                if way is not None:
                    yield self._move(self.pattern, np.vstack([way, turned[1:]]), False, now), done
            if pusher.can_lift and self._transit.from_part(now.pose, start[None]) > 0.8 * gap:
                lowered = nearest_turn(np.vstack([start, rest]), 0.0)
                yield self._move(self.pattern, lowered, True, now), done
