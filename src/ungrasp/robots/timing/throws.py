"""A throw as a trajectory. Its timing is the throw, so it is sampled and checked, never changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ungrasp.robots.timing.limits import MotionLimits, read_period, ticks
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.trajectory import Trajectory

if TYPE_CHECKING:
    from ungrasp.throwing import HandPath, Limits, Plane, Throw

_FINE = 2.5e-4
"""Seconds between the moments at which the limits are checked."""
_AT_REST = 1e-3, 0.05
"""The speed and the acceleration, or those of the angle, under which a hand is still."""


def time_throw(
    throw: Throw,
    *,
    plane: Plane | None = None,
    limits: Limits | MotionLimits | None = None,
    period: float = 0.001,
    frame: str = "table",
) -> Trajectory:
    """The poses of the pads' centre, in 3D, with the time at which to open the gripper.

    Args:
        plane: Places the throw in `frame`. By default, it is that frame's x-z plane.
        limits: To check it against. A throw from `aim` is within those that it was aimed with.
        period: Seconds between samples.

    Raises:
        Declined: If the hand does not start and end at rest, or passes a limit.
    """
    from scipy.spatial.transform import Rotation

    from ungrasp.throwing import Plane, Throw
    from ungrasp.throwing.checks import kinds

    plane, period = Plane() if plane is None else plane, read_period(period)
    kinds(throw=(throw, Throw), plane=(plane, Plane))
    hand, began = throw.hand, throw.hand.times[0]
    _check_rest(hand)
    if limits is not None:
        _check_limits(hand, limits)
    times, open_at = ticks(hand.elapsed[-1], period), throw.open_at - began
    if open_at < 0:
        raise Declined("the gripper must be told to open before the hand's path starts: add a wait")
    poses, speeds, pushes = (hand.spline(np.minimum(times, hand.elapsed[-1]), n) for n in range(3))
    (velocities, spins), (accelerations, turns) = (
        np.hsplit(plane.twists(each), 2) for each in (speeds, pushes)
    )
    attitudes = Rotation.from_euler("ZY", np.c_[np.full(len(times), plane.heading), -poses[:, 2]])
    stages = np.searchsorted([open_at, np.max(throw.released.time) - began], times, "right")
    return Trajectory(
        times=times,
        positions=plane.to_room(poses[:, :2]),
        quaternions_xyzw=attitudes.as_quat(),
        velocities=velocities,
        angular_velocities=spins,
        accelerations=accelerations,
        angular_accelerations=turns,
        phases=np.array(["swing", "release", "brake"])[stages],
        frame=frame,
        point="pads",
        open_at=open_at,
    )


def _check_rest(hand: HandPath) -> None:
    for name, moment in (("starts", hand.times[0]), ("ends", hand.times[-1])):
        speed, push = (np.abs(hand.at(moment, order)).max() for order in (1, 2))
        if speed > _AT_REST[0] or push > _AT_REST[1]:
            raise Declined(
                f"the hand's path {name} with a speed of {speed:.3g} and an acceleration of"
                f" {push:.3g}, in SI, and no arm can jump between that and rest. Give a path from"
                " rest to rest, such as `aim` finds"
            )


def _check_limits(hand: HandPath, limits: Limits | MotionLimits) -> None:
    from ungrasp.throwing import Limits

    if isinstance(limits, Limits):
        linear = limits.speed, limits.acceleration, limits.most_jerk
        angular = limits.turn_rate, limits.most_turn_acceleration, np.inf
    elif isinstance(limits, MotionLimits):
        linear = limits.speed, limits.acceleration, limits.jerk
        angular = limits.turn_rate, limits.turn_acceleration, limits.turn_jerk
    else:
        raise BadValue("limits", limits, "must be the throw's Limits, or MotionLimits")
    names = ("speed", "turn_rate"), ("acceleration", "turn_acceleration"), ("jerk", "turn_jerk")
    times = np.linspace(0, hand.elapsed[-1], int(hand.elapsed[-1] / _FINE) + 2)
    for order, (pair, *bounds) in enumerate(zip(names, linear, angular, strict=True), 1):
        x, z, angle = hand.spline(times, order).T
        for name, sizes, most in zip(pair, (np.hypot(x, z), np.abs(angle)), bounds, strict=True):
            if sizes.max() > most + 1e-6:
                raise Declined(
                    f"the throw's {name} reaches {sizes.max():.4g}, and the limit is {most:.4g}."
                    " Slowing it would change where the body lands: aim it again within the limits"
                )
