"""ros2 launch ungrasp_ros ungrasp.launch.py scene:=box.toml simulate:=true rviz:=true"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

OPTIONS = {
    "simulate": ("false", "Start a MuJoCo robot and camera too"),
    "rviz": ("false", "Start RViz"),
    "frame": ("table", "The scene's table.frame, for RViz"),
    "namespace": ("", "Of every node and topic"),
    "use_sim_time": ("false", "Follow /clock"),
}


def generate_launch_description():
    scene = LaunchConfiguration("scene")
    share = FindPackageShare("ungrasp_ros")
    view = PathJoinSubstitution([share, "rviz", "ungrasp.rviz"])
    usual = PathJoinSubstitution([share, "config", "ungrasp.yaml"])
    timing = {"use_sim_time": LaunchConfiguration("use_sim_time")}

    def node(package, executable, arguments, only_if=None):
        return Node(
            package=package,
            executable=executable,
            arguments=arguments,
            namespace=LaunchConfiguration("namespace"),
            parameters=[LaunchConfiguration("params_file"), timing],
            condition=only_if and IfCondition(LaunchConfiguration(only_if)),
            output="screen",
        )

    return LaunchDescription(
        [
            DeclareLaunchArgument("scene", description="The scene file"),
            DeclareLaunchArgument("params_file", default_value=usual, description="Parameters"),
            *(
                DeclareLaunchArgument(name, default_value=default, description=words)
                for name, (default, words) in OPTIONS.items()
            ),
            node("ungrasp_ros", "node", [scene]),
            node("ungrasp_ros", "node", [scene, "--simulate"], "simulate"),
            node("rviz2", "rviz2", ["-d", view, "-f", LaunchConfiguration("frame")], "rviz"),
        ]
    )
