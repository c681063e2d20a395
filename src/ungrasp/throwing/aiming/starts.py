"""Putting a request into the search's terms, and the throws that it starts from."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ungrasp.kernels.release import wishes
from ungrasp.laws import GRAVITY
from ungrasp.throwing.aiming.unknowns import Unknowns
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.request import Limits, Target
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput

MARGIN = 0.985
"""The share of each limit that a throw may use."""
_SAFETY = 1.1
"""The least grip over the load, until the gripper opens."""
_GRASP = 0.002
"""Metres. No grasp is known better than this along the body, whatever the samples say."""
_FINEST = 0.015
"""Metres. A wider target is still aimed at as if it were this wide."""


def make_wish(unknowns: Unknowns, target: Target, limits: Limits, ends: list[Array | None]) -> Any:
    wish = np.zeros(1, wishes.WISH)
    w, box, jitter = wish[0], np.reshape(limits.workspace, (2, 2)), unknowns.delay[1]
    w["x"], w["z"], w["belt"], w["least_flight"] = (
        target.x,
        target.z,
        target.speed,
        4 * jitter + 0.03,
    )
    w["by_x"] = 1 / min(target.half_width, _FINEST)
    if target.angle is not None:
        w["by_angle"] = w["by_x"] * target.half_width / target.angle_tolerance
    arm = np.hypot(*unknowns.com)
    w["by_slip"] = 0.3 * math.hypot(w["by_x"], w["by_angle"] * arm / (arm**2 + unknowns.gyration))
    w["speed"], w["acceleration"] = MARGIN * limits.speed, MARGIN * limits.acceleration
    w["jerk"], w["turn_rate"] = 0.97 * limits.most_jerk, MARGIN * limits.turn_rate
    w["outer_ramp"] = max(
        min(limits.acceleration / w["jerk"], math.sqrt(limits.speed / w["jerk"])), 0.01
    )
    w["inner_ramp"] = w["outer_ramp"] * (1 + min(GRAVITY / limits.acceleration, 1.0))
    w["turn_acceleration"] = MARGIN * limits.most_turn_acceleration
    w["tilt"], w["clearance"] = max(MARGIN * limits.most_tilt - 0.002, 0.0), limits.clearance
    named = [pose[2] for pose in ends if pose is not None]
    w["pinned"] = named[0] if named and not limits.turn_rate else np.nan
    w["first_angle"] = np.nan if ends[0] is None else ends[0][2]
    if w["tilt"] < 0.005:
        w["turn_rate"], w["pinned"] = 0.0, 0.0
    w["workspace"] = (box + np.array([[1], [-1]]) * (0.002 + 0.002 * np.ptp(box, axis=0))).ravel()
    w["first"], w["last"] = (box.mean(axis=0) if pose is None else pose[:2] for pose in ends)
    (w["dx"], w["dz"]), w["sides"] = unknowns.com, unknowns.sides()
    w["reach"] = np.hypot(*unknowns.shape.T).max()
    if limits.palm:
        gap = unknowns.gap(*limits.palm[:2]) - limits.palm[2]
        if gap <= 0:
            raise InvalidInput(f"palm = {limits.palm} overlaps the body's convex hull in the grip")
        w["palm"] = *limits.palm, min(gap / 2, limits.clearance)

    along = _GRASP * np.array([math.cos(unknowns.heading), math.sin(unknowns.heading)])
    variances, axes = np.linalg.eigh(unknowns.scatter + np.outer(along, along))
    shifts = (axes * np.sqrt(np.maximum(variances, 0.0))).T
    w["doubts"][:4, 0] = jitter * np.array([-3.6, -2.0, 2.0, 3.6])
    w["doubts"][4:, 1:3] = 1.7 * np.vstack([shifts, -shifts])
    w["doubts"][:, 3] = np.sqrt([0.01, 0.1, 0.1, 0.01, *[0.5 / 1.7**2] * 4])
    grip, span = unknowns.grip, unknowns.gone - unknowns.fades
    edges = span * np.linspace(1, 0, 6) ** 1.5
    before = (edges[:-1] + edges[1:]) / 2
    left = np.interp(unknowns.gone - before, grip.times, grip.forces) / grip.forces[0]
    for rows, late, weight in ((slice(5), 0.0, 2.0), (slice(5, 10), -2.0 * jitter, 0.7)):
        w["fading"][rows] = np.column_stack([late - before, left, -weight * np.diff(edges)])
    for row in unknowns.hardest:
        must_hold(wish, unknowns, row)
    return wish


def must_hold(wish: Any, unknowns: Unknowns, row: int) -> None:
    place = min(wish["held"][0], wishes.MOST_HELD - 1)
    wish["bodies"][0, place] = unknowns.loads[row] * (1, 1, 1, 1, _SAFETY**2)
    wish["held"] = place + 1


def tighten(wish: Any, hand: HandPath, limits: Limits) -> None:
    """Draw in each limit by what the path passed it, between the points that the search checks."""
    w, (poses, velocities) = wish[0], hand.tables[0][:, :2].swapaxes(0, 1)
    inward = np.array([1, 1, -1, -1])
    reached = np.concatenate([poses[:, :2].min(axis=0), poses[:, :2].max(axis=0)])
    over = (limits.workspace - reached) * inward
    w["workspace"] += inward * (over > 0) * (over + 0.002)
    w["speed"] *= min(MARGIN * limits.speed / np.hypot(*velocities.T[:2]).max(initial=1e-9), 1.0)
    w["tilt"] = max(w["tilt"] - 1.5 * max(np.abs(poses[:, 2]).max() - limits.most_tilt, 0.0), 0.0)


def starts(wish: Any, target: Target, jitter: float, seed: int) -> Iterator[tuple[Array, float]]:
    """Variables, with the unwrapped angle that they aim at: likely ones, and then random ones."""
    w, random = wish[0], np.random.default_rng(seed)
    low, high = w["workspace"].reshape(2, 2)
    ahead = 1.0 if target.x >= (low[0] + high[0]) / 2 else -1.0
    likely = [(0.0, 0.5, 1.0, 1), (0.0, 0.5, 1.0, -1), (0.2, 0.7, 1.3, 1), (0.2, 0.7, 1.3, -1)]
    while True:
        along, up, lob, way = (
            likely.pop(0) if likely else random.uniform((-0.3, 0.2, 0.5, -1), (0.4, 0.9, 1.6, 1))
        )
        v = np.zeros(wishes.VARIABLES)
        v[:2] = low + (high - low) * (0.5 + ahead * along, up)
        if target.speed * (v[0] - target.x) > 0:
            v[wishes.WAIT] = max((abs(v[0] - target.x) - 0.7) / abs(target.speed) - 1.0, 0.0)
        across = target.x + target.speed * (v[wishes.WAIT] + 0.8) - v[0]
        rise = target.z - v[1]
        least = math.sqrt(2 * max(rise, 0.0) / GRAVITY) + 0.1
        flight = max(lob * math.sqrt(2 * math.hypot(across, rise) / GRAVITY), least)
        velocity = np.array([across / flight, rise / flight + GRAVITY * flight / 2])
        v[wishes.VX : wishes.VZ + 1] = velocity * min(
            1.0, w["speed"] / (np.hypot(*velocity) + 1e-9)
        )
        angle, tilt = 0.0, min(w["tilt"], math.pi / 2)
        if target.angle is None:
            v[wishes.PHI] = -way * ahead * 0.7 * tilt
        else:  # of the two nearest ways round, the one that `way` points to
            angle = (target.angle + math.pi) % (2 * math.pi) - math.pi
            angle += 2 * math.pi * np.sign(way) * (angle * way < 0 and abs(angle) > 1.5)
            v[wishes.PHI] = np.clip(angle * abs(way), -0.6 * w["tilt"], 0.6 * w["tilt"])
            v[wishes.OMEGA] = np.clip(
                (angle - v[wishes.PHI]) / flight, -w["turn_rate"], w["turn_rate"]
            )
        v[wishes.AZ] = max(GRAVITY - 0.9 * w["acceleration"], 0.0)
        v[wishes.WIND_UP : wishes.BRAKE + 1] = 1.2 * np.hypot(*v[3:5]) / w["acceleration"] + 0.02
        v[wishes.LEAD : wishes.LAG + 1] = 3 * jitter + np.array([0.015, 0.005])
        yield v, angle
