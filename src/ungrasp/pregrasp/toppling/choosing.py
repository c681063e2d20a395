"""The topples that are feasible where a part stands, and why there may be none."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.faces import FaceName, exposes, face_name, face_normal
from ungrasp.pregrasp.toppling.falls import Fall, falls_of, offsets_within
from ungrasp.pregrasp.toppling.option import Option, option_for
from ungrasp.pregrasp.toppling.rolling import reel
from ungrasp.pregrasp.toppling.room import Room
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pushing.planning.height import MISFIT
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table, wrap
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import Stroke

_OFFSETS = offsets_within(128)
_ASSURED = 0.9
"""The least chance that one of the options works, for the part to be touched at all."""
_LIKELY = 0.9
_MOST_REASONS = 4


def options(
    scene: Scene,
    poses: Mapping[str, ArrayLike] | ArrayLike | None = None,
    name: str | None = None,
    *,
    face: FaceName | None = None,
) -> list[Option]:
    """The feasible topples of one object, the surest first; none, if `topple` would decline.

    One that is `sure` works at every friction, wherever the centre of mass is. The others work
    at the least friction only if that lies well, and are listed if, between them, all the options
    have a chance of 90%. What does not depend on the poses is kept with the scene, so that later
    calls take about a millisecond.

    Args:
        scene: `may_topple` is not consulted; `fragile` and `keep_still` are.
        poses: Of every object: by name, or (M, 3) in the scene's order. By default, the scene's.
        name: By default, the task's target, or the only object.
        face: As for `topple`.
    """
    require_scene(scene)
    try:
        chooser = Chooser(scene, scene.object(name), None if face is None else face_normal(face))
    except Declined:
        return []
    clear = chooser.clear(by_name(scene, poses))[0]
    return clear if chooser.covers([each.fall for each in clear]) else []


def by_name(scene: Scene, poses: Any) -> dict[str, Array]:
    names = [part.name for part in scene.objects]
    if isinstance(poses, Mapping):
        if missing := [name for name in names if name not in poses]:
            raise BadValue("poses", None, f"has no pose for {missing[0]!r}")
        poses = [poses[name] for name in names]
    rows = scene.start_poses() if poses is None else np.atleast_2d(finite("poses", poses, (3,)))
    if rows.shape != (len(names), 3):
        raise BadValue("poses", poses, f"must be (x, y, theta) for each of {len(names)} objects")
    return dict(zip(names, rows, strict=True))


class Chooser:
    """Raises `Declined`, when it is made, if the part could not be toppled wherever it stood.

    Args:
        face: (3,) The normal that must end up facing up.
        direction: The only way that it may fall, in its own frame.
    """

    def __init__(
        self,
        scene: Scene,
        part: Object,
        face: Array | None = None,
        direction: float | None = None,
        can_execute: Callable[[Stroke], bool] = lambda _: True,
    ) -> None:
        self._scene, self._part, self._can_execute = scene, part, can_execute
        self._least, self._most = scene.table_friction(part)
        self._admit()
        found = falls_of(scene, part)
        if direction is not None:
            found = {
                way: each for way, each in found.items() if abs(wrap(way - direction)) < np.pi / 12
            }
            if not found:
                raise self._no(f"it has no edge to fall over towards {np.degrees(direction):.0f}°")
        falls = [each for each in found.values() if isinstance(each, Fall)]
        if not falls:
            raise self._no(self._shape_fault(set(map(str, found.values()))))
        if face is not None:
            falls = self._exposing(falls, face)
        if not self.covers(falls):
            raise self._no(self._too_slippery(falls))
        self.falls = [each for each in falls if each.force <= scene.pusher.max_force]
        if not self.covers(self.falls):
            force = min(each.force for each in falls if each not in self.falls)
            raise self._no(
                f"it is too heavy. It may need {force:.3g} N, and pusher.max_force is"
                f" {scene.pusher.max_force:g} N"
            )

    def assured(self, poses: Mapping[str, Array]) -> list[Option]:
        """As `options`. Raises `Declined`, with the reason, if there are none."""
        clear, troubles = self.clear(poses)
        if not self.covers([each.fall for each in clear]):
            how = "every way that would work" if not clear else "a way that may be needed"
            reasons = {re.sub(r"[\d.]+ mm", "", each): each for each in reversed(troubles)}
            words = " ".join([*reversed(reasons.values())][:_MOST_REASONS])
            raise self._no(f"{how} is blocked. {words} {self._advice(poses)}".rstrip())
        return clear

    def clear(
        self, poses: Mapping[str, Array], further: float = 0.0
    ) -> tuple[list[Option], list[str]]:
        """The options that have room, the surest first; and what is in the way of the others."""
        scene, name = self._scene, self._part.name
        room = Room(scene, self._part, poses)
        clear, troubles = [], []
        for fall in sorted(self.falls, key=self._rank):
            if fall.grips[-1] > self._least:
                continue
            option = option_for(scene, fall, poses[name], further)
            if trouble := room.trouble(option):
                troubles.append(trouble)
            elif not all(map(self._can_execute, (option.stroke, option.retreat))):
                troubles.append("The robot cannot execute the stroke.")
            else:
                clear.append(option)
        # A round part goes the way that leaves it most room to roll, to the nearest 20 mm.
        clear.sort(key=lambda each: (not each.sure, -np.floor(min(room.spare(each), 1.0) / 0.02)))
        return clear, troubles

    def _advice(self, poses: Mapping[str, Array]) -> str:
        part, advice = self._part, ""
        if bounds := self._scene.table.bounds:
            pose = poses[part.name]
            way = np.reshape(bounds, (2, 2)).mean(axis=0) - to_table(pose, part.shape.centroid)
            for share in (0.25, 0.5, 0.75, 1.0):
                place = pose + share * np.append(way, 0.0)
                if self.covers([each.fall for each in self.clear({**poses, part.name: place})[0]]):
                    x, y = place[:2] * 1000
                    advice = f"It would have room at ({x:z.0f}, {y:z.0f}) mm: push it there first. "
                    break
        if solid_of(part).axis is not None and part.com_spread and reel(part) > np.pi / 2:
            advice += (
                "It reels towards its heavy side, and so could fall any way. If it is evenly"
                " filled, give it com_uncertainty = 0"
            )
        return advice

    def _rank(self, fall: Fall) -> tuple[int, float, float]:
        """Sure before unsure, square before crooked, and then by the margin.

        Between equals, take that which moves the origin most: any camera can see that.
        """
        grip = float(fall.grips[0])
        sure = grip <= self._least
        crooked = any(fall.veer) + (not fall.square) if sure else 3
        return crooked, round(grip, 4), -abs(fall.profile.pivots[0])

    def covers(self, falls: list[Fall]) -> bool:
        """Whether trying these in turn is likely enough to work, and may at the least friction."""
        if not (falls := [fall for fall in falls if fall.grips[-1] <= self._least]):
            return False
        spare = self._most - np.min([fall.grip(_OFFSETS) for fall in falls], axis=0)
        chances = np.clip((spare + 1e-12) / (self._most - self._least + 1e-12), 0, 1)
        return bool(chances.mean() >= _ASSURED)

    def _admit(self) -> None:
        part, pusher = self._part, self._scene.pusher
        if part.fragile:
            raise self._no("it is fragile, and would fall the last of the way")
        if part.keep_still:
            raise self._no("it is marked keep_still")
        if not part.shape.geometry.buffer(MISFIT).covers(part.footprint.geometry):
            raise self._no("its base sticks out, so how it would lie is unknown. Give a mesh")
        if pusher.tool.kind in ("blade", "fingers", "hook"):
            raise self._no(f'that needs a round tool, and this one\'s kind is "{pusher.tool.kind}"')
        if not pusher.can_lift:
            raise self._no("pusher.can_lift is false, so the tip cannot rise to push it high up")

    def _exposing(self, falls: list[Fall], face: Array) -> list[Fall]:
        def chance(fall: Fall) -> float:
            return sum(rest.chance for rest in fall.rests if exposes(rest.up, face))

        if chosen := [fall for fall in falls if chance(fall) >= _LIKELY]:
            return chosen
        ways = ", or ".join(dict.fromkeys(fall.rests[0].name for fall in falls))
        raise self._no(f"no fall is sure to turn {face_name(face)} up. It would lie {ways}")

    def _shape_fault(self, faults: set[str]) -> str:
        if "body" in faults:
            return "the tool's body would touch it before the tip does. Use a longer tip"
        if "askew" in faults:
            return "opposite each edge that it could fall over, the tip would glance off it"
        part = self._part
        return (
            f"it is too flat. At {mm(part.top)} high, it would ride over the tip, or lose it,"
            " before it came to balance"
        )

    def _too_slippery(self, falls: list[Fall]) -> str:
        needed = np.min([fall.grip(_OFFSETS) for fall in falls], axis=0).max()
        if needed > 10:
            return "it is too flat. The tip's friction would hold it down on any table"
        remedy = "Put it on a grippier surface, or measure the friction"
        if min(fall.grips[-1] for fall in falls) <= self._least:
            remedy += " or its centre of mass (com)"
        return (
            f"it is too slippery for its width, and could slide. Its pivot needs a table friction"
            f" of {np.ceil(needed * 100) / 100:.2f}, and that may be as low as {self._least:g}."
            f" {remedy}"
        )

    def _no(self, why: str) -> Declined:
        return Declined(f"{self._part.name!r} cannot be toppled: {why.removesuffix('.')}")
