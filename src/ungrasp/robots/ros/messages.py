"""Between ROS's messages and arrays."""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header, String

from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput, keyed
from ungrasp.world.scene import Scene

LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For a stream. It matches publishers of either reliability."""
LOOSE = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
"""For commands. They are volatile, so that a robot that starts late is given no old stroke."""
HISTORY = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class NotFinite(InvalidInput):
    """A pose holds NaN or infinity, which is how some trackers say that they see nothing."""


def subscribe_twice(node: Any, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
    """Hear any publisher, and lose nothing from a reliable one, whose messages then come twice."""
    quiet = SubscriptionEventCallbacks(incompatible_qos=lambda _: None)
    node.create_subscription(kind, topic, callback, RELIABLE, event_callbacks=quiet)
    node.create_subscription(kind, topic, callback, LOOSE)


def seconds(stamp: Time | Duration) -> float:
    return float(stamp.sec + 1e-9 * stamp.nanosec)


def header(nanoseconds: int, frame: str) -> Header:
    sec, nanosec = divmod(nanoseconds, 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame)


def stroke_id(stamp: Time) -> str:
    """A stroke is known by its stamp: as text, since JSON's numbers cannot hold nanoseconds."""
    return f"{stamp.sec}.{stamp.nanosec:09}"


def as_json(fields: dict[str, Any]) -> String:
    return String(data=json.dumps(fields))


def from_json(message: String) -> dict[str, Any]:
    """The message's JSON object; an empty one if it holds anything else."""
    try:
        fields = json.loads(message.data)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def pose_message(matrix: Array) -> Pose:
    (x, y, z), turn = matrix[:3, 3].tolist(), Rotation.from_matrix(matrix[:3, :3])
    quaternion = Quaternion(**dict(zip("xyzw", turn.as_quat().tolist(), strict=True)))
    return Pose(position=Point(x=x, y=y, z=z), orientation=quaternion)


def table_matrix(scene: Scene, message: PoseStamped) -> Array:
    """(4, 4) A pose in the table's frame, from any frame that the scene knows."""
    with keyed("frame_id", message.header.frame_id):
        transform = scene.transform(message.header.frame_id)
    at, turn = message.pose.position, message.pose.orientation
    position, quaternion = (at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w)
    if not all(map(math.isfinite, position + quaternion)):
        raise NotFinite("it is not finite")
    if abs((length := math.hypot(*quaternion)) - 1) > 0.01:
        raise InvalidInput(f"its quaternion has a length of {length:.4g}, and not 1")
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), position
    if transform and np.array_equal(matrix, np.eye(4)):
        raise InvalidInput(f"it is exactly at the origin of {transform.name!r}, as if left empty")
    return transform.matrix @ matrix if transform else matrix
