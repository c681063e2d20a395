"""The node: services that start and cancel tasks, and topics that tell of them."""

import threading
import traceback
from functools import partial
from typing import Any

import numpy as np
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from ungrasp.mechanics import advice
from ungrasp.mechanics.checking import check
from ungrasp.pregrasp.toppling import ToppleOutcome
from ungrasp.robots.ros import tasks
from ungrasp.robots.ros.clock import Halted, every
from ungrasp.robots.ros.goals import Goals
from ungrasp.robots.ros.markers import Markers
from ungrasp.robots.ros.messages import HISTORY, LATCHED, as_json
from ungrasp.robots.ros.postures import Postures
from ungrasp.robots.ros.robot import RosRobot
from ungrasp.world.errors import Error
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.scene import Scene
from ungrasp.world.trajectory import Trajectory

_REDRAW = 0.2
_LAST_WORDS = 3.0
"""Seconds for a task that is planning to notice a shutdown."""


class TaskNode:
    """Runs one task at a time, in a thread of its own, so that services answer meanwhile."""

    def __init__(self, node: Any, scene: Scene, seed: int = 0) -> None:
        self._scene, self._seed, self._log = scene, seed, node.get_logger()
        self._robot = RosRobot(node, scene, self._on_stroke)
        self._postures, self._markers = Postures(scene), Markers(scene)
        self._goals = Goals(node, scene, self._postures, self._on_goal)
        self._statuses = node.create_publisher(String, "ungrasp/status", HISTORY)
        self._outcomes = node.create_publisher(String, "ungrasp/outcome", LATCHED)
        self._pictures = node.create_publisher(MarkerArray, "ungrasp/markers", LATCHED)
        self._lock, self._cancelled = threading.RLock(), ""
        self._status: dict[str, Any] = {"task": None, "number": 0, "strokes": 0, "step": None}
        self._tell(state="starting")
        answers = {"check": self._check, "cancel": partial(self._cancel, "cancelled on request")}
        answers |= {name: partial(self._start, name) for name in tasks.NAMES}
        for name, answer in answers.items():
            node.create_service(Trigger, f"ungrasp/{name}", partial(_serve, answer))
        every(node, _REDRAW, self._refresh)
        self._work(self._get_ready)

    def close(self) -> None:
        if self._cancel("the node was shut down")[0]:
            self._worker.join(_LAST_WORDS)
            with self._lock:
                if self._is_busy():
                    self._end("cancelled", self._cancelled, None)
            self._robot.flush(self._outcomes)

    def _work(self, job: Any) -> None:
        self._worker = threading.Thread(target=job, daemon=True)
        self._worker.start()

    def _get_ready(self) -> None:
        tasks.load_everything(self._scene)
        for name, feed in self._robot.feeds.items():
            self._log.info(f"Listening for {name!r} on {feed.topic}")
        self._tell(state="idle")
        self._log.info("Ready")

    def _is_busy(self) -> bool:
        return self._status["state"] in ("looking", "moving")

    def _check(self) -> tuple[bool, str]:
        """Whether each object that has a goal can be pushed; if none has, each that may move."""
        scene, goals = self._postures.scene(), self._goals.poses()
        wanted = list(goals) or [part.name for part in scene.objects if not part.keep_still]
        checks = [check(scene, object=name) for name in wanted]
        words = (" ".join([advice.headline(each), *each.objections]) for each in checks)
        return all(each.pushable for each in checks), "\n".join(words)

    def _start(self, name: str) -> tuple[bool, str]:
        with self._lock:
            if self._status["state"] == "starting":
                return False, "not ready: the kernels are being compiled"
            if self._is_busy():
                return False, f"busy with task {self._status['number']}: cancel it first"
            if self._robot.heartbeat.has_rival():
                return (
                    False,
                    "another ungrasp node has the same topics. End one, or give it a namespace",
                )
            self._look()
            goal = self._goals.wanted() if name == "push" else None
            scene, robot = self._postures.scene(), self._postures.robot(self._robot)
            task = tasks.prepare(name, scene, robot, goal, self._seed, self._on_step)
            self._robot.resume()
            self._cancelled, self._markers.grasp, number = "", None, self._status["number"] + 1
            self._tell(state="looking", task=name, number=number, strokes=0, step=None)
            self._work(partial(self._run, task))
        return True, f"task {number} has started"

    def _cancel(self, reason: str) -> tuple[bool, str]:
        with self._lock:
            if not self._is_busy():
                return False, "no task is running"
            self._cancelled, number = self._cancelled or reason, self._status["number"]
        self._robot.halt(reason)
        return True, f"task {number} is ending"

    def _run(self, task: Any) -> None:
        outcome: Outcome | None = None
        try:
            outcome = task()
        except (Error, Halted) as error:
            reason = str(error)
        except Exception as error:  # the robot must be stopped, and the caller told, whatever it is
            self._log.error(traceback.format_exc())
            reason = f"an internal error: {error!r}"
        else:
            reason = outcome.reason
        reason = tasks.explain(reason, self._robot)
        if not outcome:
            self._robot.halt(reason)
        with self._lock:
            if outcome:
                self._end("reached", reason, outcome)
            elif self._cancelled:
                self._end("cancelled", self._cancelled, outcome)
            else:
                self._end("failed" if self._status["strokes"] else "declined", reason, outcome)

    def _end(self, result: str, reason: str, outcome: Outcome | None) -> None:
        if isinstance(outcome, ToppleOutcome) and outcome.lying:
            self._postures.toppled(outcome.lying)
        if outcome is not None and (grasp := outcome.grasp):
            self._markers.grasp = grasp, self._postures.scene().object(grasp.object).top
        report = {key: self._status[key] for key in ("task", "number", "strokes")}
        report |= {"result": result, "reason": reason}
        self._tell(state="idle")
        details = None if outcome is None else outcome.as_dict()
        self._outcomes.publish(as_json(report | {"details": details}))
        self._log.info(f"Task {report['number']}, {report['task']}: {result}: {reason}")

    def _tell(self, **changes: Any) -> None:
        with self._lock:
            self._status |= changes
            self._statuses.publish(
                as_json(
                    self._status
                    | {"goals": self._goals.poses(), "lying": list(self._postures.falls)}
                )
            )

    def _on_goal(self) -> None:
        if self._status["task"] == "push":
            self._cancel("the goal was changed")
        self._tell()

    def _on_stroke(self, timed: Trajectory | None) -> None:
        self._markers.path = None if timed is None else timed.positions
        if timed is None:
            self._tell(state="looking")
        else:
            self._tell(state="moving", strokes=self._status["strokes"] + 1)

    def _on_step(self, step: Step) -> None:
        told = step.as_dict()
        self._tell(step={key: told[key] for key in ("object", "predicted", "after", "note")})

    def _look(self) -> None:
        """Between tasks, see whether what was toppled stands again."""
        with self._lock:
            if (before := self._postures.falls) and not self._is_busy():
                self._postures.look(self._robot.seen())
                if len(self._postures.falls) < len(before):
                    self._tell()

    def _refresh(self) -> None:
        self._look()
        if self._pictures.get_subscription_count():
            seen = {name: np.asarray(each.pose) for name, each in self._robot.seen().items()}
            self._pictures.publish(self._markers.draw(seen, self._goals.matrices()))


def _serve(answer: Any, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
    try:
        response.success, response.message = answer()
    except Error as error:
        response.success, response.message = False, str(error)
    return response
