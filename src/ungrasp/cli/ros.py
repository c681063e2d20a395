"""`ungrasp ros`: run tasks as a ROS 2 node."""

from functools import partial
from importlib import import_module
from typing import Annotated, Any

import typer

from ungrasp.cli.common import SceneFile
from ungrasp.cli.running import Seed
from ungrasp.world.errors import BadValue

_SIMULATE = "Be the robot instead: a MuJoCo arm and camera, for another `ungrasp ros` to drive."
_NEEDED = ("rclpy", "geometry_msgs", "std_srvs", "trajectory_msgs", "visualization_msgs")


def ros(
    scene_file: SceneFile,
    ros_args: Annotated[
        list[str] | None,
        typer.Argument(metavar="[--ros-args ...]", help="Parameters and remappings, for ROS."),
    ] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help=_SIMULATE)] = False,
    seed: Seed = 0,
) -> None:
    """Check, push, free and topple on request, as a ROS 2 node. It runs until Ctrl-C."""
    from ungrasp.files.access import blaming
    from ungrasp.files.scene import load_scene
    from ungrasp.pushing.control.admission import require_bounds
    from ungrasp.world.extras import MissingExtra

    if ros_args and ros_args[0] != "--ros-args":
        raise BadValue("the argument", ros_args[0], "is not known. ROS's own follow --ros-args")
    scene = load_scene(scene_file)
    with blaming(scene_file):
        require_bounds(scene)
    try:
        for module in _NEEDED:
            import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"this needs ROS 2, and {error.name} cannot be imported. Source ROS's setup file, as in"
            " `. /opt/ros/jazzy/setup.bash`, and install ungrasp for the Python that ROS uses"
        ) from None
    from ungrasp.robots.ros.running import run

    make: Any
    if simulate:
        from ungrasp.robots.ros.cell import SimulatedCell as make
    else:
        from ungrasp.robots.ros.node import TaskNode as make
    run(
        "ungrasp_cell" if simulate else "ungrasp",
        partial(make, scene=scene, seed=seed),
        ros_args or [],
    )
