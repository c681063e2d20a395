"""The whole of a topple: look, push, withdraw, look again, and if need be try another way."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import cast

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.attempting import Attempt
from ungrasp.pregrasp.toppling.choosing import Chooser
from ungrasp.pregrasp.toppling.faces import FaceName, Rest, exposes, face_name, face_normal
from ungrasp.pregrasp.toppling.looking import SHARPNESS, Landed, with_part
from ungrasp.pregrasp.toppling.lying import Lying, LyingRobot
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pregrasp.toppling.outcome import ToppleOutcome
from ungrasp.pregrasp.toppling.retrying import next_option
from ungrasp.pregrasp.toppling.verdicts import cause, judge
from ungrasp.pushing.control.admission import require_bounds
from ungrasp.pushing.control.dialogue import Dialogue, Stepper, clock_of, drive, require_robot
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.world.arguments import require_hooks, whole
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.limits import ANGLE
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.poses import separation
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

ATTEMPTS, _LOOKS = 4, 3
_INFERRED = (
    "{name!r} has fallen, to judge by where its base went. To follow how it lies, observe() must"
    " give a 4 x 4 matrix"
)


def topple(
    scene: Scene,
    robot: Robot,
    *,
    object: str | None = None,
    face: FaceName | None = None,
    direction: float | None = None,
    max_attempts: int = ATTEMPTS,
    on_step: Callable[[Step], None] | None = None,
    confirm: Callable[[Stroke], bool] | None = None,
) -> ToppleOutcome:
    """Lay an object down, by pushing it high up until it falls. Then look at how it lies.

    Args:
        scene: Needs `table.bounds`.
        robot: To show how a part lies, its camera must give a 4 x 4 matrix for it. From
            (x, y, theta) the fall is only inferred. Its own exceptions pass through.
        object: The name; by default, the task's target, or the only object.
        face: To turn upward: "+x", "-x", "+y" or "-y", or a side's outward normal as an angle or
            a vector, in the object's frame. Any fall exposes the "bottom".
        direction: The way that it must fall, in the object's frame, as in `Option.direction`.
        max_attempts: A part that slides or rocks back is tried again, where there is room.
        on_step: Called after each stroke.
        confirm: Asked before each stroke. If it returns false, the task ends.

    Returns:
        How it ended, with the `scene` and the `robot` to go on with. Once the robot has moved,
        every failure is an outcome, with its reason.

    Raises:
        InvalidInput: Before any motion, for a scene or a reading that is incomplete or malformed.
        Declined: Before any motion, if the part is fragile, too flat, too slippery, or too near
            its neighbours, an obstacle or the table's edge; or cannot be seen.
    """
    require_robot(robot)
    task = ToppleTask(scene, robot, object, face, direction, max_attempts, on_step, confirm)
    return cast(ToppleOutcome, drive(Stepper(task.run(), clock_of(robot)), robot))


class ToppleTask:
    """Checks the task when it is made. `run` is its dialogue."""

    def __init__(
        self,
        scene: Scene,
        robot: Robot,
        name: str | None,
        face: FaceName | None,
        direction: float | None,
        max_attempts: int,
        on_step: Callable[[Step], None] | None,
        confirm: Callable[[Stroke], bool] | None,
    ) -> None:
        require_bounds(scene)
        whole("max_attempts", max_attempts, 1)
        require_hooks(on_step, confirm)
        way = None if direction is None else finite("direction", direction)
        if way is not None and (way.ndim or abs(way) > ANGLE):
            raise BadValue("direction", direction, "must be one angle, in radians")
        self._scene, self._robot, self._part = scene, robot, scene.object(name)
        self._face = None if face is None else face_normal(face)
        self._most, self._confirm = max_attempts, confirm
        allows, wanted = getattr(robot, "can_execute", None), {self._part.name: SHARPNESS}
        self._session = Session(scene, wanted, on_step, allows, confirm, clock_of(robot))
        only = None if way is None else float(way)
        self._chooser = Chooser(scene, self._part, self._face, only, self._session.can_execute)
        self._attempts: list[Option] = []

    def run(self) -> Dialogue[Outcome]:
        session = self._session
        yield from session.open(0.0)
        if hidden := session.sensor.hidden:
            raise Declined(f"{min(hidden)!r} is hidden, so the fall could hit it")
        try:
            for _ in range(_LOOKS):
                option = self._chooser.assured(session.poses())[0]
                if (yield from session.go_ahead(option.stroke)):
                    return (yield from self._persist(option))
            raise Ended("something moves between one look and the next")
        except Ended as end:
            if not session.history:
                raise Declined(str(end)) from None
            return self._outcome(False, str(end))

    def _persist(self, option: Option) -> Dialogue[Outcome]:
        session, name = self._session, self._part.name
        before, fell = session.poses(), None
        while True:
            self._attempts.append(option)
            seen = yield from Attempt(session, option, self._confirm).run()
            if isinstance(seen, Landed):
                return self._landed(seen, before)
            pose = session.sensor.looks[name].pose
            verdict = judge(self._scene, option, pose, seen, fell)
            why = "" if verdict == "fell" else cause(self._scene, option, pose, verdict)
            session.record(why)
            if verdict == "fell":
                return self._outcome(True, _INFERRED.format(name=name))
            following = next_option(self._chooser, self._attempts, verdict, session.poses())
            confirming = verdict == "may have fallen" and fell is None
            if following is None or len(self._attempts) >= self._most + confirming:
                standing = session.poses() if verdict in ("slid", "stayed") else None
                return self._outcome(False, f"{name!r} was not toppled: {why}", standing)
            if not (yield from session.go_ahead(following.stroke)):
                raise Ended("something moved between one look and the next")
            option, fell = following, pose if verdict == "may have fallen" else None

    def _landed(self, seen: Landed, before: Mapping[str, Array]) -> Outcome:
        name, lying, session = self._part.name, seen.lying, self._session
        session.history[-1] = replace(session.history[-1], after=seen.poses[name])
        reason, reached = f"{name!r} lies {Rest(lying.up, 1.0).name}", True
        if self._face is not None and not exposes(lying.up, self._face):
            reason, reached = f"{reason}, and not {face_name(self._face)}", False
        if seen.trouble:
            reason += f", but the scene was not seen at rest: {seen.trouble}"
        for other in seen.poses.keys() - {name}:
            tracker, look = session.sensor.trackers[other], session.sensor.looks.get(other)
            if look and not tracker.agree(look, look._replace(pose=seen.poses[other])):
                gone = float(separation(look.pose, seen.poses[other])[0])
                reason += f". {other!r} moved by {mm(gone)}"
        return self._outcome(reached, reason, {**before, **seen.poses}, lying)

    def _outcome(
        self,
        reached: bool,
        reason: str,
        poses: dict[str, Array] | None = None,
        lying: Lying | None = None,
    ) -> ToppleOutcome:
        """`poses` are given only if it is known on which face the part rests."""
        session, name, last = self._session, self._part.name, self._attempts[-1]
        session.report()
        scene = poses and with_part(self._scene, lying.object if lying else self._part, poses)
        robot = LyingRobot(self._robot, lying, self._scene) if lying else self._robot
        poses = poses or session.poses()
        distance, angle = separation(poses[name], last.pose)
        return ToppleOutcome(
            reached,
            reason,
            poses[name],
            (float(distance), float(angle)),
            session.robot_time,
            tuple(session.history),
            poses,
            attempts=tuple(self._attempts),
            lying=lying,
            scene=scene or None,
            robot=robot if scene else None,
        )
