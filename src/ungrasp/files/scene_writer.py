"""Writing a scene file."""

import json
import os
from collections.abc import Iterator
from typing import Any

from ungrasp.files.access import replacing
from ungrasp.world.frames import Frames
from ungrasp.world.mesh import Mesh
from ungrasp.world.scene import Cell, require_cell
from ungrasp.world.section import Section
from ungrasp.world.values import Range

_WIDTH = 100


def to_toml(scene: Cell) -> str:
    """The text of a scene file, in SI units, with the keys that the scene was given.

    A mesh is named, and its file must lie beside the scene's. Fits are files of their own, so
    a comment says which objects had one.
    """
    require_cell(scene)
    blocks = []
    for name, value in _given(scene):
        if name == "fits":
            blocks += [f'# {_spelt(fit.object)} had a fit. Name it: fit = "FILE"' for fit in value]
        elif isinstance(value, Frames):
            blocks += [_table("[frames]", Frames(tip=value.tip))] if value.tip else []
            placed = [(key, each) for key, each in _given(value) if key != "tip"]
            blocks += [_table(f"[frames.{key}]", each) for key, each in placed]
        elif isinstance(value, Section):
            blocks.append(_table(f"[{name}]", value))
        else:
            blocks += [_table(f"[[{name}]]", each) for each in value]
    return "\n\n".join(blocks) + "\n"


def save_scene(scene: Cell, path: str | os.PathLike[str]) -> None:
    """Write `to_toml(scene)` to a file."""
    with replacing(path) as scratch:
        scratch.write_text(to_toml(scene), encoding="utf-8")


def _given(section: Section) -> Iterator[tuple[str, Any]]:
    pairs = sorted(section.__repr_args__(), key=lambda pair: pair[0] != "name")
    return ((key, value) for key, value in pairs if value is not None)


def _table(header: str, section: Section) -> str:
    lines = [header]
    for key, value in _given(section):
        line = f"{key} = {_spelt(value)}"
        if len(line) > _WIDTH and isinstance(value, tuple):
            line = "\n".join([f"{key} = [", *(f"    {_spelt(each)}," for each in value), "]"])
        lines.append(line)
    return "\n".join(lines)


def _spelt(value: Any) -> str:
    if isinstance(value, Section):
        return "{ " + ", ".join(f"{key} = {_spelt(each)}" for key, each in _given(value)) + " }"
    if isinstance(value, Range) and value.low == value.high:
        return _spelt(value.low)
    if isinstance(value, tuple):
        return f"[{', '.join(map(_spelt, value))}]"
    # JSON's numbers, flags and strings are TOML's too.
    return json.dumps(value.name if isinstance(value, Mesh) else value, ensure_ascii=False)
