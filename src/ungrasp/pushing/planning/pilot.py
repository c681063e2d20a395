"""Choosing each stroke for one object: replan its route, cut a push, and get the tip there."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from ungrasp.kernels.planning.layout import FOUL
from ungrasp.laws import GRAVITY
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.planning.contacts import Contacts, find_contacts
from ungrasp.pushing.planning.cutting import Cut, Cutter, Doubt
from ungrasp.pushing.planning.footing import as_footings, rim_of
from ungrasp.pushing.planning.goals import Goal
from ungrasp.pushing.planning.router import Model, Router
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_object, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_REPLANS = 24
"""Routes to offer a robot that keeps refusing."""


class Handling(NamedTuple):
    """How one object may be pushed.

    Attributes:
        stroke: A pattern, with all but its path and `lift`.
        softness: Of its contact with the tip, as in a footing, for as long as that is not learnt.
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
        firm: The push alone, as the belief's predictor should be given it.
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
        self._rim, self._softness = rim_of(scene, part, stroke.height), softness
        self._coast = stroke.speed**2 / (2 * GRAVITY * scene.table_friction(part).middle)
        self.trouble = ""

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
        tip, footings = (
            None if now.tip is None else now.tip + self._engine.offset,
            now.doubt.footings,
        )
        if footings is None:
            footings = as_footings(now.doubt.models, self._softness)
        for attempt in range(_REPLANS):
            self.router.refuse(self._refusals)
            if not self.find_route(now.pose, now.tip, now.model):
                return
            cutter = Cutter(self.router, self._rim, now.doubt, footings, tip)
            way = cutter.trusted_way(now.longest)
            for share, slide in ((1.0, True), (1.0, False), (0.5, False), (0.2, False)):
                if push := cutter.cut(way * share, slide, checked=share > 0.2):
                    self._cut = push
                    yield from self._approaches(now, push)
            start = self._cut.tips[0] - self.travel.gap * self._cut.normals[0]
            self.trouble = f"the tip has no clear way to any push of {self._goal.part.name!r}"
            ban = (*start, 0.004 + 0.002 * attempt, FOUL)
            self._refusals = np.vstack([self._refusals, ban])

    def taken(self, after: Array | None) -> float:
        self.router.advance(self._cut.share)
        return self.router.cost

    def _approaches(self, now: Situation, push: Cut) -> Iterator[Proposal]:
        """The push, reached in the plane and by lifting: the quicker first, and only if clear."""
        travel, last = self.travel, push.share > len(self.router.arcs) - 0.001
        hover, tips = 0.6 * travel.hover, push.tips - self._engine.offset
        held = tips.copy()
        if self._softness and now.doubt.footings is None:  # ellipsoids know nothing of creep
            middle = len(tips) // 2
            held = to_table(push.course, to_object(push.course[middle], tips[middle]))
        if last:  # The part coasts on, and to overshoot would cost a lift.
            step = tips[-1] - tips[-2]
            tips[-1] -= step * min(0.8 * self._coast / (np.hypot(*step) + 1e-12), 0.5)
        touch, back = tips[0], (travel.hover if last else hover) * push.normals[-1]
        rest = np.vstack([tips, tips[-1] - back])
        firm = np.vstack([held[0] - travel.gap * push.normals[0], held, held[-1] - back])
        lowered = np.vstack([touch - travel.gap * push.normals[0], rest])
        if self._around.bars(lowered):
            return
        if now.tip is not None:
            way = travel.way(now.pose, now.tip, touch - hover * push.normals[0], self._lift)
            if way is not None:
                if len(way) == 2 and np.hypot(*(touch - now.tip)) < 3 * travel.gap:
                    way = way if self._around.bars(np.stack([now.tip, touch])) else way[:1]
                yield Proposal(np.vstack([way, rest]), False, push.course[-1], firm)
        if self._pusher.can_lift and travel.clearance(now.pose, lowered[0]) > 0.9 * travel.gap:
            yield Proposal(lowered, True, push.course[-1], firm)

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
