"""Timing strokes and plans."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.robots.timing.limits import MotionLimits, check_count
from ungrasp.robots.timing.phases import Phases, read_start
from ungrasp.robots.timing.profile import Motion
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke
from ungrasp.world.trajectory import Trajectory


class _Piece(NamedTuple):
    phase: str
    motion: Motion
    forces: tuple[float, float, float]


def time_stroke(
    scene: Scene,
    stroke: Stroke,
    *,
    start: ArrayLike | None = None,
    limits: MotionLimits | None = None,
    period: float = 0.01,
    lift_after: bool = False,
) -> Trajectory:
    """The tip's poses for one stroke, in the table's frame, from rest to rest.

    Along the path it keeps to the stroke's speed, and to the speed and acceleration at which the
    scene's most slippery part is quasi-static.

    Args:
        start: Where the tip is now: (x, y, z, angle), with the angle unwrapped. A round tool
            may leave that out, if it is zero. By default the tip is over `path[0]` at the travel
            height, or on it if the stroke has no lift.
        period: Seconds between samples.
        lift_after: End at the travel height. The next stroke must then be one that lifts.

    Raises:
        Declined: If the stroke does not lift, and `start` is over 2 mm from its first point; or
            if the tip would have to leave `pusher.reach`.
    """
    if not isinstance(stroke, Stroke):
        raise BadValue("stroke", stroke, "must be a Stroke. For a Plan, use time_plan")
    return _run(scene, Phases(scene, limits, period), [stroke], start, 0.0, lift_after)


def time_plan(
    scene: Scene,
    plan: Plan,
    *,
    start: ArrayLike | None = None,
    limits: MotionLimits | None = None,
    period: float = 0.01,
    lift_after: bool = False,
) -> Trajectory:
    """A plan's strokes in turn, as in `time_stroke`, with `pusher.stop_time` to look after each.

    An `until_force` stroke ends where the plan expects it to stop, if the next goes on from there.
    """
    if not isinstance(plan, Plan):
        raise BadValue("plan", plan, "must be a Plan, such as ungrasp.plan_push(scene) gives")
    if not (strokes := list(plan.strokes)):
        raise Declined("the plan has no strokes: everything is at its goal already")
    for index, (stroke, following) in enumerate(pairwise(plan.strokes)):
        if stroke.until_force and not following.lift:
            strokes[index] = replace(stroke, path=np.vstack([stroke.path[:-1], following.path[0]]))
    phases = Phases(scene, limits, period)
    return _run(scene, phases, strokes, start, scene.pusher.stop_time, lift_after)


def _run(
    scene: Scene,
    phases: Phases,
    strokes: list[Stroke],
    start: ArrayLike | None,
    look: float,
    lift_after: bool,
) -> Trajectory:
    if not scene.pusher.can_lift and (lift_after or any(each.lift for each in strokes)):
        raise Declined("pusher.can_lift is false, so the tip cannot lift")
    pieces: list[_Piece] = []
    now, count = None if start is None else read_start(start), 0
    for stroke in strokes:
        for phase, motion in phases.motions(stroke, now, look):
            loaded = phase not in ("lift", "approach", "lower")
            forces = stroke.max_force, loaded * stroke.press, loaded * stroke.suction
            pieces.append(_Piece(phase, motion, forces))
            now, count = motion.poses[-1], count + len(motion.poses)
            check_count(count * phases.period, phases.period)
    if lift_after:
        rise = phases.rise(stroke, pieces[-1].motion.poses[-1])
        pieces.append(_Piece("lift", rise, (stroke.max_force, 0.0, 0.0)))
    return _assemble(pieces, phases.period, scene.table.frame)


def _assemble(pieces: list[_Piece], period: float, frame: str) -> Trajectory:
    phases, motions, forces = zip(*pieces, strict=True)
    poses, velocities, accelerations = map(np.concatenate, zip(*motions, strict=True))
    counts, halves = [len(each.poses) for each in motions], poses[:, 3] / 2
    quaternions, about_z = np.zeros_like(poses), np.array([0.0, 0.0, 1.0])
    quaternions[:, 0], quaternions[:, 1] = np.cos(halves), np.sin(halves)
    return Trajectory(
        times=np.arange(len(poses), dtype=np.float64) * period,
        positions=poses[:, :3],
        quaternions_xyzw=quaternions,
        velocities=velocities[:, :3],
        angular_velocities=velocities[:, 3:] * about_z,
        accelerations=accelerations[:, :3],
        angular_accelerations=accelerations[:, 3:] * about_z,
        phases=np.repeat(phases, counts),
        frame=frame,
        forces=np.repeat(forces, counts, axis=0),
    )
