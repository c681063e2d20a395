"""The Plan view: plans, closed-loop runs, piles and the scene's file."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field

import ungrasp
from ungrasp.apps.playground.layout import Layout, make_pile
from ungrasp.apps.playground.running import LiveRun
from ungrasp.apps.playground.shelf import Shelf
from ungrasp.files.scene_writer import to_toml
from ungrasp.views.sketches.plain import Sketch, rings_of
from ungrasp.views.sketches.table import sketch_tool
from ungrasp.world.errors import InvalidInput
from ungrasp.world.scene import Scene
from ungrasp.world.section import Section
from ungrasp.world.values import Placement

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Pile(Section):
    seed: Seed = 0


class Run(Section):
    """With a `layout`, a run starts. Without one it goes on, after any objects were `nudged`."""

    layout: Layout | None = None
    task: Literal["push", "free"] = "push"
    seed: Seed = 0
    nudged: dict[int, Placement] = Field(default_factory=dict)


class PlanView:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._run: LiveRun | None = None
        self._setting = lru_cache(maxsize=4)(self._without_goals)

    def plan(self, keys: dict[str, Any]) -> Sketch:
        layout = Layout(**keys)
        checked = layout.scene(self._shelf)
        if not (goals := {part.name: part.goal for part in checked.objects if part.goal}):
            return {"plan": None}
        bare = [each.replace(goal=None) for each in layout.objects]
        scene = self._setting(layout.replace(objects=bare))
        plan = ungrasp.plan_push(scene, goal=goals)
        names = [part.name for part in scene.objects]
        strokes = [
            sketch_tool(scene, step.stroke)
            | {"moves": [{"object": names.index(step.object), "poses": [step.predicted]}]}
            for step in plan.steps
        ]
        return {"plan": {"strokes": strokes, "robot_time": plan.robot_time}}

    def toml(self, keys: dict[str, Any]) -> Sketch:
        return {"text": to_toml(Layout(**keys).scene(self._shelf))}

    def pile(self, keys: dict[str, Any]) -> Sketch:
        return {"objects": make_pile(Pile(**keys).seed)}

    def run(self, keys: dict[str, Any]) -> Sketch:
        asked, first = Run(**keys), {}
        if asked.layout:
            if self._run:
                self._run.abandon()
            scene = asked.layout.scene(self._shelf)
            self._run = LiveRun(scene, asked.task, asked.seed, self._shelf.closed)
            first = {"tool": rings_of(scene.pusher.footprint)}
        if self._run is None:
            raise InvalidInput("no run is under way")
        return self._run.advance(asked.nudged) | first

    def _without_goals(self, layout: Layout) -> Scene:
        """A scene keeps what the planner derives from it, which a new goal should not discard."""
        return layout.scene(self._shelf)
