"""A MuJoCo robot and camera on the other end of the topics: `ungrasp ros SCENE --simulate`."""

import time
from collections import deque
from collections.abc import Generator
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from rosgraph_msgs.msg import Clock as ClockMessage

from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.robots.ros.clock import every
from ungrasp.robots.ros.driver import Driver
from ungrasp.robots.ros.following import BEAT, Ending, Follower
from ungrasp.robots.ros.heartbeat import SILENCE
from ungrasp.robots.ros.messages import LATEST, LOOSE, header, pose_message, stroke_id
from ungrasp.robots.ros.names import TIP, tokens
from ungrasp.robots.ros.settings import parameter
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke
from ungrasp.world.trajectory import Trajectory

_DOWN = np.diag([1.0, -1.0, -1.0, 1.0])
_SPEED = "How many times as fast as the wall's clock a stroke runs, with use_sim_time"
_PATIENCE = "Seconds without the node's heartbeat, after which a stroke is stopped"
_MOST_BEATS, _LONGEST = 50, 0.1
"""Between one look at the topics and the next; and the seconds that those may take."""


class SimulatedCell:
    """The camera has the scene's noise, delay and period. With use_sim_time, it gives the clock.

    The objects' true poses are on `ungrasp/truth/NAME`.
    """

    def __init__(self, node: Any, scene: Scene, seed: int = 0) -> None:
        self._node, self._frame = node, scene.table.frame
        self._speed = parameter(node, "speed", 1.0, _SPEED)
        self._simulated = node.get_parameter("use_sim_time").value
        if self._speed != 1 and not self._simulated:
            raise BadValue("the parameter speed", self._speed, "needs use_sim_time:=true")
        self._robot = Follower(scene, seed=seed)
        self._motion: Generator[None, None, Ending] | None = None
        patience = parameter(node, "node_timeout", SILENCE, _PATIENCE)
        self._driver = Driver(node, self._start, self._stop, node_timeout=patience)
        self._said: deque[str] = deque(maxlen=1000)
        self._listener = None
        self._clock = node.create_publisher(ClockMessage, "/clock", 1) if self._simulated else None
        self._cameras, self._truths = (
            {
                name: node.create_publisher(PoseStamped, f"ungrasp/{kind}/{token}", LATEST)
                for name, token in tokens(scene).items()
            }
            for kind in ("poses", "truth")
        )
        # The first frame is from `camera.delay` before the start, and its stamp must be positive.
        self._epoch = 1.0 + scene.camera.delay + scene.camera.period
        self._epoch = self._epoch if self._simulated else time.time()
        self._then, self._owed, self._shown = time.monotonic(), 0.0, -np.inf
        every(node, BEAT, self._tick)
        node.get_logger().info("Ready. This robot is simulated")

    def close(self) -> None:
        self._end("failed", "the robot was shut down")

    def _start(self, stroke: Stroke, timed: Trajectory) -> None:
        self._motion = self._robot.follow(stroke, timed)

    def _stop(self, reason: str) -> None:
        self._end("failed", f"stopped: {reason}")

    def _hear(self, tip: PoseStamped) -> None:
        """This camera's poses must never steer another arm."""
        if stroke_id(tip.header.stamp) not in self._said:
            raise Declined(
                f"another robot publishes {self._driver.tip.topic_name}, and would be sent the"
                " strokes. Simulate in a namespace, or a ROS_DOMAIN_ID, of its own"
            )

    def _end(self, *ending: Any) -> None:
        self._motion = None
        self._driver.finish(*ending)

    def _tick(self) -> None:
        """Catch up with the wall's clock. Time is dropped, if the physics is too slow for that."""
        if not self._listener and self._node.count_publishers(TIP) > 1:  # it may be a dead one
            self._listener = self._node.create_subscription(PoseStamped, TIP, self._hear, LOOSE)
        robot, now = self._robot, time.monotonic()
        self._owed += (now - self._then) * (self._speed if self._motion else 1.0)
        self._then, ending = now, None
        self._owed = min(self._owed, _MOST_BEATS * BEAT)
        while self._owed >= BEAT and not ending and time.monotonic() < now + _LONGEST:
            began = robot.now()
            try:
                next(self._motion) if self._motion else robot.rest()
            except StopIteration as end:
                ending = end.value
            self._owed -= robot.now() - began
        if (ending and self._simulated) or self._owed > 2 * BEAT:
            self._owed = 0.0
        if not self._simulated:  # the wall's clock may be slewed
            self._epoch = time.time() - (time.monotonic() - now) - self._owed - robot.now()
        self._publish()
        if ending:
            self._end(*ending)

    def _publish(self) -> None:
        robot, now = self._robot, self._robot.now()
        x, y, z, angle = robot.tool
        tip = matrix_of((x, y, angle)) @ _DOWN
        tip[2, 3] = z
        message = self._stamped(tip, now)
        if self._clock:
            self._clock.publish(ClockMessage(clock=message.header.stamp))
        self._said.append(stroke_id(message.header.stamp))
        self._driver.tip.publish(message)
        seen = {name: each for name, each in robot.observe().items() if isinstance(each, Reading)}
        captured = next(iter(seen.values())).time or 0.0
        if captured > self._shown:
            self._shown = captured
            for (name, camera), truth in zip(self._cameras.items(), robot.matrices(), strict=True):
                pose = np.asarray(seen[name].pose)
                camera.publish(self._stamped(pose if pose.ndim == 2 else matrix_of(pose), captured))
                if self._truths[name].get_subscription_count():
                    self._truths[name].publish(self._stamped(truth, now))

    def _stamped(self, matrix: Array, moment: float) -> PoseStamped:
        stamp = header(round((self._epoch + moment) * 1e9), self._frame)
        return PoseStamped(header=stamp, pose=pose_message(matrix))
