"""ROS 2, with standard messages only. It needs the user's own rclpy.

`node.TaskNode` is `ungrasp ros`. Under it, `robot.RosRobot` is an `ungrasp.Robot` whose camera and
arm are topics. `driver.Driver` is the arm's end of those topics, and `cell.SimulatedCell` is a
MuJoCo robot built on it.
"""
