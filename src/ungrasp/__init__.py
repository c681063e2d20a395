"""Move objects without gripping them. SI units and radians throughout, with z up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ungrasp.apps.rehearsal import rehearse as rehearse
    from ungrasp.files.fit import load_fit as load_fit
    from ungrasp.files.fit import save_fit as save_fit
    from ungrasp.files.log import load_log as load_log
    from ungrasp.files.mesh import load_mesh as load_mesh
    from ungrasp.files.mjcf import to_mjcf as to_mjcf
    from ungrasp.files.plan import load_plan as load_plan
    from ungrasp.files.plan import save_plan as save_plan
    from ungrasp.files.recording import LogWriter as LogWriter
    from ungrasp.files.scene import load_scene as load_scene
    from ungrasp.files.scene_writer import save_scene as save_scene
    from ungrasp.mechanics.checking import check as check
    from ungrasp.pregrasp.freeing import make_graspable as make_graspable
    from ungrasp.pregrasp.grasping import find_grasp as find_grasp
    from ungrasp.pregrasp.grasping import grasp_margin as grasp_margin
    from ungrasp.pregrasp.toppling import topple as topple
    from ungrasp.pushing.calibration import calibrate as calibrate
    from ungrasp.pushing.calibration import practise as practise
    from ungrasp.pushing.calibration import suggest as suggest
    from ungrasp.pushing.control.hovering import hover as hover
    from ungrasp.pushing.control.loop import Controller as Controller
    from ungrasp.pushing.control.loop import push_to_pose as push_to_pose
    from ungrasp.pushing.control.preview import plan_push as plan_push
    from ungrasp.pushing.prediction import predict as predict
    from ungrasp.pushing.replay import Replay as Replay
    from ungrasp.pushing.replay import replay as replay
    from ungrasp.pushing.sampling import sample as sample
    from ungrasp.pushing.simulation import Mode as Mode
    from ungrasp.pushing.simulation import Simulation as Simulation
    from ungrasp.pushing.simulation import Status as Status
    from ungrasp.pushing.simulation import simulate as simulate
    from ungrasp.pushing.tools.gathering import gather as gather
    from ungrasp.robots.simulated import SimulatedRobot as SimulatedRobot
    from ungrasp.world.cell import Camera as Camera
    from ungrasp.world.cell import Gripper as Gripper
    from ungrasp.world.cell import Pusher as Pusher
    from ungrasp.world.cell import Table as Table
    from ungrasp.world.cell import Task as Task
    from ungrasp.world.errors import Declined as Declined
    from ungrasp.world.errors import Error as Error
    from ungrasp.world.errors import InvalidInput as InvalidInput
    from ungrasp.world.fit import Fit as Fit
    from ungrasp.world.frames import Frames as Frames
    from ungrasp.world.frames import Transform as Transform
    from ungrasp.world.grasp import Grasp as Grasp
    from ungrasp.world.log import Log as Log
    from ungrasp.world.mesh import Mesh as Mesh
    from ungrasp.world.objects import Object as Object
    from ungrasp.world.objects import Obstacle as Obstacle
    from ungrasp.world.outcome import Learned as Learned
    from ungrasp.world.outcome import Outcome as Outcome
    from ungrasp.world.outcome import Step as Step
    from ungrasp.world.plan import Plan as Plan
    from ungrasp.world.region import Region as Region
    from ungrasp.world.robot import Pose as Pose
    from ungrasp.world.robot import Reading as Reading
    from ungrasp.world.robot import Robot as Robot
    from ungrasp.world.robot import Stopped as Stopped
    from ungrasp.world.scene import Cell as Cell
    from ungrasp.world.scene import Scene as Scene
    from ungrasp.world.stroke import Stroke as Stroke
    from ungrasp.world.surfaces import SURFACES as SURFACES
    from ungrasp.world.tools import Tool as Tool

# Names resolve on first use, so that a command pays only for the libraries that it needs.
_MODULES = {
    "apps.rehearsal": ["rehearse"],
    "files.fit": ["load_fit", "save_fit"],
    "files.log": ["load_log"],
    "files.mesh": ["load_mesh"],
    "files.mjcf": ["to_mjcf"],
    "files.plan": ["load_plan", "save_plan"],
    "files.recording": ["LogWriter"],
    "files.scene": ["load_scene"],
    "files.scene_writer": ["save_scene"],
    "mechanics.checking": ["check"],
    "pregrasp.freeing": ["make_graspable"],
    "pregrasp.grasping": ["find_grasp", "grasp_margin"],
    "pregrasp.toppling": ["topple"],
    "pushing.calibration": ["calibrate", "practise", "suggest"],
    "pushing.control.hovering": ["hover"],
    "pushing.control.loop": ["Controller", "push_to_pose"],
    "pushing.control.preview": ["plan_push"],
    "pushing.prediction": ["predict"],
    "pushing.replay": ["Replay", "replay"],
    "pushing.sampling": ["sample"],
    "pushing.simulation": ["Mode", "Simulation", "Status", "simulate"],
    "pushing.tools.gathering": ["gather"],
    "robots.simulated": ["SimulatedRobot"],
    "world.cell": ["Camera", "Gripper", "Pusher", "Table", "Task"],
    "world.errors": ["Declined", "Error", "InvalidInput"],
    "world.fit": ["Fit"],
    "world.frames": ["Frames", "Transform"],
    "world.grasp": ["Grasp"],
    "world.log": ["Log"],
    "world.mesh": ["Mesh"],
    "world.objects": ["Object", "Obstacle"],
    "world.outcome": ["Learned", "Outcome", "Step"],
    "world.plan": ["Plan"],
    "world.region": ["Region"],
    "world.robot": ["Pose", "Reading", "Robot", "Stopped"],
    "world.scene": ["Cell", "Scene"],
    "world.stroke": ["Stroke"],
    "world.surfaces": ["SURFACES"],
    "world.tools": ["Tool"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
_LAYERS = ("mechanics", "perception", "pregrasp", "robots", "throwing", "views")
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _LAYERS:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, *_LAYERS]
