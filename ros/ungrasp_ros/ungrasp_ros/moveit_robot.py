"""An example: carries out ungrasp's strokes through MoveIt 2. It has not been run on an arm.

MoveIt's Cartesian planner would time the path afresh, and a push would lose its speed. So each of
the trajectory's poses goes through MoveIt's inverse kinematics, and keeps its own time.

    ros2 run ungrasp_ros moveit_robot --ros-args -p group:=ur_manipulator -p link:=tool0 \\
        -p joints:="[shoulder_pan_joint, ...]" -r wrench:=/force_torque_sensor_broadcaster/wrench

`link` is the flange, so the node needs `flange:=true`. If it is the tip's centre, say
`link_is:=tip`, and publish the table's frame on tf. `base` is the scene's frames.base. The parts to
be pushed must not be in MoveIt's planning scene.
"""

import sys
import time

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, WrenchStamped
from moveit_msgs.action import ExecuteTrajectory
from moveit_msgs.msg import MoveItErrorCodes
from moveit_msgs.srv import GetPositionIK
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from std_msgs.msg import String
from tf2_ros import Buffer, TransformListener
from trajectory_msgs.msg import JointTrajectoryPoint

from ungrasp.robots.ros.driver import Driver
from ungrasp.robots.ros.running import run

FASTEST_JOINT = 1.5
"""Radians a second. More is a jump to another solution, or a singularity."""
OLDEST_FORCE = 0.2


class MoveItRobot:
    def __init__(self, node):
        self.node, self.driver = node, Driver(node, self.start, self.stop)
        usual = {"group": "manipulator", "link": "tool0", "base": "base_link", "joints": [""]}
        self.group, self.link, self.base, self.joints = (
            node.declare_parameter(*each).value for each in usual.items()
        )
        self.link_is = node.declare_parameter("link_is", "flange").value
        self.solver = node.create_client(GetPositionIK, "compute_ik")
        self.mover = ActionClient(node, ExecuteTrajectory, "execute_trajectory")
        self.events = node.create_publisher(String, "trajectory_execution_event", 10)
        self.frames = Buffer()
        self.listener = TransformListener(self.frames, node)
        self.force, self.felt = np.zeros(3), -np.inf
        self.stroke = self.bias = self.ending = None
        self.loaded = False  # after a stroke that was cut short, the sensor must keep its zero
        node.create_subscription(WrenchStamped, "wrench", self.feel, qos_profile_sensor_data)
        node.create_timer(0.02, self.watch)

    def start(self, stroke, timed):
        if not self.loaded:
            self.bias = self.force
        self.stroke, self.ending = stroke, None
        self.node.executor.create_task(self.carry_out, timed)

    def stop(self, reason, result="failed"):
        self.ending = self.ending or (result, reason)
        self.events.publish(String(data="stop"))

    def close(self):
        if self.stroke:
            self.stop("the driver was shut down")
            self.driver.finish(*self.ending)
            self.events.wait_for_all_acked(Duration(seconds=1))

    def feel(self, message):
        force = message.wrench.force
        if not np.isfinite(force := np.array([force.x, force.y, force.z])).all():
            return
        self.force, self.felt = force, time.monotonic()
        if self.stroke and np.linalg.norm(self.force - self.bias) > self.stroke.max_force:
            self.stop(f"the force passed {self.stroke.max_force:g} N", "force")

    def watch(self):
        if self.stroke and (self.ending or time.monotonic() > self.felt + OLDEST_FORCE):
            self.stop("no force is being measured")  # and again, lest a stop overtake its goal
        if self.frames.can_transform(self.base, self.link, Time()):
            found = self.frames.lookup_transform(self.base, self.link, Time())
            at, turn = found.transform.translation, found.transform.rotation
            pose = Pose(position=Point(x=at.x, y=at.y, z=at.z), orientation=turn)
            self.driver.tip.publish(PoseStamped(header=found.header, pose=pose))

    async def carry_out(self, timed):
        try:
            if timed.point != self.link_is:  # the tool's length would go into the table
                raise ValueError(
                    f"the stroke is for the {timed.point}, and {self.link} is the {self.link_is}"
                )
            if self.stroke.press or self.stroke.suction:
                raise ValueError("this example cannot press, or hold by suction")
            if not (self.solver.service_is_ready() and self.mover.server_is_ready()):
                raise ValueError("move_group is not running")
            goal = await self.solve(timed)
            if not self.ending and time.monotonic() < self.felt + OLDEST_FORCE:
                self.loaded = True
                handle = await self.mover.send_goal_async(goal)
                if not handle.accepted:
                    raise ValueError("MoveIt rejected the trajectory")
                code = (await handle.get_result_async()).result.error_code.val
                if code != MoveItErrorCodes.SUCCESS:
                    raise ValueError(f"MoveIt's execution ended with the code {code}")
                self.loaded, self.ending = bool(self.ending), self.ending or ("done", "")
        except ValueError as error:
            self.ending = self.ending or ("failed", str(error))
        self.stroke = None
        self.driver.finish(*self.ending or ("failed", "no force is being measured"))

    async def solve(self, timed):
        request, rows = GetPositionIK.Request(), []
        ask = request.ik_request
        ask.group_name, ask.ik_link_name, ask.avoid_collisions = self.group, self.link, True
        ask.pose_stamped.header.frame_id = timed.frame
        ask.robot_state.is_diff = True  # from where the arm is, and with its tool still attached
        for at, turn in zip(timed.positions.tolist(), timed.quaternions_xyzw.tolist(), strict=True):
            ask.pose_stamped.pose = Pose(
                position=Point(**dict(zip("xyz", at, strict=True))),
                orientation=Quaternion(**dict(zip("xyzw", turn, strict=True))),
            )
            answer = await self.solver.call_async(request)
            if self.ending:
                raise ValueError("it was stopped")
            if answer.error_code.val != MoveItErrorCodes.SUCCESS:
                raise ValueError(f"no joint angles for {np.round(at, 3)}: {answer.error_code.val}")
            state = ask.robot_state.joint_state = answer.solution.joint_state  # the next seed
            rows.append([state.position[state.name.index(name)] for name in self.joints])
        if (np.abs(np.diff(rows, axis=0)).max(axis=1) > FASTEST_JOINT * np.diff(timed.times)).any():
            raise ValueError(f"a joint would turn at over {FASTEST_JOINT} rad/s")
        rates = np.gradient(rows, timed.times, axis=0)
        rates[[0, -1]] = 0.0
        goal = ExecuteTrajectory.Goal()
        goal.trajectory.joint_trajectory.joint_names = self.joints
        goal.trajectory.joint_trajectory.points = [
            JointTrajectoryPoint(
                positions=row, velocities=rate, time_from_start=Duration(seconds=moment).to_msg()
            )
            for row, rate, moment in zip(rows, rates.tolist(), timed.times.tolist(), strict=True)
        ]
        return goal


def main():
    run("ungrasp_moveit", MoveItRobot, sys.argv[1:])
