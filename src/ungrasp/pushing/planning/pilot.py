"""Choosing each stroke for one object: replan its route, cut a push, and get the tip there."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from ungrasp.kernels.planning.layout import FOUL
from ungrasp.laws import GRAVITY
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.planning.contacts import Contacts, find_contacts
from ungrasp.pushing.planning.creep import Creep
from ungrasp.pushing.planning.cutting import Cut, Doubt, cut, trusted_way
from ungrasp.pushing.planning.goals import Goal, equivalent
from ungrasp.pushing.planning.router import Model, Router
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import cross, to_object, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_REPLANS = 24
"""Routes to offer a robot that keeps refusing."""


class Handling(NamedTuple):
    """How one object may be pushed.

    Attributes:
        stroke: A pattern, with all but its path and `lift`.
        softness: Of its contact with the tip, as `Creep` first takes it.
    """

    part: Object
    engine: Engine
    stroke: Stroke
    softness: float


class Situation(NamedTuple):
    """What a stroke is chosen from.

    Attributes:
        tip: Where it is, if it is at this object's height.
        longest: The furthest that the stroke may push.
    """

    pose: Array
    tip: Array | None
    model: Model
    doubt: Doubt
    longest: float


class Proposal(NamedTuple):
    """A path for the tip, whether to lift first, and the pose that it should leave.

    Attributes:
        firm: The path that would do the same if the tip did not creep, as the predictor has it.
    """

    path: Array
    lift: bool
    end: Array
    firm: Array


class Method(Protocol):
    """A way of choosing strokes.

    Attributes:
        patience: Strokes without progress, after which the task gives up.
        trouble: Why it proposed nothing.
    """

    travel: Travel
    patience: int
    trouble: str

    def propose(self, now: Situation) -> Iterator[Proposal]:
        """Strokes, the best first. To ask for another is to say that the last was refused."""
        ...

    def taken(self, after: Array | None) -> float:
        """Note the pose that the last proposal left, or None if the part defied it.

        Returns a measure of the work that is left.
        """
        ...


def contacts_of(scene: Scene, handling: Handling, gap: float) -> Contacts:
    """An object's contacts. The scene keeps the latest for the next task."""
    kept: dict[str, Contacts] = scene.memo.setdefault(Contacts, {})
    part, found = handling.part, kept.get(handling.part.name)
    if found is None or found.figures["gap"] != gap:
        found = find_contacts(part, handling.stroke.height, scene.pusher.radius, gap)
        kept[part.name] = found
    return found


class Pilot:
    """The planner's `Method`."""

    patience = 20

    def __init__(
        self,
        scene: Scene,
        handling: Handling,
        goal: Goal,
        around: Surroundings,
        gaps: tuple[float, float],
        random: np.random.Generator,
    ) -> None:
        (part, self._engine, stroke, softness), (gap, hover) = handling, gaps
        self._goal, self._around, self._pusher = goal, around, scene.pusher
        self.router = Router(scene, contacts_of(scene, handling, gap), around, stroke.speed, random)
        section, radius = part.section(stroke.height), scene.pusher.radius
        self.travel = Travel(section, radius, gap, hover, around, self._engine.offset)
        self._lift = scene.pusher.lift_time * stroke.speed if scene.pusher.can_lift else np.inf
        self._refusals, self._aimed = np.empty((0, 4)), False
        contacts = self.router.contacts
        self._creep = Creep(
            contacts.sites, contacts.figures["extent"], softness, (hover - 0.001) / 2
        )
        self._coast = stroke.speed**2 / (2 * GRAVITY * scene.table_friction(part).middle)
        self.trouble, self._lead = "", 0.0

    def find_route(self, pose: Array, tip: Array | None, model: Model) -> bool:
        """Replan. If there is no route, `trouble` says why."""
        name = repr(self._goal.part.name)
        if not self._aimed:
            targets = self._goal.targets(self.router, pose, self._around.solid)
            overlap = max(0.5 * self._goal.tolerance[0], 0.001) + self._around.leeway
            if not len(targets) or self.router.rooms(targets[:, :3])[:, 0].max() < -overlap:
                self.trouble = f"there is no room for {name} at its goal"
                return False
            if not self._connected(pose, targets):
                self.trouble = f"no gap on the way to its goal is wide enough for {name}"
                return False
            self.router.head_for(targets)
            self._aimed = True
        if found := self.router.replan(pose, tip, model):
            return found
        limits = ["the table's edges"]
        limits += ["the things in its way"] * (not self._around.solid.is_empty)
        limits += ["pusher.reach"] * bool(self._pusher.reach)
        limits += ["a pusher that cannot lift"] * (not self._pusher.can_lift)
        within = " within reach" if self._pusher.reach else ""
        self.trouble = (
            f"no stroke{within} was found that leads {name} to its goal, given"
            f" {', '.join(limits)} and the camera's noise. The tip needs room to get behind it"
        )
        return False

    def propose(self, now: Situation) -> Iterator[Proposal]:
        self._refusals[:, 2:] = (0.012, self.travel.gap * 20)  # older ones only discourage
        self._refusals = self._refusals[-100:]
        for attempt in range(_REPLANS):
            self.router.refuse(self._refusals)
            if not self.find_route(now.pose, now.tip, now.model):
                return
            way = trusted_way(self.router, self._engine, now.doubt, now.longest)
            for share, tune in ((1.0, True), (1.0, False), (0.5, True), (0.2, True)):
                self._cut = cut(self.router, self._engine, now.pose, now.doubt, way * share, tune)
                creep = self._creep.expected(self._cut.site, self._cut.angle)
                self._lead = tune * creep * self._cut.length
                yield from self._approaches(now, self._cut)
            start = self._cut.tips[0] - self.travel.gap * self._cut.normals[0]
            self.trouble = f"the tip has no clear way to any push of {self._goal.part.name!r}"
            ban = (*start, 0.004 + 0.002 * attempt, FOUL)
            self._refusals = np.vstack([self._refusals, ban])

    def taken(self, after: Array | None) -> float:
        push = self._cut
        self.router.advance(push.share)
        if after is not None:
            after = equivalent(self._goal.part, after, push.end)
            strayed = to_table(after, to_object(push.end, push.tips[-1])) - push.tips[-1]
            crept = float(cross(push.normals[-1], strayed)) + self._lead
            self._creep.note(push.site, push.angle, push.length, crept)
            self.router.skew(self._creep.skew)
        return self.router.cost

    def _approaches(self, now: Situation, push: Cut) -> Iterator[Proposal]:
        """The push, reached in the plane and by lifting: the quicker first, and only if clear."""
        travel, last = self.travel, push.share > 0.999 and len(self.router.arcs) == 1
        hover, held = 0.6 * travel.hover, push.tips - self._engine.offset
        # The tip runs along the face by as much as it will creep, to either side of its site.
        along = np.linspace(0.5, -0.5, len(held))[:, None] * push.normals[:, ::-1] * (-1, 1)
        tips = held + self._lead * along
        if last:  # The part coasts on, and to overshoot would cost a lift.
            step = tips[-1] - tips[-2]
            tips[-1] -= step * min(self._coast / np.hypot(*step), 0.5)
        touch, back = tips[0], (travel.hover if last else hover) * push.normals[-1]
        rest = np.vstack([tips, tips[-1] - back])
        firm = np.vstack([held[0] - travel.gap * push.normals[0], held, held[-1] - back])
        lowered = np.vstack([touch - travel.gap * push.normals[0], rest])
        if self._around.bars(lowered):
            return
        if now.tip is not None:
            way = travel.way(now.pose, now.tip, touch - hover * push.normals[0], self._lift)
            if way is not None:
                yield Proposal(np.vstack([way, rest]), False, push.end, firm)
        if self._pusher.can_lift and travel.clearance(now.pose, lowered[0]) > 0.9 * travel.gap:
            yield Proposal(lowered, True, push.end, firm)

    def _connected(self, pose: Array, targets: Array) -> bool:
        """False if not even the widest disc inside the part could get through."""
        if self._around.solid.is_empty:
            return True
        spoke = shapely.maximum_inscribed_circle(self._goal.part.footprint.geometry, 2e-4)
        centre, radius = shapely.get_coordinates(spoke)[0], spoke.length - self._around.leeway
        free = self.router.table.difference(self._around.solid.buffer(max(radius - 5e-4, 0.0)))
        pieces = shapely.get_parts(free)
        if not len(pieces):
            return False
        start, ends = (shapely.points(to_table(each, centre)) for each in (pose, targets[:, :3]))
        own = pieces[shapely.distance(pieces, start).argmin()]
        return bool(np.any(own.distance(ends) <= free.distance(ends) + 1e-9))
