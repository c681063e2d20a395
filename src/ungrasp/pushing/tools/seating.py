"""Seating a part: bringing it near its fixture by camera, and then pressing it home.

The camera cannot tell when it is home. So a cloud of poses and models, drawn from the last look,
goes through the same strokes in the solver, until all of it has collapsed onto the goal.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.pushing.control.belief import Belief
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.session import Ended, NoWay, Session
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.goals import Goal, equivalent
from ungrasp.pushing.tools.fixtures import Fixture
from ungrasp.pushing.tools.homing import Homing, Press
from ungrasp.pushing.tools.kit import Room, tool_pose
from ungrasp.pushing.tools.presses import Presses
from ungrasp.world.arrays import Array, finite

_TRIES, _PRESSES = 3, 10
_SLACK = 3
"""How many of its tolerances from the stage a part may be, if it can be brought no nearer."""


class Seating:
    """One object on its way into one fixture.

    Args:
        pursue: Brings it to a goal that the camera can see.
        room: Gives what is in the way, for a goal, all poses and a height.
        budget: The most strokes that the whole session may take.
    """

    def __init__(
        self,
        session: Session,
        fixture: Fixture,
        belief: Belief,
        pursue: Callable[[Goal], Dialogue[None]],
        room: Callable[[Goal, Mapping[str, Array], float], Room],
        budget: int,
        random: np.random.Generator,
    ) -> None:
        self._session, self._fixture, self._belief = session, fixture, belief
        self._pursue, self._room, self._budget, self._random = pursue, room, budget, random
        self._goal, self._name = fixture.goal, fixture.goal.part.name

    @property
    def _look(self) -> Look:
        return self._session.sensor.looks[self._name]

    def run(self) -> Dialogue[None]:
        """Returns once the part is seated. Otherwise raises `Ended`."""
        stage, goal, trouble = self._fixture.stage, self._goal, ""
        models = self._belief.learned.models
        if not self._homing().can_seat(stage.pose, self._look.error, models):
            raise Ended(
                f"no presses were found that would seat {self._name!r}. The tool needs room to"
                " press it towards each wall, on a face that is not too steep"
            )
        for attempt in range(_TRIES):
            nearer = goal.distance(self._look.pose) < goal.distance(stage.pose)
            if not (nearer or attempt % 2):
                yield from self._approach()
            if not (trouble := (yield from self._press_home())):
                return
        raise Ended(f"{self._name!r} would not seat: {trouble}")

    def _approach(self) -> Dialogue[None]:
        """Near walls the last millimetres may have no route, and the presses can do without."""
        stage = self._fixture.stage
        try:
            yield from self._pursue(stage)
        except NoWay:
            near = np.less(stage.error(self._look.pose), np.multiply(stage.tolerance, _SLACK)).all()
            if not near:
                raise

    def _homing(self) -> Homing:
        session = self._session
        poses = session.poses()
        presses = Presses(
            session.scene, self._fixture, poses, partial(self._room, self._goal, poses)
        )
        return Homing(session.scene, self._fixture, presses)

    def _press_home(self) -> Dialogue[str]:
        """Returns why it is not seated, or nothing if it is."""
        session, homing, unmet = self._session, self._homing(), 0
        cloud = homing.cloud(self._look, self._belief.learned.models, self._random)
        for _ in range(_PRESSES):
            if len(session.history) + 2 > self._budget:
                raise Ended(f"the budget of {self._budget} strokes is spent")
            offers = homing.presses(cloud, tool_pose(session, homing.height))
            if not (press := next((p for p in offers if session.can_execute(p.stroke)), None)):
                return "the robot can make no stroke that would help"
            if not (yield from session.go_ahead(press.stroke)):
                return "it moves between a look and its stroke"
            met = yield from self._feel(press)
            met = met or not press.seeks
            cloud, unmet = homing.recentred(press.cloud, self._look), unmet + (not met)
            if unmet > 1:
                raise Ended(
                    f"{self._name!r} was pressed past its goal twice, and the robot met no force."
                    " Check that the obstacles are where the scene says, and that push() returns"
                    " Stopped at the max_force of a stroke that has until_force"
                )
            pose, error = self._look
            expected = equivalent(self._goal.part, cloud.poses, pose)
            allowed = 4 * np.take(error, (0, 0, 1)) + 3 * expected.std(axis=0) + (2e-4, 2e-4, 2e-3)
            if not met or np.any(np.abs(pose - expected.mean(axis=0)) > allowed):
                cloud = homing.cloud(self._look, self._belief.learned.models, self._random)
            elif press.seeks and homing.is_home(cloud):
                return (yield from self._confirm(expected.mean(axis=0)))
        return f"it is seen {mm(self._goal.error(self._look.pose)[0])} from its goal"

    def _confirm(self, expected: Array) -> Dialogue[str]:
        """The fixture vouches for what it fixes. The camera must agree, and vouch for the rest."""
        session, part, seen = self._session, self._goal.part, []
        for _ in range(4):
            yield from session.look()
            seen.append(equivalent(part, self._look.pose, expected))
        pose, error = np.mean(seen, axis=0), np.divide(self._look.error, 2)
        apart = np.array(self._goal.error(pose))
        if np.any(apart > self._goal.tolerance + 4.5 * error):
            return f"it is seen {mm(apart[0])} and {np.degrees(apart[1]):.2g}° from its goal"
        if not self._fixture.whole:
            if apart[0] + 2 * error[0] > self._goal.tolerance[0]:
                return f"it has slid {mm(apart[0])} along the wall"
            expected[:2] = pose[:2]
        session.sensor.looks[self._name] = Look(expected, (0.0, 0.0))
        return ""

    def _feel(self, press: Press) -> Dialogue[bool]:
        """Press until the force is met, and back off. Returns whether it was met."""
        session, stroke = self._session, press.stroke
        predicted, at = press.cloud.poses.mean(axis=0), stroke.path[-1]
        if stopped := (yield from session.carry_out(self._name, stroke, predicted)):
            at = finite("Stopped.at", stopped.at, (2,))
            if at.ndim != 1 or not press.is_pressing(at):
                raise Ended(str(stopped.reason))
        session.tip = np.append(at, stroke.height)
        if not session.can_execute(back := press.retreat(at)):
            raise Ended(f"the tip is against {self._name!r}, and the robot cannot back it off")
        try:
            yield from session.look()
            session.record()
        except Ended:
            with suppress(Ended):
                yield from session.go_ahead(back)
                yield from session.push(self._name, back, predicted)
            raise
        yield from session.go_ahead(back)
        yield from session.push(self._name, back, predicted)
        session.record()
        return stopped is not None
