"""`place`: setting a body down gently, on a table or a moving belt."""

import dataclasses
import math

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws.pinch import turn
from ungrasp.throwing.aiming import paths
from ungrasp.throwing.aiming.starts import MARGIN
from ungrasp.throwing.aiming.trial import Trial, prepare
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import number
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.releasing import Release, release
from ungrasp.throwing.request import Limits, Target
from ungrasp.throwing.scatter import Throw, if_unlikely, summarise
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined

GAP = 0.002
_GENTLE = 2.0
"""In m/s². The most with which the hand takes up a belt's speed."""
_SETTLE = 0.05
"""Seconds of stillness before the grip can fade, and after the body has landed."""
_LONGEST_WAIT = 120.0


def place(
    body: Body,
    grip: Grip,
    target: Target,
    limits: Limits,
    delay: ArrayLike = (0.0, 0.0),
    *,
    gap: float = GAP,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    seed: int = 0,
) -> Throw:
    """Lower the body to the target, keeping pace with any belt, let go, and lift the hand clear.

    The arguments are as for `aim`. The target is where the centre of mass is to rest, and the
    body is held at the target's angle, or level.

    Args:
        gap: How far the body's lowest point still has to fall when the grip is gone.

    Raises:
        Declined: If the hand cannot get there, keep pace, hold the body or get clear.
    """
    trial = prepare(body, grip, target, limits, delay, start, end, seed)
    gap, unknowns = number("gap", gap, 1e-4, 1.0, "m"), trial.unknowns
    angle = math.remainder(target.angle or 0.0, math.tau)
    if abs(angle) > limits.most_tilt:
        raise Declined(f"the target's angle of {math.degrees(angle):.0f}° is past the tilt allowed")
    if abs(target.speed) > 0.9 * limits.speed:
        raise Declined(f"the hand cannot keep pace with a belt at {abs(target.speed):g} m/s")
    if not limits.turn_rate and any(pose is not None and pose[2] != angle for pose in trial.ends):
        raise Declined("the hand must turn to the target's angle, and turn_rate is 0")
    dx, dz = turn(unknowns.com[0], unknowns.com[1], math.cos(angle), math.sin(angle))
    pose = np.array([target.x - dx, target.z - dz + gap, angle])

    # The release is the same wherever it is made, so a still hand shows how far the body sags.
    times = unknowns.grip.times[[0, -1]]
    let_go = release(unknowns.body, unknowns.grip, HandPath(times, [pose, pose]))
    pose[1] += _sag(trial, let_go, pose)
    let_go = release(unknowns.body, unknowns.grip, HandPath(times, [pose, pose]))
    landing = let_go.land(target.z)
    if not landing.reached.all():
        raise Declined("the body does not come free of the grip in every sample")
    pose[0] -= landing.x.mean() - target.x

    hand, open_at = _path(trial, pose, max(float((let_go.time + landing.time).max()), times[1]))
    if name := paths.breach(hand, limits):
        raise Declined(
            f"placing the body there, with the pads at z = {pose[1]:.3f} m and then lifted clear,"
            f" passes the limit on {name}"
        )
    if trial.slipping(hand, open_at) is not None:
        raise Declined("the grip cannot hold the body on its way down, at that angle. Grip harder")
    released = release(unknowns.body, unknowns.grip, hand, delay=open_at + unknowns.delays)
    throw = summarise(hand, open_at, released, target)
    if not _lifts_clear(trial, throw):
        raise Declined("the hand cannot rise clear of the body once it has been set down")
    return dataclasses.replace(throw, notes=(*unknowns.notes, *if_unlikely(throw)))


def _lowest(shape: Array, angle: Array) -> Array:
    """(N,) the least z of points (V, 2), when they are turned by each angle."""
    return np.asarray(turn(shape[:, :1], shape[:, 1:], np.cos(angle), np.sin(angle))[1].min(axis=0))


def _sag(trial: Trial, let_go: Release, pose: Array) -> float:
    """How far under its usual place any sample's lowest point has sunk when the grip is gone."""
    import shapely

    unknowns, state = trial.unknowns, let_go.take_off()[1]
    hull = shapely.get_coordinates(
        shapely.multipoints(unknowns.shape + unknowns.com).convex_hull.simplify(1e-5)
    )
    cos, sin = np.cos(state[:, 2]), np.sin(state[:, 2])
    dx, dz = unknowns.body.com.T
    origin = state[:, 1] - turn(dx, dz, cos, sin)[1]
    usual = pose[1] + _lowest(unknowns.com[None], pose[2:])[0]
    corner = pose[1] + _lowest(hull, pose[2:]) - origin - _lowest(hull, state[:, 2])
    return float(max(corner.max(), usual - state[:, 1].min(), 0.0))


def _path(trial: Trial, low: Array, landed: float) -> tuple[HandPath, float]:
    """`low` is the pose over the target at time zero, and `landed` is on the grip's clock."""
    unknowns, limits, speed = trial.unknowns, trial.limits, trial.target.speed
    end, (mean, jitter) = trial.ends[1], unknowns.delay
    top = -_lowest(-(unknowns.shape + unknowns.com), low[2:])[0]
    high = low + np.array([0.0, top + 1.1 * limits.clearance, 0.0])
    spare = dataclasses.replace(limits, speed=max(math.sqrt(limits.speed**2 - speed**2), 0.01))
    down, up = paths.move(high, low, spare, unknowns), paths.move(low, high, spare)
    first = min(unknowns.grip.times[0], -mean) - 4 * jitter - _SETTLE
    stay = paths.rest(low, landed + 4 * jitter + _SETTLE - first)

    most = MARGIN * min(limits.acceleration, _GENTLE)
    ramp = max(1.5 * abs(speed) / most, math.sqrt(6.5 * abs(speed) / limits.most_jerk))
    share = np.linspace(0, 1, math.ceil(ramp / paths.TICK) + 1)
    level, pace = np.tile(high, (len(share), 1)), share**2 * (3 - 2 * share)
    poses = np.concatenate([level, down, stay, up, level])
    paces = np.concatenate([pace, np.ones(len(poses) - 2 * len(pace)), pace[::-1]])
    poses[:, 0] += speed * paths.TICK * (np.cumsum(paces) + (1 - pace).sum() + paths.REST - 1)

    before = _approach(trial, poses[0])
    poses[:, 0] += speed * paths.TICK * len(before)
    after = [] if end is None else [paths.move(poses[-1], end, limits)]
    lowered = paths.REST + len(before) + len(level) + len(down)
    return paths.join(before, poses, *after), lowered * paths.TICK - first - mean


def _approach(trial: Trial, pose: Array) -> Array:
    """The move and the wait that meet `pose`, which rides the belt, inside the workspace."""
    limits, speed, start = trial.limits, trial.target.speed, trial.ends[0]
    edge = limits.workspace[0 if speed > 0 else 2]
    wait = max((edge - pose[0]) / speed + paths.TICK, 0.0) if speed else 0.0
    while wait < _LONGEST_WAIT:
        ticks = math.ceil(wait / paths.TICK)
        there = pose + np.array([speed * ticks * paths.TICK, 0.0, 0.0])
        if not limits.workspace[0] <= there[0] <= limits.workspace[2]:
            break
        way = (
            np.empty((0, 3)) if start is None else paths.move(start, there, limits, trial.unknowns)
        )
        if len(way) <= ticks:
            return np.concatenate([way, np.tile(there, (ticks - len(way), 1))])
        wait = (len(way) + 5) * paths.TICK
    where = "is not in the workspace for long enough" if speed else "is outside the workspace"
    raise Declined(f"the target at x = {trial.target.x:g} m {where}, so the body must be thrown")


def _lifts_clear(trial: Trial, throw: Throw) -> bool:
    """Of the usual body, which lies where it landed and rides the belt."""
    hand, unknowns, target = throw.hand, trial.unknowns, trial.target
    times = hand.times[hand.times >= throw.lands_at]
    bodies = np.tile((target.x, target.z, np.median(throw.landings.angle)), (1, len(times), 1))
    bodies[..., 0] += target.speed * times
    poses = hand.poses[None, -len(times) :]
    return paths.clears(poses, bodies, unknowns.sides(), trial.limits, np.zeros((1, 2)))
