"""Making sense of what one call of `Robot.observe` returned."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ungrasp.world.arrays import Array, floats
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.frames import require_rigid
from ungrasp.world.limits import ANGLE, COORDINATE
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene

_MOST_TILT = math.radians(10)
_MOST_DROP = 0.05
"""Metres under the table's surface, or over it."""


class BadReading(InvalidInput):
    """What `observe` returned is malformed, or in the wrong frame."""


class Sighting(NamedTuple):
    """One object in one frame.

    Attributes:
        pose: (x, y, theta); None if it is missing or not finite.
        time: Of the capture, if the robot gave one.
        fallen: How a matrix shows that the part is not standing on the table; else empty.
    """

    pose: Array | None = None
    time: float | None = None
    fallen: str = ""


def sight(seen: object, name: str, scene: Scene) -> Sighting:
    """An object's pose in the table's frame, whichever of the scene's frames it was given in."""
    if seen is not None and not isinstance(seen, Mapping):
        raise BadReading(f"observe() must return a dict, such as {{{name!r}: (x, y, theta)}}")
    given: Any = seen.get(name) if seen else None
    try:
        reading = _moved(given, name, scene) if isinstance(given, Reading) else Reading(given)
        return parse(reading, name)
    except InvalidInput as error:
        raise BadReading(str(error)) from None


def in_table_frame(seen: Any, scene: Scene) -> Any:
    """What `observe` returned, with each `Reading` in the table's frame.

    What is malformed, or in a frame that the scene does not know, is left for `sight` to judge.
    """
    if not isinstance(seen, Mapping):
        return seen
    moved = dict(seen)
    for name, given in seen.items():
        if isinstance(given, Reading):
            with suppress(InvalidInput):
                moved[name] = _moved(given, name, scene)
    return moved


def _moved(reading: Reading, name: str, scene: Scene) -> Reading:
    with keyed(f"the frame of {name!r}", reading.frame):
        transform = scene.transform(reading.frame)
    if transform is None:
        return reading
    key, pose = f"the pose of {name!r}", np.full(3, np.nan)
    # Exact zeros, or the identity, are an empty message. Once moved, they would pass for a pose.
    if parse(reading, name).pose is not None:
        given = floats(key, reading.pose)
        if given.ndim == 2 and not np.array_equal(given, np.eye(4)):
            pose = transform.matrix @ given
        elif given.ndim == 1 and given.any():
            with keyed(key, given):
                pose = transform.poses_to_table(given)
    return replace(reading, pose=pose, frame=scene.table.frame)


def parse(reading: Reading, name: str) -> Sighting:
    """A reading as it stands, whatever frame it names."""
    if reading.pose is None:
        return Sighting()
    key = f"the pose of {name!r}"
    pose = floats(key, reading.pose)
    stamp = floats(f"the time of {name!r}", 0.0 if reading.time is None else reading.time)
    if pose.shape not in ((3,), (4, 4)) or stamp.ndim:
        raise BadValue(key, reading.pose, "must be (x, y, theta) or a 4 x 4 matrix, at one time")
    if not (np.all(np.abs(pose) <= ANGLE) and np.isfinite(stamp)):
        return Sighting()
    if pose.ndim == 2 and not pose.any():  # an empty message
        return Sighting()
    pose, fallen = _flatten(pose, key) if pose.ndim == 2 else (pose.copy(), "")
    if np.abs(pose[:2]).max() > COORDINATE:
        return Sighting()
    return Sighting(pose, None if reading.time is None else float(stamp), fallen)


def _flatten(matrix: Array, key: str) -> tuple[Array, str]:
    require_rigid(key, matrix)
    turn, (x, y, z) = matrix[:3, :3], matrix[:3, 3]
    tilt, fallen = math.atan2(math.hypot(turn[0, 2], turn[1, 2]), turn[2, 2]), ""
    if z < -_MOST_DROP:
        fallen = f"its base is {-z * 1000:.0f} mm under the table's surface"
    elif tilt > _MOST_TILT:
        fallen = f"it leans {math.degrees(tilt):.0f}° from upright"
    elif z > _MOST_DROP:
        fallen = f"its base is {z * 1000:.0f} mm above the table. Is it held, or the frame wrong?"
    return np.array([x, y, math.atan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])]), fallen


def sight_tip(seen: object, scene: Scene) -> Array | None:
    """The tip's (x, y). Its angle may be left out, and a matrix may hold it any way up."""
    given: Any = seen.get("pusher") if isinstance(seen, Mapping) else None
    reading = given if isinstance(given, Reading) else Reading(given)
    if reading.pose is not None and np.shape(reading.pose) == (2,):
        reading = Reading(np.append(reading.pose, 0.0), frame=reading.frame)
    pose = sight({"pusher": reading}, "pusher", scene).pose
    return None if pose is None else pose[:2]
