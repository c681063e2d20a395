"""Bringing one object to one goal: look, push, learn, and look again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.pushing.control.belief import Belief, Response, Trial
from ungrasp.pushing.control.diagnosis import odd_turn
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.probation import Axes, judge_axes, was_carried
from ungrasp.pushing.control.session import Ended, NoWay, Session
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.pushing.planning.goals import Goal, equivalent
from ungrasp.pushing.planning.pilot import Handling, Method, Situation
from ungrasp.world.arrays import Array
from ungrasp.world.poses import separation
from ungrasp.world.stroke import Stroke

_FIRST_LENGTH = 0.025
"""Metres. A stroke is no longer than this until the part has been seen to move as pushed."""
_TRIES = 3
_MOST_LOOKS = 6


def holds(goal: Goal, look: Look, margin: float = 2.0) -> bool:
    """Whether a look is within tolerance, with that many standard errors to spare."""
    return goal.holds(look.pose, (margin * look.error[0], margin * look.error[1]))


class Pursuit:
    """One object on its way to one goal.

    Args:
        method_for: Makes the `Method`, for a goal and all objects' poses.
        budget: The most strokes that the whole session may take.
    """

    def __init__(
        self,
        session: Session,
        goal: Goal,
        handling: Handling,
        belief: Belief,
        method_for: Callable[[Goal, Mapping[str, Array]], Method],
        budget: int,
    ) -> None:
        self._session, self._goal, self._pattern = session, goal, handling.stroke
        self._belief, self._method_for, self._budget = belief, method_for, budget
        self._name, self._convincing = goal.part.name, False
        self._around, self._method = session.poses(), method_for(goal, session.poses())

    @property
    def _look(self) -> Look:
        return self._session.sensor.looks[self._name]

    def run(self) -> Dialogue[None]:
        """Returns once two looks show the object at its goal. Otherwise raises `Ended`."""
        session = self._session
        proven = any(step.object == self._name for step in session.history)
        longest, records, idle = np.inf if proven else _FIRST_LENGTH, np.full(2, np.inf), 0
        while not (yield from self._confirmed()):
            if idle >= self._method.patience:
                raise NoWay(f"stalled: {idle} strokes brought {self._name!r} no nearer")
            if len(session.history) >= self._budget:
                raise Ended(f"the budget of {self._budget} strokes is spent")
            if not (choice := (yield from self._choose(longest))):
                return
            obeyed = yield from self._push(*choice, forgiving=proven)
            proven = obeyed and (proven or self._convincing)
            work = self._method.taken(self._look.pose if obeyed else None)
            left = np.array([self._goal.distance(self._look.pose), work])
            idle = 0 if np.any(left < 0.98 * records) else idle + 1
            records = np.minimum(records, left) if obeyed else np.full(2, np.inf)
            longest = 5 * longest if proven else _FIRST_LENGTH

    def _confirmed(self) -> Dialogue[bool]:
        """Whether the part is at its goal. While that is too close to call, it looks again.

        The first look only raises the question: it was picked for being near, so may be by chance.
        """
        looks: list[Look] = []
        pose, (position, angle) = self._look
        while holds(self._goal, Look(pose, (position, angle)), -0.5) and len(looks) < _MOST_LOOKS:
            earlier = self._look
            yield from self._session.look()
            if not self._session.sensor.trackers[self._name].agree(earlier, self._look):
                return False
            looks.append(self._look)
            pose = np.mean([equivalent(self._goal.part, each.pose, pose) for each in looks], axis=0)
            position, angle = np.divide(self._look.error, np.sqrt(len(looks)))
            if holds(self._goal, mean := Look(pose, (position, angle))):
                self._session.sensor.looks[self._name] = mean
                return True
        return False

    def _choose(self, longest: float) -> Dialogue[tuple[Stroke, Array, Array] | None]:
        """The best stroke that the robot will take; None if a new look shows no need of one."""
        session, refused, trouble = self._session, 0, ""
        for attempt in range(_TRIES):
            if attempt:
                yield from session.look()
                if (yield from self._confirmed()):
                    return None
            self._check_on_table()
            self._follow_changes()
            look, tip = self._look, session.tip
            down = tip[:2] if tip is not None and tip[2] == self._pattern.height else None
            now = Situation(
                look.pose, down, self._belief.model(), self._belief.doubt(look), longest
            )
            offers = self._offers(now)
            while (choice := next(offers, None)) and not session.can_execute(choice[0]):
                refused += 1
            if not choice:
                if session.history:
                    continue
                break
            if (yield from session.go_ahead(choice[0])):
                return choice
            refused, trouble = 0, "things keep moving between a look and its stroke"
        if refused:
            raise Ended(f"the robot cannot execute any of {refused} strokes that would help")
        raise Ended(trouble) if trouble else NoWay(self._method.trouble)

    def _offers(self, now: Situation) -> Iterator[tuple[Stroke, Array, Array]]:
        for path, lift, end, firm in self._method.propose(now):
            yield replace(self._pattern, path=path, lift=lift), end, firm

    def _trial(self, before: Look, firm: Array) -> Trial:
        """How the stroke that has just ended compares with each model."""
        return self._belief.compare(before, firm, self._look)

    def _follow_changes(self) -> None:
        """Start afresh if another object has moved, or the camera has proved noisier."""
        poses, trackers = self._session.poses(), self._session.sensor.trackers
        stale = trackers[self._name].noise.standoff > 1.1 * self._method.travel.gap
        for name in poses.keys() - {self._name}:
            position, angle = separation(poses[name], self._around[name])
            stale |= bool(
                position + angle * trackers[name].noise.extent > trackers[name].noise.standoff / 2
            )
        if stale:
            self._around, self._method = poses, self._method_for(self._goal, poses)

    def _check_on_table(self) -> None:
        pose, (error, _) = self._look
        if (room := edge_room(self._session.scene, self._goal.part, pose)) < -3 * error:
            raise Ended(
                f"{self._name!r} is seen at ({pose[0]:.4g}, {pose[1]:.4g}) m, where its support is"
                f" {mm(-room)} beyond table.bounds"
            )

    def _push(
        self, stroke: Stroke, predicted: Array, firm: Array, forgiving: bool
    ) -> Dialogue[bool]:
        """Push, and learn from it. Returns whether the part moved as pushed."""
        session, belief, before = self._session, self._belief, self._look
        yield from session.push(self._name, stroke, predicted)
        if not (trial := self._trial(before, firm)).near(within=0.1):
            yield from session.settle(self._name)
            trial = self._trial(before, firm)
        response, (after, (_, error)) = belief.learn(trial), self._look
        axes = Axes.RIGHT if forgiving else self._axes(trial, before, firm)
        self._convincing = trial.plainly_moved and axes is Axes.RIGHT
        if response is Response.AS_PUSHED and (
            axes is Axes.SWAPPED or self._implausible(trial, strictly=not forgiving)
        ):
            response = Response.ELSEWHERE
        if response is Response.AS_PUSHED:
            step, centre = session.history[-1], belief.centre
            session.record(odd_turn(self._goal.part, step, after, error, centre))
        else:
            session.record(f"{response.value}: something else may have moved it, or held it")
        # One odd stroke may be a bump. A second or a still image is a fault. So is a first one,
        # unless the part went further than any push could have taken it.
        faulty = response is Response.STILL or (response is Response.ELSEWHERE and not forgiving)
        first = sum(step.object == self._name for step in session.history) == 1
        if faulty and first and response is Response.ELSEWHERE:
            faulty = not was_carried(self._goal.part, trial, before.pose, after, stroke.path)
        faulty = faulty and not (forgiving and self._excused())
        # After a still image the tip did back off, wherever the image has the part.
        doubtful = faulty or not (forgiving or trial.plainly_moved)
        clear = response is Response.STILL or (yield from self._clear_tip(only_back=doubtful))
        if doubtful and not (faulty or clear):
            response, faulty = Response.STILL, True
        if faulty:
            raise Ended(
                f"{self._name!r} was pushed, but {response.value}. Check that the camera is"
                " live, and that it and the robot share the table's frame and units"
            )
        if not clear:
            raise Ended(f"the tip is against {self._name!r}, with no clear way to back off")
        return response is Response.AS_PUSHED

    def _axes(self, trial: Trial, before: Look, firm: Array) -> Axes:
        if self._session.scene.pusher.tool.kind != "tip":
            return Axes.RIGHT
        compare = self._belief.compare
        return judge_axes(trial, before, self._look, lambda start, end: compare(start, firm, end))

    def _implausible(self, trial: Trial, strictly: bool) -> bool:
        """Whether the part is seen round the tip or, `strictly`, only roughly where it should be.

        Wrong axes can pass for a rough model, so a part's first strokes must do better than that.
        """
        if self._session.scene.pusher.tool.kind != "tip":
            return False
        travel, tip = self._method.travel, self._session.history[-1].stroke.path[-1]
        inside = travel.clearance(self._look.pose, tip) < -0.7 * travel.gap
        return bool(inside or (strictly and not trial.near(within=0.3, errors=3)))

    def _excused(self) -> bool:
        """Whether the tool, and not the camera, may be why a part did not move as pushed."""
        return False

    def _clear_tip(self, only_back: bool) -> Dialogue[bool]:
        """If the part turned further than expected, back off: lifting against it could tip it.

        If the camera is in doubt, the tip goes `only_back` the way that it came.
        """
        session, travel, pose = self._session, self._method.travel, self._look.pose
        *_, touch, tip = session.history[-1].stroke.path
        if travel.clearance(pose, tip) > 0.1 * travel.hover:
            return True
        for path in travel.retreats(pose, tip):
            way, back = path[1] - tip, tip - touch
            if only_back and way @ back < 0.7 * np.hypot(*way) * np.hypot(*back):
                continue
            if session.can_execute(stroke := replace(self._pattern, path=path, lift=False)):
                yield from session.go_ahead(stroke)
                yield from session.push(self._name, stroke, pose)
                session.record()
                return True
        return False
