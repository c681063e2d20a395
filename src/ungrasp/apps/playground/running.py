"""A task on the simulated robot, let forward one stroke at a time."""

import queue
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import ungrasp
from ungrasp.robots.simulated import SimulatedRobot
from ungrasp.views.sketches.plain import Sketch
from ungrasp.views.sketches.table import sketch_grasp, sketch_stroke
from ungrasp.world.errors import InvalidInput
from ungrasp.world.robot import Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_SOON = 1
"""Strokes. A task that ends within this many of a nudge has ended because of it."""


class _Abandoned(Exception):
    """Unwinds the task's thread."""


class LiveRun(SimulatedRobot):
    """The task owns its loop, so it runs in a thread, and waits in `push` to be let go on."""

    def __init__(self, scene: Scene, task: str, seed: int, closed: threading.Event) -> None:
        super().__init__(scene, seed=seed)
        self._scene, self._closed, self._over = scene, closed, False
        self._since_nudge = _SOON + 1
        self._go, self._events = threading.Semaphore(0), queue.SimpleQueue[Sketch | Exception]()
        threading.Thread(target=self._work, args=(task, seed), daemon=True).start()

    def advance(self, nudged: Mapping[int, Any]) -> Sketch:
        """Move those objects, and then give the next stroke's frames, or the outcome."""
        if self._over:
            raise InvalidInput("no run is under way")
        if nudged and (refusal := self._nudge(nudged)):
            return {"refused": refusal}
        self._go.release()
        if isinstance(event := self._events.get(), Exception):
            raise event
        return event

    def abandon(self) -> None:
        self._over = True

    def push(self, stroke: Stroke) -> Stopped | None:
        before = self.poses.copy()
        self._since_nudge += 1
        stopped = super().push(stroke)
        frames = sketch_stroke(self.truth, before, stroke, dict(enumerate(self.poses)))
        self._events.put({"start": before, "stroke": frames})
        self._pause()
        return stopped

    def _nudge(self, nudged: Mapping[int, Any]) -> str | None:
        """Or say why an object cannot be put there."""
        poses = self.poses.copy()
        for index, pose in nudged.items():
            if not 0 <= index < len(poses):
                raise InvalidInput("a nudge must name one of the objects, by its number")
            poses[index] = pose
        try:
            for index in nudged:
                moved = self._scene.objects[index].replace(pose=poses[index], goal=None)
                self._scene.replace(objects=[moved], task={})
                shape = moved.footprint.placed(poses[index])
                for other, part in enumerate(self._scene.objects):
                    if other != index and shape.intersects(part.footprint.placed(poses[other])):
                        return f"It would overlap {part.name!r}."
        except InvalidInput:
            return "It would be off the table, or on an obstacle."
        self.place(poses)
        self._since_nudge = 0
        return None

    def _pause(self) -> None:
        while not self._go.acquire(timeout=0.5):
            if self._over or self._closed.is_set():
                raise _Abandoned

    def _work(self, task: str, seed: int) -> None:
        with suppress(_Abandoned):
            self._pause()
            try:
                event: Sketch | Exception = {"outcome": self._carry_out(task, seed)}
            except Exception as error:  # `advance` raises it, in the thread that asked
                event = error
            self._over = True
            self._events.put(event)

    def _carry_out(self, task: str, seed: int) -> Sketch:
        """A controller takes a big jump in its first stroke for a fault of the camera, and stops.

        Here the jump is known to be a nudge, so the task is started again.
        """
        act, took = ungrasp.make_graspable if task == "free" else ungrasp.push_to_pose, 0.0
        while True:
            self._since_nudge = _SOON + 1
            outcome = act(self._scene, self, seed=seed)
            took += outcome.robot_time
            if outcome or self._since_nudge > _SOON:
                break
        told = {"reached": outcome.reached, "reason": outcome.reason, "error": outcome.error}
        return told | {"robot_time": took, "grasp": sketch_grasp(self._scene, outcome.grasp)}
