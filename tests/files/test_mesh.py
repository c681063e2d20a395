import codecs
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from ungrasp import InvalidInput, Object, load_mesh, load_scene

BOX = trimesh.creation.box(bounds=[[0, 0, 0], [80, 50, 30]])
QUADS = (
    "".join(f"v {x} {y} {z}\n" for x in (0, 80) for y in (0, 50) for z in (0, 30))
    + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
)
ASCII_STL = BOX.export(file_type="stl_ascii")
FILES = {
    "binary.stl": BOX.export(file_type="stl"),
    "says-solid.STL": b"solid" + BOX.export(file_type="stl")[5:],
    "padded.stl": BOX.export(file_type="stl") + b"\r\n",
    "no-normals.stl": ASCII_STL.replace("normal 0.0", "normal -1.#IND00").encode(),
    "wide.obj": QUADS.encode("utf-16"),
    "ascii.stl": ASCII_STL.encode(),
    "windows.stl": ASCII_STL.replace("solid", "solid Gehäuse")
    .replace("\n", "\r\n")
    .encode("cp1252"),
    "triangles.obj": BOX.export(file_type="obj").encode(),
    "quads-bom.obj": codecs.BOM_UTF8 + QUADS.encode(),
    "materials.obj": (
        "# Größe\nmtllib absent.mtl\nusemtl a\n" + QUADS.replace("f 3", "usemtl b\no lid\nf 3")
    ).encode("cp1252"),
    "binary.ply": BOX.export(file_type="ply"),
    "ascii.ply": BOX.export(file_type="ply", encoding="ascii"),
}
SCENE = '[table]\nfriction = 0.3\n[[objects]]\nname = "part"\nmass = 1\nmesh = "{}"\n'
MM = 'mesh_unit = "mm"\n'


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_object(name, tmp_path, write):
    (tmp_path / name).write_bytes(FILES[name])
    part = load_scene(write(SCENE.format(name) + MM)).object()
    assert_allclose(part.centre_of_mass, [0.04, 0.025, 0.015])
    assert_allclose(part.section(0.007).rings, [[[0, 0], [0.08, 0], [0.08, 0.05], [0, 0.05]]])
    assert part == Object(name="part", mass=1, mesh=load_mesh(tmp_path / name), mesh_unit="mm")


def test_concave_faces_of_many_sides_keep_their_notch(write):
    ring = [(-50, 0), (50, 0), (50, 100), (40, 100), (40, 10), (-40, 10), (-40, 100), (-50, 100)]
    lines = [f"v {x} {y} {z}" for z in (0, 30) for x, y in ring]
    lines += ["f 8 7 6 5 4 3 2 1", "f 9 10 11 12 13 14 15 16"]
    lines += [f"f {i + 1} {(i + 1) % 8 + 1} {(i + 1) % 8 + 9} {i + 9}" for i in range(8)]
    write("\n".join(lines), "u.obj")
    part = load_scene(write(SCENE.format("u.obj") + MM)).object()
    for shape in (part.footprint, part.base_shape, part.section(0.01)):
        assert shape.area == pytest.approx(2800e-6)


def test_meshes_load_without_the_libraries_that_trimesh_leaves_optional(tmp_path, write):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    scenes = [write(SCENE.format(name) + MM, f"{name}.toml") for name in FILES]
    code = (
        "import sys; sys.modules.update(scipy=None, networkx=None, rtree=None); import ungrasp\n"
        "print(*{round(ungrasp.load_scene(p).object().top, 6) for p in sys.argv[1:]})"
    )
    ran = subprocess.run([sys.executable, "-c", code, *scenes], text=True, capture_output=True)
    assert (ran.stdout, ran.stderr) == ("0.03\n", "")


def test_millimetres_without_a_unit_name_the_key_to_set(tmp_path, write):
    (tmp_path / "part.stl").write_bytes(FILES["binary.stl"])
    with pytest.raises(
        InvalidInput, match=r"mesh = 'part.stl': is 80 m across.*mesh_unit = \"mm\""
    ):
        load_scene(write(SCENE.format("part.stl")))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["empty", "half", "noise"])
def test_a_damaged_file_is_refused(name, damage, tmp_path, write):
    whole = FILES[name]
    content = {"empty": b"", "half": whole[: len(whole) // 2], "noise": bytes(range(256)) * 9}
    (tmp_path / name).write_bytes(content[damage])
    with pytest.raises(InvalidInput, match=rf"scene\.toml: objects\[0\]\.mesh = '{name}'"):
        load_scene(write(SCENE.format(name) + MM))


@pytest.mark.parametrize(
    ("name", "message"), [("absent.stl", "No such file"), ("part.step", "STL, OBJ or PLY")]
)
def test_a_file_that_is_no_mesh(name, message, write):
    with pytest.raises(InvalidInput, match=message):
        load_scene(write(SCENE.format(name)))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InvalidInput, match="200 MB"):
        load_mesh(tmp_path / "huge.stl")


@pytest.mark.parametrize(
    ("up", "degrees", "axis"),
    [("Z", 0, 0), ("+y", -90, 0), ("-y", 90, 0), ("-z", 180, 0), ("x", 90, 1), ("-x", -90, 1)],
)
def test_a_part_exported_where_it_lay_in_an_assembly(up, degrees, axis, tmp_path, write):
    step = trimesh.creation.box(bounds=[[0, 0, 30], [20, 10, 40]])
    model = trimesh.util.concatenate([BOX, step]).apply_translation([-40, -25, 0])
    placed = trimesh.transformations.rotation_matrix(np.radians(degrees), np.eye(3)[axis])
    placed[:3, 3] = 3850, -720, 975
    model.copy().apply_transform(placed).export(tmp_path / "part.stl")
    keys = f'mesh_up = "{up}"\nmesh_origin = "centre"'
    part = load_scene(write(SCENE.format("part.stl") + MM + keys)).object()
    assert_allclose(part.centre_of_mass, model.center_mass / 1000, atol=1e-9)
    placed[:3, 3] /= 1000
    assert_allclose(part.mesh_frame, placed, atol=1e-9)


def test_a_far_origin_and_the_way_up_are_pointed_out(tmp_path, write, command):
    BOX.copy().apply_translation([900, 0, 75]).export(tmp_path / "part.stl")
    text = SCENE.format("part.stl") + MM
    words = " ".join(command("check", write(text)).out.split())
    assert "80 mm by 50 mm, and 30 mm high" in words
    assert "origin, 940 mm from the part" in words
    with pytest.raises(InvalidInput, match=r'off the table.*mesh_origin = "centre"'):
        load_scene(
            write(text.replace("0.3", "0.3\nbounds = [-0.4, -0.4, 0.4, 0.4]") + "pose=[0,0,0]")
        )


def test_a_pointer_to_git_lfs_is_named_as_one(write):
    with pytest.raises(InvalidInput, match="git lfs pull"):
        load_mesh(write("version https://git-lfs.github.com/spec/v1\n", "part.stl"))
