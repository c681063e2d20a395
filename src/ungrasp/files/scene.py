"""Reading a scene file."""

import os
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, overload

from ungrasp.files.access import blaming, read_text
from ungrasp.files.fit import load_fit
from ungrasp.files.mesh import load_mesh
from ungrasp.world import limits
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.scene import Cell, Scene

_SLIPS = {
    r"[^\S \t]": "It holds a space or a line end that only looks plain. Type it again",
    r"[“”„]": "Use straight quotes",
    r'"[^"]*\\': "Write a path with forward slashes",
    r"[=,\[]\s*[-+\d.]+ ?(?![eE][-+\d])[^\W\d_]": 'Put a number with a unit in quotes: "80 mm"',
    r"=\s*[-+\d]+,\d+\s*$": "Use a decimal point",
}
"""What makes a typed or pasted line invalid, and what to do about it."""


@overload
def load_scene(path: str | os.PathLike[str], *, fits: bool = True) -> Scene: ...
@overload
def load_scene(path: str | os.PathLike[str], *, objects: Literal[False]) -> Cell: ...
def load_scene(path: str | os.PathLike[str], *, fits: bool = True, objects: bool = True) -> Cell:
    """Read and check a scene file. The paths of meshes and fits are relative to the file.

    Args:
        fits: If false, the fits that it names are left out.
        objects: If false, any objects are left out, and the file needs none. That gives a `Cell`.

    Raises:
        InvalidInput: Naming the file, the key, the value and what is allowed.
    """
    with blaming(path):
        text = read_text(path, limits.SCENE_BYTES)
        try:
            content = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"is not valid TOML: {error}{_slip(text, str(error))}") from None
        if not objects:
            return Cell(**{key: value for key, value in content.items() if key != "objects"})
        _load_files(content, Path(path).parent, fits)
        return Scene(**content)


def _slip(text: str, complaint: str) -> str:
    """The line that TOML's parser complains of, and the likely slip in it."""
    if not (found := re.search(r"at line (\d+)", complaint)):
        return ""
    line = text.split("\n")[int(found[1]) - 1].removesuffix("\r")[:100]
    advice = (f". {words}" for slip, words in _SLIPS.items() if re.search(slip, line))
    return f", in {line!r}{next(advice, '')}"


def _load_files(content: dict[str, Any], folder: Path, fits: bool) -> None:
    load_once, objects = cache(load_mesh), content.get("objects")
    if "fits" in content:
        raise BadValue("fits", None, 'name a fit under its object, as in fit = "part.fit.json"')
    for index, entry in enumerate(objects[: limits.OBJECTS] if isinstance(objects, list) else ()):
        if not isinstance(entry, dict):
            continue
        if isinstance(entry.get("mesh"), str):
            with keyed(f"objects[{index}].mesh", entry["mesh"]):
                entry["mesh"] = load_once(folder / entry["mesh"])
        if (name := entry.pop("fit", None)) is not None and fits:
            with keyed(f"objects[{index}].fit", name):
                if not isinstance(name, str):
                    raise InvalidInput("must be the name of a file from `ungrasp calibrate`")
                fit = load_fit(folder / name)
            with suppress(InvalidInput):  # the object's own check explains a bad name
                content.setdefault("fits", []).append(fit.replace(object=entry.get("name")))
