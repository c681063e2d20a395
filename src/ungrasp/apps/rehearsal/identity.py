"""Telling one scene, and one version of the code, from another."""

import hashlib
import os
import platform
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ungrasp.world.mesh import Mesh
from ungrasp.world.scene import Scene
from ungrasp.world.section import Section

_DECIDING = (
    "laws", "kernels", "world", "files", "mechanics", "pushing", "pregrasp", "robots",
    "apps/rehearsal",
)  # fmt: skip
"""The folders whose code can change a run."""


def scene_digest(scene: Scene) -> str:
    """A hash of all that the scene holds, meshes and fits included, however it was written."""
    digest = hashlib.sha256()
    for piece in _pieces(scene):
        digest.update(piece)
    return digest.hexdigest()[:32]


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, Mesh):
        value = value.vertices, value.faces
    if isinstance(value, Section):
        value = tuple(value)
    if isinstance(value, np.ndarray):
        yield repr(value.shape).encode() + value.astype("<f8").tobytes()
    elif isinstance(value, tuple | list):
        yield b"("
        for each in value:
            yield from _pieces(each)
        yield b")"
    else:
        yield repr(value.item() if isinstance(value, np.generic) else value).encode() + b","


@cache
def versions(*libraries: str) -> dict[str, str]:
    """Of ungrasp, with a hash of its source, of Python, and of those libraries."""
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    files = (file for folder in _DECIDING for file in (package / folder).rglob("*.py"))
    for file in sorted(files, key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return {
        "ungrasp": f"{version('ungrasp')}+{digest.hexdigest()[:12]}",
        "python": ".".join(platform.python_version_tuple()[:2]),
    } | {name: version(name) for name in libraries}


def differences(theirs: Mapping[str, object], ours: Mapping[str, object]) -> str:
    return "; ".join(
        f"{key} {theirs.get(key)} there, and {value} here"
        for key, value in ours.items()
        if theirs.get(key) != value
    )


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ungrasp"
