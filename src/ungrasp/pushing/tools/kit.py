"""Bringing a part to its goal with any tool: the first hold that has a route, then letting go."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ungrasp.pushing.control.belief import Trial
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.pursuit import Pursuit
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.goals import Goal
from ungrasp.pushing.planning.pilot import Proposal, Situation
from ungrasp.pushing.planning.router import Model, Router
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.pushing.tools.dragging import Dragging
from ungrasp.pushing.tools.flat import FlatPushing
from ungrasp.pushing.tools.holds import holds_of
from ungrasp.pushing.tools.ways import Hooking, Job, Move, Way
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

Room = tuple[Surroundings, tuple[float, float]]

_BY_SIDE: dict[str, type[Way]] = {"blade": FlatPushing, "fingers": FlatPushing, "hook": Hooking}


def tool_pose(session: Session, height: float, holding: bool = False) -> Array | None:
    """Where the tool is, if it is at that height. Its angle is NaN if no stroke has set one."""
    last = session.history[-1].stroke if session.history else None
    held = bool(last and (last.press or last.suction))
    if session.tip is None or session.tip[2] != height or held != holding:
        return None
    return np.append(
        session.tip[:2], np.nan if not last or last.angles is None else last.angles[-1]
    )


class Kit:
    """The `Method` for any tool. It keeps to one way for as long as that has a route.

    Args:
        room: Gives what is in the way at a height, and the tool's two clearances.
        creeps: Whether to allow for a tip that creeps along a face.
    """

    patience = 20

    def __init__(
        self,
        scene: Scene,
        goal: Goal,
        poses: Mapping[str, Array],
        room: Callable[[float], Room],
        random: np.random.Generator,
        creeps: bool,
    ) -> None:
        self._ways, self.trouble = [], ""
        for hold in holds_of(scene, goal.part):
            kind = Dragging if hold.by == "top" else _BY_SIDE.get(scene.pusher.tool.kind, Way)
            handling = hold.handling if creeps else hold.handling._replace(softness=0.0)
            around, gaps = room(handling.stroke.height)
            job = Job(
                scene, hold._replace(handling=handling), goal, {**poses}, around, gaps, random
            )
            self._ways.append(kind(job))
        self.way: Way = self._ways[0]
        self.travel: Travel = self.way.travel

    @property
    def router(self) -> Router:
        return self.way.router

    def find_route(self, pose: Array, tip: Array | None, model: Model) -> bool:
        return any(way.find_route(pose, tip, model) for way in self._in_turn())

    def moves(self, now: Situation, session: Session) -> Iterator[Move]:
        for way in self._in_turn():
            holding = way.job.hold.by == "top"
            yield from way.moves(now, tool_pose(session, way.pattern.height, holding))

    def propose(self, now: Situation) -> Iterator[Proposal]:
        return self.way.propose(now)

    def taken(self, after: Array | None) -> float:
        return self.way.taken(after)

    def _in_turn(self) -> Iterator[Way]:
        ways = sorted(self._ways, key=lambda way: way is not self.way)
        for self.way in ways:
            yield self.way
        self.way, self.trouble = ways[0], ways[0].trouble


class ToolPursuit(Pursuit):
    """A pursuit whose method is a `Kit`. However it ends, the tool lets go if the robot can."""

    _method: Kit

    def run(self) -> Dialogue[None]:
        try:
            yield from super().run()
        except Ended as end:
            # Not if the robot has stopped, the camera has failed or the user has said no.
            history = self._session.history
            if history and history[-1].after is not None and "not confirmed" not in str(end):
                with suppress(Ended):  # the first reason is the one to give
                    yield from self._let_go()
            raise
        yield from self._let_go()

    def _let_go(self) -> Dialogue[None]:
        session, looks = self._session, self._session.sensor.looks
        last = session.history[-1].stroke if session.history else None
        if not last or last.height == last.travel_height or not session.scene.pusher.can_lift:
            return
        if self._method.way.holds(self._look.pose, last) or last.press or last.suction:
            up = lifted(last)
            if not session.can_execute(up):
                raise Ended(f"the robot cannot lift the tool off {self._name!r}")
            yield from session.go_ahead(up)
            yield from session.push(self._name, up, looks[self._name].pose)
            if session.sensor.trackers[self._name].agree(looks[self._name], self._look):
                session.sensor.looks[self._name] = looks[self._name]  # the mean of several looks
            session.record()

    def _offers(self, now: Situation) -> Iterator[Move]:
        return self._method.moves(now, self._session)

    def _trial(self, before: Look, firm: Array) -> Trial:
        stroke, models = self._session.history[-1].stroke, self._belief.learned.models
        ends = self._method.way.ends(before.pose, stroke, firm, models)
        return self._belief.judge(before, ends, firm[-1], self._look)

    def _excused(self) -> bool:
        return self._method.way.slipped()

    def _clear_tip(self, only_back: bool) -> Dialogue[bool]:
        session, pose = self._session, self._look.pose
        last = session.history[-1].stroke
        if (strokes := self._method.way.retreats(pose, last)) is None:
            return True
        back = last.path[-1] - last.path[-2]
        for stroke in strokes:
            way = stroke.path[-1] - stroke.path[0]
            if only_back and way @ back < 0.7 * np.hypot(*way) * np.hypot(*back):
                continue
            if session.can_execute(stroke):
                yield from session.go_ahead(stroke)
                yield from session.push(self._name, stroke, pose)
                session.record()
                return True
        return False


def lifted(last: Stroke) -> Stroke:
    """The stroke that only raises the tool from where `last` ended."""
    angles = None if last.angles is None else last.angles[-1]
    return replace(
        last,
        path=last.path[[-1, -1]],
        height=last.travel_height,
        lift=True,
        angles=angles,
        press=0,
        suction=0,
        until_force=False,
    )
