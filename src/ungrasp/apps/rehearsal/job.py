"""What is to be rehearsed: all that, with a seed, decides a run."""

import math
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias, get_args

from ungrasp.apps.rehearsal.identity import scene_digest, versions
from ungrasp.apps.rehearsal.runs import Run
from ungrasp.world.errors import BadValue, keyed
from ungrasp.world.extras import require_extra
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.surfaces import SURFACES
from ungrasp.world.values import Number

RobotName: TypeAlias = Literal["sim", "mujoco", "arm"]
TaskName: TypeAlias = Literal["push", "free", "topple"]

MOST_RUNS = 1_000_000
_NEEDS = {"sim": (), "mujoco": ("mujoco",), "arm": ("mujoco", "mink")}
"""The libraries of each simulator, which come with the extra of its name."""


@dataclass(frozen=True)
class Job:
    """The arguments of `rehearse`, in SI units and with the defaults filled in."""

    scene: Scene
    robot: RobotName
    task: TaskName
    shift: float
    turn: float
    surface: str

    @classmethod
    def checked(
        cls,
        scene: Scene,
        robot: RobotName = "sim",
        task: TaskName | None = None,
        shift: float | str = 0.0,
        turn: float | str = 0.0,
        surface: str | None = None,
    ) -> "Job":
        require_scene(scene)
        task = _implied_task(scene) if task is None else task
        if surface is None:
            surface = (scene.table.surface or "plywood") if robot == "sim" else "even"
        for key, value, allowed in (
            ("robot", robot, get_args(RobotName)),
            ("task", task, get_args(TaskName)),
            ("surface", surface, (*SURFACES, "even")),
        ):
            if not isinstance(value, str) or value not in allowed:
                raise BadValue(key, value, f"must be one of {', '.join(allowed)}")
        if robot != "sim" and surface != "even":
            raise BadValue("surface", surface, "is for the built-in simulator: MuJoCo's is even")
        for library in _NEEDS[robot]:
            if not find_spec(library):
                require_extra(library, robot)
        with keyed("shift", shift):
            shift = Number("m", 0, 2)(shift)
        with keyed("turn", turn):
            turn = min(Number("rad", 0, 2 * math.pi)(turn), math.pi)
        _check_scene(scene, task)
        return cls(scene, robot, task, shift, turn, surface)

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "scene"}

    def header(self, seed: int) -> dict[str, Any]:
        """What a journal must agree on, to be this job's."""
        settings = self.settings | {"seed": seed}
        return {"scene": scene_digest(self.scene), "settings": settings, "code": self.versions()}

    def versions(self) -> dict[str, str]:
        return versions("numba", "numpy", "scipy", "shapely", *_NEEDS[self.robot])

    def run(self, seed: int) -> Run:
        from ungrasp.apps.rehearsal.trial import play

        return play(self, seed).run


def _implied_task(scene: Scene) -> TaskName:
    if any(part.goal for part in scene.objects):
        return "push"
    lone = len(scene.objects) == 1 and not scene.task.target
    return "topple" if lone and scene.objects[0].may_topple else "free"


def _check_scene(scene: Scene, task: TaskName) -> None:
    """The commonest mistakes, which need no worker to find."""
    if scene.table.bounds is None:
        allowed = "is required before a robot moves: [x min, y min, x max, y max]"
        raise BadValue("table.bounds", None, allowed)
    scene.start_poses()
    if task == "push" and not any(part.goal for part in scene.objects):
        raise BadValue("objects[0].goal", None, "is required for a push to a pose: [x, y, theta]")
    if task == "topple" and len(scene.objects) > 1 and not scene.task.target:
        raise BadValue("task.target", None, "is required, to say which object to topple")
