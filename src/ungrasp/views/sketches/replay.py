"""A plan or a run as frames. Between looks an object moves as predicted, bent to end as seen."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ungrasp.views.sketches.plain import Sketch, sketch_part
from ungrasp.views.sketches.table import sketch_stroke, sketch_table, sketch_tool
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene


class _Sight(NamedTuple):
    """What was known between two strokes. A topple changes the scene."""

    scene: Scene
    poses: Mapping[str, Array]


class _Cast:
    """Every outline that an object has in the course of a run."""

    def __init__(self, scene: Scene) -> None:
        self.parts = list(scene.objects)
        self._places = {(p.name, p.footprint): place for place, p in enumerate(self.parts)}

    def place(self, part: Object) -> int:
        place = self._places.setdefault((part.name, part.footprint), len(self.parts))
        if place == len(self.parts):
            self.parts.append(part)
        return place

    def poses(self, sight: _Sight) -> list[Array | None]:
        seen = {self.place(part): sight.poses.get(part.name) for part in sight.scene.objects}
        return [seen.get(place) for place in range(len(self.parts))]


def sketch_replay(scene: Scene, run: Outcome | Plan, *, slides: bool = True) -> Sketch:
    """If nothing `slides`, as in a topple or a hover, only the tool is shown to move."""
    steps = run.steps if isinstance(run, Plan) else run.history
    sights, cast, strokes = _sights(scene, run, steps), _Cast(scene), []
    for number, step in enumerate(steps):
        now, then = sights[number : number + 2]
        outlines = [each.scene.object(step.object).footprint for each in sights[number:][:3]]
        # A topple is a stroke and its retreat, by the start of which the part is down.
        retreats = outlines[0] != outlines[1] and not step.stroke.lift
        topples = outlines[0] != outlines[-1] and (step.after is None or outlines[0] != outlines[1])
        if slides and not topples:
            sketch = _slide(step, now, then, cast) | {"predicted": step.predicted}
        else:
            sketch = sketch_tool(scene, step.stroke)
        pushed = cast.place(now.scene.object(step.object))
        strokes.append(sketch | {"before": cast.poses(then if retreats else now), "object": pushed})
    start, end = cast.poses(sights[0]), cast.poses(sights[-1])
    objects = [sketch_part(part) | {"goal": part.goal} for part in cast.parts]
    return sketch_table(scene) | {
        "objects": objects,
        "start": start,
        "end": end,
        "strokes": strokes,
    }


def _slide(step: Step, now: _Sight, then: _Sight, cast: _Cast) -> Sketch:
    parts, seen = now.scene.objects, now.poses.keys() & then.poses.keys()
    if step.after is None:
        seen.discard(step.object)
    poses = np.array([now.poses.get(part.name, _away(i)) for i, part in enumerate(parts)], float)
    ends = {i: then.poses[part.name] for i, part in enumerate(parts) if part.name in seen}
    sketch = sketch_stroke(now.scene, poses, step.stroke, ends)
    for move in sketch["moves"]:
        move["object"] = cast.place(parts[move["object"]])
    return sketch


def _sights(scene: Scene, run: Outcome | Plan, steps: Sequence[Step]) -> list[_Sight]:
    """One before each stroke, and one after the last."""
    if isinstance(run, Plan):
        poses, last = dict(run.start), _Sight(scene, run.end)
    else:
        poses = {**run.poses, **{step.object: step.before for step in reversed(steps)}}
        last = _Sight(run.scene or scene, run.poses)
    sights = []
    for step in steps:
        scene, poses = step.scene or scene, {**poses, **step.poses, step.object: step.before}
        sights.append(_Sight(scene, poses))
        if step.after is not None:
            poses = {**poses, step.object: step.after}
    return [*sights, last]


def _away(index: int) -> tuple[float, float, float]:
    """Where an object that was not seen is in nothing's way."""
    return 1990.0, 1990.0 - 0.5 * index, 0.0
