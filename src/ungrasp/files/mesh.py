"""Reading a mesh file."""

import codecs
import io
import os
from pathlib import Path

from ungrasp.files.access import blaming, read_bytes
from ungrasp.world import limits
from ungrasp.world.errors import InvalidInput
from ungrasp.world.mesh import Mesh

_FORMATS = ("stl", "obj", "ply")


def load_mesh(path: str | os.PathLike[str]) -> Mesh:
    """Read an STL, OBJ or PLY file, for `Object(mesh=...)`. Its numbers keep the file's unit."""
    with blaming(path):
        kind = Path(path).suffix.lower().removeprefix(".")
        if kind not in _FORMATS:
            raise InvalidInput("must be an STL, OBJ or PLY file")
        content = io.BytesIO(read_bytes(path, limits.MESH_BYTES).removeprefix(codecs.BOM_UTF8))

        import trimesh

        try:
            mesh = trimesh.load_mesh(content, file_type=kind, process=False, skip_materials=True)
        except Exception as error:  # its parsers raise whatever a damaged file leads them into
            raise InvalidInput(f"cannot be read as {kind.upper()}: {error}") from None
        if not len(mesh.faces):
            raise InvalidInput("holds no triangles. It is cut short, or not a mesh at all")
        return Mesh(mesh.vertices, mesh.faces, Path(path).name)
