"""The node in this process, with a camera, an arm and a clock that a test scripts."""

import itertools
import json
import time

import pytest
import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header, String

import ungrasp
from benchmarks.ros_client import Client
from ungrasp.robots.ros.node import TaskNode

BOX = {"name": "blue box", "box": (0.08, 0.05), "height": 0.03, "mass": 0.4, "goal": (0.2, 0.1, 0)}
TABLE = {"friction": (0.2, 0.4), "bounds": (-0.4, -0.4, 0.4, 0.4)}
NUMBERS = itertools.count()


def stamp(seconds):
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def pose(position, quaternion=(0, 0, 0, 1), frame="table", at=0.0):
    point = Point(**dict(zip("xyz", map(float, position), strict=True)))
    turn = Quaternion(**dict(zip("xyzw", map(float, quaternion), strict=True)))
    header = Header(stamp=stamp(at), frame_id=frame)
    return PoseStamped(header=header, pose=Pose(position=point, orientation=turn))


class Rig(Client):
    """Time runs about eight times as fast as the wall's. Nothing truly moves.

    Attributes:
        cameras: For each topic's token, the arguments of `pose`, and a `lag`.
        tip: The same, for the tip. None silences either.
        drift: The tip's speed along x.
    """

    pose, drift = staticmethod(pose), 0.0

    def __init__(
        self, parameters=None, qos=qos_profile_sensor_data, others=(), camera_change=(), **tables
    ):
        super().__init__(f"/rig_{next(NUMBERS)}")
        camera = {"delay": 0.1, "period": 0.04}
        scene = ungrasp.Scene(table=TABLE, camera=camera, objects=[BOX, *others], **tables)
        given = {"use_sim_time": True} | (parameters or {})
        overrides = [Parameter(key, value=value) for key, value in given.items()]
        self.own = rclpy.create_node(
            "ungrasp", namespace=self.namespace, parameter_overrides=overrides
        )
        try:
            self.task_node = TaskNode(self.own, scene)
        except ungrasp.Error:
            super().close()
            self.own.destroy_node()
            raise
        self.executor.add_node(self.own)
        usual = {"position": (0.01, 0.02, 0)}
        self.cameras = {"blue_box": None if camera_change is None else usual | dict(camera_change)}
        self.tip = {"position": (0, 0, 0.1), "quaternion": (1, 0, 0, 0)}
        self.now, self.paused, self._qos, self._ticked, self._publishers = (
            100.0,
            False,
            qos,
            0.0,
            {},
        )
        self.clock = self.node.create_publisher(Clock, "/clock", 1)
        self.strokes = self.listen_for_strokes()
        self.publisher(String, "reply"), self.publisher(PoseStamped, "goal")
        self.ready()

    def publisher(self, kind, topic):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(
                kind, f"ungrasp/{topic}", self._qos
            )
        return self._publishers[topic]

    def spin(self):
        if not self.paused and time.monotonic() > self._ticked + 0.005 and self._caught_up():
            self._ticked, self.now = time.monotonic(), self.now + 0.04
            if self.drift:
                self.tip["position"] = (self.drift * (self.now - 100), 0, 0.1)
            streams = {f"poses/{token}": each for token, each in self.cameras.items()}
            for topic, keys in (streams | {"tip": self.tip}).items():
                if keys:
                    keys = {"at": self.now - keys.get("lag", 0.04)} | keys
                    keys.pop("lag", None)
                    self.publisher(PoseStamped, topic).publish(pose(**keys))
        if self.clock and not self._caught_up():
            self.clock.publish(Clock(clock=stamp(self.now)))
        self.executor.spin_once(timeout_sec=0.002)

    def _caught_up(self):
        return abs(self.own.get_clock().now().nanoseconds / 1e9 - self.now) < 1e-6

    def pass_time(self, seconds):
        end = self.now + seconds
        self.until(lambda: self.now >= end)

    def start(self, task="push"):
        self.pass_time(0.3)
        assert self.call(task).success

    def stroke(self, number=1):
        """That stroke's trajectory and information, once they come."""
        both = self.heard["stroke"], self.heard["stroke_info"]
        self.until(lambda: min(map(len, both)) >= number)
        return [each[number - 1] for each in both]

    def arrive(self, trajectory):
        end = trajectory.points[-1].transforms[0].translation
        self.tip = self.tip | {"position": (end.x, end.y, end.z)}

    def reply(self, info, result="done", **more):
        fields = {"id": info["id"], "result": result, **more}
        self.publisher(String, "reply").publish(String(data=json.dumps(fields)))

    def ends(self, result, words, number=1):
        """The task ends so, and the robot is told to stop."""
        outcome = self.outcome(number)
        assert (outcome["result"], words in outcome["reason"]) == (result, True), outcome
        self.until(lambda: len(self.heard["stop"]) >= number)
        assert len(self.heard["stroke"]) <= outcome["strokes"] + number - 1
        return outcome

    def close(self):
        self.task_node.close()
        super().close()
        self.own.destroy_node()


@pytest.fixture
def rig():
    made = []
    yield lambda *given, **keys: made.append(Rig(*given, **keys)) or made[-1]
    for each in made:
        each.close()
