"""Naming a part's faces, by their outward normals in its own frame."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.units import to_si

FaceName: TypeAlias = str | ArrayLike

LEVEL = math.radians(15)
"""A face within this angle of facing straight up counts as exposed."""
_NAMED = {
    "+x": (1.0, 0.0, 0.0),
    "-x": (-1.0, 0.0, 0.0),
    "+y": (0.0, 1.0, 0.0),
    "-y": (0.0, -1.0, 0.0),
    "top": (0.0, 0.0, 1.0),
    "bottom": (0.0, 0.0, -1.0),
}
_SPELT = {"x": "+x", "y": "+y", "z": "top", "+z": "top", "-z": "bottom", "base": "bottom"}


class Rest(NamedTuple):
    """A way for a part to lie.

    Attributes:
        up: (3,) The direction, in the frame of the standing part, that then points up. None for
            a round part, which may roll to any.
        chance: Over the unknown centre of mass, and the ways that the fall may veer.
    """

    up: Array | None
    chance: float

    @property
    def name(self) -> str:
        return "on its round side" if self.up is None else f"with {face_name(self.up)} up"


def face_normal(face: FaceName) -> Array:
    """The unit normal (3,) that a name, an angle or a vector stands for."""
    allowed = (
        'must be "+x", "-x", "+y", "-y" or "bottom"; the angle of a side\'s outward normal, such'
        ' as "30 deg"; or that normal as a vector, in the object\'s frame'
    )
    try:
        if isinstance(face, str):
            word = face.strip().lower().replace("−", "-")
            if (word := _SPELT.get(word, word)) in _NAMED:
                return np.array(_NAMED[word])
        given = finite("face", to_si(face, "rad") if isinstance(face, str | bool) else face)
    except InvalidInput:
        raise BadValue("face", face, allowed) from None
    if given.ndim == 0:
        return np.array([np.cos(given), np.sin(given), 0.0])
    if given.shape not in ((2,), (3,)) or not given.any():
        raise BadValue("face", face, allowed)
    given = np.append(given, 0.0)[:3] / np.abs(given).max()
    return np.asarray(given / np.linalg.norm(given))


def face_name(normal: Array) -> str:
    if abs(normal[2]) > math.cos(LEVEL):
        return "its top" if normal[2] > 0 else "its bottom"
    angle = round(math.degrees(math.atan2(normal[1], normal[0])))
    name = {0: "+x", 90: "+y", 180: "-x", 270: "-y"}.get(angle % 360)
    return f"its {name} face" if name else f"its side at {angle}°"


def exposes(up: Array | None, face: Array) -> bool:
    """Whether a part that lies with `up` upward shows `face`. Any fall shows the bottom."""
    if face[2] < -math.cos(LEVEL):
        return True
    return up is not None and bool(up @ face > math.cos(LEVEL))
