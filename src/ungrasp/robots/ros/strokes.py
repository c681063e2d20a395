"""A stroke on the wire: a trajectory, and what that message has no room for, under one stamp."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Transform, Twist
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from ungrasp.robots.ros.messages import as_json, header, seconds
from ungrasp.world.stroke import Stroke
from ungrasp.world.trajectory import Trajectory


def trajectory_message(timed: Trajectory) -> MultiDOFJointTrajectory:
    """It has no stamp yet."""
    vectors = (
        timed.positions,
        timed.velocities,
        timed.angular_velocities,
        timed.accelerations,
        timed.angular_accelerations,
    )
    rows = zip(
        np.rint(timed.times * 1e9).astype(np.int64).tolist(),
        timed.quaternions_xyzw.tolist(),
        np.stack(vectors, axis=1).tolist(),
        strict=True,
    )
    return MultiDOFJointTrajectory(
        header=header(0, timed.frame),
        joint_names=[timed.point],
        points=[_point(*row) for row in rows],
    )


def info_message(name: str, stroke: Stroke, timed: Trajectory, pose_age: float) -> String:
    """`pose_age` is the seconds since the newest pose that the task has read was captured."""
    phases = [
        {"name": phase, "first_point": span.start, "start": float(timed.times[span.start])}
        for phase, span in timed.spans
    ]
    info = {"id": name, "duration": timed.duration, "pose_age": pose_age, "phases": phases}
    return as_json(info | stroke.as_dict())


def unpack(message: MultiDOFJointTrajectory, info: dict[str, Any]) -> tuple[Stroke, Trajectory]:
    """The two messages' content. Raises `LookupError`, `TypeError` or `ValueError` if malformed."""
    points = message.points
    firsts = [phase["first_point"] for phase in info["phases"]]
    names = [phase["name"] for phase in info["phases"]]

    def column(field: str, part: str, axes: str = "xyz") -> Any:
        vectors = (getattr(getattr(point, field)[0], part) for point in points)
        return [[getattr(vector, axis) for axis in axes] for vector in vectors]

    timed = Trajectory(
        times=np.array([seconds(point.time_from_start) for point in points]),
        positions=column("transforms", "translation"),
        quaternions_xyzw=column("transforms", "rotation", "xyzw"),
        velocities=column("velocities", "linear"),
        angular_velocities=column("velocities", "angular"),
        accelerations=column("accelerations", "linear"),
        angular_accelerations=column("accelerations", "angular"),
        phases=np.repeat(names, np.diff([*firsts, len(points)])),
        frame=message.header.frame_id,
        point=message.joint_names[0],
    )
    return Stroke(**{key: info[key] for key in Stroke.__dataclass_fields__}), timed


def _point(
    nanoseconds: int, turn: list[float], vectors: list[list[float]]
) -> MultiDOFJointTrajectoryPoint:
    """Filled in place: a message makes its parts even if it is given them, which is slow."""
    pose, speed, push = Transform(), Twist(), Twist()
    parts = pose.translation, speed.linear, speed.angular, push.linear, push.angular
    for part, vector in zip(parts, vectors, strict=True):
        part.x, part.y, part.z = vector
    pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w = turn
    point = MultiDOFJointTrajectoryPoint()
    point.transforms, point.velocities, point.accelerations = [pose], [speed], [push]
    point.time_from_start.sec, point.time_from_start.nanosec = divmod(nanoseconds, 10**9)
    return point
