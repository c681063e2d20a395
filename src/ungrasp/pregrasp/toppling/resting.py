"""Watching a round part that is down, until it lies still."""

import math
from typing import NamedTuple

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.lying import Lying, pose_in, pose_of
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.readings import BadReading, in_table_frame, sight
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading

SUNK = 0.05
"""Metres under the table's surface, at which a part has left it."""
_POLL, _PATIENCE = 0.1, 30.0
_STILL, _FEWEST = 2.5, 9
"""The seconds, and the readings, for which it must be seen in one place."""
_MEMORIES = 12.0, 4.0
"""Seconds of its track in which to look for slow swings, and for quick ones that drift."""


class Rocking(NamedTuple):
    """A part that swings about its heavy side, and shows no sign of stopping.

    Attributes:
        poses: (3, 3) Of the lying object: at the end of its swing to its own right, midway, and
            at the end to its left.
    """

    lying: Lying
    poses: Array


def watch(session: Session, lying: Lying) -> Dialogue[Rocking | None]:
    """Returns None once it is still. Single readings are used, since a look needs a part at rest.

    Raises:
        Ended: If it leaves the table, or neither stops nor turns back in half a minute.
    """
    name, scene = lying.object.name, session.scene
    position, angle = session.sensor.trackers[name].noise.level
    lever = float(np.linalg.norm(lying.into[:3, 3]))
    slack = 5e-4 + 3 * math.hypot(position, angle * lever)
    times: list[float] = []
    poses: list[Array] = []
    waited, latest, sunk, span = 0.0, -math.inf, 0, math.nan
    while waited < _PATIENCE + _FEWEST * scene.camera.period:
        frame = yield max(_POLL, scene.camera.period)
        waited += frame.elapsed
        try:
            stamp = sight(frame.answer, name, scene).time
        except BadReading as error:
            raise Ended(str(error)) from None
        pose = pose_in(in_table_frame(frame.answer, scene), name)
        if pose is None or (stamp is not None and stamp <= latest):
            continue
        latest, matrix = latest if stamp is None else stamp, lying.upright(pose)
        if (sunk := (sunk + 1) * (matrix[2, 3] < -SUNK)) > 1:
            raise Ended(f"{name!r} has rolled off the table")
        times.append(waited)
        poses.append(pose_of(matrix))
        if len(times) < _FEWEST or waited - times[0] < _STILL:
            continue
        track, ages = _smoothed(np.array(poses)), waited - np.array(times[2:-2])
        recent = track[-max(int(np.sum(ages < _STILL)), _FEWEST - 4) :]
        if (span := float(np.ptp(recent[:, :2], axis=0).max())) < slack:
            return None
        for memory in _MEMORIES:
            if (ends := _swing(track[ages < memory + 5 * scene.camera.period], slack)) is not None:
                return Rocking(lying, ends)
    if not times or waited - times[-1] > _STILL or math.isnan(span):
        raise Ended(f"{name!r} is down, but was lost from sight before it was seen to lie still")
    raise Ended(f"{name!r} is down, but keeps rolling: {mm(span)} in the last {_STILL:g} s")


def _smoothed(poses: Array) -> Array:
    """Medians of five, so that a wild reading counts for nothing."""
    poses[:, 2] = np.unwrap(poses[:, 2])
    return np.asarray(np.median(np.lib.stride_tricks.sliding_window_view(poses, 5, 0), axis=-1))


def _swing(track: Array, slack: float) -> Array | None:
    """As `Rocking.poses`, if it has turned back at both ends."""
    if len(track) < _FEWEST:
        return None
    aside = track[:, :2] @ heading(track[-1, 2] + np.pi / 2)
    aside -= (aside.max() + aside.min()) / 2
    sides = np.sign(aside[np.abs(aside) > max(0.7 * aside.max(), slack / 2)])
    if np.count_nonzero(np.diff(sides)) < 3:
        return None
    ends = track[[aside.argmin(), aside.argmax()]]
    middle = track[np.abs(aside).argmin()].copy()
    middle[:2] -= aside[np.abs(aside).argmin()] * heading(middle[2] + np.pi / 2)
    return np.stack([ends[0], middle, ends[1]])
