"""The whole of a push to a pose: every object that has a goal, in a workable order."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ungrasp.pushing.control.admission import admit, require_bounds
from ungrasp.pushing.control.belief import Belief
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.feet import FeetBelief
from ungrasp.pushing.control.ordering import workable_order
from ungrasp.pushing.control.pursuit import Pursuit, holds
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.planning.goals import Goal, Wanted, goals_of
from ungrasp.pushing.planning.pilot import Handling, Method, Pilot
from ungrasp.pushing.planning.router import load_kernels
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.textbook import Textbook
from ungrasp.pushing.tools.fixtures import coarsened, find_fixtures
from ungrasp.pushing.tools.forecast import load_solver
from ungrasp.pushing.tools.holds import first_handling, why_not_pull
from ungrasp.pushing.tools.kit import Kit, ToolPursuit
from ungrasp.pushing.tools.seating import Seating
from ungrasp.world.arguments import require_hooks, whole
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.outcome import Learned, Outcome, Step
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

MethodName: TypeAlias = Literal["planner", "textbook"]

_BUDGET = 100
"""Strokes for each object that has a goal."""
_ROUNDS = 5


class Options(NamedTuple):
    """As `Controller` takes them."""

    goal: Wanted | None = None
    learned: Mapping[str, Learned] | None = None
    method: MethodName = "planner"
    max_strokes: int | None = None
    seed: int = 0
    on_step: Callable[[Step], None] | None = None
    can_execute: Callable[[Stroke], bool] | None = None
    confirm: Callable[[Stroke], bool] | None = None
    clock: Callable[[], float] = float


class PushTask:
    """Checks the task when it is made. `run` is its dialogue.

    Attributes:
        fixtures: Of the goals that are finer than the camera. `scene` then has a coarser tolerance.
        creeps: Whether to allow for a tip that creeps along a face.
    """

    def __init__(self, scene: Scene, options: Options, creeps: bool = True) -> None:
        goal, learned, method, max_strokes, seed = options[:5]
        whole("max_strokes", 0 if max_strokes is None else max_strokes)
        whole("seed", seed)
        require_hooks(options.on_step, options.confirm)
        if method not in ("planner", "textbook"):
            raise BadValue("method", method, 'must be "planner" or "textbook"')
        learned = learned or {}
        if not (
            isinstance(learned, Mapping) and all(isinstance(v, Learned) for v in learned.values())
        ):
            raise BadValue("learned", learned, "must be an earlier outcome's `learned`")
        require_bounds(scene)
        self.goals, self._kind, self.creeps = goals_of(scene, goal), method, creeps
        self.fixtures = find_fixtures(scene, self.goals) if method == "planner" else {}
        self._given = scene
        self.scene = scene = coarsened(scene) if self.fixtures else scene
        visible = goals_of(scene, goal) if self.fixtures else self.goals
        self._tooled = scene.pusher.tool.kind != "tip" and method == "planner"
        self.handlings = admit(scene, visible, first_handling if self._tooled else None)
        if not creeps:
            self.handlings = {name: h._replace(softness=0.0) for name, h in self.handlings.items()}
        self._random = np.random.default_rng(seed)
        if method == "textbook":
            Textbook.check(scene, self.goals)
        self._budget = _BUDGET * len(self.goals) if max_strokes is None else max_strokes
        tolerances = {name: each.tolerance for name, each in visible.items()}
        self.session, self._earlier = Session(scene, tolerances, *options[5:]), learned
        self._beliefs = {name: self._belief(each) for name, each in self.handlings.items()}
        load_kernels(method == "planner")  # a first compile must not come after the first look
        if self._tooled or self.fixtures:
            load_solver()

    def run(self) -> Dialogue[Outcome]:
        session = self.session
        yield from session.open(next(iter(self.handlings.values())).stroke.height)
        try:
            yield from self._place_all()
        except Ended as end:
            if not session.history and self._budget:
                advice = why_not_pull(self.scene, self.goals, session.poses())
                raise Declined(f"{end}{advice}") from None
            return self.outcome(False, str(end))
        seated = ", pressed into the fixture" * bool(self.fixtures and session.history)
        return self.outcome(True, "reached the goal" + "s" * (len(self.goals) > 1) + seated)

    def outcome(self, reached: bool, reason: str) -> Outcome:
        session = self.session
        session.report()
        poses = {name: look.pose for name, look in session.sensor.looks.items()}
        name = max(self.goals, key=lambda each: self.goals[each].distance(poses[each]))
        return Outcome(
            reached,
            reason,
            poses[name],
            self.goals[name].error(poses[name]),
            session.robot_time,
            tuple(session.history),
            poses,
            {**self._earlier, **{name: each.learned for name, each in self._beliefs.items()}},
            scene=self._given,
        )

    def _belief(self, handling: Handling) -> Belief:
        """Feet are learnt with a round tip, unless the part is known to move as an ellipsoid."""
        part, learned = handling.part, self._earlier.get(handling.part.name)
        if self._tooled or self._kind == "textbook" or not (self.creeps or self.scene.fit(part)):
            return Belief(self.scene, part, handling.engine, self._random, learned)
        return FeetBelief(self.scene, handling, self._random, learned)

    def _place_all(self) -> Dialogue[None]:
        session, pending = self.session, self._pending(2.0)
        for _ in range(_ROUNDS):
            for goal in self._order(pending) or self.goals.values():
                name = goal.part.name
                if name in self.fixtures and goal is self.goals[name]:
                    parts = self.fixtures[name], self._beliefs[name], self._pursue, self._room
                    yield from Seating(session, *parts, self._budget, self._random).run()
                else:
                    yield from self._pursue(goal)
            if not (pending := self._pending(-3.0)):
                return
        raise Ended(f"{pending[0]!r} keeps leaving its goal while the others are moved")

    def _pursue(self, goal: Goal) -> Dialogue[None]:
        parts = self.handlings[goal.part.name], self._beliefs[goal.part.name]
        kind = ToolPursuit if self._tooled else Pursuit
        return kind(self.session, goal, *parts, self._method, self._budget).run()

    def _pending(self, margin: float) -> list[str]:
        """The objects that are not within tolerance by that many standard errors."""
        looks = self.session.sensor.looks
        return [name for name, goal in self.goals.items() if not holds(goal, looks[name], margin)]

    def _order(self, pending: list[str]) -> list[Goal]:
        if len(self.goals) == 1:
            return [self.goals[name] for name in pending]
        troubles: dict[str, str] = {}

        def rehearse(goal: Goal, poses: Mapping[str, Array]) -> Array | None:
            name = goal.part.name
            seated = name in self.fixtures and goal is self.goals[name]
            pilot = self._pilot(self.fixtures[name].stage if seated else goal, poses)
            far = None if self.scene.pusher.can_lift else poses[name][:2] + 5.0  # from any side
            if pilot.find_route(poses[name], far, self._beliefs[name].model()):
                return pilot.router.end()
            troubles.setdefault(name, pilot.trouble)
            return None

        order = workable_order(self.scene, self.goals, self.session.poses(), pending, rehearse)
        if order is None:
            cause = next(iter(troubles.values()), "something stands on a goal")
            raise Ended(f"no order of moving {', '.join(map(repr, pending))} was found: {cause}")
        return order

    def _method(self, goal: Goal, poses: Mapping[str, Array]) -> Method:
        if self._kind == "textbook":
            return Textbook(
                self.scene, self.handlings[goal.part.name], goal, *self._room(goal, poses)
            )
        return self._pilot(goal, poses)

    def _pilot(self, goal: Goal, poses: Mapping[str, Array]) -> Pilot | Kit:
        if self._tooled:
            room = partial(self._room, goal, poses)
            return Kit(self.scene, goal, poses, room, self._random, self.creeps)
        handling = self.handlings[goal.part.name]
        return Pilot(self.scene, handling, goal, *self._room(goal, poses), self._random)

    def _room(
        self, goal: Goal, poses: Mapping[str, Array], height: float | None = None
    ) -> tuple[Surroundings, tuple[float, float]]:
        """What is in the way of one object, and the tip's two clearances from it."""
        name, trackers = goal.part.name, self.session.sensor.trackers
        others = {other: pose for other, pose in poses.items() if other != name}
        gap = max((trackers[other].noise.standoff for other in others), default=0.0)
        gap += 2 * float(np.hypot(*self.handlings[name].engine.offset))
        height = self.handlings[name].stroke.height if height is None else height
        around = Surroundings(self.scene, height, others, gap)
        return around, (trackers[name].noise.standoff, trackers[name].noise.hover)
