"""The loop: look, test for a grasp, make the best move, and look again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.leaving import ways_out
from ungrasp.pregrasp.freeing.planner import MethodName, Planner, load_kernels
from ungrasp.pregrasp.freeing.prospects import GraspTest, Prospects
from ungrasp.pregrasp.freeing.reasons import why_stuck
from ungrasp.pregrasp.freeing.search import Move
from ungrasp.pregrasp.freeing.strokes import strokes_of
from ungrasp.pregrasp.freeing.watching import Watch
from ungrasp.pushing.control.admission import require_bounds
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.grasp import Grasp
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_PATIENCE = 8
"""Moves that bring no grasp nearer, after which the planner gives up."""
_TRIES, _MOST_OFFERS = 3, 60


class Options(NamedTuple):
    """As `make_graspable` takes them."""

    grasp_test: GraspTest | None = None
    method: MethodName = "planner"
    max_strokes: int = 30
    seed: int = 0
    on_step: Callable[[Step], None] | None = None
    can_execute: Callable[[Stroke], bool] | None = None
    confirm: Callable[[Stroke], bool] | None = None
    clock: Callable[[], float] = float


class FreeTask:
    """Checks the task when it is made. `run` is its dialogue.

    Args:
        earlier: The steps before a topple, which changed the scene.
    """

    def __init__(self, scene: Scene, options: Options, earlier: tuple[Step, ...] = ()) -> None:
        test, method, self._budget, seed = options[:4]
        for key, number in (("max_strokes", self._budget), ("seed", seed)):
            if not isinstance(number, int | np.integer) or number < 0:
                raise BadValue(key, number, "must be a whole number, at least 0")
        if method not in ("planner", "sweep"):
            raise BadValue("method", method, 'must be "planner" or "sweep"')
        for key in ("grasp_test", "on_step", "confirm"):
            if not ((hook := getattr(options, key)) is None or callable(hook)):
                raise BadValue(key, hook, "must be a function")
        require_bounds(scene)
        self.scene, self._method, self._earlier = scene, method, earlier
        self.session = Session(scene, {}, *options[4:])
        self.watch, self._random = (
            Watch(self.session, test),
            np.random.default_rng([seed, len(earlier)]),
        )
        self._passes = self.watch.passes if test else None
        load_kernels()
        self._planner = Planner(scene, method, self._passes, self._random)
        self._stance, self._astray = self._planner.pushing, 0

    @property
    def planner(self) -> Planner:
        if (scene := self.watch.scene()) is not self._planner.scene:
            self._planner = Planner(scene, self._method, self._passes, self._random)
        return self._planner

    def run(self) -> Dialogue[Outcome]:
        session = self.session
        yield from session.open(self._stance.height)
        try:
            grasp = yield from self._free()
        except Ended as end:
            if not (session.history or self._earlier) and self._budget:
                raise Declined(str(end)) from None
            return self.outcome(None, str(end))
        return self.outcome(grasp, f"{grasp.object!r} can be grasped")

    def outcome(self, grasp: Grasp | None, reason: str) -> Outcome:
        self.session.report()
        seen, history = self.watch.seen(), (*self._earlier, *self.session.history)
        name = grasp.object if grasp else self.scene.task.target or next(iter(seen), "")
        pose = seen.get(name, self.watch.guesses.get(name, np.zeros(3)))
        times = self.scene.pusher.lift_time, self.scene.pusher.stop_time
        took = float(sum(step.stroke.duration(*times) for step in history))
        return Outcome(
            grasp is not None, reason, pose, (0.0, 0.0), took, history, seen, grasp=grasp
        )

    def _free(self) -> Dialogue[Grasp]:
        record, idle = np.inf, 0
        while True:
            if grasp := (yield from self.watch.confirmed()):
                if (yield from self._leave(grasp)):
                    continue
                return grasp
            layout = self.watch.layout()
            prospects = self.planner.prospects(layout)
            left = prospects.present if prospects else np.inf
            record, idle = (left, 0) if left < record - 0.5 else (record, idle + 1)
            try:
                if len(self._earlier) + len(self.session.history) >= self._budget:
                    raise Ended(f"the budget of {self._budget} strokes is spent")
                if idle >= _PATIENCE and prospects and self._method == "planner":
                    raise Ended(f"stalled: {idle} moves brought no grasp nearer")
                choice = yield from self._choose(layout, prospects)
            except Ended:
                for _ in range(_TRIES):
                    if not (yield from self._leave(None)):
                        break
                raise
            if choice:
                yield from self._make(*choice)

    def _choose(
        self, layout: Layout, prospects: Prospects | None
    ) -> Dialogue[tuple[Move, Stroke] | None]:
        """The best move that the robot will make; None if something has moved since the look."""
        refused = 0
        for move, stroke in self._offers(layout, prospects):
            if self.session.can_execute(stroke):
                if (yield from self.session.go_ahead(stroke)):
                    return move, stroke
                if (astray := self._astray + 1) >= _TRIES:
                    raise Ended("things keep moving between a look and its stroke")
                self._astray = astray
                return None
            if (refused := refused + 1) >= _MOST_OFFERS:
                break
        if refused:
            raise Ended(f"the robot cannot execute any of {refused} strokes that would help")
        raise Ended(why_stuck(self.planner, layout))

    def _offers(self, layout: Layout, prospects: Prospects | None) -> Iterator[tuple[Move, Stroke]]:
        for move in self.planner.moves(layout, prospects):
            yield from ((move, stroke) for stroke in strokes_of(move))

    def _make(self, move: Move, stroke: Stroke) -> Dialogue[None]:
        """Carry out a move, and check that the camera shows something like it."""
        before, self._stance = move.access.layout, move.access.stance
        ways = self._ways(before.poses, move.ends) * ~before.hidden
        usual, names = np.median(ways, axis=0), [part.name for part in self.scene.objects]
        lead = int(np.argmax(usual + 1e-9 * ~before.hidden))
        yield from self._push(names[lead], stroke, move.ends[0, lead])
        for index in np.flatnonzero(before.placed).tolist():
            self.watch.guesses[names[index]] = move.ends[0, index]
        after = self.watch.layout()
        gone = self._ways(before.poses, after.poses) * ~(before.hidden | after.hidden)
        noise = 4 * before.standoffs / 3 - 0.0025
        disturbed = [
            i
            for i, part in enumerate(self.scene.objects)
            if part.keep_still and gone[i] > noise[i] + 0.001
        ]
        frozen = (gone < noise).all() and (ways * ~after.hidden).max(
            axis=1
        ).min() > 0.008 + noise.max()
        self.session.record("nothing seems to have moved" * bool(frozen))
        if disturbed:
            raise Ended(f"{names[disturbed[0]]!r} has keep_still, and it has moved")
        if frozen:
            raise Ended(
                f"{names[lead]!r} was pushed, but nothing moved. Check that the camera is live, and"
                " that it and the robot share the table's frame and units"
            )
        self._astray = 0

    def _leave(self, grasp: Grasp | None) -> Dialogue[bool]:
        """Take the tool clear of the objects, and of a grasp. Returns whether it had to move."""
        history, layout = self.session.history, self.watch.layout()
        if not history or sum(step.note == _LEAVING for step in history[-_TRIES:]) == _TRIES:
            return False
        track = np.column_stack([history[-1].stroke.path, history[-1].stroke.tool_angles])
        for stance, stroke in ways_out(self._stance, self.planner.pushing, layout, track, grasp):
            if self.session.can_execute(stroke):
                if (yield from self.session.go_ahead(stroke)):
                    name, self._stance = history[-1].object, stance
                    yield from self._push(name, stroke, self.session.sensor.looks[name].pose)
                    self.session.record(_LEAVING)
                return True
        return False

    def _push(self, name: str, stroke: Stroke, predicted: Array) -> Dialogue[None]:
        history, seen = self.session.history, self.watch.seen()
        try:
            yield from self.session.push(name, stroke, predicted)
        finally:
            history[-1] = replace(history[-1], poses=seen, scene=self.scene)
        self.watch.angle = float(stroke.tool_angles[-1])

    def _ways(self, starts: Array, ends: Array) -> Array:
        """Metres (..., M) that the furthest point of each object has gone, roughly."""
        ways = np.empty(ends.shape[:-1])
        for index, part in enumerate(self.scene.objects):
            change = equivalent(part, ends[..., index, :], starts[index]) - starts[index]
            turn = np.abs(change[..., 2]) * part.shape.equal_area_radius
            ways[..., index] = np.hypot(change[..., 0], change[..., 1]) + turn
        return ways


_LEAVING = "the tool is taken clear"
