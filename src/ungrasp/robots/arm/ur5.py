"""A UR5 from example-robot-data, stood in a scene. Only this file knows which arm it is."""

import math
from importlib import metadata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ungrasp.files.mjcf import to_mjcf, tool_mjcf
from ungrasp.world.arrays import Array
from ungrasp.world.extras import MissingExtra, require_extra
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene

_NAMES = "shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3"
JOINTS = tuple(f"ur5/{name}_joint" for name in _NAMES)
_URDF = "robots/ur_description/urdf/ur5_robot.urdf"
_ELBOW_UP = np.array([0.0, -1.3, 1.7, -1.97, -math.pi / 2, 0.0])
_STAND_OFF = 0.57
"""Metres from the base to the middle of the ring that the arm can reach."""
# The URDF has no drives. These are round figures for a geared arm of this size, not measurements.
_ROTORS = 2.0, 2.0, 2.0, 0.3, 0.3, 0.3
_STIFFNESS = 6e4, 6e4, 5e4, 1e4, 1e4, 1e4
LAG = 0.016
"""Seconds: each servo's damping over its stiffness."""


def _urdf() -> ElementTree.Element:
    try:
        package = metadata.distribution("example-robot-data")
    except metadata.PackageNotFoundError:
        raise MissingExtra(
            "this needs example-robot-data, which is not installed. In ungrasp's folder, run:"
            ' pip install ".[arm]"'
        ) from None
    share = Path(str(package.locate_file("cmeel.prefix/share")))
    text = (share / "example-robot-data" / _URDF).read_text(encoding="utf-8")
    robot = ElementTree.fromstring(text)
    for mesh in robot.iter("mesh"):
        mesh.set("filename", mesh.attrib["filename"].replace("package:/", str(share)))
    settings = {"fusestatic": "false", "strippath": "false", "discardvisual": "true"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", settings)
    return robot


def speed_limits() -> Array:
    """(6,) In rad/s. MuJoCo reads the URDF's other limits, and leaves these."""
    return np.array([float(each.attrib["velocity"]) for each in _urdf().iterfind("joint/limit")])


def _middle(scene: Scene) -> Array:
    return np.asarray(np.reshape(scene.table.bounds or [0.0] * 4, (2, 2)).mean(axis=0))


def _base(scene: Scene) -> Array:
    """(4, 4) By default it is raised as much as tall things raise the wrist."""
    if scene.frames.base:
        return scene.frames.base.matrix
    matrix = np.eye(4)
    matrix[:2, 3] = _middle(scene) - (_STAND_OFF, 0)
    matrix[2, 3] = max(_tip(scene)[2] + _top(scene) / 2 - 0.15, 0.0)
    return matrix


def ready(scene: Scene) -> tuple[Array, Array]:
    """(x, y) in easy reach, towards the table's middle; and joint angles (6,) that are near it."""
    base = _base(scene)
    x, y = _middle(scene) - base[:2, 3]
    way = heading(math.atan2(y, x))
    x, y = way @ base[:2, :2]
    return base[:2, 3] + _STAND_OFF * way, _ELBOW_UP + np.array([math.atan2(y, x), 0, 0, 0, 0, 0])


def build(scene: Scene, *, bare: bool = False) -> Any:
    """MuJoCo's model, with the site "tip". A `bare` one, for kinematics, has no objects or tool."""
    mujoco = require_extra("mujoco", "arm")
    cell = mujoco.MjSpec.from_string(to_mjcf(scene, pusher=False))
    if bare:
        for body in cell.worldbody.bodies:
            cell.delete(body)
    arm = mujoco.MjSpec.from_string(ElementTree.tostring(_urdf(), encoding="unicode"))
    arm.delete(arm.body("ee_link"))
    arm.add_exclude(bodyname1="base_link", bodyname2="shoulder_link")
    for body in arm.bodies:
        body.gravcomp = 1
    for geom in arm.geoms:
        geom.rgba = 0.72, 0.75, 0.78, 1
    for joint, rotor, stiffness in zip(arm.joints, _ROTORS, _STIFFNESS, strict=True):
        joint.armature, joint.actgravcomp = rotor, True  # so its weight counts against its torque
        servo = arm.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=LAG * stiffness)
    base, turn = _base(scene), np.empty(4)
    mujoco.mju_mat2Quat(turn, base[:3, :3].flatten())
    cell.worldbody.add_frame(pos=base[:3, 3], quat=turn).attach_body(arm.body("base_link"), "ur5/")
    if not scene.frames.base:
        column = {"size": (0.08, 0, 0), "fromto": (*base[:2, 3], -0.3, *base[:3, 3])}
        cell.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CYLINDER, rgba=(0.45, 0.48, 0.52, 1), **column
        )
    flange, tip = cell.body("ur5/tool0"), _tip(scene)
    flange.add_site(name="tip", pos=tip, group=4)
    if not bare:
        tool = mujoco.MjSpec.from_string(tool_mjcf(scene.pusher))
        _add_shank(mujoco, tool, scene, tip[2])
        flange.add_frame(pos=tip, quat=(0, 1, 0, 0)).attach_body(tool.body("body"), "tool/")
        wrist = cell.body("tool/body").add_site(name="wrist", group=4)
        sensing = {"type": mujoco.mjtSensor.mjSENS_FORCE, "objtype": mujoco.mjtObj.mjOBJ_SITE}
        cell.add_sensor(objname=wrist.name, **sensing)
    return cell.compile()


def _top(scene: Scene) -> float:
    return max([part.top for part in scene.objects] + [each.height for each in scene.obstacles])


def _tip(scene: Scene) -> tuple[float, float, float]:
    """In the flange's frame. By default the tool is long enough for the wrist to clear all."""
    tool = scene.pusher.tool
    top = max(_top(scene), tool.depth)
    return scene.frames.tip or (-tool.length * (tool.kind == "hook"), 0.0, top + 0.07)


def _add_shank(mujoco: Any, tool: Any, scene: Scene, length: float) -> None:
    """A rod from the top of the tool to the flange, thinner than what touches the parts."""
    pusher, kind = scene.pusher, scene.pusher.tool.kind
    x = pusher.tool.length * (kind == "hook")
    low = 0.0 if kind == "tip" else 0.03 if pusher.tool.holds else pusher.tool.depth
    if length > low:
        radius, span = min(0.7 * pusher.radius, 0.006), (x, 0, low, x, 0, length)
        shape = {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "size": (radius, 0, 0), "fromto": span}
        tool.body("body").add_geom(rgba=(0.85, 0.45, 0.05, 1), **shape)
