"""Changing a scene file's frames, and nothing else in it."""

import os
import tomllib
from collections.abc import MutableMapping
from typing import Any

import tomlkit
from scipy.spatial.transform import Rotation
from tomlkit.items import Table

from ungrasp.files.access import blaming, decode, read_bytes, replacing
from ungrasp.files.scene import load_scene
from ungrasp.world import limits
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.frames import Frames, Transform

_MARKED = ("utf-8", "utf-16-le", "utf-16-be")


def save_frames(frames: Frames, path: str | os.PathLike[str]) -> None:
    """Put frames into an existing scene file. Its comments, layout and other keys all stay."""
    if not isinstance(frames, Frames):
        raise BadValue("frames", frames, "must be Frames, such as a fit's `frames`")
    before = (cell := load_scene(path, objects=False)).frames
    cell.replace(frames=frames)
    with blaming(path):
        whole = decode(content := read_bytes(path, limits.SCENE_BYTES))
        text = whole.replace("\r\n", "\n")
        if frames.tip and frames.tip != before.tip:
            text = _with(text, "tip", list(frames.tip))
        for key in ("base", "camera"):
            if (new := getattr(frames, key)) and new != (old := getattr(before, key)):
                text = _with(text, key, _keys(new, old))
    edited = text.replace("\n", "\r\n") if "\r\n" in whole else text
    with replacing(path) as scratch:
        scratch.write_bytes(_encoded_like(content, edited))


def _encoded_like(content: bytes, text: str) -> bytes:
    """With the byte-order mark that the content has, if any, and in that mark's encoding."""
    marked = (each for each in _MARKED if content.startswith("\ufeff".encode(each)))
    return f"\ufeff{text}".encode(found) if (found := next(marked, None)) else text.encode()


def _with(text: str, key: str, value: object) -> str:
    """The text with one of the frames set. A new one goes at the end, where TOML allows that."""
    change = {"frames": {key: value}}
    _merge(expected := tomllib.loads(text), change)
    gap = "\n" * (2 - text.endswith("\n") - text.endswith("\n\n"))
    if _says(longer := text + gap + tomlkit.dumps(change), expected):
        return longer
    _merge(document := tomlkit.parse(text), change)
    if _says(edited := tomlkit.dumps(document), expected):
        return edited
    raise InvalidInput("its [frames] is laid out in a way that cannot be edited safely")


def _says(text: str, expected: dict[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == expected
    except tomllib.TOMLDecodeError:
        return False


def _keys(new: Transform, old: Transform | None) -> dict[str, Any]:
    """With the rotation spelt as the file already spells it."""
    turn = Rotation.from_matrix(new.matrix[:3, :3].copy())
    if old and old.roll_pitch_yaw:
        key, numbers = "roll_pitch_yaw", turn.as_euler("xyz")
    else:
        first = bool(old and old.quaternion_wxyz)
        key = "quaternion_wxyz" if first else "quaternion_xyzw"
        numbers = turn.as_quat(canonical=True, scalar_first=first)
    return {"name": new.name, "position": list(new.position), key: (numbers.round(9) + 0).tolist()}


def _merge(table: MutableMapping[str, Any], changes: dict[str, Any]) -> None:
    """Number by number, so that a comment within a list stays too."""
    for key, value in changes.items():
        if key in table and isinstance(value, dict):
            _merge(table[key], value)
        elif key in table and isinstance(value, list):
            for index, number in enumerate(value):
                table[key][index] = number
        elif key not in table and isinstance(table, Table):
            body, after = table.value.body, []
            while body and body[-1][0] is None:  # comments here are about what comes next
                after.append(body.pop())
            table[key] = value
            body += reversed(after)
        elif table.get(key) != value:
            table[key] = value
