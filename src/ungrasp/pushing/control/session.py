"""What every closed-loop task does alike: looking, pushing, and keeping the record."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ungrasp.mechanics.rays import hull_edges
from ungrasp.pushing.control.diagnosis import why_it_fell
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.readings import BadReading
from ungrasp.pushing.control.sensing import Sensor
from ungrasp.pushing.control.tracking import Fallen, Unseen
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.outcome import Step
from ungrasp.world.robot import Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_SETTLING = 0.5
"""Seconds between looks at a part that is not where any model has it."""
_SLENDER = 2.5
"""A part may rock if its centre of mass is this many times as high as it is from an edge."""
_STALE = 2.0
"""Seconds after which a look is checked again before a stroke."""


class Ended(Exception):
    """The task cannot go on, for the reason given."""


class NoWay(Ended):
    """No stroke was found that brings the object nearer to its goal."""


class Session:
    """One task's camera, tip and history.

    Attributes:
        tip: (x, y, height) of its centre; None until it has been lowered.
    """

    def __init__(
        self,
        scene: Scene,
        tolerances: Mapping[str, tuple[float, float]],
        on_step: Callable[[Step], None] | None,
        can_execute: Callable[[Stroke], bool] | None,
        confirm: Callable[[Stroke], bool] | None,
        clock: Callable[[], float],
    ) -> None:
        self.scene, self.sensor = scene, Sensor(scene, tolerances)
        self.can_execute, self._on_step = can_execute or (lambda _: True), on_step
        self.history: list[Step] = []
        self.tip: Array | None = None
        self._confirm, self._clock, self._reported = confirm, clock, 0

    @property
    def robot_time(self) -> float:
        times = self.scene.pusher.lift_time, self.scene.pusher.stop_time
        return sum(step.stroke.duration(*times) for step in self.history)

    def open(self, height: float) -> Dialogue[None]:
        """The first look, whose faults are errors. A tip that cannot lift is at `height`."""
        yield from self.sensor.pause(0.0)
        yield from self.sensor.look()
        if not self.scene.pusher.can_lift:
            self.tip = np.append(self.sensor.tip(), height)

    def look(self) -> Dialogue[None]:
        try:
            yield from self.sensor.look()
        except Fallen as error:
            cause = why_it_fell(self.scene, error.args[1], self.history)
            raise Ended(f"{error}. {cause}" if cause else str(error)) from None
        except (Unseen, BadReading) as error:
            raise Ended(str(error)) from None

    def settle(self, name: str) -> Dialogue[None]:
        """Look until a part is seen in one place twice: a tracker can be wrong for a while."""
        for _ in range(6):
            earlier = self.sensor.looks[name]
            yield from self.sensor.pause(_SETTLING)
            yield from self.look()
            if self.sensor.trackers[name].agree(earlier, self.sensor.looks[name]):
                return
        raise Ended(f"{name!r} is seen in a different place at every look")

    def go_ahead(self, stroke: Stroke) -> Dialogue[bool]:
        """Ask for confirmation. False if that or planning was slow, and something has moved."""
        if self._confirm and not self._confirm(stroke):
            raise Ended("a stroke was not confirmed")
        if self._clock() - self.sensor.looked_at < _STALE:
            return True
        earlier = self.sensor.looks
        yield from self.sensor.pause(0.0)
        yield from self.look()
        pairs = ((name, earlier.get(name), look) for name, look in self.sensor.looks.items())
        return all(old and self.sensor.trackers[name].agree(old, new) for name, old, new in pairs)

    def carry_out(self, name: str, stroke: Stroke, predicted: Array) -> Dialogue[Stopped | None]:
        """Give the robot a stroke, and return its answer. The step stays open until `report`."""
        self.report()
        self.history.append(Step(stroke, self.sensor.looks[name].pose, predicted, None, name))
        frame = yield stroke
        self.sensor.mark(frame)
        return frame.answer if isinstance(frame.answer, Stopped) else None

    def push(self, name: str, stroke: Stroke, predicted: Array) -> Dialogue[None]:
        """`carry_out` a stroke that must not be stopped, and look."""
        if stopped := (yield from self.carry_out(name, stroke, predicted)):
            raise Ended(str(stopped.reason))
        self.tip = np.append(stroke.path[-1], stroke.height)
        part = self.scene.object(name)
        if part.centre_of_mass[2] > _SLENDER * hull_edges(part)[1].min():
            yield from self.sensor.pause(_SETTLING)  # or touches could add up, and rock it over
        yield from self.look()

    def record(self, note: str = "") -> None:
        """Close the open step with the latest look."""
        step = self.history[-1]
        self.history[-1] = replace(step, after=self.sensor.looks[step.object].pose, note=note)
        self.report()

    def report(self) -> None:
        """Tell the caller of the last step, if it has not been told."""
        if self._reported < len(self.history):
            self._reported = len(self.history)
            if self._on_step:
                self._on_step(self.history[-1])

    def poses(self) -> dict[str, Array]:
        """Where every object is. One that is hidden is taken to be where it last was."""
        poses = {}
        for part in self.scene.objects:
            if look := self.sensor.looks.get(part.name):
                poses[part.name] = look.pose
            elif part.pose:
                poses[part.name] = np.array(part.pose)
            else:
                raise Declined(f"{part.name!r} is hidden and has no `pose`, so it could be hit")
        return poses
