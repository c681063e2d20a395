"""A run or a plan as an animated GIF."""

import os
from collections.abc import Mapping
from functools import cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.transforms import Affine2D
from PIL import Image

from ungrasp.files.access import replacing
from ungrasp.files.outputs import ANIMATION, SIGNATURE
from ungrasp.pushing.planning.goals import Wanted
from ungrasp.pushing.tools.gathering import GatherOutcome
from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, draw_shape
from ungrasp.views.grasps import draw_grasp
from ungrasp.views.motion import instants
from ungrasp.views.runs import Course, draw_setting
from ungrasp.views.strokes import ARM, arm_of
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.outcome import Outcome
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene

_FRAME, _LAST_FRAME = 50, 1500
"""Milliseconds."""
_MOST_FRAMES = 200
_LEAST_PACE = 3.0
"""Seconds of robot time in each second shown."""


def save_animation(
    scene: Scene, run: Outcome | Plan, path: str | os.PathLike[str], goal: Wanted | None = None
) -> None:
    """Between looks, each object moves as predicted, bent so as to end where it was seen."""
    ANIMATION.check(path)
    course, picture = Course.of(run), Figure(figsize=(8, 4.5), dpi=100)
    canvas, axes = FigureCanvasAgg(picture), picture.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    for name, pose in course.start.items():
        draw_shape(axes, scene.object(name).footprint.placed(pose), color=to_rgba(INK, 0.08), lw=0)
    grasp, last = (run.grasp, run.scene or scene) if isinstance(run, Outcome) else (None, scene)
    if isinstance(run, GatherOutcome):
        goal = dict.fromkeys(run.objects, run.region)
    draw_setting(axes, last, course, goal)
    canvas.draw()
    background = canvas.copy_from_bbox(picture.bbox)
    axes.set_autoscale_on(False)

    freeing = grasp or any(step.poses for step in course.steps)
    target = freeing and (grasp.object if grasp else scene.task.target)
    targets = run.objects if isinstance(run, GatherOutcome) else (target,) if target else ()

    @cache
    def patch(part: Object) -> PathPatch:
        colour = to_rgba(GREY if targets and part.name not in targets else BLUE, 0.85)
        return draw_shape(axes, part.footprint.geometry, color=colour, lw=0)

    def placed(artist: PathPatch, pose: Array) -> PathPatch:
        place = Affine2D().rotate(pose[2]).translate(*pose[:2] * MM)
        artist.set_transform(place + axes.transData)
        return artist

    (trail,) = axes.plot([], [], color=to_rgba(ORANGE, 0.7), linewidth=1.2)
    tool = draw_shape(axes, scene.pusher.footprint.geometry, edgecolor=ORANGE, lw=1.5)
    arm = arm_of(scene.pusher)
    arms = [draw_shape(axes, arm.geometry, color=ARM, lw=0)] if arm else []
    label = axes.text(0.015, 0.975, "", transform=axes.transAxes, va="top", color=INK, size=11)
    interval = max(_LEAST_PACE * _FRAME / 1000, run.robot_time / _MOST_FRAMES)
    track, frames = [], []

    def shoot(now: Scene, poses: Mapping[str, Array], *more: Artist) -> None:
        canvas.restore_region(background)
        parts = [placed(patch(now.object(name)), pose) for name, pose in poses.items()]
        for artist in (trail, *parts, *more, label):
            axes.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))

    for now in instants(scene, course):
        track.append(now.tool[:2] * (MM if now.down else np.nan))
        placed(tool, now.tool).set_facecolor(ORANGE if now.down else "white")
        stroke = course.steps[now.stroke - 1].stroke
        drags = now.down and bool(stroke.press or stroke.suction)
        tool.set_edgecolor(INK if drags else ORANGE)
        label.set_text(f"stroke {now.stroke}    {now.time:.1f} s{'    dragging' * drags}")
        if now.time >= len(frames) * interval:
            trail.set_data(np.transpose(track))
            shoot(now.scene, now.poses, *(placed(each, now.tool) for each in arms), tool)
    fingers = [draw_grasp(axes, scene, grasp)] if grasp else []
    shoot(last, course.end, *[*arms, tool] * bool(track), *fingers)
    palette = frames[-1].quantize(64)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    times = [_FRAME] * len(rest) + [_LAST_FRAME]
    with replacing(path) as scratch:
        first.save(
            scratch,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=times,
            loop=0,
            comment=SIGNATURE,
        )
