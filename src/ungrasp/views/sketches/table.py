"""The table from above, and what moves on it in each stroke."""

from collections.abc import Mapping

import numpy as np

from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.prediction import prepare
from ungrasp.pushing.simulation import follow
from ungrasp.views.sketches.plain import Sketch, rings_of
from ungrasp.world.arrays import Array
from ungrasp.world.grasp import Grasp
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
        "obstacles": [{"rings": rings_of(each.shape)} for each in scene.obstacles],
    }


def sketch_grasp(scene: Scene, grasp: Grasp | None) -> Sketch | None:
    return grasp.as_dict() | {"finger": scene.gripper.finger} if grasp else None


def sketch_stroke(scene: Scene, poses: Array, stroke: Stroke, ends: Mapping[int, Array]) -> Sketch:
    """One stroke's frames, from `poses` (M, 3).

    The objects move as predicted. Those in `ends`, by index, are bent so as to end there.
    """
    tool = stroke.angles, stroke.press or None, stroke.suction or None
    start = poses if len(poses) > 1 else poses[0]
    job = prepare(scene, start, stroke.path, *tool, stroke.height, hovers=True)
    count = int(np.clip(stroke.length / _SPACING, 4, _MOST_FRAMES))
    run = follow(job, count + len(stroke.path), None)
    course = run.trajectory.reshape(len(run.pusher), -1, 3).copy()
    ways = _ways(run.pusher)
    noise = 5 * scene.camera.noise[0] + _STILL
    for index, end in ends.items():
        own = course[:, index]
        if np.ptp(own, axis=0).max() < _STILL and np.abs(end - own[-1])[:2].max() < noise:
            continue
        gone = np.cumsum(np.abs(np.diff(own, axis=0, prepend=own[:1])).sum(axis=1) + 1e-12)
        error = equivalent(scene.objects[index], end, own[-1]) - own[-1]
        own += np.outer((gone - gone[0]) / (gone[-1] - gone[0]), error)
    angles = np.zeros(len(ways)) if run.angles is None else run.angles
    kept = np.unique(np.linspace(0, len(ways) - 1, 2 * _MOST_FRAMES).round().astype(int))
    moved = np.flatnonzero(np.ptp(course, axis=0).max(axis=1) > _STILL).tolist()
    moves = [{"object": index, "poses": course[kept, index]} for index in moved]
    return _frames(scene, stroke, np.column_stack([run.pusher, angles])[kept], ways[kept], moves)


def sketch_tool(scene: Scene, stroke: Stroke) -> Sketch:
    """The frames of a stroke in which only the tool is shown to move."""
    tips = np.column_stack([stroke.path, stroke.tool_angles])
    return _frames(scene, stroke, tips, _ways(stroke.path), [])


def _ways(path: Array) -> Array:
    return np.append(0.0, np.cumsum(np.hypot(*np.diff(path, axis=0).T)))


def _frames(scene: Scene, stroke: Stroke, tips: Array, ways: Array, moves: list[Sketch]) -> Sketch:
    waits = {"lift": stroke.lift * scene.pusher.lift_time, "stop": scene.pusher.stop_time}
    lowers = stroke.lift and stroke.height < stroke.travel_height
    return waits | {"lowers": lowers, "times": ways / stroke.speed, "tips": tips, "moves": moves}
