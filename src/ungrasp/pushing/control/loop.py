"""Look, push, look again."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.forces import push_force
from ungrasp.mechanics.safety import safe_speed
from ungrasp.pushing.control.admission import admit
from ungrasp.pushing.control.belief import Belief, Response
from ungrasp.pushing.control.goal import Goal
from ungrasp.pushing.control.readings import BadReading
from ungrasp.pushing.control.search import Search
from ungrasp.pushing.control.sensing import Look, Sensor, Unseen
from ungrasp.pushing.preparation import engines
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.robot import Robot, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_FIRST_LENGTH = 0.025
"""Metres. A stroke is no longer than this until the part has been seen to move as pushed."""
_STALL = 15
"""Strokes without getting nearer than ever, after which the task gives up."""
_TRIES = 4
_OFFERS = 200
"""Strokes that `Robot.can_execute` may refuse in one try."""
_SETTLING = 0.5
"""Seconds between looks at a part that is not where any model has it."""
_MODELS = 8
_HEADROOM = 0.02


def push_to_pose(
    scene: Scene,
    robot: Robot,
    *,
    max_strokes: int = 100,
    seed: int = 0,
    on_step: Callable[[Step], None] | None = None,
) -> Outcome:
    """Push the scene's object to its goal, looking again after every stroke.

    Args:
        scene: One object with a `goal`, on an open table with `bounds`.
        robot: Measures poses and carries out strokes. Its own exceptions pass through.
        max_strokes: The budget.
        seed: The same seed and readings give the same strokes.
        on_step: Called after each stroke and the look that follows it.

    Returns:
        How it ended. Once the robot has moved, every failure is an outcome, with its reason.

    Raises:
        InvalidInput: Before any motion, for a scene or a reading that is incomplete or malformed.
        Declined: Before any motion, if the task is unsafe or the part cannot be seen.
    """
    if not isinstance(robot, Robot):
        raise BadValue("robot", robot, "must have the methods observe() and push(stroke)")
    for name, number in (("max_strokes", max_strokes), ("seed", seed)):
        if not isinstance(number, int | np.integer) or number < 0:
            raise BadValue(name, number, "must be a whole number, at least 0")
    return _Task(scene, robot, seed, on_step).run(max_strokes)


class _Ended(Exception):
    """The task cannot go on, for the reason given."""


class _Task:
    def __init__(
        self, scene: Scene, robot: Robot, seed: int, on_step: Callable[[Step], None] | None
    ) -> None:
        part, height, self.edges = admit(scene)
        self.scene, self.part, self.robot, self.on_step = scene, part, robot, on_step
        random, (engine,) = np.random.default_rng(seed), engines(scene, height)
        self.goal = Goal(part, part.goal or (), scene.task.tolerance)
        self.belief = Belief(scene, part, engine, random)
        load = float(push_force(part.mass, scene.table_friction(part).high))
        self.template = Stroke(
            path=np.zeros((2, 2)),
            height=height,
            speed=safe_speed(scene, part, height),
            # Room for the first touch, and for what a wrist sensor cannot resolve.
            max_force=min(scene.pusher.max_force, 3 * load + 20),
            lift=True,
            travel_height=part.top + scene.pusher.radius + _HEADROOM,
        )
        self.history: list[Step] = []
        self.sensor = Sensor(scene, part, robot)
        self.look = self.sensor.look()
        gap = self.sensor.noise.standoff
        self.search = Search(scene, self.goal, engine, self.edges, height, gap, random)

    def run(self, max_strokes: int) -> Outcome:
        try:
            self._pursue(max_strokes)
            reached, reason = True, "reached the goal"
        except _Ended as end:
            if not self.history and max_strokes:
                raise Declined(str(end)) from None
            reached, reason = False, str(end)
        times = self.scene.pusher.lift_time, self.scene.pusher.stop_time
        seconds = sum(step.stroke.duration(*times) for step in self.history)
        pose = self.look.pose
        return Outcome(reached, reason, pose, self.goal.error(pose), seconds, tuple(self.history))

    def _pursue(self, max_strokes: int) -> None:
        longest, nearest, idle, surprised = _FIRST_LENGTH, np.inf, 0, False
        while not self._confirmed():
            distance = float(self.goal.distance(self.look.pose))
            nearest, idle = (distance, 0) if distance < 0.98 * nearest else (nearest, idle + 1)
            if idle >= _STALL:
                raise _Ended(f"stalled: {_STALL} strokes brought {self.part.name!r} no nearer")
            if len(self.history) >= max_strokes:
                raise _Ended(f"the budget of {max_strokes} strokes is spent")
            if not (choice := self._choose(min(longest, self.part.footprint.size))):
                return
            response = self._push(*choice, forgiving=len(self.history) > 0 and not surprised)
            surprised = response is Response.ELSEWHERE
            longest, nearest = (_FIRST_LENGTH, np.inf) if surprised else (3 * longest, nearest)

    def _push(self, stroke: Stroke, predicted: Array, forgiving: bool) -> Response:
        before = self.look
        self._execute(stroke, predicted)
        response = self.belief.learn(before, stroke.path, self.look)
        if response is not Response.STILL:  # else the image may be old, and the tip did back off
            self._clear_tip()
        # One odd stroke may be a bump. A first one, a second or a still image is a fault.
        if response is Response.STILL or (response is Response.ELSEWHERE and not forgiving):
            raise _Ended(
                f"{self.part.name!r} was pushed, but {response.value}. Check that the camera is"
                " live, and that it and the robot share the table's frame and units"
            )
        return response

    def _confirmed(self, afresh: bool = False) -> bool:
        """Whether the part is at its goal, by the last look, or a fresh one, and then another."""
        for again in (afresh, True):
            if again:
                self.look = self._look()
            position, angle = self.look.error
            if not self.goal.holds(self.look.pose, (2 * position, 2 * angle)):
                return False
        return True

    def _check_on_table(self) -> None:
        if (room := float(self.edges.room(self.look.pose))) < -3 * self.look.error[0]:
            x, y, _ = self.look.pose
            raise _Ended(
                f"{self.part.name!r} is seen at ({x:.4g}, {y:.4g}) m, where its support is"
                f" {mm(-room)} beyond table.bounds"
            )

    def _choose(self, longest: float) -> tuple[Stroke, Array] | None:
        """The best stroke that the robot will take; None if a new look shows no need of one."""
        refused = 0
        for attempt in range(_TRIES):
            if attempt and self._confirmed(afresh=True):
                return None
            self._check_on_table()
            if (gap := self.sensor.noise.standoff) > 1.1 * self.search.gap:
                self.search.stand_off(gap)
            offers = self.search.ranked(self.look, self.belief.draw(_MODELS), longest / 2**attempt)
            for path, predicted in islice(offers, _OFFERS):
                if self._can_execute(stroke := replace(self.template, path=path)):
                    return stroke, predicted
                refused += 1
        if refused:
            raise _Ended(f"the robot cannot execute any of {refused} strokes that would help")
        within = " within reach" if self.scene.pusher.reach else ""
        raise _Ended(
            f"no stroke{within} is expected to bring {self.part.name!r} nearer to its goal, given"
            " the camera's noise and the table's edges"
        )

    def _clear_tip(self) -> None:
        """If the part turned further than expected, back off: lifting against it could tip it."""
        tip, pose = self.history[-1].stroke.path[-1], self.look.pose
        if self.search.clearance(pose, tip) < 0.2 * self.search.gap:
            for path in self.search.retreats(pose, tip):
                if self._can_execute(stroke := replace(self.template, path=path, lift=False)):
                    return self._execute(stroke, pose)
            raise _Ended(f"the tip is against {self.part.name!r}, with no clear way to back off")
        return None

    def _execute(self, stroke: Stroke, predicted: Array) -> None:
        before, after = self.look, None
        stopped = self.robot.push(stroke)
        self.sensor.mark()
        try:
            if isinstance(stopped, Stopped):
                raise _Ended(str(stopped.reason))
            self.look = self._look()
            if not self.belief.explains(before, stroke.path, self.look, within=0.05):
                self._settle()
            after = self.look.pose
        finally:
            self.history.append(Step(stroke, before.pose, predicted, after))
            if self.on_step:
                self.on_step(self.history[-1])

    def _settle(self) -> None:
        """Look until the part is seen in one place twice: a tracker can be wrong for a while."""
        for _ in range(6):
            self.sensor.pause(_SETTLING)
            earlier, self.look = self.look, self._look()
            if self.sensor.agree(earlier, self.look):
                return
        raise _Ended(f"{self.part.name!r} is seen in a different place at every look")

    def _look(self) -> Look:
        try:
            return self.sensor.look()
        except (Unseen, BadReading) as error:
            raise _Ended(str(error)) from None

    def _can_execute(self, stroke: Stroke) -> bool:
        return bool(getattr(self.robot, "can_execute", lambda _: True)(stroke))
