"""Having a robot make the most informative pushes, through the closed loop and all its checks."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import shapely

from ungrasp.pushing.calibration.selection import require_round
from ungrasp.pushing.calibration.suggestion import Syllabus, check_count
from ungrasp.pushing.control.admission import admit, require_bounds
from ungrasp.pushing.control.belief import Belief
from ungrasp.pushing.control.dialogue import Dialogue, Stepper, clock_of, drive, require_robot
from ungrasp.pushing.control.pursuit import Pursuit
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.pushing.planning.goals import Goal
from ungrasp.pushing.planning.pilot import Proposal, Situation
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.poses import to_table
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_ROAM = 1.5
"""A push that leaves the part so many of its own sizes from where it began is worth a third."""
_SPARE = 0.3
"""Room to keep from the edge and from other things, as a share of a push's length."""
_OFFERS, _LOOKS = 300, 6
"""Pushes to offer a robot that keeps refusing, and places along each at which to check it."""


def practise(
    scene: Scene,
    robot: Robot,
    count: int,
    *,
    object: str | None = None,
    seed: int = 0,
    on_step: Callable[[Step], None] | None = None,
    confirm: Callable[[Stroke], bool] | None = None,
) -> Outcome:
    """Make the `count` pushes that would most improve a fit, of those that are safe.

    The part stays near where it starts, on the table and clear of all else. The other arguments,
    and what is raised, are as for `push_to_pose`.

    Returns:
        An outcome that is true if all were made. `Log.of_steps(outcome.history)` is their log.
    """
    course = Course(scene, count, object, seed)
    return course.run(robot, on_step, confirm)


class Course(Goal):
    """So many pushes of one object. Checks the task when it is made."""

    def __init__(self, scene: Scene, count: int, name: str | None, seed: int) -> None:
        require_round(scene)
        require_bounds(scene)
        check_count(count, seed)
        super().__init__(part := scene.object(name), scene.task.tolerance)
        if part.keep_still:
            raise Declined(f"{part.name!r} has keep_still, so it is not pushed")
        self.scene, self.count, self.left = scene, count, count
        self.handling, random = (
            admit(scene, {part.name: self})[part.name],
            np.random.default_rng(seed),
        )
        self.syllabus = Syllabus(scene, part, random)
        self._belief = Belief(scene, part, self.handling.engine, random)

    def error(self, pose: Array) -> tuple[float, float]:
        return (math.inf if self.left else 0.0), 0.0

    def holds(self, pose: Array, margin: tuple[float, float]) -> bool:
        return not self.left

    def targets(self, *_: Any) -> Array:
        return np.empty((0, 5))

    def run(
        self,
        robot: Robot,
        on_step: Callable[[Step], None] | None,
        confirm: Callable[[Stroke], bool] | None = None,
    ) -> Outcome:
        require_robot(robot)
        hooks = on_step, getattr(robot, "can_execute", None), confirm, clock_of(robot)
        session = Session(self.scene, {self.part.name: self.tolerance}, *hooks)
        return drive(Stepper(self._dialogue(session), hooks[-1]), robot)

    def _dialogue(self, session: Session) -> Dialogue[Outcome]:
        yield from session.open(self.handling.stroke.height)
        name, reason = self.part.name, f"made {self.count} pushes"
        home = to_table(session.sensor.looks[name].pose, self.part.shape.centroid)

        def lesson(_: Goal, poses: Mapping[str, Array]) -> _Lesson:
            return _Lesson(self, session, poses, home)

        try:
            yield from Pursuit(
                session, self, self.handling, self._belief, lesson, 3 * self.count
            ).run()
        except Ended as end:
            if not session.history:
                raise Declined(str(end)) from None
            reason = str(end)
        session.report()
        poses = {each: look.pose for each, look in session.sensor.looks.items()}
        history, learned = tuple(session.history), {name: self._belief.learned}
        return Outcome(
            not self.left,
            reason,
            poses[name],
            (0.0, 0.0),
            session.robot_time,
            history,
            poses,
            learned,
            scene=session.scene,
        )


class _Lesson:
    """The `Method` of a `Course`, while the other objects stay where they are."""

    patience = 10**9

    def __init__(
        self, course: Course, session: Session, poses: Mapping[str, Array], home: Array
    ) -> None:
        part, scene, stroke = course.part, course.scene, course.handling.stroke
        self._engine = course.handling.engine
        trackers, others = (
            session.sensor.trackers,
            {k: v for k, v in poses.items() if k != part.name},
        )
        gap = max((trackers[other].noise.standoff for other in others), default=0.0)
        self._around, noise = (
            Surroundings(scene, stroke.height, others, gap),
            trackers[part.name].noise,
        )
        gaps = noise.standoff, noise.hover
        self.travel = Travel(part.section(stroke.height), scene.pusher.radius, *gaps, self._around)
        self._course, self._scene, self._part, self._home, self._last = course, scene, part, home, 0
        self.trouble = f"no push of {part.name!r} is safe here. Give it more room on every side"

    def propose(self, now: Situation) -> Iterator[Proposal]:
        starts, ends = to_table(now.pose, self._course.syllabus.paths).swapaxes(0, 1)
        lengths = np.linalg.norm(ends - starts, axis=1, keepdims=True)
        ways, offers = (ends - starts) / lengths, 0
        # A camera that has proved noisier than the scene says needs a start that is further back.
        starts -= (
            3
            * np.maximum(self.travel.gap - self.travel.clearance(now.pose, starts), 0)[:, None]
            * ways
        )
        clear = self.travel.clearance(now.pose, starts) >= self.travel.gap
        for share in (1.0, 0.5):
            lengths = np.minimum(share * lengths, now.longest + self.travel.gap)
            paths = np.stack([starts, starts + lengths * ways], axis=1)
            poses = self._engine.run(now.pose[None], paths, models=now.doubt.mean)[0]
            strays = np.linalg.norm(to_table(poses, self._part.shape.centroid) - self._home, axis=1)
            worth = self._course.syllabus.gains() * np.exp(
                -((strays / (_ROAM * self._part.shape.size)) ** 2)
            )
            for self._last in filter(clear.__getitem__, np.argsort(-worth)):
                if proposal := self._checked(now, paths[self._last], poses[self._last]):
                    yield proposal
                    if (offers := offers + 1) >= _OFFERS:
                        return

    def taken(self, after: Array | None) -> float:
        if after is not None:
            self._course.syllabus.take(self._last)
            self._course.left -= 1
        return self._course.left

    def _checked(self, now: Situation, push: Array, end: Array) -> Proposal | None:
        """With the way to the push and back off it, if no likely model makes it unsafe."""
        spare = self.travel.gap + _SPARE * float(np.hypot(*(push[1] - push[0])))
        if self._around.bars(push) or not self._has_room(now.pose, end[None], spare):
            return None
        fine, (starts, models, *_) = np.linspace(push[0], push[1], _LOOKS)[None], now.doubt
        trace = np.empty((len(models), _LOOKS, 7))
        self._engine.run(starts, fine, models=models, trace=trace)
        if not self._has_room(now.pose, trace[:, 1:, :3].reshape(-1, 3), spare):
            return None
        if self.travel.clearance(end, push[1]) < self.travel.gap:
            if not (retreats := self.travel.retreats(end, push[1])):
                return None
            push = np.vstack([push, retreats[0][1]])
        if self._scene.pusher.can_lift or now.tip is None:
            return Proposal(push, True, end, push)
        way = self.travel.way(now.pose, now.tip, push[0], np.inf)
        return None if way is None else Proposal(np.vstack([way, push[1:]]), False, end, push)

    def _has_room(self, start: Array, poses: Array, spare: float) -> bool:
        """Whether all of `poses` keep `spare` from every hazard, or else no less than `start`."""
        poses = np.vstack([start, poses])
        rooms = np.array([edge_room(self._scene, self._part, pose) for pose in poses])
        if not self._around.solid.is_empty:
            gaps = shapely.distance(self._around.solid, self._part.footprint.placed(poses))
            rooms = np.minimum(rooms, gaps)
        least = min(spare, rooms[0] - self.travel.hover)
        return bool(rooms[1:].min() >= max(least, self.travel.hover))
