"""Each tool as MuJoCo geoms, about the point that follows a stroke's path at its height."""

from typing import TypeAlias

import numpy as np

from ungrasp.laws.crowding import patch_length
from ungrasp.world.cell import Pusher
from ungrasp.world.poses import heading

Geom: TypeAlias = dict[str, object]

_PAD_HEIGHT, _STUDS = 0.01, 6
_LIP = 0.001
"""Metres over which a cup keeps its seal."""
_OVERRULING = 5
"""A priority above every object's, so that the geom's own friction counts."""


def tool_geoms(pusher: Pusher) -> list[Geom]:
    """The geoms' attributes. The first is named "tip"."""
    tool, radius = pusher.tool, pusher.radius
    geoms: list[Geom]
    if tool.kind == "tip":
        geoms = [{"type": "sphere", "size": radius}]
    elif tool.kind == "blade":
        under = pusher.underside
        size = (tool.thickness / 2, tool.width / 2, (tool.depth + under) / 2)
        geoms = [{"type": "box", "size": size, "pos": (0, 0, (tool.depth - under) / 2)}]
    elif tool.holds:
        geoms = _pad(pusher)
    else:
        geoms = [_rod((*tip, 0), (*tip, tool.depth + radius), radius) for tip in pusher.tips]
        if tool.kind == "hook":
            top = tool.depth + radius
            geoms.append(_rod((0, 0, top), (tool.length, 0, top), radius))
    return [{"name": "tip"} | geoms[0], *geoms[1:]]


def _rod(start: tuple[float, ...], end: tuple[float, ...], radius: float) -> Geom:
    return {"type": "capsule", "size": radius, "fromto": (*start, *end)}


def _pad(pusher: Pusher) -> list[Geom]:
    """A disc on a ring of studs, which resist a twist as the whole disc's even pressure would."""
    radius, stud = pusher.radius, min(pusher.radius / 4, 0.002)
    grip = {"friction": pusher.tool.friction.middle, "priority": _OVERRULING}
    if pusher.tool.kind == "suction":
        grip["gap"] = _LIP
    places = patch_length(radius) * heading(np.arange(_STUDS) * 2 * np.pi / _STUDS)
    disc: Geom = {"type": "cylinder", "size": radius, "fromto": (0, 0, stud, 0, 0, _PAD_HEIGHT)}
    return [disc, *({"type": "sphere", "size": stud, "pos": (*at, stud)} | grip for at in places)]
