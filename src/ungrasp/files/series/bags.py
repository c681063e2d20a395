"""ROS 1 and ROS 2 bags, through rosbags."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from ungrasp.files.series.streams import MOST_SAMPLES, Stream
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.extras import require_extra

_TF = "TFMessage"
_TYPES = (
    *("PoseStamped", "PoseWithCovarianceStamped", "Odometry", "TransformStamped"),
    *("Pose", "PointStamped", _TF),
)
_ANOTHER_CLOCK = 1.0
"""Seconds. Stamps that are further than this from the recorder's time are moved onto it."""


def read_bag(
    path: str | os.PathLike[str], topics: tuple[str | None, str | None]
) -> tuple[Stream, Stream]:
    """The streams of the object and of the tip. "/tf:name" is a frame in a topic of transforms."""
    bags, types = (require_extra(f"rosbags.{each}", "rosbags") for each in ("highlevel", "typesys"))
    Path(path).stat()
    store = types.get_typestore(types.Stores.LATEST)  # for a bag that defines no types itself
    try:
        with bags.AnyReader([Path(path)], default_typestore=store) as reader:
            (part, frame), (tip, other) = map(_samples, [reader] * 2, ("object", "tip"), topics)
    except InvalidInput:
        raise
    except Exception as error:  # each storage format and decompressor has errors of its own
        raise InvalidInput(f"is not a whole ROS bag: {error}") from None
    if len(frames := (frame | other) - {""}) > 1:
        listed = " and ".join(map(repr, sorted(frames)))
        raise InvalidInput(f"its poses are in {listed}. Record all of them in the table's frame")
    if np.isnan(part[:, 4]).all():
        raise BadValue("object_topic", topics[0], "gives no orientation")
    return Stream.of(str(topics[0]), part[:, [0, 1, 2, 4]]), Stream.of(str(topics[1]), tip[:, :4])


def _samples(reader: Any, role: str, wanted: str | None) -> tuple[Any, set[str]]:
    """Rows of (time, x, y, z, yaw), and the frames that they are in."""
    topic, _, child = (wanted or "").partition(":")
    usable = [each for each in reader.connections if each.msgtype.split("/")[-1] in _TYPES]
    chosen = [each for each in usable if each.topic.strip("/") == topic.strip("/")]
    if not chosen:
        listed = ", ".join(sorted({each.topic for each in usable})) or "none"
        allowed = (
            f"must name the topic of the {role}'s poses (--{role}-topic). This bag has {listed}"
        )
        raise BadValue(f"{role}_topic", wanted, allowed)
    if sum(each.msgcount for each in chosen) > MOST_SAMPLES:
        raise InvalidInput(
            f"{topic} has more than the limit of {MOST_SAMPLES:,} messages. Split it"
        )
    rows, frames, children = [], set(), set()
    for connection, received, data in reader.messages(chosen):
        message = reader.deserialize(data, connection.msgtype)
        for each in getattr(message, "transforms", [message]):
            if connection.msgtype.endswith(_TF):
                children.add(own := each.child_frame_id.strip("/"))
                if own != child.strip("/"):
                    continue
            header = getattr(each, "header", None)
            frames.add(header.frame_id.strip("/") if header else "")
            stamp = header.stamp.sec + header.stamp.nanosec / 1e9 if header else 0.0
            rows.append((received / 1e9, stamp, *_placement(each)))
    if not rows:
        listed = ", ".join(f"{topic}:{each}" for each in sorted(children)[:30])
        raise BadValue(f"{role}_topic", wanted, f"name one of {listed}" if listed else "is empty")
    table = np.array(rows)
    heard, stamps = table[:, 0], table[:, 1]
    lag = np.median((heard - stamps)[stamps > 0]) if np.ptp(stamps) > 0 else 0.0
    stamps += lag * (abs(lag) > _ANOTHER_CLOCK) * (stamps > 0)
    table[:, 1] = np.where((stamps > 0) & (np.ptp(stamps) > 0), stamps, heard)
    return table[:, 1:], frames


def _placement(message: Any) -> tuple[float, float, float, float]:
    while inner := getattr(message, "pose", None) or getattr(message, "transform", None):
        message = inner
    at = next(
        getattr(message, key)
        for key in ("position", "translation", "point")
        if hasattr(message, key)
    )
    q, yaw = getattr(message, "orientation", None) or getattr(message, "rotation", None), math.nan
    if q and (q.x or q.y or q.z or q.w):  # a tracker that has lost its object may send zeros
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    return at.x, at.y, at.z, yaw
