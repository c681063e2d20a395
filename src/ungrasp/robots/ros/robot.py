"""An `ungrasp.Robot` whose camera and arm are topics."""

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory

from ungrasp.robots.ros import names
from ungrasp.robots.ros.clock import Clock, Halted
from ungrasp.robots.ros.feed import Feed
from ungrasp.robots.ros.heartbeat import Heartbeat
from ungrasp.robots.ros.messages import (
    RELIABLE,
    NotFinite,
    as_json,
    from_json,
    header,
    stroke_id,
    subscribe_twice,
)
from ungrasp.robots.ros.settings import Settings
from ungrasp.robots.ros.strokes import info_message, trajectory_message
from ungrasp.robots.ros.tip import Tip
from ungrasp.robots.timing import time_stroke
from ungrasp.world.robot import Pose, Reading, Stopped
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke
from ungrasp.world.trajectory import Trajectory

_BRAKING = 0.1
"""Seconds after a stop at the force limit, from which the tip's pose is that of its rest."""


class RosRobot:
    """Use it in one thread while another spins the node. A failure of ROS's side raises `Halted`.

    Args:
        on_stroke: Told of each stroke's trajectory as it is sent, and given None once it has ended.
    """

    def __init__(
        self,
        node: Any,
        scene: Scene,
        on_stroke: Callable[[Trajectory | None], None] = lambda _: None,
    ) -> None:
        self._node, self._scene, self._on_stroke = node, scene, on_stroke
        self._settings = settings = Settings.declare(node, scene)
        self._clock = Clock(node, self._jumped)
        self.feeds = {
            name: Feed(node, scene, f"ungrasp/poses/{token}", self.now, settings.max_pose_age)
            for name, token in names.tokens(scene).items()
        }
        self._tip = Tip(node, scene, self._clock, settings)
        self.heartbeat = Heartbeat(node)
        self._strokes = node.create_publisher(MultiDOFJointTrajectory, names.STROKE, RELIABLE)
        self._infos = node.create_publisher(String, names.STROKE_INFO, RELIABLE)
        self._stops = node.create_publisher(String, names.STOP, RELIABLE)
        subscribe_twice(node, String, names.REPLY, self._take_reply)
        self._stamps: set[int] = set()
        self._id: str | None = None
        self._reply: dict[str, Any] = {}
        self._newest = 0.0

    def now(self) -> float:
        return self._clock.now()

    def wait(self, seconds: float) -> None:
        self._clock.wait(seconds)

    def halt(self, reason: str) -> None:
        """From any thread: tell the arm to stop, and send no stroke until `resume`."""
        with self._clock.lock:
            if not self._clock.halted:
                self._clock.halted = reason
                self._stops.publish(as_json({"id": self._id, "reason": reason}))
                self._clock.lock.notify_all()

    def resume(self) -> None:
        self.now()  # a jump that came before is no reason to halt
        self._clock.halted = ""

    def flush(self, *others: Any) -> None:
        """Give a stop, and what those publishers have sent, up to a second each to arrive."""
        for publisher in (self._stops, *others):
            publisher.wait_for_all_acked(Duration(seconds=1))

    def seen(self) -> dict[str, Reading]:
        """The poses that are fresh."""
        oldest = self.now() - self._settings.max_pose_age - self._scene.camera.period
        return {name: seen for name, feed in self.feeds.items() if (seen := feed.since(oldest))}

    def observe(self) -> dict[str, Pose]:
        self._clock.wait(0.0)
        fresh = self.seen()
        self._newest = max((each.time or 0.0 for each in fresh.values()), default=self._newest)
        seen: dict[str, Pose] = dict(fresh)
        for part in self._scene.objects:  # a pose that was refused must not pass for a hidden one
            feed = self.feeds[part.name]
            refused = feed.refusal and not isinstance(feed.refusal, NotFinite)
            if part.may_be_hidden and part.name not in seen and refused:
                raise Halted(f"it is not known where {part.name!r} is. {feed.trouble()}")
        if not self._scene.pusher.can_lift:
            seen["pusher"] = self._tip.find()[:2]
        return seen

    def push(self, stroke: Stroke) -> Stopped | None:
        try:
            timed = self._send(stroke)
            return self._conclude(timed)
        except BaseException as error:
            self.halt(str(error) or type(error).__name__)
            raise
        finally:
            self.heartbeat.stroke = None
            self._on_stroke(None)

    def _send(self, stroke: Stroke) -> Trajectory:
        scene, settings = self._scene, self._settings
        for needed in (self._strokes, self._stops):  # an arm that cannot be stopped is not started
            if not self._clock.wait(settings.robot_timeout, needed.get_subscription_count):
                raise Halted(f"no robot subscribes to {needed.topic_name}")
        start, limits = self._tip.at_rest(), settings.limits
        timed = time_stroke(scene, stroke, start=start, limits=limits, period=settings.period)
        message = trajectory_message(timed.in_base(scene) if settings.flange else timed)
        stamp = self._node.get_clock().now().nanoseconds
        while stamp in self._stamps:  # a simulated clock may stand still, or come round again
            stamp += 1
        message.header = header(stamp, message.header.frame_id)
        with self._clock.lock:
            self._clock.check()
            self._stamps.add(stamp)
            self._id, self._reply = stroke_id(message.header.stamp), {}
            self.heartbeat.stroke = self._id
            self._infos.publish(info_message(self._id, stroke, timed, stamp / 1e9 - self._newest))
            self._strokes.publish(message)
        self._tip.angle = timed.end[3]
        self._on_stroke(timed)
        return timed

    def _conclude(self, timed: Trajectory) -> Stopped | None:
        """Wait for the reply, and see that the tip bears it out."""
        settings, allowed = self._settings, timed.duration + self._settings.stroke_timeout
        if not self._clock.wait(allowed, lambda: self._reply or self._lost()):
            raise Halted(f"the robot gave no reply to stroke {self._id} in {allowed:.1f} s")
        if not self._reply:
            raise Halted(f"the robot was lost in mid-stroke. {self._tip.trouble()}")
        result, reason = self._reply.get("result"), self._reply.get("reason") or "no reason given"
        if result == "force":
            self._clock.wait(_BRAKING)
            at = self._tip.find(since=self.now())[:2]
            return Stopped(at, f"the robot stopped at the force limit: {reason}")
        if result == "failed":
            raise Halted(f"the robot failed: {reason}")
        if result != "done":
            raise Halted(f'the robot\'s result, {result!r}, must be "done", "force" or "failed"')

        def away() -> float:
            return math.dist(self._tip.find()[:3], timed.positions[-1])

        if not self._clock.wait(settings.robot_timeout, lambda: away() <= settings.tip_tolerance):
            raise Halted(f"the robot said done, with its tip {away() * 1000:.1f} mm from the end")
        return None

    def _lost(self) -> bool:
        """Silence counts on both clocks, so that neither a pause nor a fast simulator is one."""
        limit, tip = self._settings.robot_timeout, self._tip
        silent = not tip.since(self.now() - limit) and time.monotonic() > tip.heard + limit
        return silent or not self._strokes.get_subscription_count()

    def _take_reply(self, message: String) -> None:
        reply = from_json(message)
        if not isinstance(reply.get("id"), str):
            words = f"A reply must be JSON with the stroke's id as text: {message.data[:80]!r}"
            self._node.get_logger().warning(words, throttle_duration_sec=1.0)
            return
        with self._clock.lock:
            if reply["id"] == self._id and not self._reply:
                self._reply = reply
                self._clock.lock.notify_all()

    def _jumped(self) -> None:
        for feed in (*self.feeds.values(), self._tip):
            feed.reading = None
        self.halt("the clock jumped back")
