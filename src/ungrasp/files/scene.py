"""Reading a scene file."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ungrasp.files.access import blaming, read_text
from ungrasp.files.mesh import load_mesh
from ungrasp.world import limits
from ungrasp.world.errors import InvalidInput, keyed
from ungrasp.world.scene import Scene


def load_scene(path: str | os.PathLike[str]) -> Scene:
    """Read and check a scene file. A mesh's path is relative to the file.

    Raises:
        InvalidInput: Naming the file, the key, the value and what is allowed.
    """
    with blaming(path):
        text = read_text(path, limits.SCENE_BYTES)
        try:
            content = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"is not valid TOML: {error}") from None
        _load_meshes(content.get("objects"), Path(path).parent)
        return Scene(**content)


def _load_meshes(objects: Any, folder: Path) -> None:
    load_once = cache(load_mesh)
    for index, entry in enumerate(objects[: limits.OBJECTS] if isinstance(objects, list) else ()):
        if isinstance(entry, dict) and isinstance(entry.get("mesh"), str):
            with keyed(f"objects[{index}].mesh", entry["mesh"]):
                entry["mesh"] = load_once(folder / entry["mesh"])
