"""What happened between the looks of a run, as far as simulation can tell."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ungrasp.mechanics.safety import least_safe_height
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.simulation import simulate
from ungrasp.views.runs import Course
from ungrasp.world.arrays import Array
from ungrasp.world.outcome import Step
from ungrasp.world.scene import Scene


class Instant(NamedTuple):
    """One moment. `tool` is (x, y, angle), and `scene` has the objects as they then stood."""

    time: float
    stroke: int
    scene: Scene
    poses: Mapping[str, Array]
    tool: Array
    down: bool


def instants(scene: Scene, course: Course) -> Iterator[Instant]:
    time, tool, poses = 0.0, None, dict(course.start)
    for number, step in enumerate(course.steps, start=1):
        stroke, now = step.stroke, step.scene or scene
        poses = dict(step.poses or poses | {step.object: step.before})
        if stroke.lift:
            end = np.append(stroke.path[0], stroke.tool_angles[0])
            start = end if tool is None else tool
            for share in np.linspace(0, 1, 20):
                when = time + share * scene.pusher.lift_time
                yield Instant(when, number, now, poses, start + share * (end - start), False)
            time += scene.pusher.lift_time
        later = course.steps[number].poses if number < len(course.steps) else course.end
        seen = later if step.poses else {step.object: step.after}
        tools, courses = _motion(now, step, seen if step.after is not None else {})
        ways = np.append(0.0, np.cumsum(np.hypot(*np.diff(tools[:, :2], axis=0).T)))
        down = stroke.height < stroke.travel_height
        for at, (way, tool) in enumerate(zip(ways, tools, strict=True)):
            poses = poses | {name: each[at] for name, each in courses.items()}
            yield Instant(time + way / stroke.speed, number, now, poses, tool, down)
        time += ways[-1] / stroke.speed + scene.pusher.stop_time
        yield Instant(time, number, now, poses, tools[-1], down)


def _motion(
    scene: Scene, step: Step, seen: Mapping[str, Array | None]
) -> tuple[Array, dict[str, Array]]:
    """The tool's course (S, 3), and those of the objects that it may move."""
    stroke, starts, lead = (
        step.stroke,
        step.poses or {step.object: step.before},
        scene.object(step.object),
    )
    held = bool(stroke.press or stroke.suction)
    if stroke.height > lead.top or (stroke.height > least_safe_height(scene, lead) and not held):
        track = np.column_stack([stroke.path, stroke.tool_angles])  # it hovers, or topples
        places = np.linspace(0, len(track) - 1, 20 * len(track))
        return np.column_stack([np.interp(places, range(len(track)), x) for x in track.T]), {}
    parts = [scene.object(name) for name in starts]
    among = scene.replace(objects=parts, obstacles=scene.obstacles if step.poses else [], task={})
    run = simulate(
        among,
        np.squeeze(list(starts.values())),
        stroke.path,
        angles=stroke.angles,
        press=stroke.press or None,
        suction=stroke.suction or None,
        height=stroke.height if stroke.height <= min(part.top for part in parts) else None,
    )
    courses = {}
    for index, part in enumerate(parts):
        poses = run.trajectory.reshape(len(run.pusher), -1, 3)[:, index]
        if (end := seen.get(part.name)) is not None:
            gone = np.cumsum(np.abs(np.diff(poses, axis=0, prepend=poses[:1])).sum(axis=1) + 1e-12)
            poses = poses + np.outer(gone / gone[-1], equivalent(part, end, poses[-1]) - poses[-1])
        courses[part.name] = poses
    angles = np.zeros(len(run.pusher)) if run.angles is None else run.angles
    return np.column_stack([run.pusher, angles]), courses
