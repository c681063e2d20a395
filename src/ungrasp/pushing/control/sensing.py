"""Looking at the whole scene."""

import math
from collections.abc import Mapping

import numpy as np

from ungrasp.pushing.control.dialogue import Dialogue, Frame
from ungrasp.pushing.control.readings import sight_tip
from ungrasp.pushing.control.tracking import Look, Tracker, Unseen
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene

_FEWEST_FRAMES = 3


class Sensor:
    """Reads every object's pose from the same frames.

    Args:
        tolerances: For the objects that must be placed. The others are read only to keep clear
            of them, and are passed over while hidden if they `may_be_hidden`.

    Attributes:
        looks: The latest of each object that has ever been seen.
        hidden: The objects that the last look did not show.
        looked_at: When that was, on the robot's clock.
    """

    def __init__(self, scene: Scene, tolerances: Mapping[str, tuple[float, float]]) -> None:
        self._scene, loose = scene, (math.inf, math.inf)
        self.trackers = {
            part.name: Tracker(scene, part, tolerances.get(part.name, loose))
            for part in scene.objects
        }
        self._optional = {each.name for each in scene.objects if each.may_be_hidden} - {*tolerances}
        self.looks: dict[str, Look] = {}
        self.hidden: set[str] = set()
        self.looked_at = -math.inf
        self._tips: list[Array | None] = []

    def mark(self, frame: Frame) -> None:
        """Note that things may have moved until this frame."""
        for tracker in self.trackers.values():
            tracker.mark(frame.now)

    def pause(self, seconds: float) -> Dialogue[None]:
        """Let time pass, and then use only what is captured later."""
        while True:
            frame = yield seconds
            if (seconds := seconds - frame.elapsed) <= 1e-9:
                return self.mark(frame)

    def look(self) -> Dialogue[None]:
        """Renew `looks`. Raises `Unseen` or `BadReading` if that cannot be done."""
        for tracker in self.trackers.values():
            tracker.begin()
        pause, absent, self._tips = 0.0, dict.fromkeys(self._optional, 0), []
        while pause < math.inf:
            frame = yield pause
            pause, self.looked_at = math.inf, frame.now
            if not self._scene.pusher.can_lift:
                self._tips.append(sight_tip(frame.answer, self._scene))
            for name, tracker in self.trackers.items():
                if absent.get(name, 0) < _FEWEST_FRAMES:
                    pause = min(pause, tracker.offer(frame))
                    if name in absent:
                        absent[name] = (absent[name] + 1) * tracker.missing
            waiting = (n for n, each in self.trackers.items() if not each.done)
            if all(absent.get(name, 0) >= _FEWEST_FRAMES for name in waiting):
                break
        self.hidden = {name for name, each in self.trackers.items() if not each.done}
        self.looks = {name: each.look for name, each in self.trackers.items() if each.look}

    def tip(self) -> Array:
        """Where a pusher that cannot lift was, in the last look."""
        tips = np.array([each for each in self._tips if each is not None]).reshape(-1, 2)
        if len(tips) < 2:
            raise Unseen(
                "pusher.can_lift is false, so observe() must also return where the tip's centre"
                " is, as {'pusher': (x, y, 0)}"
            )
        middle = np.median(tips[-9:], axis=0)
        near = np.hypot(*(tips[-9:] - middle).T) < 0.001 + 5 * self._scene.camera.noise[0]
        if near.mean() < 0.6:
            raise Unseen("the readings of 'pusher' disagree. Is it still moving?")
        return np.asarray(middle)
