"""The table from above, and what moves on it in each stroke."""

from collections.abc import Mapping, Sequence

import numpy as np

from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.prediction import prepare
from ungrasp.pushing.simulation import follow
from ungrasp.views.sketches.plain import Sketch, rings_of, sketch_part
from ungrasp.world.arrays import Array
from ungrasp.world.outcome import Step
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_SPACING = 0.004
"""Metres of a stroke between its frames."""
_MOST_FRAMES = 60
_STILL = 1e-6


def sketch_table(scene: Scene) -> Sketch:
    return {
        "bounds": scene.table.bounds,
        "tool": rings_of(scene.pusher.footprint),
        "objects": [sketch_part(part) | {"goal": part.goal} for part in scene.objects],
        "obstacles": [{"rings": rings_of(each.shape)} for each in scene.obstacles],
    }


def sketch_stroke(
    scene: Scene, poses: Array, stroke: Stroke, ends: Mapping[int, Array]
) -> tuple[Sketch, Array]:
    """One stroke's frames, from `poses` (M, 3), and the poses after it.

    The objects move as predicted. Those in `ends`, by index, are bent so as to end there.
    """
    tool = stroke.angles, stroke.press or None, stroke.suction or None
    start = poses if len(poses) > 1 else poses[0]
    job = prepare(scene, start, stroke.path, *tool, stroke.height, hovers=True)
    count = int(np.clip(stroke.length / _SPACING, 4, _MOST_FRAMES))
    run = follow(job, count + len(stroke.path), None)
    course = run.trajectory.reshape(len(run.pusher), -1, 3).copy()
    ways = np.append(0.0, np.cumsum(np.hypot(*np.diff(run.pusher, axis=0).T)))
    for index, end in ends.items():
        own = course[:, index]
        gone = np.cumsum(np.abs(np.diff(own, axis=0, prepend=own[:1])).sum(axis=1) + 1e-12)
        error = equivalent(scene.objects[index], end, own[-1]) - own[-1]
        own += np.outer((gone - gone[0]) / (gone[-1] - gone[0]), error)
    angles = np.zeros(len(ways)) if run.angles is None else run.angles
    kept = np.unique(np.linspace(0, len(ways) - 1, 2 * _MOST_FRAMES).round().astype(int))
    moved = np.flatnonzero(np.ptp(course, axis=0).max(axis=1) > _STILL).tolist()
    sketch = {
        "lift": stroke.lift * scene.pusher.lift_time,
        "stop": scene.pusher.stop_time,
        "times": ways[kept] / stroke.speed,
        "tips": np.column_stack([run.pusher, angles])[kept],
        "moves": [{"object": index, "poses": course[kept, index]} for index in moved],
    }
    return sketch, course[-1]


def sketch_steps(scene: Scene, start: Mapping[str, Array], steps: Sequence[Step]) -> Sketch:
    """A replay of a plan or a run. Each stroke ends with its object where it was seen."""
    names = [part.name for part in scene.objects]
    poses = np.array(
        [start.get(part.name, part.pose or (0, 0, 0)) for part in scene.objects], float
    )
    first, strokes = poses.copy(), []
    for step in steps:
        index = names.index(step.object)
        poses[index] = step.before
        ends = {} if step.after is None else {index: step.after}
        sketch, poses = sketch_stroke(scene, poses, step.stroke, ends)
        strokes.append(sketch | {"object": index, "predicted": step.predicted})
    return {"start": first, "strokes": strokes}
