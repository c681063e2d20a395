"""A user of the node, for the benchmark and the tests. It knows only the topics."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import MultiDOFJointTrajectory

from benchmarks.ros_isolation import is_isolated

if not is_isolated():
    raise RuntimeError("ROS must not be started here: use benchmarks.ros_isolation.run_isolated")
rclpy.init()

_PATIENCE = 720
"""Seconds, with room for a first compile."""
_KEPT = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Client:
    """`heard` has every message by topic, with JSON decoded, and `times` when each came."""

    def __init__(self, namespace):
        self.namespace, self.node = namespace, rclpy.create_node("client", namespace=namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.heard, self.times, self._services = defaultdict(list), defaultdict(list), {}
        for topic, qos in {"status": _KEPT, "outcome": _KEPT, "stop": 10, "reply": 10}.items():
            self.listen(String, topic, qos)
        self.listen(String, "stroke_info", 10)

    def listen(self, kind, topic, qos=qos_profile_sensor_data):
        def take(message):
            self.times[topic].append(time.monotonic())
            self.heard[topic].append(json.loads(message.data) if kind is String else message)

        return self.node.create_subscription(kind, f"ungrasp/{topic}", take, qos)

    def listen_for_strokes(self):
        return self.listen(MultiDOFJointTrajectory, "stroke", 10)

    def spin(self):
        self.executor.spin_once(timeout_sec=0.02)

    def until(self, condition, patience=60):
        end = time.monotonic() + patience
        while not (found := condition()):
            assert time.monotonic() < end, f"it did not happen. The status: {self.status}"
            self.spin()
        return found

    @property
    def status(self):
        return self.heard["status"][-1] if self.heard["status"] else {}

    def ready(self):
        self.until(lambda: self.status.get("state") == "idle", _PATIENCE)

    def call(self, name):
        if name not in self._services:
            self._services[name] = self.node.create_client(Trigger, f"ungrasp/{name}")
        self.until(self._services[name].service_is_ready)
        future = self._services[name].call_async(Trigger.Request())
        self.until(future.done)
        return future.result()

    def outcome(self, number=1, patience=120):
        def find():
            return next((each for each in self.heard["outcome"] if each["number"] == number), None)

        return self.until(find, patience)

    def truth(self, token):
        """MuJoCo's own pose of an object, now."""
        topic = f"truth/{token}"
        self.heard[topic].clear()
        subscription = self.listen(PoseStamped, topic)
        pose = self.until(lambda: self.heard[topic])[-1].pose
        self.node.destroy_subscription(subscription)
        return pose

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()


def planar(pose):
    at, turn = pose.position, pose.orientation
    return np.array([at.x, at.y, 2 * np.arctan2(turn.z, turn.w)])


@contextmanager
def started(path, namespace, *options, **parameters):
    """A process of `ungrasp ros`. Its `said()` gives all that it has printed."""
    settings = [word for pair in parameters.items() for word in ("-p", "{}:={}".format(*pair))]
    command = [sys.executable, "-X", "faulthandler", "-m", "ungrasp", "ros", path, *options]
    command += ["--", "--ros-args", "-r", f"__ns:={namespace}", *settings]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        process.said = Path(log.name).read_text
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(20)
            finally:
                process.send_signal(signal.SIGABRT)  # if it hangs, it says where
                process.wait()
                print(process.said(), file=sys.stderr)


@contextmanager
def two_processes(path, namespace, seed=0, speed=None, **parameters):
    """The node and the MuJoCo robot, and a client of theirs. A `speed` needs simulated time."""
    timing = {"use_sim_time": speed is not None}
    simulation = "--simulate", "--seed", str(seed)
    with (
        started(path, namespace, **timing, **parameters) as node,
        started(path, namespace, *simulation, **timing, speed=speed or 1, node_timeout=10) as robot,
    ):
        client = Client(namespace)
        try:
            client.until(lambda: client.status or node.poll() is not None, _PATIENCE)
            assert node.poll() is None
            client.ready()
            client.until(lambda: client.node.count_publishers("ungrasp/tip"))
            yield client, node, robot
        finally:
            client.close()
