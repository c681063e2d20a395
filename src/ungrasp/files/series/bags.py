"""ROS 1 and ROS 2 bags, through rosbags."""

import math
import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ungrasp.files.series.frames import Placed, Tree
from ungrasp.files.series.streams import MOST_SAMPLES, Stream
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.extras import require_extra
from ungrasp.world.scene import Cell

_TF = "TFMessage"
_TYPES = (
    *("PoseStamped", "PoseWithCovarianceStamped", "Odometry", "TransformStamped"),
    *("Pose", "PointStamped", _TF),
)
_ANOTHER_CLOCK = 1.0
"""Seconds. Stamps that are further than this from the recorder's time are moved onto it."""
_TABLE, _MOST_TILT = "table", math.radians(15)


def read_bag(
    path: str | os.PathLike[str], topics: tuple[str | None, str | None], scene: Cell | None
) -> tuple[Stream, Stream, str]:
    """The streams of the object and of the tip, and their frame, or "" for the scene's table's.

    "/tf:name" is a frame in a topic of transforms.
    """
    bags, types = (require_extra(f"rosbags.{each}", "rosbags") for each in ("highlevel", "typesys"))
    Path(path).stat()
    store = types.get_typestore(types.Stores.LATEST)  # for a bag that defines no types itself
    try:
        with bags.AnyReader([Path(path)], default_typestore=store) as reader:
            bag = _Bag(reader, topics)
            both = [bag.poses("object", topics[0]), bag.poses("tip", topics[1])]
            part, tip = _on_table(bag, both, scene) if scene else _in_one_frame(bag, both)
    except InvalidInput:
        raise
    except Exception as error:  # each storage format and decompressor has errors of its own
        raise InvalidInput(f"is not a whole ROS bag: {error}") from None
    if part.tilt > _MOST_TILT:
        raise InvalidInput(
            f"the object's z axis is {math.degrees(part.tilt):.0f}° from that of {part.frame!r},"
            " as in a camera's frame. Both must point up: record in the table's frame, or add"
            f" transforms that lead to one named {scene.table.frame if scene else _TABLE!r}"
        )
    return (
        Stream.of(str(topics[0]), np.column_stack([part.times, part.positions[:, :2], part.yaws])),
        Stream.of(str(topics[1]), np.column_stack([tip.times, tip.positions])),
        "" if scene else part.frame or tip.frame,
    )


def _on_table(bag: "_Bag", both: list[Placed], scene: Cell) -> list[Placed]:
    """Each through the bag's transforms to a frame that the scene knows, and on to the table."""
    table, named = scene.table.frame, both[0].frame or both[1].frame
    others = [each.name for each in (scene.frames.base, scene.frames.camera) if each]
    placed = []
    for poses in both:
        own = poses.frame or named or table.strip("/")
        names = sorted([table, *others], key=lambda name: name.strip("/") != own)
        joined = (
            name
            for name in names
            if name.strip("/") == own or bag.tree.root(name.strip("/")) == bag.tree.root(own)
        )
        with keyed("the frame of its poses", own):
            transform = scene.transform(name := next(joined, own))
        if name.strip("/") != own:
            poses = bag.tree.into(name.strip("/"), poses._replace(frame=own))
        placed.append((poses.through(transform) if transform else poses)._replace(frame=table))
    return placed


def _in_one_frame(bag: "_Bag", both: list[Placed]) -> list[Placed]:
    """The table's frame if the bag has it; or else their own, if it will do; or else the root."""
    frames = {each.frame for each in both} - {""}
    if frames <= {_TABLE} or (len(frames) == 1 and not all(each.frame for each in both)):
        return both
    root, *others = {bag.tree.root(each) for each in frames}
    if others:
        listed = " and ".join(map(repr, sorted(frames)))
        raise InvalidInput(
            f"its poses are in {listed}, which no transforms join. Record /tf and /tf_static, or"
            " all poses in the table's frame"
        )
    if bag.tree.root(_TABLE) == root:
        return [bag.tree.into(_TABLE, each) for each in both]
    if len(frames) == 1 and both[0].tilt <= _MOST_TILT:
        return both
    return [bag.tree.into(root, each) for each in both]


class _Bag:
    def __init__(self, reader: Any, topics: tuple[str | None, str | None]) -> None:
        self._reader = reader
        self._asked = {(each or "").partition(":")[0].strip("/") for each in topics}
        self._usable = [c for c in reader.connections if c.msgtype.split("/")[-1] in _TYPES]
        self._links: dict[str, dict[str, list[Placed]]] = {}

    @cached_property
    def tree(self) -> Tree:
        """Of /tf and /tf_static, and any other topic of transforms that was asked for."""
        topics = [
            each.topic
            for each in self._usable
            if each.topic.strip("/") in self._asked | {"tf", "tf_static"}
        ]
        links: dict[str, dict[str, Placed]] = defaultdict(dict)
        for topic in dict.fromkeys(topics):
            for child, parents in self._read(topic).items():
                links[child] = {each.frame: each for each in parents} | links[child]
        return Tree({child: [*parents.values()] for child, parents in links.items() if child})

    def poses(self, role: str, wanted: str | None) -> Placed:
        topic, _, child = (wanted or "").partition(":")
        chosen = [each for each in self._usable if each.topic.strip("/") == topic.strip("/")]
        if not chosen:
            listed = ", ".join(sorted({each.topic for each in self._usable})) or "none"
            allowed = f"must name the topic of the {role}'s poses (--{role}-topic)"
            raise BadValue(f"{role}_topic", wanted, f"{allowed}. This bag has {listed}")
        links = self._read(chosen[0].topic)
        if chosen[0].msgtype.endswith(_TF):
            if self.tree.chain(child := child.strip("/")):
                return self.tree.origin(child)
            listed = ", ".join(f"{topic}:{each}" for each in sorted(links)[:30])
            raise BadValue(f"{role}_topic", wanted, f"name one of {listed or 'its frames'}")
        if not links:
            raise BadValue(f"{role}_topic", wanted, "has no whole pose")
        if len(links[""]) > 1:
            listed = " and ".join(repr(each.frame) for each in links[""][:5])
            raise BadValue(f"{role}_topic", wanted, f"has poses in {listed}: keep to one frame")
        frame, times, positions, turns = links[""][0]
        seen = turns.any(axis=1)  # a tracker that has lost its object may send zeros
        if seen.any():
            return Placed(frame, times[seen], positions[seen], turns[seen])
        if role == "object":
            raise BadValue("object_topic", wanted, "gives no orientation")
        return Placed(frame, times, positions, turns + np.eye(4)[3])

    def _read(self, topic: str) -> dict[str, list[Placed]]:
        """Each child frame's poses, in each of its parents. Plain poses have the child ""."""
        if topic in self._links:
            return self._links[topic]
        chosen = [each for each in self._usable if each.topic == topic]
        if sum(each.msgcount for each in chosen) > MOST_SAMPLES:
            raise InvalidInput(f"{topic} has over the limit of {MOST_SAMPLES:,} messages. Split it")
        rows, links = defaultdict(list), defaultdict(list)
        for connection, received, data in self._reader.messages(chosen):
            message = self._reader.deserialize(data, connection.msgtype)
            for each in getattr(message, "transforms", [message]):
                child = "" if each is message else each.child_frame_id.strip("/")
                header = getattr(each, "header", None)
                stamp = header.stamp.sec + header.stamp.nanosec / 1e9 if header else 0.0
                frame = header.frame_id.strip("/") if header else ""
                rows[child, frame].append((received / 1e9, stamp, *_placement(each)))
        for (child, frame), table in ((key, np.array(each)) for key, each in rows.items()):
            sound = np.isfinite(table).all(axis=1) & (table[:, 5:].any(axis=1) | (not child))
            if len(whole := table[sound]):
                times = _times(*whole[:, :2].T)
                links[child].append(Placed(frame, times, whole[:, 2:5], whole[:, 5:]))
        return self._links.setdefault(topic, dict(links))


def _times(heard: Array, stamps: Array) -> Array:
    """The stamps, on the recorder's clock if they are far from it or say nothing."""
    if not (np.ptp(stamps) > 0 and (stamps > 0).any()):
        return heard
    lag = np.median((heard - stamps)[stamps > 0])
    return np.where(stamps > 0, stamps + lag * (abs(lag) > _ANOTHER_CLOCK), heard)


def _placement(message: Any) -> tuple[float, ...]:
    """x, y, z and a quaternion, which is all zeros if the message's is."""
    while inner := getattr(message, "pose", None) or getattr(message, "transform", None):
        message = inner
    at = next(
        getattr(message, key)
        for key in ("position", "translation", "point")
        if hasattr(message, key)
    )
    q = getattr(message, "orientation", None) or getattr(message, "rotation", None)
    return at.x, at.y, at.z, *((q.x, q.y, q.z, q.w) if q else (0.0, 0.0, 0.0, 0.0))
