"""Reading and writing a mesh file."""

import codecs
import io
import logging
import os
from pathlib import Path

import numpy as np

from ungrasp.files.access import blaming, named, read_bytes, replacing
from ungrasp.world import limits
from ungrasp.world.errors import InvalidInput
from ungrasp.world.mesh import Mesh

_FORMATS = ("stl", "obj", "ply")
_PLY = """ply
format binary_little_endian 1.0
element vertex {}
property double x
property double y
property double z
element face {}
property list uchar int vertex_indices
end_header
"""
# Or else trimesh prints a traceback for normals that it cannot read, and that nothing here uses.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


def load_mesh(path: str | os.PathLike[str]) -> Mesh:
    """Read an STL, OBJ or PLY file, for `Object(mesh=...)`. Its numbers keep the file's unit."""
    with blaming(path):
        if (kind := named(path).suffix.lower().removeprefix(".")) not in _FORMATS:
            raise InvalidInput(
                "must be an STL, OBJ or PLY file. From STEP, 3MF, glTF or a CAD program's own"
                " format, export the part as binary STL, and give its unit as mesh_unit"
            )
        content = read_bytes(path, limits.MESH_BYTES).removeprefix(codecs.BOM_UTF8)
        if content.startswith(b"version https://git-lfs"):
            raise InvalidInput("only points to a file in Git LFS. Fetch that with `git lfs pull`")

        import trimesh

        try:
            mesh = trimesh.load_mesh(
                io.BytesIO(_unpadded(content) if kind == "stl" else content),
                file_type=kind,
                process=False,
                skip_materials=True,
            )
        except Exception as error:  # its parsers raise whatever a damaged file leads them into
            raise InvalidInput(
                f"cannot be read as {kind.upper()} ({error}). Export it again, as binary STL"
            ) from None
        if not len(mesh.faces):
            raise InvalidInput("holds no triangles. It is cut short, or not a mesh at all")
        return Mesh(mesh.vertices, mesh.faces, Path(path).name)


def _unpadded(stl: bytes) -> bytes:
    """Some exporters end a binary STL with a few bytes more than its triangles take."""
    size = 84 + 50 * int.from_bytes(stl[80:84], "little")
    return stl[:size] if 0 < len(stl) - size < 50 else stl


def save_mesh(mesh: Mesh, path: str | os.PathLike[str]) -> None:
    """Write a PLY file that loads as an equal mesh. trimesh's own writers round the vertices."""
    faces = np.empty(len(mesh.faces), dtype=[("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.faces
    header = _PLY.format(len(mesh.vertices), len(faces)).encode()
    with replacing(path) as scratch:
        scratch.write_bytes(header + mesh.vertices.astype("<f8").tobytes() + faces.tobytes())
