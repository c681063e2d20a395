"""The loop: look, test for a grasp, make the best move, and look again."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ungrasp.pregrasp.freeing.checks import off_the_table, surprise, ways
from ungrasp.pregrasp.freeing.felling import Felling, fellings
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.leaving import touches, ways_out
from ungrasp.pregrasp.freeing.options import Options
from ungrasp.pregrasp.freeing.planner import Planner, load_kernels
from ungrasp.pregrasp.freeing.prospects import Prospects
from ungrasp.pregrasp.freeing.reasons import why_stuck
from ungrasp.pregrasp.freeing.search import Move
from ungrasp.pregrasp.freeing.strokes import strokes_of
from ungrasp.pregrasp.freeing.watching import Watch
from ungrasp.pushing.control.admission import require_bounds
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.tools.misplaced import refuse_inside_obstacles
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined, InvalidInput
from ungrasp.world.grasp import Grasp
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_PATIENCE = 8
"""Moves that bring no grasp nearer, after which the planner gives up."""
_TRIES, _MOST_OFFERS = 3, 60
_LEAVING = "the tool is taken clear"


class FreeTask:
    """Checks the task when it is made. `run` is its dialogue.

    Args:
        earlier: The steps before a topple, which changed the scene.
        spent: Topples not to choose, as for `fellings`.

    Attributes:
        felling: The topple that is the best move, if the task ended for that.
    """

    def __init__(
        self,
        scene: Scene,
        options: Options,
        earlier: tuple[Step, ...] = (),
        spent: Collection[tuple[str, float | None]] = (),
    ) -> None:
        options.check()
        require_bounds(scene)
        self.scene, self._options, self._earlier, self._spent = scene, options, earlier, spent
        self._session = Session(scene, {}, *options[4:])
        self._watch = Watch(self._session, options.grasp_test)
        self._random = np.random.default_rng([options.seed, len(earlier)])
        load_kernels()
        self._planner = self._planner_for(scene)
        self._stance, self._restless = self._planner.pushing, 0
        self.felling: Felling | None = None

    def run(self) -> Dialogue[Outcome]:
        try:
            grasp = yield from self._free()
        except (Ended, Declined, InvalidInput) as end:
            moved = self._session.history or self._earlier
            if not moved and isinstance(end, InvalidInput):
                raise
            if not moved and self._options.max_strokes:
                raise Declined(str(end)) from None
            return self._outcome(None, str(end))
        return self._outcome(grasp, f"{grasp.object!r} can be grasped" if grasp else "")

    def _planner_for(self, scene: Scene) -> Planner:
        passes = self._watch.passes if self._options.grasp_test else None
        return Planner(scene, self._options.method, passes, self._random)

    def _outcome(self, grasp: Grasp | None, reason: str) -> Outcome:
        self._session.report()
        seen, history = self._watch.seen(), (*self._earlier, *self._session.history)
        name = grasp.object if grasp else self.scene.task.target or next(iter(seen), "")
        pose = seen.get(name, self._watch.guesses.get(name, np.zeros(3)))
        times = self.scene.pusher.lift_time, self.scene.pusher.stop_time
        took = float(sum(step.stroke.duration(*times) for step in history))
        ending = bool(grasp), reason, pose, (0.0, 0.0), took, history, seen
        return Outcome(*ending, grasp=grasp, scene=self.scene)

    def _free(self) -> Dialogue[Grasp | None]:
        """Returns None if a topple must come next."""
        yield from self._session.open(self._stance.height)
        record, idle, budget = np.inf, 0, self._options.max_strokes
        while True:
            self._check_places()
            if grasp := (yield from self._watch.confirmed()):
                self._check_places()
                if (yield from self._leave(grasp)):
                    continue
                return grasp
            if (scene := self._watch.scene()) is not self._planner.scene:
                self._planner = self._planner_for(scene)
            layout = self._watch.layout()
            prospects = self._planner.prospects(layout)
            left = prospects.present if prospects else np.inf
            record, idle = (left, 0) if left < record - 0.5 else (record, idle + 1)
            choice: tuple[Move, Stroke] | str
            if len(self._earlier) + len(self._session.history) >= budget:
                choice = f"the budget of {budget} strokes is spent"
            elif idle >= _PATIENCE and prospects and self._options.method == "planner":
                choice = f"stalled: {idle} moves brought no grasp nearer"
            else:
                choice = self._choose(layout, prospects)
            if isinstance(choice, str):
                while (yield from self._leave(None)):
                    pass
                if self.felling:
                    return None
                raise Ended(choice)
            if (yield from self._go_ahead(choice[1])):
                yield from self._make(*choice)

    def _check_places(self) -> None:
        if trouble := off_the_table(self.scene, self._watch.layout()):
            raise Ended(trouble)
        refuse_inside_obstacles(self._session, self._watch.seen())

    def _choose(self, layout: Layout, prospects: Prospects | None) -> tuple[Move, Stroke] | str:
        """The best move that the robot will make, or why there is none."""
        allows, options, refused = self._session.can_execute, self._options, 0
        if prospects and options.method == "planner":
            given = layout, prospects, options.grasp_test, allows, self._spent
            found = fellings(self._planner.scene, *given)
            self.felling = min(found, key=lambda each: each.cost, default=None)
        for move in self._planner.moves(layout, prospects):
            if (self.felling and self.felling.cost < move.cost) or refused >= _MOST_OFFERS:
                break
            for stroke in strokes_of(move):
                if allows(stroke):
                    self.felling = None
                    return move, stroke
                refused += 1
        if refused:
            return f"the robot cannot execute any of {refused} strokes that would help"
        return why_stuck(self._planner, layout)

    def _go_ahead(self, stroke: Stroke) -> Dialogue[bool]:
        still = yield from self._session.go_ahead(stroke)
        self._restless = 0 if still else self._restless + 1
        if self._restless >= _TRIES:
            raise Ended("things keep moving between a look and its stroke")
        return still

    def _make(self, move: Move, stroke: Stroke) -> Dialogue[None]:
        """Carry out a move, and check that the camera shows something like it."""
        before, self._stance = move.access.layout, move.access.stance
        names = [part.name for part in self.scene.objects]
        usual = np.median(ways(self.scene, before.poses, move.ends), axis=0)
        lead = int(np.where(before.hidden, -1.0, usual).argmax())
        yield from self._push(names[lead], stroke, move.ends[0, lead])
        self._watch.guesses |= {names[i]: move.ends[0, i] for i in np.flatnonzero(before.placed)}
        self._session.record(trouble := surprise(move, self._watch.layout(), names[lead]))
        if trouble:
            if self._stance.held is not None:  # rising is safe, whatever the camera shows
                yield from self._leave(None)
            raise Ended(trouble)

    def _leave(self, grasp: Grasp | None) -> Dialogue[bool]:
        """Take the tool clear of the objects, and of a grasp. Returns whether it had to move."""
        history, layout = self._session.history, self._watch.layout()
        if not history:
            return False
        pushing, last = self._planner.pushing, history[-1]
        if sum(step.note == _LEAVING for step in history[-_TRIES:]) < _TRIES:
            for stroke in ways_out(last.stroke, pushing, layout, grasp):
                if self._session.can_execute(stroke):
                    if (yield from self._go_ahead(stroke)):
                        self._stance = pushing
                        pose = self._session.sensor.looks[last.object].pose
                        yield from self._push(last.object, stroke, pose)
                        self._session.record(_LEAVING)
                    return True
        if grasp and touches(self._stance, layout):
            raise Ended(f"{grasp.object!r} could be grasped, but the tool has no way to back off")
        return False

    def _push(self, name: str, stroke: Stroke, predicted: Array) -> Dialogue[None]:
        history, seen = self._session.history, self._watch.seen()
        try:
            yield from self._session.push(name, stroke, predicted)
        finally:
            history[-1] = replace(history[-1], poses=seen, scene=self.scene)
        self._watch.angle = float(stroke.tool_angles[-1])
