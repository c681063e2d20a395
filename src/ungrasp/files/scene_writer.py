"""Writing a scene file."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from ungrasp.files.access import names_like, replacing
from ungrasp.files.fit import load_fit, save_fit
from ungrasp.files.mesh import load_mesh, save_mesh
from ungrasp.files.outputs import check_new
from ungrasp.world.errors import InvalidInput
from ungrasp.world.frames import Frames
from ungrasp.world.mesh import Mesh
from ungrasp.world.scene import Cell, Scene, require_cell
from ungrasp.world.section import Section
from ungrasp.world.values import Range

_WIDTH = 100
_Value = TypeVar("_Value")


def to_toml(scene: Cell) -> str:
    """The text of a scene file, in SI units, with the keys that the scene was given.

    Meshes and fits are files of their own: a mesh is named, and a comment says which objects had
    a fit. `save_scene` writes those too.
    """
    require_cell(scene)
    return _text(scene, {})


def save_scene(scene: Cell, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a file that `load_scene` reads as an equal scene.

    Its meshes and fits are saved beside it, under free names, unless they are there already.

    Args:
        overwrite: Whether to replace a scene file that is there.
    """
    require_cell(scene)
    check_new(path, overwrite)
    folder, files = Path(path).parent, {part.name: dict[str, str]() for part in scene.objects}
    for part in scene.objects:
        if part.mesh:
            name = folder / _plain_name(part.mesh.name)
            names = chain([name], names_like(name.with_suffix(".ply")))
            files[part.name]["mesh"] = _kept(part.mesh, names, load_mesh, save_mesh)
    for fit in scene.fits if isinstance(scene, Scene) else ():
        places = names_like(folder / f"{_plain_name(fit.object)}.fit.json")
        files[fit.object]["fit"] = _kept(fit, places, load_fit, save_fit)
    with replacing(path) as scratch:
        scratch.write_text(_text(scene, files), encoding="utf-8")


def _plain_name(text: str) -> str:
    return re.sub(r"[^\w. -]+", "_", text)[-60:].strip(". ") or "object"


def _kept(
    value: _Value,
    places: Iterable[Path],
    load: Callable[[Path], _Value],
    save: Callable[[_Value, Path], None],
) -> str:
    """The name of the first of the places that holds the value, or that it can be saved in."""
    for place in places:
        with suppress(InvalidInput):
            if load(place) == value:
                break
        if place.suffix in (".ply", ".json") and not os.path.lexists(place):
            save(value, place)
            break
    return place.name


def _text(scene: Cell, files: Mapping[str, Mapping[str, str]]) -> str:
    """`files` has, for each object's name, the names of its mesh's and its fit's files."""
    blocks = []
    for name, value in _given(scene):
        if name == "fits":
            lost = [_spelt(fit.object) for fit in value if fit.object not in files]
            blocks += [f'# {each} had a fit. Name it: fit = "FILE"' for each in lost]
        elif name == "objects":
            blocks += [_table("[[objects]]", each, **files.get(each.name, {})) for each in value]
        elif isinstance(value, Frames):
            blocks += [_table("[frames]", Frames(tip=value.tip))] if value.tip else []
            placed = [(key, each) for key, each in _given(value) if key != "tip"]
            blocks += [_table(f"[frames.{key}]", each) for key, each in placed]
        elif isinstance(value, Section):
            blocks.append(_table(f"[{name}]", value))
        else:
            blocks += [_table(f"[[{name}]]", each) for each in value]
    return "\n\n".join(blocks) + "\n"


def _given(section: Section) -> Iterator[tuple[str, Any]]:
    pairs = sorted(section.__repr_args__(), key=lambda pair: pair[0] != "name")
    return ((key, value) for key, value in pairs if value is not None)


def _table(header: str, section: Section, **files: str) -> str:
    lines = [header]
    for key, value in (dict(_given(section)) | files).items():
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
