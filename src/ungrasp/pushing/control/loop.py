"""Look, push, look again."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.forces import push_force
from ungrasp.mechanics.safety import safe_speed
from ungrasp.pushing.control.admission import admit
from ungrasp.pushing.control.belief import Belief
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
_OFFERS = 200
"""Strokes that `Robot.can_execute` may refuse at one look."""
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
        random, (engine,) = np.random.default_rng(seed), engines(scene)
        self.goal = Goal(part, part.goal or (), scene.task.tolerance)
        self.belief = Belief(scene, part, engine, random)
        self.search = Search(scene, self.goal, engine, self.edges, random)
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
            self._check_on_table()
            before = self.look
            stroke, predicted = self._choose(min(longest, self.part.footprint.size))
            self._execute(stroke, predicted)
            surprise = self.belief.learn(before, stroke.path, self.look)
            # One odd stroke may be a bump. A first one, a second or a still image is a fault.
            if surprise and (surprised or len(self.history) == 1 or surprise == "it did not move"):
                raise _Ended(
                    f"{self.part.name!r} was pushed, but {surprise}. Check that the camera is live,"
                    " and that it and the robot share the table's frame and units"
                )
            self._clear_tip()
            surprised = bool(surprise)
            longest, nearest = (_FIRST_LENGTH, np.inf) if surprise else (3 * longest, nearest)

    def _confirmed(self) -> bool:
        """Whether the part is at its goal, by the last look and then by a new one."""
        for again in (False, True):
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

    def _choose(self, longest: float) -> tuple[Stroke, Array]:
        refused = 0
        for _ in range(3):  # the search is random, so nothing is impossible at the first try
            for path, predicted in self.search.ranked(
                self.look, self.belief.draw(_MODELS), longest
            ):
                stroke = replace(self.template, path=path)
                if self._can_execute(stroke):
                    return stroke, predicted
                if (refused := refused + 1) % _OFFERS == 0:
                    break
        if refused:
            raise _Ended(f"the robot cannot execute any of {refused} strokes that would help")
        raise _Ended(
            f"no stroke within reach brings {self.part.name!r} nearer to its goal and keeps it"
            " safely on the table"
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
        before, after = self.look.pose, None
        stopped = self.robot.push(stroke)
        self.sensor.mark()
        try:
            if isinstance(stopped, Stopped):
                raise _Ended(f"the robot stopped: {stopped.reason}")
            self.look = self._look()
            after = self.look.pose
        finally:
            self.history.append(Step(stroke, before, predicted, after))
            if self.on_step:
                self.on_step(self.history[-1])

    def _look(self) -> Look:
        try:
            return self.sensor.look()
        except (Unseen, BadReading) as error:
            raise _Ended(str(error)) from None

    def _can_execute(self, stroke: Stroke) -> bool:
        return bool(getattr(self.robot, "can_execute", lambda _: True)(stroke))
