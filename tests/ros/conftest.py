import sys
from importlib.util import find_spec

from benchmarks.ros_isolation import is_isolated

# These start ROS, so test_isolated.py runs them, in a network namespace.
if not (sys.platform == "linux" and find_spec("rclpy") and is_isolated()):
    collect_ignore = ["live"]
