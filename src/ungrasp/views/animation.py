"""A run or a plan as an animated GIF."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.transforms import Affine2D
from PIL import Image

from ungrasp.files.access import replacing
from ungrasp.pushing.planning.goals import Wanted, equivalent
from ungrasp.pushing.simulation import simulate
from ungrasp.views.canvas import BLUE, INK, MM, ORANGE, draw_shape
from ungrasp.views.runs import Course, draw_setting
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene

_FRAME, _LAST_FRAME = 50, 1500
"""Milliseconds."""
_MOST_FRAMES = 200
_LEAST_PACE = 3.0
"""Seconds of robot time in each second shown."""


class _Instant(NamedTuple):
    time: float
    stroke: int
    name: str
    pose: Array
    tip: Array
    down: bool


def check_animation_name(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() != ".gif":
        raise InvalidInput(f"{path}: an animation's name must end in .gif")


def save_animation(
    scene: Scene, run: Outcome | Plan, path: str | os.PathLike[str], goal: Wanted | None = None
) -> None:
    """Between looks, an object moves as predicted, bent so as to end where it was seen."""
    check_animation_name(path)
    course, picture = Course.of(run), Figure(figsize=(8, 4.5), dpi=100)
    canvas, axes = FigureCanvasAgg(picture), picture.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    for name, pose in course.start.items():
        draw_shape(axes, scene.object(name).footprint.placed(pose), color=to_rgba(INK, 0.08), lw=0)
    draw_setting(axes, scene, course, goal)
    canvas.draw()
    background = canvas.copy_from_bbox(picture.bbox)
    axes.set_autoscale_on(False)

    parts = {
        name: draw_shape(
            axes, scene.object(name).footprint.geometry, color=to_rgba(BLUE, 0.85), lw=0
        )
        for name in course.start
    }
    (trail,) = axes.plot([], [], color=to_rgba(ORANGE, 0.7), linewidth=1.2)
    tip = axes.add_patch(
        Circle((np.nan, np.nan), scene.pusher.radius * MM, edgecolor=ORANGE, lw=1.5)
    )
    label = axes.text(0.015, 0.975, "", transform=axes.transAxes, va="top", color=INK, size=11)
    interval = max(_LEAST_PACE * _FRAME / 1000, run.robot_time / _MOST_FRAMES)
    poses, track, frames = dict(course.start), [], []

    def shoot() -> None:
        canvas.restore_region(background)
        for name, (x, y, theta) in poses.items():
            place = Affine2D().rotate(theta).translate(x * MM, y * MM)
            parts[name].set_transform(place + axes.transData)
        for artist in (trail, *parts.values(), tip, label):
            axes.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))

    for now in _instants(scene, course):
        poses[now.name] = now.pose
        track.append(now.tip * (MM if now.down else np.nan))
        tip.set(center=now.tip * MM, facecolor=ORANGE if now.down else "white")
        label.set_text(f"stroke {now.stroke}    {now.time:.1f} s")
        if now.time >= len(frames) * interval:
            trail.set_data(np.transpose(track))
            shoot()
    shoot()
    palette = frames[-1].quantize(64)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    times = [_FRAME] * len(rest) + [_LAST_FRAME]
    with replacing(path) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=times, loop=0)


def _instants(scene: Scene, course: Course) -> Iterator[_Instant]:
    time, tip = 0.0, None
    for number, step in enumerate(course.steps, start=1):
        stroke = step.stroke
        if stroke.lift:
            start = stroke.path[0] if tip is None else tip
            for share in np.linspace(0, 1, 20):
                over, when = (
                    start + share * (stroke.path[0] - start),
                    share * scene.pusher.lift_time,
                )
                yield _Instant(time + when, number, step.object, step.before, over, False)
            time += scene.pusher.lift_time
        tips, poses = _motion(scene, step)
        ways = np.append(0.0, np.cumsum(np.hypot(*np.diff(tips, axis=0).T)))
        for way, tip, pose in zip(ways, tips, poses, strict=True):
            yield _Instant(time + way / stroke.speed, number, step.object, pose, tip, True)
        time += ways[-1] / stroke.speed + scene.pusher.stop_time
        yield _Instant(time, number, step.object, poses[-1], tips[-1], True)


def _motion(scene: Scene, step: Step) -> tuple[Array, Array]:
    part, stroke = scene.object(step.object), step.stroke
    alone = scene.replace(objects=[part], obstacles=[], task={})
    run = simulate(alone, step.before, stroke.path, height=min(stroke.height, part.top))
    poses = run.trajectory if stroke.height <= part.top else run.trajectory * 0 + step.before
    if step.after is None:
        return run.pusher, poses
    gone = np.cumsum(np.abs(np.diff(poses, axis=0, prepend=poses[:1])).sum(axis=1) + 1e-12)
    error = equivalent(part, step.after, poses[-1]) - poses[-1]
    return run.pusher, poses + np.outer(gone / gone[-1], error)
